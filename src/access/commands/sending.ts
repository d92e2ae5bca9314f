import { setTimeout as delay } from "node:timers/promises";
import { waitFor } from "../../common/waiting.ts";
import { BUSY_WAIT_MS, type Command, type Terminal } from "../../terminal/terminal.ts";
import { consult } from "../approvals.ts";
import { decide, objectionTo } from "../decide.ts";
import type { Call } from "../deps.ts";
import type { Refusal } from "../results/refusals.ts";
import type { OwnShell } from "../targets.ts";
import { type Card, describeOwnShell, refusalIn } from "./cards.ts";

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
  return !isCancel(input) && terminal.activity.kind === "running" && terminal.personsLine !== "none";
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
  const strokes = [...(text ? [{ text: text.replace(/\r?\n/g, "\r") }] : []), ...keys.map((key) => ({ key }))];
  for (const stroke of strokes) {
    terminal.send(stroke);
    if ("key" in stroke ? stroke.key.toLowerCase() !== "escape" : stroke.text !== "\x1b") continue;
    await delay(AFTER_ESCAPE_MS);
    if (!mayGoOn()) return;
  }
}

/** Input could have a shell from before the rules changed, with a REPL in it, do what the sandbox now forbids. */
function escapesRules({ shells, settings }: Call, { shell }: OwnShell): boolean {
  return settings.values["codeExecution.sandbox"] && shells.isOutOfDate(shell);
}

async function seekApproval(
  call: Call,
  target: OwnShell,
  request: Pick<Card, "action" | "text" | "keys" | "program" | "terminalId">,
  isHeld: () => boolean,
): Promise<Refusal | undefined> {
  const action = {
    kind: "type-own",
    text: request.text,
    isSandboxed: target.shell.confinement.sandboxed,
    isWoken: call.isWoken,
  } as const;
  const decision = decide(call.settings, action);
  if (decision.verdict === "refuse") return decision.reason;
  if (decision.verdict === "allow") return void call.onRuling?.({ by: "mode", why: decision.why });
  const card = { ...describeOwnShell(call, target), ...request, reason: decision.why };
  return refusalIn(await consult(call, card, { isHeld })) ?? objectionTo(call.settings, action);
}

/** Sends input to the agent's running command in a tab of its own, and returns that command. */
export async function sendToOwnCommand(call: Call, target: OwnShell, input: Input): Promise<Command | Refusal> {
  const { terminal } = target;
  const command = terminal.agentCommand;
  const forbidden = objectionTo(call.settings, { kind: "type-own", text: input.text });
  if (forbidden) return forbidden;
  if (!command) return { kind: "not-own-command" };
  const objection = (): Refusal | undefined => {
    if (call.signal.aborted) return { kind: "withdrawn" };
    if (command.hasEnded) return { kind: "not-own-command" };
    // Cancelling enters nothing, and is the agent's only way out of a password prompt.
    if (isCancel(input)) return undefined;
    if (terminal.lookForHiddenInput()) return { kind: "password-prompt" };
    return escapesRules(call, target) ? { kind: "earlier-rules" } : undefined;
  };
  const request = {
    action: "send",
    text: input.text,
    keys: input.keys,
    program: terminal.program.name,
    terminalId: terminal.id,
  } as const;
  const refusal =
    objection() ??
    (await seekApproval(call, target, request, () => wouldJoinLine(terminal, input))) ??
    (await call.record?.begin()) ??
    (await awaitClearLine(terminal, input, call.signal)) ??
    objection();
  if (refusal) return refusal;
  await sendStrokes(terminal, input, () => !objection());
  return command;
}
