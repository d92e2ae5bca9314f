import { type AriaAttributes, type KeyboardEvent, type ReactNode, useId, useState } from "react";
import { editDraft } from "./drafts.ts";
import { Option, useListChoice } from "./option-list.tsx";

const MAX_SHOWN = 100;

/** One way to go on from what is in the message box. */
export interface Suggestion {
  /** The whole draft, once it is taken. */
  draft: string;
  row: ReactNode;
  onTake?(): void;
}

interface Completion {
  list: ReactNode;
  /** For the message box. */
  attributes: AriaAttributes;
  /** Returns whether the list has taken the key. */
  onKeyDown(event: KeyboardEvent): boolean;
}

interface CompletionOptions {
  /** The first suggestion is picked from the start. */
  picksFirst?: boolean;
  /** Below the suggestions, or in their place. */
  note?: string;
}

/** Tab takes a suggestion. Enter sends what is typed, unless one is picked. */
export function useCompletion(
  conversationId: string,
  draft: string,
  label: string,
  suggestions: Suggestion[],
  { picksFirst, note }: CompletionOptions = {},
): Completion {
  const [dismissedAt, setDismissedAt] = useState<string>();
  const shown = dismissedAt === draft ? [] : suggestions.slice(0, MAX_SHOWN);
  const { index, move } = useListChoice(shown.length, draft, picksFirst ? 0 : -1);
  const id = useId();
  const noteLine = note && dismissedAt !== draft && (
    <p className="completion-note" role="status">
      {note}
    </p>
  );
  const take = (suggestion: Suggestion): void => {
    suggestion.onTake?.();
    editDraft(conversationId, () => suggestion.draft);
  };
  const onKeyDown = (event: KeyboardEvent): boolean => {
    const suggestion = shown[Math.max(0, index)];
    const dismissesNote = event.key === "Escape" && noteLine;
    if (dismissesNote) setDismissedAt(draft);
    if (!suggestion || event.shiftKey) return Boolean(dismissesNote);
    if (event.key === "Escape") setDismissedAt(draft);
    else if (event.key === "Tab" || (event.key === "Enter" && index >= 0)) take(suggestion);
    else return move(event);
    event.preventDefault();
    return true;
  };
  if (shown.length === 0)
    return {
      list: noteLine && (
        <div className="popover options completion" data-of={label}>
          {noteLine}
        </div>
      ),
      attributes: {},
      onKeyDown,
    };
  const list = (
    <div id={id} className="popover options completion" data-of={label} role="listbox" aria-label={label}>
      {shown.map((one, position) => (
        <Option key={one.draft} id={`${id}-${position}`} highlighted={position === index} onChoose={() => take(one)}>
          {one.row}
          {position === Math.max(0, index) && <kbd aria-hidden>Tab</kbd>}
        </Option>
      ))}
      {noteLine}
    </div>
  );
  const attributes: AriaAttributes = {
    "aria-autocomplete": "list",
    "aria-controls": id,
    "aria-activedescendant": index < 0 ? undefined : `${id}-${index}`,
  };
  return { list, attributes, onKeyDown };
}
