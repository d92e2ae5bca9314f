import { createHash } from "node:crypto";
import { untrusted } from "../../common/text.ts";
import type { Snapshot } from "../../protocol/conversations.ts";
import type { Command, Tail, Terminal } from "../../terminal/terminal.ts";
import { MARGIN_CHARS, type Masker } from "../masking/masker.ts";
import type { Target } from "../targets.ts";
import type { Told } from "./told.ts";

const TAIL_LINES = 40;
/** About 2,000 tokens. Bytes follow tokens more closely than characters do. */
const BUDGET_BYTES = 8000;
const COMMAND_CHARS = 500;

type Excerpt = Tail & { heading: string };

function readNews({ output }: Command, toldUpTo: number): Excerpt {
  const from = Math.max(toldUpTo, output.length - BUDGET_BYTES);
  return {
    heading: "Output since your last result:",
    text: output.slice(from, output.length).trimEnd(),
    above: output.slice(Math.max(0, from - MARGIN_CHARS), from),
    isPartial: from > toldUpTo,
  };
}

/** Undefined if the latest command is this conversation's own, and the agent has had all that there is of it. */
function chooseExcerpt(target: Target, told: Told, conversationId: string): Excerpt | undefined {
  const { terminal } = target;
  const command = terminal.isFullScreen ? undefined : terminal.lastStarted;
  const known = command?.owner === "agent" ? told.of(command) : undefined;
  if (command && known?.hadResult && ("shell" in target || known.conversationId === conversationId)) {
    const news = readNews(command, known.output.offset);
    return news.text !== "" || (command.hasEnded && known.end !== "result") ? news : undefined;
  }
  const output = command && terminal.outputTail();
  return output ? { heading: "Output:", ...output } : { heading: "Screen:", ...terminal.screenTail() };
}

function describeCommand({ lastStarted }: Terminal, masker: Masker): string[] {
  if (!lastStarted) return [];
  const { text, exitCode, earlyStatus, hasEnded } = lastStarted;
  return [
    `Latest command: ${masker.slice(text, 0, COMMAND_CHARS)}${text.length > COMMAND_CHARS ? "…" : ""}`,
    `Exit code: ${exitCode ?? earlyStatus ?? (hasEnded ? "unknown" : "none yet, it is still running")}`,
  ];
}

/** What goes with a message. `text` is the whole of it, exactly as the model gets it. */
export function takeSnapshot(target: Target, masker: Masker, told: Told, conversationId: string): Snapshot | undefined {
  const { terminal, id, name } = target;
  const excerpt = chooseExcerpt(target, told, conversationId);
  if (!excerpt) return undefined;
  const head = [`Terminal: ${name}`, `Folder: ${terminal.folder}`, ...describeCommand(terminal, masker)];
  const access = "grant" in target ? target.grant.level : "own";
  const hint = `[Earlier lines are left out. terminal_read with terminal "${id}" has them.]`;
  const compose = (tail: string, cut: boolean): string => {
    const body = [...head, excerpt.heading, ...(cut ? [hint] : []), tail || "(none)"];
    return `The terminal that the person has in view (id "${id}", access "${access}"):\n${untrusted(body.join("\n"))}`;
  };

  const whole = excerpt.above + excerpt.text;
  const wanted = Buffer.from(excerpt.text.split("\n").slice(-TAIL_LINES).join("\n"));
  const room = Math.max(0, BUDGET_BYTES - Buffer.byteLength(compose("", true)));
  // Whole lines give way first. A last line that is too long by itself loses its start.
  const lineBreak = wanted.indexOf("\n", Math.max(0, wanted.length - room - 1));
  const start = wanted.length <= room ? 0 : lineBreak < 0 ? wanted.length - room : lineBreak + 1;
  const kept = wanted.toString("utf8", start).replace(/^\ufffd+/, "");
  const tail = masker.slice(whole, whole.length - kept.length, whole.length);

  const text = compose(tail, excerpt.isPartial || kept.length < excerpt.text.length);
  // The same command run again is news, even with the same output.
  const fingerprint = createHash("sha256").update(`${terminal.id} ${terminal.lastStarted?.id} ${text}`).digest("hex");
  return {
    terminalId: terminal.id,
    label: name,
    lines: tail === "" ? 0 : tail.split("\n").length,
    text,
    fingerprint,
    ...masker.tally,
  };
}
