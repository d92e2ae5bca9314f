import { splitsCharacter } from "../../common/cut.ts";
import { OutputParser } from "./output-parser.ts";
import { OutputRows } from "./output-rows.ts";

/** How much of a long output's start is kept, and as much of its end. */
export const KEPT_CHARS = 2_000_000;

/** A command's output as plain text, addressed by character offset and bounded in memory. */
export class Output {
  private readonly rows: OutputRows;
  private readonly parser: OutputParser;
  private head = "";
  private readonly tail: string[] = [];
  private tailChars = 0;
  private droppedChars = 0;
  private finalText: string | undefined;
  private seen = { settled: 0, live: "" };

  constructor(width: number) {
    this.rows = new OutputRows(width, (text) => this.settle(text));
    this.parser = new OutputParser(this.rows);
  }

  get length(): number {
    return this.settledChars + this.live.length;
  }

  get keptChars(): number {
    return this.length - this.droppedChars;
  }

  /** The offsets between which text was let go, if any was. */
  get gap(): { from: number; to: number } | undefined {
    return this.droppedChars > 0 ? { from: this.head.length, to: this.head.length + this.droppedChars } : undefined;
  }

  private get settledChars(): number {
    return this.head.length + this.droppedChars + this.tailChars;
  }

  private get live(): string {
    return this.finalText ?? this.rows.liveText;
  }

  write(text: string): void {
    this.parser.write(text);
  }

  interruptSequence(): void {
    this.parser.interrupt();
  }

  resize(width: number): void {
    this.rows.width = width;
  }

  /** Takes back an ASCII line that the shell says is its own, unless something else has come after it. */
  dropLine(line: string): void {
    if (this.rows.liveText.endsWith(`${line}\n`)) this.rows.dropLast(line.length + 1);
  }

  /** The same for zsh's padding after a command. */
  dropPadding(columns: number): void {
    this.rows.dropPadding(columns);
  }

  finish(): void {
    this.finalText = this.rows.liveText;
  }

  /** The kept text between two offsets. An offset inside a character counts as just before it. */
  slice(from: number, to: number): string {
    let text = "";
    let offset = 0;
    for (const [index, part] of [this.head, ...this.tail, this.live].entries()) {
      const whole = (at: number): number => Math.max(0, splitsCharacter(part, at) ? at - 1 : at);
      if (offset < to && offset + part.length > from) text += part.slice(whole(from - offset), whole(to - offset));
      offset += part.length + (index === 0 ? this.droppedChars : 0);
    }
    return text;
  }

  /** The offset at which the text differs from what was last reported. A redrawn line counts whole. */
  get newsOffset(): number {
    const { settled, live } = this.seen;
    const now = this.slice(settled, settled + live.length);
    let same = 0;
    while (same < live.length && live[same] === now[same]) same++;
    if (same < live.length) same = live.slice(0, same).lastIndexOf("\n") + 1;
    // The line break that ends an already reported line is no news.
    else if (same > 0 && !live.endsWith("\n") && this.slice(settled + same, settled + same + 1) === "\n") same++;
    return settled + same;
  }

  markReported(): void {
    this.seen = { settled: this.settledChars, live: this.live };
  }

  private settle(text: string): void {
    if (this.head.length < KEPT_CHARS) {
      this.head += text;
      return;
    }
    this.tail.push(text);
    this.tailChars += text.length;
    while (this.tailChars - (this.tail[0]?.length ?? 0) >= KEPT_CHARS) {
      const dropped = this.tail.shift()?.length ?? 0;
      this.tailChars -= dropped;
      this.droppedChars += dropped;
    }
  }
}
