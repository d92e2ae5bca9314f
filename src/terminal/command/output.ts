import { addRun, addSlice, type Colours, PLAIN } from "../../common/colours.ts";
import { splitsCharacter } from "../../common/text.ts";
import { OutputParser } from "./output-parser.ts";
import { OutputRows } from "./output-rows.ts";

/** How much of a long output's start is kept, and as much of its end. */
export const KEPT_CHARS = 2_000_000;
/** Colours are kept for this much of an output's start, and as much of its end. That is more than any row draws. */
const COLOURED_CHARS = 40_000;

/** Settled rows. Most of a flood is let go unseen, so their colours are worked out only when they are asked for. */
interface Stretch {
  from: number;
  to: number;
  colours: Colours | (() => Colours);
}

function coloursOf(stretch: Stretch): Colours {
  if (typeof stretch.colours === "function") stretch.colours = stretch.colours();
  return stretch.colours;
}

/** A command's output as plain text, addressed by character offset and bounded in memory. */
export class Output {
  private readonly rows: OutputRows;
  private readonly parser: OutputParser;
  private head = "";
  private readonly tail: string[] = [];
  private tailChars = 0;
  private droppedChars = 0;
  private readonly firstStretches: Stretch[] = [];
  private readonly lastStretches: Stretch[] = [];
  private finalText: string | undefined;
  /** A line that is to be left out if it comes next, and as much of it as has come. */
  private unwanted: { line: string; heard: string } | undefined;

  constructor(width: number) {
    this.rows = new OutputRows(width, (text, colours) => this.settle(text, colours));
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

  /** How much is beyond the reach of a program's redrawing. */
  get settledChars(): number {
    return this.head.length + this.droppedChars + this.tailChars;
  }

  /** The rest, which may yet be redrawn. */
  get live(): string {
    return this.finalText ?? this.rows.liveText;
  }

  write(text: string): void {
    if (!this.unwanted) return this.parser.write(text);
    const { line } = this.unwanted;
    const heard = this.unwanted.heard + text;
    const end = heard.indexOf("\n") + 1;
    const mayStillBeIt = end === 0 && `${line}\r`.startsWith(heard);
    this.unwanted = mayStillBeIt ? { line, heard } : undefined;
    if (!mayStillBeIt) this.parser.write(heard.slice(0, end).trimEnd() === line ? heard.slice(end) : heard);
  }

  /** The shell says that it prints this line of its own next. If it does, the line is left out. */
  skipLine(line: string): void {
    this.unwanted = { line, heard: "" };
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
    if (this.unwanted) this.parser.write(this.unwanted.heard);
    this.finalText = this.rows.liveText;
    // The record may be kept for long, and colours take less room than the rows that they come from.
    for (const stretch of [...this.firstStretches, ...this.lastStretches]) coloursOf(stretch);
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

  /** The colours of `slice(from, to)`. Where they have been let go, it is plain. */
  colours(from: number, to: number): Colours {
    const { gap, length } = this;
    const colours: Colours = [];
    if (gap && from < gap.to && to > gap.from) return colours;
    let at = Math.max(0, this.slice(from, from + 1).length === 2 ? from - 1 : from);
    const live = { from: this.settledChars, to: length, colours: () => this.rows.liveColours };
    for (const stretch of [...this.firstStretches, ...this.lastStretches, live]) {
      const [start, end] = [Math.max(at, stretch.from), Math.min(to, stretch.to)];
      if (start >= end) continue;
      addRun(colours, start - at, PLAIN);
      addSlice(colours, coloursOf(stretch), start - stretch.from, end - stretch.from);
      at = end;
    }
    return colours;
  }

  private settle(text: string, colours: (() => Colours) | undefined): void {
    const { settledChars: from, firstStretches, lastStretches } = this;
    const to = from + text.length;
    if (colours) (from < COLOURED_CHARS ? firstStretches : lastStretches).push({ from, to, colours });
    while (lastStretches[0] && lastStretches[0].to < to - COLOURED_CHARS) lastStretches.shift();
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

/** How far one reader has got in a command's output. */
export class OutputCursor {
  /** Held weakly, since a command's output begins anew when it starts, and is let go when it is old. */
  private readonly read = new WeakMap<Output, { settled: number; live: string }>();

  constructor(private readonly command: { readonly output: Output }) {}

  /** The offset at which the text differs from what this reader has had. A redrawn line counts whole. */
  get offset(): number {
    const { output } = this.command;
    const { settled, live } = this.read.get(output) ?? { settled: 0, live: "" };
    const now = output.slice(settled, settled + live.length);
    let same = 0;
    while (same < live.length && live[same] === now[same]) same++;
    if (same < live.length) same = live.slice(0, same).lastIndexOf("\n") + 1;
    // The line break that ends a line which has been read is no news.
    else if (same > 0 && !live.endsWith("\n") && output.slice(settled + same, settled + same + 1) === "\n") same++;
    return settled + same;
  }

  moveToEnd(): void {
    const { output } = this.command;
    this.read.set(output, { settled: output.settledChars, live: output.live });
  }
}
