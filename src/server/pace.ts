import type { TranscriptChange } from "../protocol/conversations.ts";

/** Tool calls that end closer together than this are a burst. */
const BURST_GAP_MS = 40;
/** However long a burst lasts, what has been gathered goes this often. */
const LONGEST_GATHER_MS = 500;
/** Long enough for a change to pass both the state's gathering and the window's. */
const SUSPENSION_MS = 100;

/**
 * How long changes are gathered before a window hears of them. Nobody can follow a burst of tool calls,
 * and drawing each one would take the processor from the next.
 */
export class Pace {
  private callEndedAt = Number.NEGATIVE_INFINITY;
  private burstEndsAt = 0;
  private suspendedUntil = 0;

  note(change: TranscriptChange): void {
    if (change.type !== "put" || change.item.kind !== "tool") return this.suspend();
    if (!change.item.outcome) return;
    const now = performance.now();
    if (now - this.callEndedAt < BURST_GAP_MS) this.burstEndsAt = now + BURST_GAP_MS;
    this.callEndedAt = now;
  }

  /** Something else has happened, which must not wait for a burst. */
  suspend(): void {
    this.suspendedUntil = performance.now() + SUSPENSION_MS;
  }

  /** Calls `send` after `usualMs`, or once a burst is over. */
  gather(usualMs: number, send: () => void): NodeJS.Timeout {
    const deadline = performance.now() + LONGEST_GATHER_MS;
    const timer = setTimeout(() => {
      const now = performance.now();
      if (now >= this.suspendedUntil && now < Math.min(this.burstEndsAt, deadline)) timer.refresh();
      else send();
    }, usualMs);
    return timer.unref();
  }
}
