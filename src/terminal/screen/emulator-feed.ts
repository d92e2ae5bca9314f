// Most of a flood scrolls away unseen, and laying it out is most of what a flood costs. Once a run of plain lines has
// filled the screen and the scrollback, these depend on its last lines alone, and no marker is left on them. From then
// on the lines are only kept, and as many are laid out as someone is about to read.

import type { Terminal as Emulator } from "@xterm/headless";

/** All but text, tabs, line ends, colours and erasing within a line. The last sequence may be unfinished. */
const NOT_PLAIN = /[\0-\x08\x0b\x0c\x0e-\x1a\x1c-\x1f\x7f-\x9f]|\x1b(?!\[[\d;:]*[mK]|(?:\[[\d;:]*)?$)/;
const STYLE = /\x1b\[[\d;:]*m/g;
const RESET = "\x1b[m";
const LINE_END = "\r\n";
/** Ends a sequence of which the emulator has had a part. */
const CANCEL = "\x18";
/** Past any of these three, a run ends and the text is laid out as it comes. */
const MAX_LINE_CHARS = 64 * 1024;
const MAX_KEPT_CHARS_PER_ROW = 512;
const MAX_STYLES = 256;
/** After lines have been skipped the whole scrollback is laid out again, which these few are not worth. */
const MIN_SKIPPED_SHARE = 1 / 10;

/** The state that xterm keeps to itself. Its version is pinned for this. */
interface Core {
  buffer: { scrollTop: number; scrollBottom: number };
  _inputHandler: {
    _curAttrData: { fg: number; bg: number; extended: { ext: number } };
    _parser: { currentState: number };
  };
}

/** Whole lines. */
interface Block {
  text: string;
  lines: number;
  /** The sequences that set the colours with which it begins. */
  style: string;
}

function countLines(text: string): number {
  let count = 0;
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) count += Number(text[at - 1] === "\r");
  return count;
}

/** The end of a stream of plain lines that began in the default colours. */
class PlainRun {
  /** Since it began. */
  lines = 0;
  private readonly blocks: Block[] = [];
  private keptLines = 0;
  private keptChars = 0;
  private openLine = "";
  /** Each sets some attributes whatever they were, so only the last of its kind counts. In the order of their last use. */
  private readonly styles = new Set<string>();

  constructor(private readonly linesToKeep: number) {}

  get isTooLarge(): boolean {
    return (
      this.openLine.length > MAX_LINE_CHARS ||
      this.keptChars > MAX_LINE_CHARS + this.linesToKeep * MAX_KEPT_CHARS_PER_ROW ||
      this.styles.size > MAX_STYLES
    );
  }

  add(text: string): void {
    // A line end that is split between two pieces is found with the next one.
    const end = text.lastIndexOf(LINE_END) + LINE_END.length;
    if (end < LINE_END.length) this.openLine += text;
    else {
      this.addBlock(this.openLine + text.slice(0, end));
      this.openLine = text.slice(end);
    }
  }

  /** Text that draws at least the last `count` lines afresh, and the unfinished one after them. */
  redraw(count: number): string {
    const blocks = this.lastBlocks((lines) => lines >= count);
    const text = blocks.map((block) => block.text).join("") + this.openLine;
    // The colours come before the line end, since a new row takes the background.
    return CANCEL + RESET + (blocks[0]?.style ?? this.style) + LINE_END + text;
  }

  lastChars(count: number): string {
    const blocks = this.lastBlocks((_lines, chars) => chars >= count);
    const text = blocks.map((block) => block.text).join("") + this.openLine;
    return text.slice(text.length - count);
  }

  private get style(): string {
    return [...this.styles].join("");
  }

  private lastBlocks(areEnough: (lines: number, chars: number) => boolean): Block[] {
    let first = this.blocks.length;
    for (let lines = 0, chars = this.openLine.length; first > 0 && !areEnough(lines, chars); ) {
      const block = this.blocks[--first] as Block;
      lines += block.lines;
      chars += block.text.length;
    }
    return this.blocks.slice(first);
  }

  private addBlock(text: string): void {
    const { blocks, styles } = this;
    const lines = countLines(text);
    blocks.push({ text, lines, style: this.style });
    this.lines += lines;
    this.keptLines += lines;
    this.keptChars += text.length;
    while (blocks[0] && this.keptLines - blocks[0].lines >= this.linesToKeep) {
      this.keptLines -= blocks[0].lines;
      this.keptChars -= blocks[0].text.length;
      blocks.shift();
    }
    if (!text.includes("\x1b")) return;
    const zeroAt = text.lastIndexOf("\x1b[0m");
    const resetAt = zeroAt >= 0 ? zeroAt : text.lastIndexOf(RESET);
    if (resetAt >= 0) styles.clear();
    for (const style of text.slice(Math.max(0, resetAt)).match(STYLE) ?? []) {
      styles.delete(style);
      styles.add(style);
    }
  }
}

/** The one way into an emulator. Whoever reads its rows calls `layOut` first. */
export class EmulatorFeed {
  private run: PlainRun | undefined;
  /** At the run's end, which the emulator has not had. */
  private unparsed = { chars: 0, lines: 0 };
  /** How many of the emulator's last lines follow one another as they were printed. */
  private rightLines = Number.POSITIVE_INFINITY;

  constructor(private readonly emulator: Emulator) {}

  /** `openSequence` is the one that the text before has left unfinished. */
  write(text: string, openSequence: string): void {
    if (NOT_PLAIN.test(openSequence + text) || this.run?.isTooLarge) this.endRun();
    else if (!this.run && !openSequence && this.canBeginRun) this.run = new PlainRun(this.capacity);
    const { run } = this;
    const linesBefore = run?.lines ?? 0;
    run?.add(text);
    // The run may have begun at the top of the screen.
    if (!run || linesBefore < this.capacity + this.emulator.rows) return this.parse(text);
    this.unparsed.chars += text.length;
    this.unparsed.lines += run.lines - linesBefore;
  }

  /** Makes the cursor, the colours and at least the last `rows` rows what they would be had nothing been skipped. */
  layOut(rows: number): void {
    const { run, unparsed, rightLines, capacity } = this;
    const wanted = Math.min(rows, capacity);
    if (!run || (unparsed.chars === 0 && rightLines >= wanted)) return;
    this.unparsed = { chars: 0, lines: 0 };
    const isFew = unparsed.lines <= Math.max(wanted, rightLines >= capacity ? capacity * MIN_SKIPPED_SHARE : 0);
    // The run keeps no more than the capacity, and the unparsed text may begin in the line before.
    const goesOn = isFew && unparsed.lines < capacity && rightLines + unparsed.lines >= wanted;
    this.rightLines = goesOn ? rightLines + unparsed.lines : wanted;
    this.parse(goesOn ? run.lastChars(unparsed.chars) : run.redraw(wanted));
  }

  /** Before a marker is set or the size changes. */
  endRun(): void {
    this.layOut(this.capacity);
    this.run = undefined;
    this.rightLines = Number.POSITIVE_INFINITY;
  }

  private get capacity(): number {
    return this.emulator.rows + (this.emulator.options.scrollback ?? 0);
  }

  private get canBeginRun(): boolean {
    const { buffer, _inputHandler } = (this.emulator as unknown as { _core: Core })._core;
    const { _curAttrData: colours, _parser: parser } = _inputHandler;
    const scrollsWhole = buffer.scrollTop === 0 && buffer.scrollBottom === this.emulator.rows - 1;
    const isAtRest = parser.currentState === 0 && colours.fg === 0 && colours.bg === 0 && colours.extended.ext === 0;
    return scrollsWhole && isAtRest && this.emulator.buffer.active.type === "normal";
  }

  /** xterm parses at once only what follows user input. */
  private parse(text: string): void {
    this.emulator.input("", true);
    this.emulator.write(text);
  }
}
