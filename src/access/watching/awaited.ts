import type { Command } from "../../terminal/terminal.ts";
import type { Call } from "../deps.ts";
import type { Refusal } from "../results/refusals.ts";
import type { Target } from "../targets.ts";

/** The command that a wait or a watch in this terminal is about. One of the person's is captured from then on. */
export function chooseAwaited(call: Call, target: Target): Command | Refusal {
  const { id } = call.conversation;
  const { terminal } = target;
  const { lastFollowed, lastStarted, running } = terminal;
  const isKnown = (command: Command): boolean =>
    ("shell" in target && command.owner === "agent") || call.told.of(command, id).conversationId === id;
  const own = lastFollowed && isKnown(lastFollowed) ? lastFollowed : undefined;
  // Its own result comes first, even if the person has started something since.
  const told = own && call.told.of(own, id);
  if (own && told && (told.end !== "result" || told.output.offset < own.output.length)) return own;
  if (running?.owner === "person") return observe(call, target, running);
  if (lastStarted?.isCaptured && isKnown(lastStarted)) return lastStarted;
  if (own) return own;
  return { kind: running ? "others-command" : terminal.activity.kind === "unknown" ? "no-marks" : "no-command" };
}

export function observe(call: Call, target: Target, command: Command): Command {
  const { id } = call.conversation;
  const { terminal } = target;
  call.told.of(command, id).conversationId = id;
  if (command.isCaptured) return command;
  terminal.observeRunning();
  // Else a later sharing would give out what was printed meanwhile, even after the person had cleared it away.
  if ("grant" in target) target.grant.revoked.addEventListener("abort", () => terminal.stopObserving(command));
  return command;
}
