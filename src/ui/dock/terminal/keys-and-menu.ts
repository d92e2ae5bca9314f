import type { Handlers } from "../../actions/registry.ts";
import { askAgentAbout } from "../../chat/attachments/draft-commands.ts";
import { appendToDraft } from "../../chat/composer/drafts.ts";
import { act } from "../../host/connection.ts";
import { copyText } from "../../kit/clipboard.tsx";
import type { MenuEntry } from "../../kit/context-menu.tsx";
import { tell } from "../../store.ts";
import { actionFor, chordOf, FIXED_KEYS, IS_MAC, keysFor } from "../shortcuts/chords.ts";
import { splitActions, splitMenu } from "../splits/split-actions.ts";
import { ASK_LABEL } from "./gutter.ts";
import type { TerminalView } from "./terminal-view.ts";

function copySelection({ terminal }: TerminalView): void {
  if (terminal.hasSelection()) void copyText(terminal.getSelection());
}

/** Of this command, else the one stepped to, else the latest. */
async function copyOutput({ terminalId, gutter }: TerminalView, wantedId?: string): Promise<void> {
  const commandId = wantedId ?? gutter.currentId ?? gutter.commands.all.at(-1)?.commandId;
  if (!commandId) return tell("There is no command here whose output Tandem knows.");
  const reply = await act("readCommandOutput", { terminalId, commandId });
  if (!reply.ok) return;
  if (!reply.value?.text) return tell("That command has no output to copy.");
  const copied = await copyText(reply.value.text);
  if (copied && !reply.value.isWhole) tell("Copied, but the start of the output had left the scrollback.");
}

/** This command, else the one stepped to, else the latest that failed. */
function commandToAskAbout({ gutter }: TerminalView, wantedId?: string): string | undefined {
  return wantedId ?? gutter.currentId ?? gutter.commands.all.findLast(({ exitCode }) => exitCode)?.commandId;
}

function askAgent(view: TerminalView, wantedId?: string): void {
  const commandId = commandToAskAbout(view, wantedId);
  if (commandId) void askAgentAbout(view.terminalId, commandId);
  else if (view.terminal.buffer.active.type === "alternate") tell("Quit the full-screen program first.");
  else tell("There is no failed command on this terminal's screen or in its scrollback.");
}

/** As a code block in the message box, where the person sees it before it goes. */
function sendSelectionToChat({ terminal }: TerminalView): void {
  const text = terminal.getSelection().trimEnd();
  if (!text) return tell("Select some text in the terminal first.");
  const longestRun = (text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 2);
  const fence = "`".repeat(longestRun + 1);
  appendToDraft(`${fence}\n${text}\n${fence}\n`);
}

function clearTerminal({ terminalId }: TerminalView): void {
  void act("clearTerminal", { terminalId });
}

const IS_WINDOWS = navigator.userAgent.includes("Windows");

/** The platform's editing keys, as a shell's line editor knows them. */
const EDITING_KEYS: Record<string, string> = IS_MAC
  ? { "Alt+Left": "\x1bb", "Alt+Right": "\x1bf", "Cmd+Left": "\x01", "Cmd+Right": "\x05", "Cmd+Backspace": "\x15" }
  : { "Ctrl+Backspace": "\x17", "Ctrl+Delete": "\x1bd" };

/** For the browser to act on: it pastes, and opens the context menu. */
const BROWSER_KEYS = [FIXED_KEYS.menu, ...(IS_WINDOWS ? ["Ctrl+V"] : [])];

export function terminalActions(view: TerminalView, openFind: () => void): Handlers {
  const { terminal, gutter } = view;
  return {
    find: openFind,
    previousCommand: () => gutter.step(-1),
    nextCommand: () => gutter.step(1),
    copyOutput: () => copyOutput(view),
    sendSelection: () => sendSelectionToChat(view),
    askAgent: () => askAgent(view),
    selectAll: () => terminal.selectAll(),
    clear: () => clearTerminal(view),
  };
}

function findAction(
  event: KeyboardEvent,
  chord: string,
  view: TerminalView,
  openFind: () => void,
): (() => unknown) | undefined {
  const { terminal } = view;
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
  const actions = terminalActions(view, openFind);
  const name = actionFor(event);
  const bytes = EDITING_KEYS[chord];
  // An editing key keeps its meaning in a split: on macOS, Alt+Left goes back a word.
  const edit = bytes ? () => terminal.input(bytes) : undefined;
  return (name && actions[name]) || edit || (name && splitActions()[name]) || undefined;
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

interface MenuContext {
  /** The command under the pointer. */
  commandId: string | undefined;
  paste(text: string): void;
  openFind(): void;
}

export function terminalMenu(view: TerminalView, { commandId, paste, openFind }: MenuContext): MenuEntry[][] {
  const { terminal, gutter } = view;
  const disabled = !terminal.hasSelection();
  const refused = (): void =>
    tell(`The browser does not allow Tandem to read the clipboard. Press ${FIXED_KEYS.paste}.`);
  return [
    [
      { label: "Copy", keys: FIXED_KEYS.copy, disabled, run: () => copySelection(view) },
      { label: "Paste", keys: FIXED_KEYS.paste, run: () => navigator.clipboard.readText().then(paste, refused) },
      { label: "Select all", keys: keysFor("selectAll"), run: () => terminal.selectAll() },
    ],
    [
      {
        label: "Copy command output",
        keys: keysFor("copyOutput"),
        disabled: gutter.commands.all.length === 0,
        run: () => copyOutput(view, commandId),
      },
      {
        label: "Send selection to chat",
        keys: keysFor("sendSelection"),
        disabled,
        run: () => sendSelectionToChat(view),
      },
      {
        label: ASK_LABEL,
        keys: keysFor("askAgent"),
        disabled: !commandToAskAbout(view, commandId),
        run: () => askAgent(view, commandId),
      },
    ],
    [
      { label: "Find", keys: keysFor("find"), run: openFind },
      {
        label: "Clear",
        keys: keysFor("clear"),
        disabled: terminal.buffer.active.type === "alternate",
        run: () => clearTerminal(view),
      },
    ],
    ...splitMenu(view.terminalId),
  ];
}
