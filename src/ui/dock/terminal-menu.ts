import type { MenuEntry } from "../kit/context-menu.tsx";
import { tell } from "../kit/toast.tsx";
import { FIXED_KEYS, keysFor } from "./chords.ts";
import { clearTerminal, copyOutput, copySelection, sendSelectionToChat } from "./terminal-actions.ts";
import type { TerminalView } from "./terminal-view.ts";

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
  ];
}
