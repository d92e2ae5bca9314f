import { cut } from "../../common/cut.ts";
import { firstUnseen } from "../../common/verbatim.ts";
import { programOf } from "../../dock/labels.ts";
import type { AgentCommand } from "../../terminal/command/command.ts";
import { isInteractiveShell } from "../../terminal/integration/dialects.ts";
import { findInnerShell } from "../../terminal/nested/inner-shell.ts";
import type { Terminal } from "../../terminal/terminal.ts";
import type { Caller } from "../caller.ts";
import { type AccessParts, mayExecute } from "../deps.ts";
import type { Refusal } from "../results/refusals.ts";
import type { SharedTab } from "../targets.ts";
import { describeTab, oneAtATime } from "./shared-tabs.ts";
import { awaitClearLine, type Input, isCancel, sendStrokes, wouldJoinLine } from "./strokes.ts";

/** They pass keys on to whatever has another terminal, which may be a shell's prompt. */
const RELAY = /^(?:tmux|screen|zellij|mosh|telnet)\b/;
const PROGRAM_CHARS = 200;

/** Why no key may go to whatever has the terminal now. */
function objectToReceiver(terminal: Terminal): Refusal | undefined {
  const { activity, foreground, layer } = terminal;
  if (foreground.isAtHiddenInput) return { kind: "password-prompt" };
  if (activity.kind === "unknown") return { kind: "no-integration" };
  if (activity.kind !== "running") return { kind: "no-program" };
  const inner = findInnerShell(layer, foreground);
  if (inner && !inner.destination) return { kind: "inner-shell", program: inner.program };
  const program = programOf(terminal);
  // Windows never shows processes. Elsewhere, seeing none means that the lookup has failed.
  const isUnseen = process.platform !== "win32" && foreground.everyProcess.length === 0;
  return RELAY.test(program) || foreground.usurper || isUnseen ? { kind: "relay", program } : undefined;
}

/**
 * Equal at two moments only if the same program has the terminal. Ctrl+C goes to a whole job,
 * whose helpers come and go. Other input goes to whichever of them reads, so then they all count.
 */
function receiverOf({ layer, foreground }: Terminal, input: Input): string {
  const processes = isCancel(input) ? [foreground.process ?? []].flat() : foreground.members;
  return JSON.stringify([
    layer.channel.secret,
    layer.session.latestRun?.serial,
    processes.map(({ pid, argv }) => [pid, argv]),
  ]);
}

/** The machine that would get the keys, if it is not this one. */
function hostOf({ layer, foreground }: Terminal): string | undefined {
  return [findInnerShell(layer, foreground)?.destination, layer.host].filter(Boolean).join(" via ") || undefined;
}

/**
 * Another machine's processes cannot be seen. There, any key of the person's may have started another
 * program or gone on to another host, and a program that took over by itself shows in the cursor's line.
 */
function remoteSignsOf(terminal: Terminal, input: Input): string {
  if (!hostOf(terminal)) return "";
  return `${terminal.programLine.strokes} ${isCancel(input) ? "" : terminal.screen.lineBeforeCursor()}`;
}

/** The running command line, with the program that has the terminal if that is another. */
function describeProgram(terminal: Terminal): string {
  const { activity } = terminal;
  const program = programOf(terminal);
  const line = activity.kind === "running" ? activity.command : "";
  const shown = line.length > PROGRAM_CHARS ? `${cut(line, PROGRAM_CHARS)}…` : line;
  const isPlain = line.split(" ")[0]?.endsWith(program) && !/[;&|]/.test(line);
  return isPlain ? shown : line ? `${program}, in: ${shown}` : program;
}

/** Only the terminal's own shell waits for the host to take back what was not read. */
function warningFor({ layer, foreground }: Terminal, input: Input): string {
  if (findInnerShell(layer, foreground))
    return "Goes to your ssh session, not the sandbox. Tandem cannot see what reads it there: a shell would run it.";
  const hasInnerShell = foreground.everyProcess.some(
    (one) => one.pid !== foreground.shellPid && isInteractiveShell(one),
  );
  const isTakenBack = isCancel(input) || (layer.channel.hasGate && !hasInnerShell);
  return `Goes to your program, not the sandbox.${isTakenBack ? "" : " What it does not read goes to the shell."}`;
}

async function askAndSend(
  parts: AccessParts,
  caller: Caller,
  { terminal, grant }: SharedTab,
  input: Input,
): Promise<AgentCommand | Refusal> {
  const signal = AbortSignal.any([caller.signal, grant.revoked]);
  const obstacle =
    objectToReceiver(terminal) ?? (await awaitClearLine(terminal, input, signal)) ?? objectToReceiver(terminal);
  if (obstacle) return obstacle;

  const receiver = receiverOf(terminal, input);
  const remoteSigns = remoteSignsOf(terminal, input);
  const host = hostOf(terminal);
  parts.signs.showWaiting(terminal, [input.text, ...input.keys].join(" ").trim());
  const card = {
    action: "send" as const,
    text: input.text,
    keys: input.keys,
    ...describeTab(caller, terminal),
    ...(host && { host }),
    program: describeProgram(terminal),
    warning: warningFor(terminal, input),
  };
  const verdict = await parts.approvals.ask(card, signal, () => wouldJoinLine(terminal, input));
  if (verdict !== "approved") return { kind: verdict };

  const objection = (): Refusal | undefined => {
    if (signal.aborted) return { kind: "withdrawn" };
    if (!mayExecute(parts)) return { kind: "disabled" };
    const isSame =
      terminal.activity.kind === "running" && terminal.layer.channel.isOpen && receiverOf(terminal, input) === receiver;
    return isSame ? objectToReceiver(terminal) : { kind: "moved-on" };
  };
  const refusal = objection();
  if (refusal) return refusal;
  // Only before the first key, since the keys themselves change the cursor's line.
  if (remoteSignsOf(terminal, input) !== remoteSigns) return { kind: "moved-on" };
  const command = terminal.session.followRunning();
  // Once more, now that the shell will stop at the gate: the program may have ended just before it was told to.
  if (receiverOf(terminal, input) !== receiver) return { kind: "moved-on" };
  await sendStrokes(terminal, input, () => !objection());
  return command;
}

/** Sends input to the program that runs in a tab of the person's. Each send needs its own card, whoever started it. */
export function sendToSharedTab(
  parts: AccessParts,
  caller: Caller,
  tab: SharedTab,
  input: Input,
): Promise<AgentCommand | Refusal> {
  return oneAtATime(parts, tab, async () => {
    // The card shows a line break as a sign. Any other key has to be named.
    const character = firstUnseen(input.text.replace(/\r?\n/g, ""));
    return character ? { kind: "unseen-character", character } : askAndSend(parts, caller, tab, input);
  });
}
