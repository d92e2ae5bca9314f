import type { Notice } from "../../agent/agent.ts";
import type { ActionItem, Item, ToolItem } from "../../protocol/conversations.ts";

/** Fewer would stop an agent that tries again while a server starts. */
const MAX_SAME_FAILURES = 5;
const FAILED_STATUSES = new Set(["refused", "denied", "busy", "failed"]);

export const REPEATING: Notice = {
  cause: "repeating",
  text: `The agent was stopped: the same call failed ${MAX_SAME_FAILURES} times, and nothing worked in between.`,
};

/** Equal for two calls that asked the same and failed in the same way. Undefined for one that did not fail. */
function failureOf(item: ToolItem | ActionItem): string | undefined {
  if (item.kind === "action")
    return FAILED_STATUSES.has(item.status) ? JSON.stringify([item.title, item.input, item.status]) : undefined;
  const result = item.outcome?.result;
  // Not the output, which often holds a time.
  const exitCode = result && "exit_code" in result ? result.exit_code : null;
  const hasFailed = Boolean(exitCode) || FAILED_STATUSES.has(result?.status ?? "");
  return hasFailed ? JSON.stringify([item.name, item.input, result?.status, exitCode]) : undefined;
}

/** Makes the test, for each row of one turn as it changes, of whether the agent is going round in a circle. */
export function watchForRepeats(): (item: Item) => boolean {
  /** The ids of the rows with each failure, since the last call that worked or the last message. */
  const failures = new Map<string, Set<string>>();
  return (item) => {
    if (item.kind === "user") failures.clear();
    if (item.kind === "tool" ? !item.outcome : item.kind !== "action" || item.status === "running") return false;
    const failure = item.kind === "tool" || item.kind === "action" ? failureOf(item) : undefined;
    if (failure === undefined) {
      failures.clear();
      return false;
    }
    const ids = (failures.get(failure) ?? new Set<string>()).add(item.id);
    failures.set(failure, ids);
    return ids.size >= MAX_SAME_FAILURES;
  };
}
