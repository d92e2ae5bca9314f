import { EventEmitter } from "node:events";
import type { TerminalInfo } from "../protocol/terminals.ts";
import type { Terminal } from "../terminal/terminal.ts";

const LOCK_REFRESH_MS = 250;

type AgentDoings = Pick<TerminalInfo, "waitingCommand" | "isAsking" | "readCount">;

/** What a tab shows beside its label: an agent's doings there, and the lock of a password prompt. */
export class TabIndicators extends EventEmitter<{ change: [terminal: Terminal] }> {
  private readonly doings = new WeakMap<Terminal, AgentDoings>();
  private readonly locks = new WeakMap<Terminal, { hidden: boolean; at: number; again?: NodeJS.Timeout }>();

  of(terminal: Terminal): AgentDoings {
    return this.doings.get(terminal) ?? { waitingCommand: null, isAsking: false, readCount: 0 };
  }

  showWaiting(terminal: Terminal, waitingCommand: string | null): void {
    this.update(terminal, { waitingCommand });
  }

  showAsking(terminal: Terminal, isAsking: boolean): void {
    if (isAsking !== this.of(terminal).isAsking) this.update(terminal, { isAsking });
  }

  showRead(terminal: Terminal): void {
    this.update(terminal, { readCount: this.of(terminal).readCount + 1 });
  }

  /** Finding hidden input can mean a look at every process, so the lock is a little behind. The door always looks afresh. */
  showsLock(terminal: Terminal): boolean {
    const { kind } = terminal.activity;
    if (kind === "idle" || kind === "typing" || kind === "exited") return false;
    const known = this.locks.get(terminal);
    const freshMs = known ? known.at + LOCK_REFRESH_MS - performance.now() : 0;
    if (known && freshMs > 0) {
      // What has been printed since that look may be a password prompt, and nothing need follow it.
      known.again ??= setTimeout(() => {
        this.locks.delete(terminal);
        this.emit("change", terminal);
      }, freshMs).unref();
      return known.hidden;
    }
    const hidden = terminal.lookForHiddenInput();
    this.locks.set(terminal, { hidden, at: performance.now() });
    return hidden;
  }

  private update(terminal: Terminal, changes: Partial<AgentDoings>): void {
    this.doings.set(terminal, { ...this.of(terminal), ...changes });
    this.emit("change", terminal);
  }
}
