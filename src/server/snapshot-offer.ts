import { attempt } from "../common/problem.ts";
import type { Snapshot } from "../protocol/conversations.ts";
import type { Deps } from "./deps.ts";

const REFRESH_MS = 60;
/** Covers the snapshots that are still on their way to the window when it sends. */
const REMEMBERED = 32;

/** Keeps one window's chip current, and remembers what it showed, so that exactly that is sent. */
export class SnapshotOffer {
  private watched: { conversationId: string; terminalId: string } | undefined;
  private shown: Snapshot[] = [];
  private current: Snapshot | undefined;
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly deps: Deps,
    private readonly show: (snapshot: Snapshot | null) => void,
  ) {}

  /** `terminalId` is the terminal in view, or null with the dock closed. */
  watch(conversationId: string, terminalId: string | null): void {
    this.watched = terminalId === null ? undefined : { conversationId, terminalId };
    this.refresh();
  }

  refreshSoon(): void {
    if (this.watched) this.timer ??= setTimeout(() => this.refresh(), REFRESH_MS).unref();
  }

  /** The snapshot that the chip showed, if the door still lets that terminal be read. */
  take(conversationId: string, fingerprint: string | undefined): Snapshot | undefined {
    const snapshot = this.shown.find((one) => one.fingerprint === fingerprint);
    return snapshot && this.offerFor(conversationId, snapshot.terminalId) && snapshot;
  }

  dispose(): void {
    this.watched = undefined;
    clearTimeout(this.timer);
  }

  private offerFor(conversationId: string, terminalId: string): Snapshot | undefined {
    const { conversations, access } = this.deps;
    if (!conversations.has(conversationId)) return undefined;
    const snapshot = access.snapshot(conversationId, terminalId);
    if (!snapshot) return undefined;
    // This runs on a timer, and a damaged database cannot be read.
    const isNew = attempt(() => conversations.lastFingerprint(conversationId, terminalId) !== snapshot.fingerprint);
    return isNew ? snapshot : undefined;
  }

  private refresh(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    const snapshot = this.watched && this.offerFor(this.watched.conversationId, this.watched.terminalId);
    if (snapshot?.fingerprint === this.current?.fingerprint) return;
    this.current = snapshot;
    if (snapshot) this.shown = [snapshot, ...this.shown.slice(0, REMEMBERED)];
    this.show(snapshot ?? null);
  }
}
