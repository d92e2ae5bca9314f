import { randomUUID } from "node:crypto";
import { EventEmitter } from "node:events";
import type { Approval } from "../protocol/conversations.ts";

export type Answer = "approved" | "denied" | "withdrawn" | "nobody-to-ask";

/** Not every change of a line is announced: in a program, a key counts as typing until its echo is due. */
const HOLD_POLL_MS = 100;

interface PendingCard {
  approval: Approval;
  isHeld(): boolean;
  settle(answer: Answer): void;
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

  /** While `isHeld`, the card says that a line is half typed, and cannot be approved. */
  ask(request: Omit<Approval, "id">, signal: AbortSignal, isHeld = (): boolean => false): Promise<Answer> {
    if (!this.hasWindow) return Promise.resolve("nobody-to-ask");
    if (signal.aborted) return Promise.resolve("withdrawn");
    const id = randomUUID();
    return new Promise((resolve) => {
      const withdraw = (): void => settle("withdrawn");
      const settle = (answer: Answer): void => {
        signal.removeEventListener("abort", withdraw);
        clearInterval(poll);
        this.pending.delete(id);
        resolve(answer);
        this.emit("change");
      };
      const card = { approval: { ...request, id, isHeld: isHeld() }, isHeld, settle };
      const poll = setInterval(() => this.refreshHold(card), HOLD_POLL_MS).unref();
      signal.addEventListener("abort", withdraw);
      this.pending.set(id, card);
      this.emit("change");
    });
  }

  answer(id: string, approved: boolean): void {
    const card = this.pending.get(id);
    if (card && !(approved && this.refreshHold(card))) card.settle(approved ? "approved" : "denied");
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
