import { labelOf } from "../../dock/tabs.ts";
import type { Approval } from "../../protocol/conversations.ts";
import { Command, type Terminal } from "../../terminal/terminal.ts";
import type { Approvals } from "../approvals.ts";
import { decide, objectionTo } from "../decide.ts";
import type { Call } from "../deps.ts";
import type { Refusal } from "../results/refusals.ts";
import type { OwnShell } from "../targets.ts";

type Card = Omit<Approval, "id">;
type Request = Pick<Approval, "action" | "text" | "keys" | "program" | "terminalId">;

/** The card for typing in a shell of the agent's own, if that needs one. */
export function ownShellCard(call: Call, { shell, name, terminal }: OwnShell, request: Request): Card | undefined {
  const decision = decide(call.settings, {
    kind: "type-own",
    text: request.text,
    isSandboxed: shell.confinement.sandboxed,
    isWoken: call.isWoken,
  });
  if (decision.verdict !== "ask") return undefined;
  const warning =
    decision.reason === "approval-mode"
      ? null
      : `This shell is not sandboxed.${call.isWoken ? " A terminal started this turn, not you." : ""}`;
  return {
    ...request,
    conversationId: call.conversation.id,
    itemId: call.itemId,
    terminalName: name,
    cwd: terminal.cwd,
    warning,
  };
}

/** Shows that card, and waits for the answer. */
export async function seekApproval(
  call: Call,
  target: OwnShell,
  request: Request,
  isHeld?: () => boolean,
): Promise<Refusal | undefined> {
  const card = ownShellCard(call, target, request);
  const verdict = card ? await call.approvals.ask(card, call.signal, isHeld) : "approved";
  return verdict === "approved"
    ? objectionTo(call.settings, { kind: "type-own", text: request.text })
    : { kind: verdict };
}

/** What a card says of the person's tab to which it applies. */
export function describeTab(
  { conversation, itemId }: Call,
  terminal: Terminal,
  host = terminal.host,
): Omit<Card, keyof Request | "warning"> {
  const tab = { terminalId: terminal.id, terminalName: labelOf(terminal), cwd: terminal.cwd };
  return { conversationId: conversation.id, itemId, ...tab, ...(host !== null && { host }) };
}

interface CommandRequest {
  terminal: Terminal;
  card: Card;
  signal: AbortSignal;
}

/**
 * Asks for a command at a terminal's prompt, and has `start` type it. A half-typed line holds the card. One that is
 * begun between the click and the typing voids the approval, which would otherwise fire whenever that line ended.
 */
export async function startOnceApproved(
  approvals: Approvals,
  { terminal, card, signal }: CommandRequest,
  start: (signal: AbortSignal) => Promise<Command | Refusal>,
): Promise<Command | Refusal> {
  // A line that has had its Enter is on its way, unless it proves to be one that fish wants more of.
  let trustsEnter = true;
  const isHalfTyped = (): boolean =>
    terminal.activity.kind === "typing" && !(trustsEnter && terminal.personsLine === "entered");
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
    if (outcome instanceof Command) return outcome;
    if (outcome.kind === "typing") trustsEnter = false;
    else if (outcome.kind !== "withdrawn" || !voided.signal.aborted) return outcome;
  }
}
