import { createHash } from "node:crypto";
import type { Snapshot } from "../../protocol/conversations.ts";
import { untrusted } from "../../protocol/untrusted.ts";
import type { Terminal } from "../../terminal/terminal.ts";
import { folderOf } from "../labels.ts";
import type { Masker } from "./masker.ts";
import type { Target } from "./target.ts";

const TAIL_LINES = 40;
/** About 2,000 tokens. Bytes follow tokens more closely than characters do. */
const BUDGET_BYTES = 8000;
const COMMAND_CHARS = 500;
/** Enough for the tail when its lines wrap, and for a private key above it. */
const ROWS_READ = 400;

/** The latest command's output, or else the screen. `partial` says that there is more above. */
function recentLines({ screen, session }: Terminal): { lines: string[]; partial: boolean; ofCommand: boolean } {
  const output = screen.isAlternate ? undefined : session.latestRun?.output;
  if (output?.isEmpty) return { lines: [], partial: false, ofCommand: true };
  // The output may have been cleared away since.
  const span = output?.isOpen || output?.last !== undefined ? output : undefined;
  const first = span?.first ?? 0;
  const last = span?.last === undefined ? screen.buffer.length - 1 : screen.lineEnd(span.last);
  const from = Math.max(first, last - ROWS_READ);
  const lines = screen
    .lines(from, last)
    .map((line, index, all) => (index === all.length - 1 ? line.slice(0, span?.lastLineChars) : line));
  return { lines, partial: from > first, ofCommand: span !== undefined };
}

function describeRun({ session }: Terminal, masker: Masker): string[] {
  const run = session.latestRun;
  if (!run) return [];
  const command = masker.slice(run.text, 0, COMMAND_CHARS) + (run.text.length > COMMAND_CHARS ? "…" : "");
  return [
    `Latest command: ${command}`,
    `Exit code: ${run.output.isOpen ? "none yet, it is still running" : (run.exitCode ?? "unknown")}`,
  ];
}

/** What goes with a message. `text` is the whole of it, exactly as the model gets it. */
export function takeSnapshot({ terminal, id, name }: Target, masker: Masker): Snapshot {
  const { lines, partial, ofCommand } = recentLines(terminal);
  const head = [`Terminal: ${name}`, `Folder: ${folderOf(terminal)}`, ...describeRun(terminal, masker)];
  const hint = `[Earlier lines are left out. terminal_read with terminal "${id}" has them.]`;
  const compose = (tail: string, cut: boolean): string => {
    const body = [...head, ofCommand ? "Output:" : "Screen:", ...(cut ? [hint] : []), tail || "(none)"];
    return `The terminal that the person has in view:\n${untrusted(body.join("\n"))}`;
  };

  const whole = lines.join("\n");
  const wanted = Buffer.from(lines.slice(-TAIL_LINES).join("\n"));
  const room = Math.max(0, BUDGET_BYTES - Buffer.byteLength(compose("", true)));
  // Whole lines give way first. A last line that is too long by itself loses its start.
  const lineBreak = wanted.indexOf("\n", Math.max(0, wanted.length - room - 1));
  const start = wanted.length <= room ? 0 : lineBreak < 0 ? wanted.length - room : lineBreak + 1;
  const kept = wanted.toString("utf8", start).replace(/^\ufffd+/, "");
  const tail = masker.slice(whole, whole.length - kept.length, whole.length);

  const text = compose(tail, partial || kept.length < whole.length);
  // The same command run again is news, even with the same output.
  const fingerprint = createHash("sha256")
    .update(`${terminal.id} ${terminal.session.latestRun?.serial} ${text}`)
    .digest("hex");
  return {
    terminalId: terminal.id,
    label: name,
    lines: tail === "" ? 0 : tail.split("\n").length,
    text,
    fingerprint,
    ...masker.tally,
  };
}
