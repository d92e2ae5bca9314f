import type { TranscriptChange } from "../protocol/conversations.ts";

/** Tool calls that end closer together than this are a burst. */
const BURST_GAP_MS = 40;
const BURST_GATHER_MS = 250;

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

  gatherMs(usualMs: number): number {
    return performance.now() < this.burstEndsAt ? BURST_GATHER_MS : usualMs;
  }
}
