import type { ShortcutAction } from "../../protocol/shortcuts.ts";
import { actionFor, chordOf, FIXED_KEYS, IS_MAC } from "./chords.ts";
import { clearTerminal, copyOutput, copySelection, sendSelectionToChat } from "./terminal-actions.ts";
import type { TerminalView } from "./terminal-view.ts";

const IS_WINDOWS = navigator.userAgent.includes("Windows");

/** The platform's editing keys, as a shell's line editor knows them. */
const EDITING_KEYS: Record<string, string> = IS_MAC
  ? { "Alt+Left": "\x1bb", "Alt+Right": "\x1bf", "Cmd+Left": "\x01", "Cmd+Right": "\x05", "Cmd+Backspace": "\x15" }
  : { "Ctrl+Backspace": "\x17", "Ctrl+Delete": "\x1bd" };

/** For the browser to act on: it pastes, and opens the context menu. */
const BROWSER_KEYS = [FIXED_KEYS.menu, ...(IS_WINDOWS ? ["Ctrl+V"] : [])];

function findAction(
  event: KeyboardEvent,
  chord: string,
  view: TerminalView,
  openFind: () => void,
): (() => unknown) | undefined {
  const { terminal, gutter } = view;
  if (chord === "Ctrl+Shift+C") return () => copySelection(view);
  if (chord === "Ctrl+C" && IS_WINDOWS && terminal.hasSelection()) {
    return () => {
      copySelection(view);
      terminal.clearSelection();
    };
  }
  // A full-screen program keeps its own Ctrl+F and Ctrl+Up.
  if (terminal.buffer.active.type === "alternate" && /^Ctrl\+[^+]+$/.test(chord)) return undefined;
  if (chord === FIXED_KEYS.top) return () => terminal.scrollToTop();
  if (chord === FIXED_KEYS.bottom) return () => terminal.scrollToBottom();
  const actions: Partial<Record<ShortcutAction, () => unknown>> = {
    find: openFind,
    previousCommand: () => gutter.step(-1),
    nextCommand: () => gutter.step(1),
    copyOutput: () => copyOutput(view),
    sendSelection: () => sendSelectionToChat(view),
    selectAll: () => terminal.selectAll(),
    clear: () => clearTerminal(view),
  };
  const name = actionFor(event);
  const bytes = EDITING_KEYS[chord];
  return name ? actions[name] : bytes ? () => terminal.input(bytes) : undefined;
}

/** Acts on a key that is Tandem's. True if the program should get it instead. */
export function passesToProgram(event: KeyboardEvent, view: TerminalView, openFind: () => void): boolean {
  const isText = event.key.length === 1 && !event.ctrlKey && !event.metaKey && !event.altKey;
  const chord = event.type === "keydown" && !event.isComposing && !isText ? chordOf(event) : undefined;
  if (!chord) return true;
  const action = findAction(event, chord, view, openFind);
  if (!action) return !BROWSER_KEYS.includes(chord);
  event.preventDefault();
  action();
  return false;
}
