import { createContext, Script } from "node:vm";
import type { Output } from "../../terminal/terminal.ts";
import type { Masker } from "../masking/masker.ts";

const MATCH_TIMEOUT_MS = 250;
/** Searched again each time, since a match may straddle two looks and rows may be redrawn. */
const OVERLAP_CHARS = 32 * 1024;
/** After a look, the host gets this many times as long for its other work. */
const REST_FACTOR = 4;
/** Long enough that a pattern which doubles its work with each character never gets through. */
const PROBE_CHARS = 64;
const SEARCH = new Script("text.search(pattern)");

/** A match is at `index` in the text that begins at the offset `from`, once that has been masked. */
export interface Match {
  from: number;
  index: number;
}

/** Looks for an agent's pattern in output as it grows. It runs under a time limit, since a pattern can take for ever. */
export class OutputSearch {
  private readonly context: { pattern: RegExp; text: string };
  private searchedTo: number;
  private isStale = true;
  private restsUntil = 0;
  /** Spent on looks that ran out of time. On a busy machine one can do so having hardly run. */
  private wastedMs = 0;

  /** With a masker only masked text is searched: a pattern could otherwise ask for a secret letter by letter. */
  constructor(
    source: string,
    private readonly start: number,
    private readonly newMasker: () => Masker | undefined,
  ) {
    this.context = { pattern: new RegExp(source, "m"), text: "" };
    createContext(this.context);
    this.searchedTo = start;
  }

  noteOutput(): void {
    this.isStale = true;
  }

  /** `isUrgent` looks although the last look was costly. */
  lookIn(output: Output, isUrgent = false): Match | "too-slow" | undefined {
    const began = performance.now();
    if (!this.isStale || (began < this.restsUntil && !isUrgent)) return undefined;
    const { length } = output;
    const from = this.lineStartNear(output, this.searchedTo - OVERLAP_CHARS);
    const text = this.newMasker()?.slice(output, from, length) ?? output.slice(from, length);
    const index = text === "" ? -1 : this.search(text);
    if (index === undefined) return this.isTooSlow ? "too-slow" : undefined;
    this.isStale = false;
    this.searchedTo = length;
    this.restsUntil = performance.now() + REST_FACTOR * (performance.now() - began);
    return index < 0 ? undefined : { from, index };
  }

  /** Tries it on runs of one character, on which the usual runaway patterns show at once. */
  backtracks(): boolean {
    const characters = [...new Set(`a0 ${this.context.pattern.source}`)];
    const runs = characters.map((character) => `${character.repeat(PROBE_CHARS)}\0`);
    return runs.some((run) => {
      while (this.search(run) === undefined) if (this.isTooSlow) return true;
      return false;
    });
  }

  private get isTooSlow(): boolean {
    return this.wastedMs >= MATCH_TIMEOUT_MS / 2;
  }

  /** A cut inside a line would let `^` match there. */
  private lineStartNear(output: Output, offset: number): number {
    if (offset <= this.start) return this.start;
    return offset + output.slice(offset, offset + OVERLAP_CHARS / 2).indexOf("\n") + 1;
  }

  /** Undefined if the time ran out. */
  private search(text: string): number | undefined {
    const before = process.cpuUsage();
    this.context.text = text;
    try {
      const index: number = SEARCH.runInContext(this.context, { timeout: MATCH_TIMEOUT_MS });
      this.wastedMs = 0;
      return index;
    } catch {
      this.wastedMs += process.cpuUsage(before).user / 1000;
      return undefined;
    }
  }
}
