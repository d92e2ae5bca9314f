import type { ReactNode } from "react";
import { create } from "zustand";
import { spellOut } from "../../../common/text.ts";
import { MAX_DENIAL_CHARS } from "../../../protocol/limits.ts";
import { useHost } from "../../store.ts";

/** What the person has typed on a card. A field is there once they have opened it. */
interface Draft {
  text?: string;
  reason?: string;
  /** Why the host did not take their answer. */
  problem?: string;
}

/** By card. It is drawn anew when its row leaves the view, and "Approve" must not then fall back on the agent's text. */
const useDrafts = create<Record<string, Draft>>(() => ({}));

export function useDraft(id: string): [Draft, (change: Draft) => void] {
  const draft = useDrafts((drafts) => drafts[id]) ?? {};
  const change = (changed: Draft): void => {
    const waiting = new Set(useHost.getState().app?.approvals.map((approval) => approval.id));
    const kept = Object.fromEntries(Object.entries(useDrafts.getState()).filter(([other]) => waiting.has(other)));
    useDrafts.setState({ ...kept, [id]: { ...kept[id], problem: undefined, ...changed } }, true);
  };
  return [draft, change];
}

interface FieldProps {
  value: string;
  onChange(value: string): void;
  /** Escape. */
  onCancel(): void;
}

/** The click that opened a field also gives it the keyboard. One that is only drawn anew leaves it where it is. */
export function focusField(card: HTMLElement | null, selector: "textarea" | "input"): void {
  const field = card?.querySelector(selector);
  field?.focus();
  field?.setSelectionRange(field.value.length, field.value.length);
}

export function CommandEditor({ value, onChange, onCancel }: FieldProps): ReactNode {
  const spelt = spellOut(value);
  return (
    <>
      <textarea
        className="field approval-editor"
        aria-label="Command"
        value={value}
        spellCheck={false}
        onChange={({ target }) => onChange(target.value)}
        onKeyDown={(event) => {
          if (event.key !== "Escape" || event.nativeEvent.isComposing) return;
          event.stopPropagation();
          onCancel();
        }}
      />
      {/* A text field would not show them. */}
      {spelt !== value && <pre>{spelt}</pre>}
    </>
  );
}

export function ReasonField({ value, onChange, onCancel, onDeny }: FieldProps & { onDeny(): void }): ReactNode {
  return (
    <input
      className="field"
      aria-label="Reason for denying"
      placeholder="Tell the agent why not, or what to do instead. Enter denies."
      maxLength={MAX_DENIAL_CHARS}
      value={value}
      onChange={({ target }) => onChange(target.value)}
      onKeyDown={(event) => {
        if ((event.key !== "Enter" && event.key !== "Escape") || event.nativeEvent.isComposing) return;
        event.stopPropagation();
        if (event.key === "Enter") onDeny();
        else onCancel();
      }}
    />
  );
}
