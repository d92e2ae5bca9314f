import { setTimeout as delay } from "node:timers/promises";
import { waitFor } from "../../common/waiting.ts";
import { BUSY_WAIT_MS } from "../../protocol/limits.ts";
import { keyBytes } from "../../terminal/prompt/keys.ts";
import type { Terminal } from "../../terminal/terminal.ts";
import type { Refusal } from "../results/refusals.ts";

/** Lets a program tell a lone Escape from the start of a key's sequence. */
const AFTER_ESCAPE_MS = 120;
const POLL_MS = 50;

export interface Input {
  text: string;
  keys: string[];
}

/** Ctrl+C alone enters nothing, and joins nobody's line. */
export function isCancel({ text, keys }: Input): boolean {
  return text === "" && keys.length === 1 && keys[0]?.toLowerCase() === "ctrl+c";
}

export function wouldJoinLine(terminal: Terminal, input: Input): boolean {
  return !isCancel(input) && terminal.activity.kind === "running" && terminal.hasPersonsDraft;
}

/** Waits for the person to finish a line that the input would join. */
export async function awaitClearLine(
  terminal: Terminal,
  input: Input,
  signal: AbortSignal,
): Promise<Refusal | undefined> {
  const isClear = (): true | undefined => !wouldJoinLine(terminal, input) || undefined;
  if (await waitFor(terminal, isClear, { timeoutMs: BUSY_WAIT_MS, signal, pollMs: POLL_MS })) return undefined;
  return { kind: signal.aborted ? "withdrawn" : "typing" };
}

/** Sends the text, then the keys. After each pause it goes on only if `mayGoOn`. */
export async function sendStrokes(terminal: Terminal, { text, keys }: Input, mayGoOn: () => boolean): Promise<void> {
  const strokes = [
    text.replace(/\r?\n/g, "\r"),
    ...keys.map((key) => keyBytes(key, terminal.screen.applicationCursor)),
  ];
  for (const stroke of strokes.filter(Boolean)) {
    terminal.sendToCommand(stroke);
    if (stroke !== "\x1b") continue;
    await delay(AFTER_ESCAPE_MS);
    if (!mayGoOn()) return;
  }
}
