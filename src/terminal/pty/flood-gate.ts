import type { Readable } from "node:stream";

/** This much output with no pause of `LULL_MS` in it is a flood. */
const FLOOD_BYTES = 64 * 1024;
const LULL_MS = 20;
/** Longer than the gap between two keys of someone typing, so that the next key finds the processor free too. */
const REST_MS = 150;
/** However long the person types, the flood gets a turn this often. */
const MAX_REST_MS = 400;
const TURN_MS = 40;

/** Lets a flood stand back while the person types in another terminal. The program just finds its output slow. */
export class FloodGate {
  private unbrokenBytes = 0;
  private lastOutputAt = 0;
  private restingSince: number | undefined;
  private turnEndsAt = 0;
  private timer: NodeJS.Timeout | undefined;

  constructor(private readonly stream: Readable) {}

  noteOutput(bytes: number): void {
    const now = performance.now();
    this.unbrokenBytes = bytes + (now - this.lastOutputAt < LULL_MS ? this.unbrokenBytes : 0);
    this.lastOutputAt = now;
  }

  giveWay(): void {
    const now = performance.now();
    const isFlooding = this.unbrokenBytes > FLOOD_BYTES && now - this.lastOutputAt < LULL_MS;
    if (this.restingSince === undefined && (!isFlooding || now < this.turnEndsAt)) return;
    this.restingSince ??= now;
    this.stream.pause();
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.resume(), Math.min(REST_MS, this.restingSince + MAX_REST_MS - now)).unref();
  }

  private resume(): void {
    this.restingSince = undefined;
    this.lastOutputAt = performance.now();
    this.turnEndsAt = this.lastOutputAt + TURN_MS;
    this.stream.resume();
  }
}
