import { sustained, waitFor } from "../../common/waiting.ts";
import type { CommandResult } from "../../protocol/results.ts";
import type { AgentCommand } from "../../terminal/command/command.ts";
import { AGENT_TERMINAL, type Caller } from "../caller.ts";
import { type AccessParts, newMasker } from "../deps.ts";
import type { Target } from "../targets.ts";
import { watchForPattern } from "./pattern.ts";
import { type Reason, reportBackgroundStart, reportCommand } from "./report.ts";

const POLL_MS = 100;
/** How long a password prompt or a foreign shell must stand before the agent hears of it. */
const BLOCKED_MS = 500;
const INTERRUPT_GRACE_MS = 2000;
const PROGRESS_CHARS = 4000;

export interface Following {
  target: Target;
  command: AgentCommand;
  waitSeconds: number;
  until?: string;
  /** If the wait runs out, the output is left for the next call. */
  leavesOutput?: boolean;
  /** This call has sent input, so a prompt after it is a new one even if it looks like the last. */
  awaitsNextPrompt?: boolean;
}

function interruptOnStop({ target, command }: Following, stop: AbortSignal): void {
  const interrupt = (): void => {
    if (command.isFinished || command.interruptedBy === stop) return;
    command.interruptedBy = stop;
    target.terminal.sendToCommand("\x03");
  };
  if (stop.aborted) interrupt();
  else stop.addEventListener("abort", interrupt, { once: true });
}

/** Makes the test for whether the wait is over. It also passes the latest output on to the window. */
function watch(parts: AccessParts, caller: Caller, following: Following): (polled: boolean) => Reason {
  const { target, command, until, awaitsNextPrompt } = following;
  const { terminal } = target;
  const tabName = target.id === AGENT_TERMINAL ? undefined : target.name;
  const { foreground } = terminal;
  let hidden = foreground.isAtHiddenInput;
  const isInInnerShell = (): boolean =>
    terminal.session.commands.followed !== command ||
    ("grant" in target && foreground.showsPrompt && terminal.nesting.candidate !== undefined);
  const isBlocked = (): boolean =>
    hidden ? foreground.awaitsInput || foreground.showsPrompt : foreground.usurper !== undefined || isInInnerShell();
  // An agent that knows of the obstacle and waits anyway is waiting for it to clear.
  let known = command.wasReported && !awaitsNextPrompt && isBlocked();
  const isNewlyBlocked = sustained(BLOCKED_MS, () => {
    const blocked = isBlocked();
    known &&= blocked;
    return blocked && !known;
  });
  const findPattern =
    until === undefined ? undefined : watchForPattern(until, () => command.output, command.output.newsOffset);

  let shownTail: string | undefined;
  const showProgress = (): void => {
    const { output, id, text, hasStarted } = command;
    const tail =
      hasStarted && !hidden && caller.onProgress ? output.slice(output.length - PROGRESS_CHARS, output.length) : "";
    if (tail === shownTail) return;
    shownTail = tail;
    // Masked like a result, since it is stored too.
    const masked = newMasker(parts).slice(output, output.length - tail.length, output.length);
    caller.onProgress?.({ terminalId: terminal.id, commandId: id, command: text, tabName, tail: masked });
  };
  showProgress();
  return (polled) => {
    if (command.isFinished) return "ended";
    if (!polled) return undefined;
    hidden = foreground.isAtHiddenInput;
    showProgress();
    return isNewlyBlocked() ? "blocked" : hidden ? undefined : findPattern?.();
  };
}

/**
 * Waits for a command to end, to print a pattern or to need the person, and reports what is new.
 * Resolves to nothing if the tab's sharing ends meanwhile.
 */
export async function followCommand(
  parts: AccessParts,
  caller: Caller,
  following: Following,
): Promise<CommandResult | undefined> {
  const { target, command, waitSeconds } = following;
  const revoked = "grant" in target ? target.grant.revoked : undefined;
  const signal = revoked ? AbortSignal.any([caller.signal, revoked]) : caller.signal;
  const check = watch(parts, caller, following);
  // Elsewhere Stop only ends the wait: a background tab is meant to run on, and no key goes to the person's without a card.
  const interrupts = target.id === AGENT_TERMINAL;
  if (caller.stop && interrupts) interruptOnStop(following, caller.stop);
  const reason = await waitFor(target.terminal, check, { timeoutMs: waitSeconds * 1000, signal, pollMs: POLL_MS });
  if (revoked?.aborted) return undefined;
  // A caller that only gave up waiting never sees this answer, so the output stays unreported.
  if (!caller.stop?.aborted) caller.signal.throwIfAborted();
  else if (interrupts) {
    const deadline = { timeoutMs: INTERRUPT_GRACE_MS, signal: AbortSignal.timeout(INTERRUPT_GRACE_MS) };
    await waitFor(target.terminal, () => command.isFinished || undefined, deadline);
  }
  if (following.leavesOutput && (waitSeconds === 0 || !reason)) return reportBackgroundStart(target, command);
  return reportCommand(target, command, reason, newMasker(parts));
}
