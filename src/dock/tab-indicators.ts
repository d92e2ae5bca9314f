import { EventEmitter } from "node:events";
import type { TerminalInfo } from "../protocol/terminals.ts";
import type { Terminal } from "../terminal/terminal.ts";

type TabSigns = Pick<TerminalInfo, "waitingCommand" | "isAsking" | "readCount">;

/** What a tab shows of an agent's doings there. */
export class Signs extends EventEmitter<{ change: [terminal: Terminal] }> {
  private readonly signs = new WeakMap<Terminal, TabSigns>();

  of(terminal: Terminal): TabSigns {
    return this.signs.get(terminal) ?? { waitingCommand: null, isAsking: false, readCount: 0 };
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

  private update(terminal: Terminal, changes: Partial<TabSigns>): void {
    this.signs.set(terminal, { ...this.of(terminal), ...changes });
    this.emit("change", terminal);
  }
}
