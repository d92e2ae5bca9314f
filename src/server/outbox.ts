import type { WebSocket } from "ws";
import { PROGRESS_MESSAGES } from "../protocol/frames.ts";
import { MAX_BACKLOG_BYTES } from "../protocol/limits.ts";

/** Under a frame. Waking the browser for each piece would take the processor from the command that makes them. */
const GATHER_MS = 12;
/** For this long after the person has done something, a message may be its answer and does not wait. */
const ANSWER_MS = 50;
/** A window with this many messages still to deal with is behind. More would only queue up in its page. */
const BEHIND_MESSAGES = 2 * PROGRESS_MESSAGES;
/** Messages wait this long at most for such a window, so that the limit on a backlog still finds a frozen one. */
const BEHIND_GATHER_MS = 5000;

/** Sends what it has gathered, when it is called. */
type Source = () => void;

/** The messages to one window, in order. This is the one place where they wait. */
export class Outbox {
  private readonly waiting: (string | Uint8Array)[] = [];
  private readonly sources = new Set<Source>();
  private timer: NodeJS.Timeout | undefined;
  private hurriesUntil = 0;
  private isEchoDue = false;
  /** One long transcript can exceed the backlog by itself, and is no sign of falling behind. */
  private largestMessage = 0;
  private sentCount = 0;
  /** Absent for a window that does not report it, which is never waited for. */
  private progress: number | undefined;

  constructor(private readonly socket: WebSocket) {}

  /** The person has pressed a key or made a call. */
  hurry(): void {
    this.hurriesUntil = performance.now() + ANSWER_MS;
    this.isEchoDue = true;
  }

  /** The window has dealt with this many messages in all. */
  noteProgress(count: number): void {
    const wasBehind = this.isBehind;
    this.progress = count;
    if (wasBehind) this.flushIfKeepingUp();
  }

  send(message: string | Uint8Array): void {
    this.waiting.push(message);
    if (this.isHurried) this.sendWaiting();
    else this.planFlush();
  }

  /** Calls `source` at the next sending, once. The first output after a key does not wait for that. */
  collectOutput(source: Source): void {
    const isEcho = this.isEchoDue && this.isHurried;
    this.isEchoDue = false;
    if (isEcho) source();
    else this.collect(source);
  }

  /** Calls `source` at the next sending, once, and never from inside this call. */
  collect(source: Source): void {
    this.sources.add(source);
    this.planFlush();
  }

  forget(source: Source): void {
    this.sources.delete(source);
  }

  /** Sends all that waits now, unless the window is behind. */
  flushIfKeepingUp(): void {
    if (!this.isBehind) this.flush();
  }

  private flush(): void {
    for (const source of this.sources) source();
    this.sources.clear();
    clearTimeout(this.timer);
    this.timer = undefined;
    this.sendWaiting();
  }

  private get isHurried(): boolean {
    return performance.now() < this.hurriesUntil;
  }

  private get isBehind(): boolean {
    return this.progress !== undefined && this.sentCount - this.progress >= BEHIND_MESSAGES;
  }

  private planFlush(): void {
    this.timer ??= setTimeout(() => this.flush(), this.isBehind ? BEHIND_GATHER_MS : GATHER_MS).unref();
  }

  private sendWaiting(): void {
    const { socket } = this;
    for (const message of this.waiting.splice(0)) {
      this.sentCount++;
      this.largestMessage = Math.max(this.largestMessage, Buffer.byteLength(message));
      if (socket.bufferedAmount > MAX_BACKLOG_BYTES + this.largestMessage) socket.terminate();
      else if (socket.readyState === socket.OPEN) socket.send(message);
    }
  }
}
