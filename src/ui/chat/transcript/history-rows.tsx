import type { ReactNode } from "react";
import { create } from "zustand";
import type { Item, SummaryItem, Usage } from "../../../protocol/conversations.ts";
import { Markdown } from "../../rich-text/lazy.tsx";
import { useFold } from "../tool-rows/folds.ts";

/** By edited message: whether the rows that it replaced are shown above it. */
export const useShownEdits = create<Record<string, boolean>>(() => ({}));

/** For each replaced row, the edited message that replaced it. That message may have been replaced in its turn. */
export function replacersOf(items: readonly Item[]): Map<string, string> {
  const replacers = new Map<string, string>();
  const current: string[] = [];
  for (const item of items) {
    // A message that is not among them is on an earlier page, so its edit has replaced all so far.
    const from = item.kind === "user" && item.replaces ? Math.max(0, current.indexOf(item.replaces)) : -1;
    if (from >= 0) for (const id of current.splice(from)) replacers.set(id, item.id);
    current.push(item.id);
  }
  return replacers;
}

/** The edits that have to be unfolded for this row to show. */
export function editsOver(itemId: string, replacers: ReadonlyMap<string, string>): string[] {
  const edits: string[] = [];
  for (let id = replacers.get(itemId); id; id = replacers.get(id)) edits.push(id);
  return edits;
}

export function EditMark({ messageId }: { messageId: string }): ReactNode {
  const isShown = useShownEdits((shown) => shown[messageId] ?? false);
  return (
    <button
      type="button"
      className="quiet-button edit-mark"
      aria-expanded={isShown}
      onClick={() => useShownEdits.setState({ [messageId]: !isShown })}
    >
      Edited · {isShown ? "Hide" : "Show"} what it replaced
    </button>
  );
}

export function SummaryRow({ item: { id, text }, folder }: { item: SummaryItem; folder: string }): ReactNode {
  const [open, setOpen] = useFold(id, false);
  return (
    <details className="summary-row" open={open} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>Earlier messages were summarised for the model</summary>
      {open && <Markdown text={text} folder={folder} />}
    </details>
  );
}

export function TurnUsage({ usage: { input, output } }: { usage: Usage }): ReactNode {
  if (input + output === 0) return null;
  return (
    <div className="turn-usage">
      {input.toLocaleString("en")} tokens in · {output.toLocaleString("en")} out
    </div>
  );
}
