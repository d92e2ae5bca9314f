import { actionFor } from "./shortcuts/chords.ts";

const KEY_BYTES: Record<string, string> = {
  Enter: "\r",
  Backspace: "\x7f",
  Tab: "\t",
  Escape: "\x1b",
  ArrowUp: "\x1b[A",
};

let held: string | undefined;

function hold(event: KeyboardEvent): void {
  const { key, ctrlKey, metaKey, shiftKey } = event;
  // Those type nothing, and may be the browser's own, such as the one that closes the window.
  if (metaKey || (ctrlKey && shiftKey) || actionFor(event, true)) return;
  event.preventDefault();
  event.stopPropagation();
  const isControlKey = ctrlKey && !event.getModifierState("AltGraph");
  if (!isControlKey) held += [...key].length === 1 ? key : (KEY_BYTES[key] ?? "");
  else if (/^[a-z]$/i.test(key)) held += String.fromCharCode(key.charCodeAt(0) & 0x1f);
}

/** Keeps what is typed until a terminal takes the keyboard. While a new one opens, it would land in the old one. */
export function holdKeys(typedAlready = ""): void {
  held = (held ?? "") + typedAlready;
  window.addEventListener("keydown", hold, true);
}

export function isHoldingKeys(): boolean {
  return held !== undefined;
}

export function takeHeldKeys(): string {
  const keys = held ?? "";
  held = undefined;
  window.removeEventListener("keydown", hold, true);
  return keys;
}
