import type { ReadResult } from "../../protocol/results.ts";
import type { Command } from "../../terminal/terminal.ts";
import type { Call } from "../deps.ts";
import { OutputSearch } from "../results/output-search.ts";
import { HIDDEN_INPUT, quoteMasked, type Refusal, refuseRead } from "../results/refusals.ts";
import { reach, type Target } from "../targets.ts";
import { chooseAwaited, observe } from "./awaited.ts";

const NEXT = "You will be woken once, and need not wait: end your turn when you have nothing else to do.";

/** Answers `terminal_watch`. */
export function requestWatch(call: Call, terminalId: string, until: string | undefined): ReadResult {
  const target = objectToWaking(call) ?? reach(call, call.conversation.id, terminalId);
  if ("kind" in target) return refuseRead(call, target);
  const { name, terminal } = target;
  if (terminal.lookForHiddenInput())
    return {
      status: "hidden_input",
      text: "",
      name,
      message: `The ${HIDDEN_INPUT}, so nothing is watched. Ask again once the person has answered it.`,
    };
  const watched = until === undefined ? watchForEnd(call, target) : watchForPattern(call, target, until);
  if (typeof watched !== "string") return { ...refuseRead(call, watched), name };
  return { status: "ok", text: "", name, message: `Watching for ${watched}. ${NEXT}` };
}

function objectToWaking({ canBeWoken, settings, stop }: Call): Refusal | undefined {
  if (!canBeWoken) return { kind: "cannot-be-woken" };
  if (stop?.aborted) return { kind: "withdrawn" };
  return settings.values["codeExecution.wakeAgent"] ? undefined : { kind: "waking-off" };
}

function watchForPattern(call: Call, target: Target, until: string): string | Refusal {
  if (target.terminal.hasExited) return { kind: "terminal-ended" };
  if (new OutputSearch(until, 0, () => undefined).backtracks()) return { kind: "slow-pattern" };
  return call.watches.addForPattern(call, target, until) ?? "the pattern";
}

function watchForEnd(call: Call, target: Target): string | Refusal {
  const command = findUnfinished(call, target);
  if ("kind" in command) return command;
  return call.watches.addForEnd(call, target, command) ?? `the end of ${quoteMasked(call, command.text)}`;
}

/** One that has only just ended counts, if the agent does not know that. */
function findUnfinished(call: Call, target: Target): Command | Refusal {
  const { running } = target.terminal;
  const command = running?.owner === "person" ? observe(call, target, running) : chooseAwaited(call, target);
  if ("kind" in command) return command.kind === "no-command" ? { kind: "nothing-to-watch" } : command;
  return call.told.of(command, call.conversation.id).end ? { kind: "nothing-to-watch" } : command;
}
