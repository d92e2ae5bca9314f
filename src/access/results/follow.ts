import { coloursField } from "../../common/colours.ts";
import { sustained, waitFor } from "../../common/waiting.ts";
import type { CommandResult } from "../../protocol/results.ts";
import type { Command } from "../../terminal/terminal.ts";
import { AGENT_TERMINAL } from "../caller.ts";
import { type Call, newMasker } from "../deps.ts";
import type { Target } from "../targets.ts";
import { takeUnread } from "./excerpts.ts";
import { OutputSearch } from "./output-search.ts";
import { HIDDEN_INPUT, quoteMasked, refuseCommand, wordReplacedShell } from "./refusals.ts";
import { explainBlock } from "./sandbox-hints.ts";

const POLL_MS = 100;
/** How long a password prompt or a foreign shell must stand before the agent hears of it. */
const BLOCKED_MS = 500;
/** How long the answer to input may take to come back from another machine. */
const ANSWER_MS = 3000;
/** A message that is already waiting still lets a quick command finish. */
const STEERED_GRACE_MS = 300;
const INTERRUPT_GRACE_MS = 2000;
const PROGRESS_CHARS = 4000;
const ENDED_BEFORE = "That command had already ended, as you were told. There is nothing to wait for.";
const PERSON_RUNS_NEXT = "The person is now running something there, and a further terminal_wait waits on that.";
const OUTPUT_WITHHELD = `Its output is held back while the ${HIDDEN_INPUT} of the person's; terminal_wait gives it afterwards.`;

export interface Following {
  target: Target;
  command: Command;
  waitSeconds: number;
  until?: string;
  /** If the wait runs out, the output is left for the next call. */
  leavesOutput?: boolean;
  /** This call has sent input, so a prompt after it is a new one even if it looks like the last. */
  awaitsNextPrompt?: boolean;
}

/** Why a wait ended. Undefined if it ran out. */
type Reason = "ended" | "blocked" | "found" | "too-slow" | "steered" | "wait-stopped" | undefined;

/** The Stop that has sent each command a Ctrl+C. */
const interruptedBy = new WeakMap<Command, AbortSignal>();

/** Waits for a command to end, to print a pattern or to need the person, and reports what is new. */
export async function followCommand(call: Call, following: Following): Promise<CommandResult> {
  const { target, command, waitSeconds, until } = following;
  const revoked = "grant" in target ? target.grant.revoked : undefined;
  const signal = revoked ? AbortSignal.any([call.signal, revoked]) : call.signal;
  const pattern = until === undefined ? undefined : watchForPattern(call, until, command);
  const wait = call.waits.begin(call.itemId);
  const check = makeCheck(call, following, wait.stopped, pattern?.find);
  // Elsewhere Stop only ends the wait: a background tab is meant to run on, and no key goes to the person's without a card.
  const interrupts = target.id === AGENT_TERMINAL && command.owner === "agent";
  if (call.stop && interrupts) interruptOnStop(following, call.stop);
  call.unattended.attend(call.conversation.id, command);
  try {
    const reason = await waitFor(target.terminal, check, { timeoutMs: waitSeconds * 1000, signal, pollMs: POLL_MS });
    if (revoked?.aborted) return refuseCommand(call, { kind: "sharing-ended", typed: true }, target.id, target.name);
    // A caller that only gave up waiting never sees this answer, so the output stays unreported.
    if (!call.stop?.aborted) call.signal.throwIfAborted();
    else if (interrupts) {
      const deadline = { timeoutMs: INTERRUPT_GRACE_MS, signal: AbortSignal.timeout(INTERRUPT_GRACE_MS) };
      await waitFor(target.terminal, () => command.hasEnded || undefined, deadline);
    }
    const isUndecided = !reason || reason === "steered" || reason === "wait-stopped";
    if (following.leavesOutput && (waitSeconds === 0 || isUndecided)) return reportBackgroundStart(target, command);
    return report(call, following, reason);
  } finally {
    pattern?.stop();
    wait.end();
    call.watches.afterFollowing(call, target, command);
    if (!command.hasEnded) call.record?.runsOn(command);
    call.seenFiles.afterFollowing(call, command);
  }
}

function interruptOnStop({ target, command }: Following, stop: AbortSignal): void {
  const interrupt = (): void => {
    if (command.hasEnded || interruptedBy.get(command) === stop) return;
    interruptedBy.set(command, stop);
    target.terminal.send({ key: "Ctrl+C" });
  };
  if (stop.aborted) interrupt();
  else stop.addEventListener("abort", interrupt, { once: true });
}

/** Makes the test for whether the wait is over. It also passes the latest output on to the window. */
function makeCheck(
  call: Call,
  following: Following,
  waitStopped: AbortSignal,
  findPattern?: () => Reason,
): (polled: boolean) => Reason {
  const { target, command, awaitsNextPrompt } = following;
  const { terminal } = target;
  const told = call.told.of(command, call.conversation.id);
  let hidden = terminal.lookForHiddenInput();
  const sent = { at: performance.now(), printed: command.output.length };
  const isAnswerDue = (): boolean =>
    awaitsNextPrompt === true && command.output.length === sent.printed && performance.now() < sent.at + ANSWER_MS;
  const showsInnerPrompt = (): boolean => terminal.showsQuestion && terminal.innerShell !== undefined && !isAnswerDue();
  const isInInnerShell = (): boolean => terminal.running !== command || ("grant" in target && showsInnerPrompt());
  const isBlocked = (): boolean =>
    hidden ? terminal.awaitsInput || terminal.showsQuestion : terminal.usurper !== undefined || isInInnerShell();
  // An agent that knows of the obstacle and waits anyway is waiting for it to clear.
  let known = told.hadResult && !awaitsNextPrompt && isBlocked();
  const isNewlyBlocked = sustained(BLOCKED_MS, () => {
    const blocked = isBlocked();
    known &&= blocked;
    return blocked && !known;
  });

  const tabName = target.id === AGENT_TERMINAL ? undefined : target.name;
  const isSandboxed = "shell" in target && target.shell.confinement.sandboxed;
  const where = { terminalId: terminal.id, tabName, ...(!isSandboxed && ({ isUnsandboxed: true } as const)) };
  let shownTail: string | undefined;
  const showProgress = (): void => {
    const { output, id, text, hasStarted } = command;
    const tail =
      hasStarted && !hidden && call.onProgress ? output.slice(output.length - PROGRESS_CHARS, output.length) : "";
    if (tail === shownTail) return;
    shownTail = tail;
    // Masked like a result, since it is stored too.
    const masked = newMasker(call).coloured(output, output.length - tail.length, output.length);
    call.onProgress?.({ ...where, commandId: id, command: text, tail: masked.text }, coloursField(masked).colours);
  };
  showProgress();
  const steerableAt = performance.now() + STEERED_GRACE_MS;
  const findInterruption = (): Reason => {
    if (waitStopped.aborted) return "wait-stopped";
    return call.steered?.aborted && performance.now() >= steerableAt ? "steered" : undefined;
  };
  let hasPrinted = false;
  return (polled) => {
    if (command.hasEnded) return "ended";
    // The first output does not wait for the clock.
    const isFirstOutput = !hasPrinted && command.hasStarted && command.output.length > 0;
    hasPrinted ||= isFirstOutput;
    if (!polled && !isFirstOutput) return undefined;
    hidden = terminal.lookForHiddenInput();
    showProgress();
    if (!polled) return undefined;
    if (isNewlyBlocked()) return "blocked";
    return (hidden ? undefined : findPattern?.()) ?? findInterruption();
  };
}

/** Watches for a pattern in the output that the agent has not had. */
function watchForPattern(call: Call, source: string, command: Command): { find(): Reason; stop(): void } {
  const from = call.told.of(command, call.conversation.id).output.offset;
  // What the agent's own command prints, the agent could have had printed in any disguise.
  const search = new OutputSearch(source, from, () => (command.owner === "person" ? newMasker(call) : undefined));
  const noteOutput = (): void => search.noteOutput();
  command.on("output", noteOutput);
  const find = (): Reason => {
    const found = command.hasStarted ? search.lookIn(command.output) : undefined;
    return typeof found === "object" ? "found" : found;
  };
  return { find, stop: () => command.off("output", noteOutput) };
}

/** A command's state, and the output that the agent has not had yet. */
function report(call: Call, { target, command }: Following, reason: Reason): CommandResult {
  const { terminal } = target;
  const where = { terminal: target.id, cwd: terminal.cwd, command_id: command.id };
  const told = call.told.of(command, call.conversation.id);
  const whose =
    command.isFollowed || told.hadResult
      ? undefined
      : `This is the person's command ${quoteMasked(call, command.text)}.`;
  told.hadResult = true;
  const isHidden = terminal.lookForHiddenInput();
  if (isHidden && !command.hasEnded) {
    const cancel = "shell" in target && command.owner === "agent" ? ", or cancel with Ctrl+C" : "";
    const message = `The ${HIDDEN_INPUT}. You cannot read it or type there. Ask the person to answer it in that tab and use terminal_wait${cancel}.`;
    return { status: "hidden_input", exit_code: null, output: "", truncated: false, ...where, message };
  }
  // That prompt is another command's, yet no text of the terminal is given during it.
  const news = isHidden ? { output: "", truncated: false } : takeUnread(call, command);
  if ("grant" in target && news.output) call.indicators.showRead(terminal);
  const result = { exit_code: command.exitCode ?? null, ...news, ...where };
  if (!command.hasEnded) {
    const message = [whose, describeRunning(target, command, reason)].filter(Boolean).join(" ");
    return { status: "running", ...result, message };
  }
  const end = told.end === "result" ? ENDED_BEFORE : describeEnd(target, command);
  told.end = "result";
  const withheld = isHidden && told.output.offset < command.output.length ? OUTPUT_WITHHELD : undefined;
  const finished = { status: "finished", ...result } as const;
  const block = "shell" in target ? explainBlock(target.shell, command.text, finished) : undefined;
  const next =
    terminal.running?.owner === "person" && !isHidden && !("isLent" in target) ? PERSON_RUNS_NEXT : undefined;
  const message = [whose, end, withheld, block, next].filter(Boolean).join(" ");
  return message ? { ...finished, message } : finished;
}

/** Leaves the output for the next call, so that a pattern waited for then cannot have gone by. */
function reportBackgroundStart({ id, terminal }: Target, command: Command): CommandResult {
  const message = `Started in a background tab. With terminal "${id}", terminal_wait gives its output or waits for a pattern, and terminal_send stops it with Ctrl+C.`;
  const where = { terminal: id, cwd: terminal.cwd, command_id: command.id };
  return { status: "running", exit_code: null, output: "", truncated: false, ...where, message };
}

function describeEnd(target: Target, command: Command): string | undefined {
  if (command.wasIncomplete)
    return "The command was incomplete (an open quote, bracket, block or here-document), so it was cancelled.";
  if (!command.endedWithShell)
    return interruptedBy.get(command) && "The person stopped the turn, which interrupted the command.";
  if (target.id === AGENT_TERMINAL)
    return "The shell itself ended. Your next shell_execute gets a new one with the same folder and exported variables.";
  if ("shell" in target) return "The tab was closed, or its shell or the sandbox ended.";
  return target.terminal.hasExited
    ? "The shell itself ended."
    : "The nested shell or the connection ended, and the exit code is that of the shell or of ssh. The tab is back in the shell outside it.";
}

function describeRunning(target: Target, command: Command, reason: Reason): string {
  const { terminal } = target;
  const { usurper } = terminal;
  const isOwn = "shell" in target;
  if (terminal.running !== command)
    return "The person has turned on integration in the shell that this command started. terminal_run now runs there.";
  const inner = !isOwn && terminal.innerShell;
  if (inner)
    return `${inner} has the terminal. To run commands in it, ask the person to click "Turn on integration" on the tab.`;
  if (usurper) return wordReplacedShell(usurper) + (isOwn ? ' Leave it with terminal_send ("exit", then Enter).' : "");
  if (reason === "found") return "The pattern appeared. The command is still running.";
  if (reason === "steered")
    return "The wait ended early because the person has sent a message. The command is still running.";
  if (reason === "wait-stopped")
    return 'The person clicked "Stop waiting". The command is still running. Go on without its end, or end your turn.';
  if (reason === "too-slow")
    return "The pattern takes too long to match; use a simpler one. The command is still running.";
  const next = `terminal_wait waits longer${describeSending(target, command)}.`;
  if (terminal.isFullScreen) return `A full-screen program is running; terminal_read shows it. ${next}`;
  return `The command is still running${terminal.awaitsInput ? " and seems to be waiting for input" : ""}. ${next}`;
}

function describeSending(target: Target, { owner }: Command): string {
  if ("shell" in target) return owner === "agent" ? "; terminal_send answers it or presses Ctrl+C" : "";
  return target.grant.level === "read-run" ? "; terminal_send asks the person to send it text or keys" : "";
}
