import { Output } from "./output.ts";

/** At least this much of the latest output is kept, and at most twice as much. */
const KEPT_BYTES = 2 * 1024 * 1024;
const SCREEN_CHANGE = /\x1b\[\?(?:47|1047|1049)([hl])|\x1b\[2J|\x1b\[H\x1b\[J|\x1bc/g;

/** A command's stretch of the tape. */
export interface Recording {
  from: number;
  /** Undefined while the command runs. */
  to?: number;
  width: number;
  /** How many columns at its end are the shell's padding. */
  padding?: number;
}

/** A program that clears the screen and draws again has replaced what it showed. */
function sinceLastClear(stream: string): string {
  let start = 0;
  let isAlternate = false;
  for (const { 0: sequence, 1: switched, index } of stream.matchAll(SCREEN_CHANGE)) {
    if (switched) isAlternate = switched === "h";
    else if (!isAlternate) start = index + sequence.length;
  }
  return stream.slice(start);
}

/**
 * The latest output of a terminal's commands, as it came. The screen has lost its tabs, and capturing every
 * command would slow a flood down, so the stream is only stored here, and read when somebody asks for it.
 */
export class Tape {
  private bytes: Buffer | undefined;
  private start = 0;
  private length = 0;

  get position(): number {
    return this.start + this.length;
  }

  append(text: string): void {
    this.bytes ??= Buffer.allocUnsafeSlow(2 * KEPT_BYTES);
    const size = Buffer.byteLength(text);
    if (size > KEPT_BYTES) {
      this.erase();
      this.start += size;
      return;
    }
    if (this.length + size > this.bytes.length) {
      this.bytes.copyWithin(0, this.length - KEPT_BYTES, this.length);
      this.start = this.position - KEPT_BYTES;
      this.length = KEPT_BYTES;
    }
    this.length += this.bytes.write(text, this.length);
  }

  erase(): void {
    this.start = this.position;
    this.length = 0;
  }

  /** As plain text, or undefined if its start is no longer here. */
  read({ from, to = this.position, width, padding }: Recording): string | undefined {
    if (from < this.start) return undefined;
    const output = new Output(width);
    output.write(sinceLastClear(this.bytes?.toString("utf8", from - this.start, to - this.start) ?? ""));
    if (padding) output.dropPadding(padding);
    return output.gap ? undefined : output.slice(0, output.length);
  }
}
