import { createHash } from "node:crypto";
import { untrusted } from "../../common/untrusted.ts";
import { folderOf } from "../../dock/labels.ts";
import type { Snapshot } from "../../protocol/conversations.ts";
import type { AgentCommand } from "../../terminal/command/command.ts";
import type { Screen } from "../../terminal/screen/screen.ts";
import type { Terminal } from "../../terminal/terminal.ts";
import { MARGIN_CHARS, type Masker } from "../masking/masker.ts";
import type { Target } from "../targets.ts";

const TAIL_LINES = 40;
/** About 2,000 tokens. Bytes follow tokens more closely than characters do. */
const BUDGET_BYTES = 8000;
const COMMAND_CHARS = 500;
/** Enough for the tail when its lines wrap, and for a private key above it. */
const ROWS_READ = 400;

interface Excerpt {
  heading: string;
  text: string;
  /** What comes just before. It is not shown, but a secret may begin there. */
  above: string;
  /** Earlier lines belong to it too. */
  partial: boolean;
}

function readRows(screen: Screen, first: number, last: number): Omit<Excerpt, "heading"> {
  const top = Math.max(0, last - ROWS_READ);
  const from = Math.max(first, top);
  const above = from > top ? `${screen.lines(top, from - 1).join("\n")}\n` : "";
  return { text: screen.lines(from, last).join("\n"), above, partial: from > first };
}

/** Without marks a command's output may begin above the screen, so the tail goes on there, as far as the last clearing. */
function readScreen({ screen, activity }: Terminal): Excerpt {
  const top = activity.kind === "unknown" ? 0 : screen.lineStart(screen.buffer.baseY);
  const first = Math.max(top, screen.firstRowSinceClear);
  return { heading: "Screen:", ...readRows(screen, first, screen.buffer.length - 1) };
}

/** The latest command's output, unless that has been cleared away. */
function readOutput({ screen, session }: Terminal): Excerpt | undefined {
  const heading = "Output:";
  const span = session.latestRun?.output;
  if (span?.isEmpty) return { heading, text: "", above: "", partial: false };
  if (!span || (!span.isOpen && span.last === undefined)) return undefined;
  const last = span.last === undefined ? screen.buffer.length - 1 : screen.lineEnd(span.last);
  const { text, ...rest } = readRows(screen, span.first ?? 0, last);
  const end = text.lastIndexOf("\n") + 1 + (span.lastLineChars ?? text.length);
  return { heading, text: text.slice(0, end), ...rest };
}

function readNews({ output }: AgentCommand): Excerpt {
  const { length, newsOffset } = output;
  const from = Math.max(newsOffset, length - BUDGET_BYTES);
  return {
    heading: "Output since your last result:",
    text: output.slice(from, length).trimEnd(),
    above: output.slice(Math.max(0, from - MARGIN_CHARS), from),
    partial: from > newsOffset,
  };
}

/** Undefined if the latest command is this conversation's own, and the agent has had all that there is of it. */
function chooseExcerpt(target: Target, conversationId: string): Excerpt | undefined {
  const { terminal } = target;
  if (terminal.screen.isAlternate) return readScreen(terminal);
  const command = terminal.session.latestRun?.command;
  const isOwn = "shell" in target || command?.conversationId === conversationId;
  if (!command?.wasReported || !isOwn) return readOutput(terminal) ?? readScreen(terminal);
  const news = readNews(command);
  return news.text !== "" || (command.isFinished && !command.endWasReported) ? news : undefined;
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
export function takeSnapshot(target: Target, masker: Masker, conversationId: string): Snapshot | undefined {
  const { terminal, id, name } = target;
  const excerpt = chooseExcerpt(target, conversationId);
  if (!excerpt) return undefined;
  const head = [`Terminal: ${name}`, `Folder: ${folderOf(terminal)}`, ...describeRun(terminal, masker)];
  const hint = `[Earlier lines are left out. terminal_read with terminal "${id}" has them.]`;
  const compose = (tail: string, cut: boolean): string => {
    const body = [...head, excerpt.heading, ...(cut ? [hint] : []), tail || "(none)"];
    return `The terminal that the person has in view:\n${untrusted(body.join("\n"))}`;
  };

  const whole = excerpt.above + excerpt.text;
  const wanted = Buffer.from(excerpt.text.split("\n").slice(-TAIL_LINES).join("\n"));
  const room = Math.max(0, BUDGET_BYTES - Buffer.byteLength(compose("", true)));
  // Whole lines give way first. A last line that is too long by itself loses its start.
  const lineBreak = wanted.indexOf("\n", Math.max(0, wanted.length - room - 1));
  const start = wanted.length <= room ? 0 : lineBreak < 0 ? wanted.length - room : lineBreak + 1;
  const kept = wanted.toString("utf8", start).replace(/^\ufffd+/, "");
  const tail = masker.slice(whole, whole.length - kept.length, whole.length);

  const text = compose(tail, excerpt.partial || kept.length < excerpt.text.length);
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
