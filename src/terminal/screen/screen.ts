import { EventEmitter } from "node:events";
import { createRequire } from "node:module";
import type { Terminal as Emulator, IBuffer, IMarker } from "@xterm/headless";
import { cut } from "../../common/text.ts";
import type { TerminalColours, TerminalSize } from "../../protocol/terminals.ts";
import { EmulatorFeed } from "./emulator-feed.ts";
import { Palette } from "./palette.ts";
import { takePicture } from "./picture.ts";
import { ignoreHugeCounts, resizeEmulator } from "./shared/emulator-fixes.ts";
import { WIDTHS } from "./widths.ts";

const MAX_OPEN_SEQUENCE_CHARS = 4096;
const OPEN_SEQUENCE = /^\x1b(?:[ -/]*|\[[ -?]*|[\]PX^_][^\x07\x18\x1a]*)$/;

/** The escape sequence in the middle of which a stream stands after more text, if any. */
function openSequenceAfter(open: string, text: string): string {
  const escapeAt = text.lastIndexOf("\x1b");
  const candidate = escapeAt >= 0 ? text.slice(escapeAt) : open && open + text;
  return OPEN_SEQUENCE.test(candidate) ? candidate.slice(0, MAX_OPEN_SEQUENCE_CHARS) : "";
}

interface ScreenEvents {
  /** Text that the emulator is about to apply. */
  output: [text: string];
  resize: [];
  /** The answer to a program's query. */
  reply: [text: string];
  /** The screen was cleared, or the program switched between the two screens. */
  replaced: [];
}

export interface LineAnchor {
  /** Undefined once the line has gone. */
  readonly row: number | undefined;
  dispose(): void;
}

export interface Tail {
  text: string;
  /** What comes just before the text. A secret may begin there. */
  above: string;
  /** Earlier lines were left out. */
  isPartial: boolean;
}

export interface ScreenOptions extends TerminalSize {
  scrollback: number;
  colours: () => TerminalColours;
}

// Imported, it would first be scanned for its exports, which takes longer than running it.
const require = createRequire(import.meta.url);
const xterm: typeof import("@xterm/headless") = require("@xterm/headless");

const MAX_TITLE_CHARS = 500;
const PROMPT_ROWS = 8;
/** Enough for a snapshot when its lines wrap, and for a private key above it. */
const TAIL_ROWS = 400;
export const ENTER_FULL_SCREEN = "\x1b[?1049h";
/** Back to the normal screen, with no mouse reports, a visible cursor and no scroll region. */
export const LEAVE_FULL_SCREEN = "\x1b[?1049l\x1b[?1000l\x1b[?1006l\x1b[!p";

/** The host's emulator: the true state of a terminal's screen, which windows mirror. */
export class Screen extends EventEmitter<ScreenEvents> {
  title = "";
  private readonly emulator: Emulator;
  private readonly feed: EmulatorFeed;
  private readonly palette: Palette;
  /** The start of an escape sequence whose end has yet to come. */
  openSequence = "";
  private readonly markers = new Set<IMarker>();
  private wasReplaced = false;
  /** The scrollback's last row when the screen was last cleared. */
  private aboveClear: LineAnchor | undefined;

  constructor({ colours, ...options }: ScreenOptions) {
    super();
    this.setMaxListeners(0);
    this.emulator = new xterm.Terminal({ ...options, allowProposedApi: true, logLevel: "off" });
    this.feed = new EmulatorFeed(this.emulator);
    WIDTHS.applyTo(this.emulator);
    this.emulator.onData((text) => text && this.emit("reply", text));
    this.emulator.onTitleChange((title) => {
      this.title = cut(title, MAX_TITLE_CHARS);
    });
    const noteReplaced = (): boolean => {
      this.wasReplaced = true;
      return false;
    };
    this.emulator.buffer.onBufferChange(noteReplaced);
    this.emulator.parser.registerCsiHandler({ final: "J" }, ([part]) => {
      const { cursorX, cursorY } = this.buffer;
      if (part !== 2 && (part || cursorX > 0 || cursorY > 0)) return false;
      this.noteClear();
      return noteReplaced();
    });
    this.emulator.parser.registerEscHandler({ final: "c" }, () => {
      // A full reset makes a new buffer, and leaves the markers on the old one's lines.
      for (const marker of this.markers) marker.dispose();
      return noteReplaced();
    });
    ignoreHugeCounts(this.emulator.parser);
    this.palette = new Palette(this.emulator, colours, (text) => this.emit("reply", text));
  }

  get size(): TerminalSize {
    return { cols: this.emulator.cols, rows: this.emulator.rows };
  }

  get isAlternate(): boolean {
    return this.emulator.buffer.active.type === "alternate";
  }

  get applicationCursor(): boolean {
    return this.emulator.modes.applicationCursorKeysMode;
  }

  get cursorLine(): number {
    return this.buffer.baseY + this.buffer.cursorY;
  }

  get cursorColumn(): number {
    return this.buffer.cursorX;
  }

  /** The first row below the scrollback. */
  get topRow(): number {
    return this.buffer.baseY;
  }

  get lastRow(): number {
    return this.buffer.length - 1;
  }

  /** The first row that was written after the screen was last cleared. */
  get firstRowSinceClear(): number {
    const above = this.isAlternate ? undefined : this.aboveClear?.row;
    return above === undefined ? 0 : Math.min(this.lineEnd(above) + 1, this.cursorLine);
  }

  /** Whatever is read after this has the text. So marks and screen stay in step, and a flood waits in the kernel. */
  write(text: string): void {
    // First, so that an echo is on its way to the window while it is parsed here.
    this.emit("output", text);
    this.feed.write(text, this.openSequence);
    this.openSequence = openSequenceAfter(this.openSequence, text);
    if (!this.wasReplaced) return;
    this.wasReplaced = false;
    this.emit("replaced");
  }

  /** Ends an escape sequence that a program left open, which would swallow the prompt. */
  closeOpenSequence(): void {
    if (this.openSequence) this.write("\x18");
  }

  /** After the shell's end: what it shows stays, but the mouse is the person's again and no cursor invites typing. */
  releaseFromProgram(): void {
    this.write("\x18\x1b[?1000l\x1b[?25l");
  }

  /** Drops all that is above this row. The program is told nothing. False if that cannot be done now. */
  clear(firstKept: number): boolean {
    if (this.isAlternate || this.openSequence) return false;
    const rows = this.lineStart(firstKept) - this.buffer.baseY;
    this.write(`${rows > 0 ? `\x1b[${rows}S\x1b[${rows}A` : ""}\x1b[3J`);
    this.emit("replaced");
    return true;
  }

  resize(size: TerminalSize): void {
    this.feed.endRun();
    resizeEmulator(this.emulator, size);
    this.emit("resize");
  }

  /** Text that brings a fresh emulator to this state, but for `openSequence`. */
  takePicture(withScrollback: boolean): string {
    this.feed.layOut(withScrollback ? Number.POSITIVE_INFINITY : this.emulator.rows);
    return takePicture(this.emulator, withScrollback) + this.palette.serialise();
  }

  /** The first row of the possibly wrapped line that `row` is part of. */
  lineStart(row: number): number {
    let start = Math.max(0, row);
    const buffer = this.bufferFrom(start);
    while (start > 0 && buffer.getLine(start)?.isWrapped) start--;
    return start;
  }

  lineEnd(row: number): number {
    let end = row;
    const buffer = this.bufferFrom(row);
    // Past the end of a full buffer, xterm gives its first row again.
    while (end + 1 < buffer.length && buffer.getLine(end + 1)?.isWrapped) end++;
    return end;
  }

  /** Follows a line through scrolling and reflow. The alternate screen has no such lines. */
  anchorLine(row: number): LineAnchor {
    this.feed.endRun();
    const marker = this.isAlternate ? undefined : this.emulator.registerMarker(this.lineStart(row) - this.cursorLine);
    if (marker) this.markers.add(marker);
    marker?.onDispose(() => this.markers.delete(marker));
    return {
      get row() {
        return marker && !marker.isDisposed ? marker.line : undefined;
      },
      dispose: () => marker?.dispose(),
    };
  }

  /** The rows from `first` to `last` as unwrapped lines, without trailing blank ones. */
  lines(first = 0, last = this.lastRow): string[] {
    const lines: string[] = [];
    const buffer = this.bufferFrom(first);
    let line = "";
    for (let row = first; row <= last; row++) {
      line += buffer.getLine(row)?.translateToString(true) ?? "";
      if (row < last && buffer.getLine(row + 1)?.isWrapped) continue;
      lines.push(line.trimEnd());
      line = "";
    }
    while (lines.at(-1) === "") lines.pop();
    return lines;
  }

  /** The end of the rows from `first` to `last`. */
  tail(first: number, last: number): Tail {
    const top = Math.max(0, last - TAIL_ROWS);
    const from = Math.max(first, top);
    const above = from > top ? `${this.lines(top, from - 1).join("\n")}\n` : "";
    return { text: this.lines(from, last).join("\n"), above, isPartial: from > first };
  }

  /** The end of the cursor's line up to the cursor, with the rows that it wrapped from. */
  lineBeforeCursor(): string {
    let text = this.aroundCursor().before;
    const top = Math.max(0, this.cursorLine - PROMPT_ROWS);
    for (let row = this.cursorLine; row > top && this.buffer.getLine(row)?.isWrapped; row--) {
      text = (this.buffer.getLine(row - 1)?.translateToString() ?? "") + text;
    }
    return text;
  }

  /** The cursor's row, split at the cursor. */
  aroundCursor(): { before: string; after: string } {
    const row = this.buffer.getLine(this.cursorLine);
    const column = this.buffer.cursorX;
    return {
      before: row?.translateToString(false, 0, column) ?? "",
      after: row?.translateToString(true, column) ?? "",
    };
  }

  /** Prepares for a new shell below what the last one left. */
  startNewShell(): void {
    this.write(`\x18${this.isAlternate ? LEAVE_FULL_SCREEN : "\x1b[!p"}`);
    this.write(`${this.buffer.cursorX > 0 ? "\r\n" : ""}\x1b[J\x1b[2m── new shell ──\x1b[m\r\n`);
    this.title = "";
  }

  /** For the cursor and the rows of the screen. */
  private get buffer(): IBuffer {
    return this.bufferFrom(this.emulator.buffer.active.baseY);
  }

  /** In a flood, the lines above this row may be stale. */
  private bufferFrom(row: number): IBuffer {
    const { active } = this.emulator.buffer;
    this.feed.layOut(Math.max(this.emulator.rows, active.length - row));
    return active;
  }

  private noteClear(): void {
    if (this.isAlternate) return;
    this.aboveClear?.dispose();
    this.aboveClear = this.buffer.baseY > 0 ? this.anchorLine(this.buffer.baseY - 1) : undefined;
  }
}
