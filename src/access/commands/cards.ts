import { Problem } from "../../common/problem.ts";
import { labelOf } from "../../dock/tabs.ts";
import type { Approval } from "../../protocol/conversations.ts";
import { MAX_COMMAND_BYTES } from "../../protocol/limits.ts";
import type { CommandResult } from "../../protocol/results.ts";
import { Command, type Terminal } from "../../terminal/terminal.ts";
import { type CardReply, type CardTerms, consult } from "../approvals.ts";
import { type Call, newMasker } from "../deps.ts";
import { type Refusal, word } from "../results/refusals.ts";
import type { OwnShell } from "../targets.ts";

export type Card = Omit<Approval, "id">;
type Request = Pick<Approval, "action" | "text" | "keys" | "program" | "terminalId">;

/** What a card says of the agent's own shell to which it applies. */
export function describeOwnShell(call: Call, { shell, name, terminal }: OwnShell): Omit<Card, keyof Request> {
  const warning = shell.confinement.sandboxed ? null : "This shell is not sandboxed.";
  return { conversationId: call.conversation.id, itemId: call.itemId, terminalName: name, cwd: terminal.cwd, warning };
}

export function refusalIn({ answer, reason }: CardReply): Refusal | undefined {
  return answer === "approved" ? undefined : answer === "denied" ? { kind: answer, reason } : { kind: answer };
}

/** Holds an edit to what the agent's own command was held to. The person is told what is wrong, and can mend it. */
export function checkEdit(text: string | undefined, objectTo: (text: string) => Refusal | undefined): void {
  if (text === undefined) return;
  if (text.trim() === "") throw new Problem("The command is empty.");
  if (text.includes("\0") || Buffer.byteLength(text) > MAX_COMMAND_BYTES)
    throw new Problem(`A command has at most ${MAX_COMMAND_BYTES} bytes, and no NUL among them.`);
  const refusal = objectTo(text);
  if (refusal?.kind === "deny-rule") throw new Problem(`Your rule “${refusal.rule}” denies this command.`);
  if (refusal?.kind === "several-lines") throw new Problem("A command for a tab of yours must be one line.");
  if (refusal) throw new Problem(word(refusal));
}

/** Tells the agent what ran, if that is not what it `asked` for. */
export function tellOfEdit(call: Call, result: CommandResult, asked: string, { text }: Command): CommandResult {
  if (text === asked) return result;
  const edit = "The person edited your command before approving it. What ran is edited_command.";
  return { ...result, edited_command: newMasker(call).text(text), message: `${edit} ${result.message ?? ""}`.trim() };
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
  accept: CardTerms["accept"];
}

/**
 * Asks for a command at a terminal's prompt, and has `start` type it. A half-typed line holds the card. One that is
 * begun between the click and the typing voids the approval, which would otherwise fire whenever that line ended.
 */
export async function startOnceApproved(
  call: Call,
  { terminal, card, signal, accept }: CommandRequest,
  start: (signal: AbortSignal, text: string) => Promise<Command | Refusal>,
): Promise<Command | Refusal> {
  let shown = { ...card, isEditable: true, terminalId: terminal.id };
  // A line that has had its Enter is on its way, unless it proves to be one that fish wants more of.
  let trustsEnter = true;
  const isHalfTyped = (): boolean =>
    terminal.activity.kind === "typing" && !(trustsEnter && terminal.personsLine === "entered");
  for (;;) {
    const reply = await consult({ ...call, signal }, shown, { isHeld: isHalfTyped, accept });
    const refusal = refusalIn(reply);
    if (refusal) return refusal;
    // Should it have to ask again, the edit stays. The rules that it offered were for the text as it was.
    if (reply.text !== undefined) shown = { ...shown, text: reply.text, choices: undefined, rules: undefined };
    const voided = new AbortController();
    const look = (): void => {
      if (isHalfTyped()) voided.abort();
    };
    terminal.on("change", look);
    look();
    const outcome = await start(AbortSignal.any([signal, voided.signal]), shown.text).finally(() =>
      terminal.off("change", look),
    );
    if (outcome instanceof Command) return outcome;
    if (outcome.kind === "typing") trustsEnter = false;
    else if (outcome.kind !== "withdrawn" || !voided.signal.aborted) return outcome;
  }
}
