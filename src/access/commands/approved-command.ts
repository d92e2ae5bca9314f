import type { Approval } from "../../protocol/conversations.ts";
import { AgentCommand } from "../../terminal/command/command.ts";
import type { Prompt } from "../../terminal/prompt/prompt.ts";
import type { Terminal } from "../../terminal/terminal.ts";
import type { Approvals } from "../approvals.ts";
import type { Refusal } from "../results/refusals.ts";

interface CommandRequest {
  terminal: Terminal;
  card: Omit<Approval, "id">;
  signal: AbortSignal;
}

/**
 * Asks for a command at a terminal's prompt, and has `start` type it. A half-typed line holds the card. One that is
 * begun between the click and the typing voids the approval, which would otherwise fire whenever that line ended.
 */
export async function startOnceApproved(
  approvals: Approvals,
  { terminal, card, signal }: CommandRequest,
  start: (signal: AbortSignal) => Promise<AgentCommand | Refusal>,
): Promise<AgentCommand | Refusal> {
  // A line that has had its Enter is on its way, unless it proves to be one that fish wants more of.
  let trustsEnter = true;
  const isOnItsWay = ({ state, draft }: Prompt): boolean => trustsEnter && state.phase === "prompt" && draft.wasEntered;
  const isHalfTyped = (): boolean => terminal.activity.kind === "typing" && !isOnItsWay(terminal.prompt);
  for (;;) {
    const verdict = await approvals.ask({ ...card, terminalId: terminal.id }, signal, isHalfTyped);
    if (verdict !== "approved") return { kind: verdict };
    const voided = new AbortController();
    const look = (): void => {
      if (isHalfTyped()) voided.abort();
    };
    terminal.on("change", look);
    look();
    const outcome = await start(AbortSignal.any([signal, voided.signal])).finally(() => terminal.off("change", look));
    if (outcome instanceof AgentCommand) return outcome;
    if (outcome.kind === "typing") trustsEnter = false;
    else if (outcome.kind !== "withdrawn" || !voided.signal.aborted) return outcome;
  }
}
