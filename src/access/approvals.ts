import { randomUUID } from "node:crypto";
import { EventEmitter } from "node:events";
import { Problem } from "../common/problem.ts";
import type { Approval } from "../protocol/conversations.ts";
import type { Caller } from "./caller.ts";

export type Answer = "approved" | "denied" | "withdrawn" | "nobody-to-ask";

/** What the person may add to a yes or a no. */
export interface Details {
  /** The id of one of the card's choices. */
  choice?: string;
  /** The card's text, if they changed it. */
  text?: string;
  /** Why they deny it. */
  reason?: string;
}

export type CardReply = { answer: Answer } & Details;

export interface CardTerms {
  /** While this holds, the card says that a line is half typed, and cannot be approved. */
  isHeld?(): boolean;
  /** Called as the person approves. A `Problem` that it throws is shown to them, and the card stays. */
  accept?(details: Details): void;
}

/** What an agent is told of the reason for a denial, to follow the words of the denial itself. */
export function wordReason({ reason }: Details): string {
  return reason ? ` Their reason: ${reason}` : "";
}

/** What the agent should do after a denial. */
export function wordDenial({ reason }: Details): string {
  const advice = "Do not try it another way";
  return reason ? `${advice}, unless they say so.${wordReason({ reason })}` : `${advice}; ask what they would like.`;
}

/** Not every change of a line is announced: in a program, a key counts as typing until its echo is due. */
const HOLD_POLL_MS = 100;

interface PendingCard {
  approval: Approval;
  isHeld(): boolean;
  accept: CardTerms["accept"];
  settle(reply: CardReply): void;
}

/** The cards that wait for the person. Each is answered once. */
export class Approvals extends EventEmitter<{ change: [] }> {
  private readonly pending = new Map<string, PendingCard>();

  constructor(private readonly hasWindow: boolean) {
    super();
  }

  get all(): Approval[] {
    return [...this.pending.values()].map(({ approval }) => approval);
  }

  /** For a caller that needs only the yes or no. */
  async ask(request: Omit<Approval, "id">, signal: AbortSignal, isHeld?: () => boolean): Promise<Answer> {
    return (await this.request(request, signal, { isHeld })).answer;
  }

  /** Shows a card, and waits for the person's whole reply. */
  request(request: Omit<Approval, "id">, signal: AbortSignal, terms: CardTerms = {}): Promise<CardReply> {
    if (!this.hasWindow) return Promise.resolve({ answer: "nobody-to-ask" });
    if (signal.aborted) return Promise.resolve({ answer: "withdrawn" });
    const { isHeld = (): boolean => false, accept } = terms;
    const id = randomUUID();
    return new Promise((resolve) => {
      const withdraw = (): void => settle({ answer: "withdrawn" });
      const settle = (reply: CardReply): void => {
        signal.removeEventListener("abort", withdraw);
        clearInterval(poll);
        this.pending.delete(id);
        resolve(reply);
        this.emit("change");
      };
      const card = { approval: { ...request, id, isHeld: isHeld() }, isHeld, accept, settle };
      const poll = setInterval(() => this.refreshHold(card), HOLD_POLL_MS).unref();
      signal.addEventListener("abort", withdraw);
      this.pending.set(id, card);
      this.emit("change");
    });
  }

  answer(id: string, approved: boolean, details: Details = {}): void {
    const card = this.pending.get(id);
    if (!card) return;
    if (!approved) card.settle({ answer: "denied", reason: details.reason || undefined });
    else if (!this.refreshHold(card)) this.approve(card, details);
  }

  private approve({ approval, accept, settle }: PendingCard, details: Details): void {
    const { choices = [], isEditable } = approval;
    const choice = details.choice ?? choices[0]?.id;
    if (choice !== undefined && !choices.some(({ id }) => id === choice))
      throw new Problem("This card does not offer that answer.");
    const text = details.text === approval.text ? undefined : details.text;
    if (text !== undefined && !isEditable) throw new Problem("This card cannot be edited.");
    accept?.({ choice, text });
    settle({ answer: "approved", choice, text });
  }

  private refreshHold(card: PendingCard): boolean {
    const isHeld = card.isHeld();
    if (isHeld !== card.approval.isHeld) {
      card.approval = { ...card.approval, isHeld };
      this.emit("change");
    }
    return isHeld;
  }
}

/** Shows a call's card, and records on its row why it asked and what the person said. */
export async function consult(
  call: Pick<Caller, "signal" | "onRuling"> & { approvals: Approvals },
  card: Omit<Approval, "id">,
  terms?: CardTerms,
): Promise<CardReply> {
  const reply = await call.approvals.request(card, call.signal, terms);
  const { answer, reason } = reply;
  if (answer === "approved" || answer === "denied")
    call.onRuling?.({ by: answer, why: card.reason ?? "", ...(reason && { denial: reason }) });
  return reply;
}
