import { Problem } from "../../common/problem.ts";
import { cut, untrusted } from "../../common/text.ts";
import type { CommandAttachment } from "../../protocol/attachments.ts";
import type { Terminal } from "../../terminal/terminal.ts";
import type { Masker } from "../masking/masker.ts";

/** A compiler's first error is near the start, and a test run's summary at the end. */
const HEAD_CHARS = 6000;
const TAIL_CHARS = 12_000;
const COMMAND_CHARS = 4000;
const NAME_CHARS = 60;
const LEAD = "The person attached this one command from a terminal, with its result:";
const LOST_START = "[The start of the output has left the terminal's scrollback.]";

function countLines(text: string): number {
  return text === "" ? 0 : text.split("\n").length;
}

function shortened(text: string, chars: number): string {
  return text.length > chars ? `${cut(text, chars)}…` : text;
}

/** All of it, or its start and end. They are cut between lines, unless that would lose half of one of them. */
function excerptOf(output: string, masker: Masker): { text: string; lines: number; isCut: boolean } {
  if (output.length <= HEAD_CHARS + TAIL_CHARS) {
    const text = masker.text(output);
    return { text, lines: countLines(text), isCut: false };
  }
  const tailAt = output.length - TAIL_CHARS;
  const headBreak = output.lastIndexOf("\n", HEAD_CHARS);
  const tailBreak = output.indexOf("\n", tailAt - 1);
  const from = headBreak > HEAD_CHARS / 2 ? headBreak : HEAD_CHARS;
  const to = tailBreak >= 0 && tailBreak < tailAt + TAIL_CHARS / 2 ? tailBreak + 1 : tailAt;
  const [head, tail] = [masker.slice(output, 0, from), masker.slice(output, to, output.length)];
  const text = `${head}\n[… ${to - from} characters left out …]\n${tail}`;
  return { text, lines: countLines(head) + countLines(tail), isCut: true };
}

/** A finished command, its exit code and its output. It names neither the terminal nor its folder. */
export function quoteCommand(terminal: Terminal | undefined, commandId: string, masker: Masker): CommandAttachment {
  if (!terminal) throw new Problem("That terminal has been closed.");
  if (terminal.lookForHiddenInput()) throw new Problem("That terminal is at a password prompt. Answer it first.");
  if (terminal.isFullScreen) throw new Problem("A full-screen program is covering that command. Quit it first.");
  const command = terminal.commandsOnScreen.find(({ id }) => id === commandId);
  if (command && !command.hasEnded) throw new Problem("That command is still running.");
  const printed = command && terminal.ownOutput(commandId);
  if (!command || !printed)
    throw new Problem("That command's output has been cleared or has left the scrollback. Run it again.");

  const line = masker.text(command.text);
  const { text: output, lines, isCut } = excerptOf(printed.text, masker);
  const body = [
    `Command: ${shortened(line, COMMAND_CHARS)}`,
    `Exit code: ${command.exitCode ?? "unknown"}`,
    "Output:",
    ...(printed.isWhole ? [] : [LOST_START]),
    output || "(none)",
  ];
  return {
    type: "command",
    commandId,
    name: shortened(line.trim().replace(/\s+/g, " "), NAME_CHARS) || "A command",
    exitCode: command.exitCode ?? null,
    text: `${LEAD}\n${untrusted(body.join("\n"))}`,
    lines,
    ...((isCut || !printed.isWhole) && { isPart: true }),
    ...masker.tally,
  };
}
