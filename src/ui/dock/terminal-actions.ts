import { appendToDraft } from "../chat/drafts.ts";
import { act } from "../connection.ts";
import { copyText } from "../kit/clipboard.ts";
import { tell } from "../kit/toast.tsx";
import type { TerminalView } from "./terminal-view.ts";

export function copySelection({ terminal }: TerminalView): void {
  if (terminal.hasSelection()) void copyText(terminal.getSelection());
}

/** Of this command, else the one stepped to, else the latest. */
export async function copyOutput({ terminalId, gutter }: TerminalView, wantedId?: string): Promise<void> {
  const commandId = wantedId ?? gutter.currentId ?? gutter.commands.all.at(-1)?.commandId;
  if (!commandId) return tell("There is no command here whose output Tandem knows.");
  const reply = await act("readCommandOutput", { terminalId, commandId });
  if (!reply.ok) return;
  if (!reply.value?.text) return tell("That command has no output to copy.");
  const copied = await copyText(reply.value.text);
  if (copied && !reply.value.isWhole) tell("Copied, but the start of the output had left the scrollback.");
}

/** As a code block in the message box, where the person sees it before it goes. */
export function sendSelectionToChat({ terminal }: TerminalView): void {
  const text = terminal.getSelection().trimEnd();
  if (!text) return tell("Select some text in the terminal first.");
  const longestRun = (text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 2);
  const fence = "`".repeat(longestRun + 1);
  appendToDraft(`${fence}\n${text}\n${fence}\n`);
}

export function clearTerminal({ terminalId }: TerminalView): void {
  void act("clearTerminal", { terminalId });
}
