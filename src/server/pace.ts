import type { TranscriptChange } from "../protocol/conversations.ts";

/** Tool calls that end closer together than this are a burst. */
const BURST_GAP_MS = 40;
/** However long a burst lasts, what has been gathered goes this often. */
const LONGEST_GATHER_MS = 500;

/**
 * How long changes are gathered before a window hears of them. Nobody can follow a burst of tool calls,
 * and drawing each one would take the processor from the next.
 */
export class Pace {
  private callEndedAt = Number.NEGATIVE_INFINITY;
  private burstEndsAt = 0;

  note(change: TranscriptChange): void {
    if (change.type !== "put" || change.item.kind !== "tool" || !change.item.outcome) return;
    const now = performance.now();
    if (now - this.callEndedAt < BURST_GAP_MS) this.burstEndsAt = now + BURST_GAP_MS;
    this.callEndedAt = now;
  }

  /** Calls `send` after `usualMs`, or once a burst is over. */
  gather(usualMs: number, send: () => void): NodeJS.Timeout {
    const deadline = performance.now() + LONGEST_GATHER_MS;
    const timer = setTimeout(() => {
      if (performance.now() < Math.min(this.burstEndsAt, deadline)) timer.refresh();
      else send();
    }, usualMs);
    return timer.unref();
  }
}
