import type { Screen } from "../screen/screen.ts";

/** How long a key may take to show, over a slow connection too. */
const ECHO_MS = 400;
/** Enter, Ctrl+C and Ctrl+D. */
const ENDS_LINE = /[\r\n\x03\x04]$/;

/**
 * Whether the person has a half-typed line in a program that sends no marks, such as a REPL or a
 * shell behind ssh. Keys alone cannot tell: one may have answered a question, or rubbed the line out.
 */
export class ProgramLine {
  /** How many times the person has typed in this terminal. */
  strokes = 0;
  /** The cursor's line before the first key of the person's on it. */
  private prompt: string | undefined;
  private lastKeyAt = Number.NEGATIVE_INFINITY;

  constructor(private readonly screen: Screen) {}

  get hasDraft(): boolean {
    if (performance.now() - this.lastKeyAt < ECHO_MS) return true;
    if (this.prompt === undefined || this.screen.isAlternate) return false;
    const line = (this.screen.lineBeforeCursor() + this.screen.aroundCursor().after).trimEnd();
    return line.length > this.prompt.length && line.startsWith(this.prompt);
  }

  noteKeys(keys: string): void {
    this.strokes++;
    const endsLine = ENDS_LINE.test(keys);
    this.prompt = endsLine ? undefined : (this.prompt ?? this.screen.lineBeforeCursor().trimEnd());
    this.lastKeyAt = endsLine ? Number.NEGATIVE_INFINITY : performance.now();
  }

  /** Call when a command starts or ends. */
  reset(): void {
    this.prompt = undefined;
  }
}
