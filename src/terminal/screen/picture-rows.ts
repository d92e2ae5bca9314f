import type { IBuffer, IBufferCell } from "@xterm/headless";
import { WIDTHS } from "./widths.ts";

/** What xterm's cells and rows have beyond their declared types. Its version is pinned for this. */
export interface Cell extends IBufferCell {
  fg: number;
  bg: number;
  extended: { urlId: number };
  hasExtendedAttrs(): number;
  getUnderlineStyle(): number;
}

interface Row {
  /** Three numbers for each cell: its content, foreground and background. */
  _data: Uint32Array;
  isWrapped: boolean;
  loadCell(column: number, cell: Cell): Cell;
  getNoBgTrimmedLength(): number;
}

const UNDERLINE_FLAG = 0x10000000;
/** The upper half of the content of a narrow cell that holds one code unit. */
const SIMPLE_CONTENT = 0x40;
const RESET = "\x1b[m";
/** Draws nothing, and keeps what follows from joining the cell before it. */
const APART = "\0";

function colourCodes(cell: Cell, base: 30 | 40): string {
  const [colour, isRgb, isDefault] =
    base === 30
      ? [cell.getFgColor(), cell.isFgRGB(), cell.isFgDefault()]
      : [cell.getBgColor(), cell.isBgRGB(), cell.isBgDefault()];
  if (isDefault) return "";
  if (isRgb) return `;${base + 8};2;${colour >> 16};${(colour >> 8) & 255};${colour & 255}`;
  return colour < 16 ? `;${base + (colour < 8 ? colour : colour + 52)}` : `;${base + 8};5;${colour}`;
}

/** The sequence that selects a cell's attributes, whatever they were before. */
export function styleOf(cell: Cell): string {
  const hasOwnUnderline = cell.hasExtendedAttrs() && !cell.extended.urlId;
  const flags = [
    cell.isBold() && ";1",
    cell.isDim() && ";2",
    cell.isItalic() && ";3",
    cell.fg & UNDERLINE_FLAG && (hasOwnUnderline ? `;4:${cell.getUnderlineStyle() || 1}` : ";4"),
    cell.isBlink() && ";5",
    cell.isInverse() && ";7",
    cell.isInvisible() && ";8",
    cell.isStrikethrough() && ";9",
    cell.isOverline() && ";53",
  ];
  return `\x1b[0${flags.filter(Boolean).join("")}${colourCodes(cell, 30)}${colourCodes(cell, 40)}m`;
}

/** Writes a buffer's rows as the text that draws them. */
export class RowWriter {
  private readonly cell: Cell;
  private readonly codeUnits: Buffer;
  private fg = 0;
  private bg = 0;
  private readonly styles = new Map<string, string>();
  private linkId = 0;

  constructor(
    private readonly buffer: IBuffer,
    private readonly cols: number,
    private readonly linkTarget: (linkId: number) => string,
  ) {
    this.cell = buffer.getNullCell() as Cell;
    this.codeUnits = Buffer.alloc(2 * cols);
  }

  /** From `first` to the buffer's end, starting at the top of an empty screen. */
  rowsFrom(first: number): string {
    const parts: string[] = [];
    for (let index = first; index < this.buffer.length; index++) {
      const row = this.row(index);
      const next = index + 1 < this.buffer.length ? this.row(index + 1) : undefined;
      const continues = row.isWrapped && index > first;
      parts.push(next?.isWrapped ? this.wrappingRow(row, next, continues) : this.lastRowOfLine(row, continues));
      if (next && !next.isWrapped) parts.push("\r\n");
    }
    return parts.join("");
  }

  /** A cursor that waits to wrap cannot be addressed: the last cell has to be written again. */
  placeCursor(top: number): string {
    const { cursorX, cursorY, baseY } = this.buffer;
    const moveTo = (column: number): string => `\x1b[${cursorY - top + 1};${column + 1}H`;
    if (cursorX < this.cols) return moveTo(cursorX);
    const row = this.row(baseY + cursorY);
    const column = this.cols - (row.loadCell(this.cols - 1, this.cell).getWidth() === 0 ? 2 : 1);
    row.loadCell(column, this.cell);
    return moveTo(column) + this.restyle() + (this.cell.getChars() || " ") + this.unstyle();
  }

  private row(index: number): Row {
    return (this.buffer.getLine(index) as unknown as { _line: Row })._line;
  }

  private lastRowOfLine(row: Row, continues: boolean): string {
    let length = Math.min(Math.max(row.getNoBgTrimmedLength(), continues ? 1 : 0), this.cols);
    // That count stops halfway through a wide character with a background.
    if (length < this.cols && row.loadCell(length, this.cell).getWidth() === 0) length++;
    // Wrapping has filled the row with the background of its first character.
    return (
      this.cells(row, length, continues, false) +
      this.unstyle() +
      (continues && length < this.cols ? `\x1b[${this.cols - length}X` : "")
    );
  }

  private wrappingRow(row: Row, next: Row, continues: boolean): string {
    const { cell } = this;
    const wideBackground = next.loadCell(0, cell).getWidth() === 2 ? cell.bg : undefined;
    // A wide character that did not fit has left the last cell empty, in its own background.
    const isShort =
      row.loadCell(this.cols - 1, cell).getCode() === 0 && cell.getWidth() === 1 && cell.bg === wideBackground;
    return this.cells(row, isShort ? this.cols - 1 : this.cols, continues, !isShort);
  }

  /** Only a printed character wraps, so an empty cell on either side of a wrap becomes a space. */
  private cells(row: Row, length: number, printsFirst: boolean, printsLast: boolean): string {
    const { cell } = this;
    let text = "";
    let blanks = 0;
    const skipBlanks = (): void => {
      if (blanks > 0) text += `\x1b[${blanks}X\x1b[${blanks}C`;
      blanks = 0;
    };
    for (let column = 0; column < length; column++) {
      row.loadCell(column, cell);
      const chars = cell.getChars();
      if (!chars && cell.getWidth() === 0) continue;
      const style = this.restyle();
      const prints = chars !== "" || (printsFirst && column === 0) || (printsLast && column === length - 1);
      if (prints || style) skipBlanks();
      const apart = WIDTHS.mayJoin(chars.codePointAt(0) ?? 32) ? APART : "";
      text += prints ? style + apart + (chars || " ") : style;
      if (!prints) blanks++;
      else if (!cell.hasExtendedAttrs()) {
        const run = this.simpleRun(row, column + 1, length);
        text += run;
        column += run.length;
      }
    }
    skipBlanks();
    return text;
  }

  /** The plain characters from here on that keep the current style. Most of a scrollback goes this way. */
  private simpleRun({ _data: data }: Row, from: number, to: number): string {
    const { fg, bg, codeUnits } = this;
    let bytes = 0;
    for (let at = 3 * from; at < 3 * to; at += 3) {
      const content = data[at] ?? 0;
      if (content >>> 16 !== SIMPLE_CONTENT || (content & 0xffff) === 0 || data[at + 1] !== fg || data[at + 2] !== bg)
        break;
      if ((content & 0xffff) > 0x7f && WIDTHS.mayJoin(content & 0xffff)) break;
      codeUnits[bytes++] = content;
      codeUnits[bytes++] = content >> 8;
    }
    return codeUnits.toString("utf16le", 0, bytes);
  }

  private restyle(): string {
    const { cell } = this;
    const isExtended = cell.hasExtendedAttrs() !== 0;
    if (cell.fg === this.fg && cell.bg === this.bg && !isExtended) return "";
    this.fg = cell.fg;
    this.bg = cell.bg;
    if (isExtended) return this.relink(cell.extended.urlId) + styleOf(cell);
    const key = `${cell.fg} ${cell.bg}`;
    const style = this.styles.get(key) ?? styleOf(cell);
    this.styles.set(key, style);
    return this.relink(0) + style;
  }

  private unstyle(): string {
    const text = this.relink(0) + (this.fg || this.bg ? RESET : "");
    this.fg = this.bg = 0;
    return text;
  }

  private relink(linkId: number): string {
    if (linkId === this.linkId) return "";
    this.linkId = linkId;
    return `\x1b]8;;${linkId ? this.linkTarget(linkId) : ""}\x07`;
  }
}
