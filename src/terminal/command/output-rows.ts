import { addRun, addSlice, type Colours, PLAIN } from "../../common/colours.ts";
import { joinsIn, widthIn } from "../screen/shared/character-widths.ts";
import { WIDTHS } from "../screen/widths.ts";

/** How far up a program can redraw. Rows above that are settled. */
const LIVE_ROWS = 200;
const TAB_COLUMNS = 8;
/** Stands for the further columns of a tab or a wide character, so that an index is a column. */
const FILLER = "\0";
const NOT_ASCII = /[^ -~]/;

export interface Position {
  row: number;
  column: number;
}

/** One entry for each column. A string serves as long as each is one code unit, and is far quicker in a flood. */
type Cells = string | string[];

interface Row {
  cells: Cells;
  /** The line goes on in the next row. */
  wraps: boolean;
  /** By column, once something coloured has been printed in it. Its runs cover `painted` columns, and the rest is plain. */
  colours: Colours | undefined;
  painted: number;
}

function emptyRow(): Row {
  return { cells: "", wraps: false, colours: undefined, painted: 0 };
}

function listed(cells: Cells): string[] {
  return typeof cells === "string" ? cells.split("") : cells;
}

function concat(left: Cells, right: Cells): Cells {
  return typeof left === "string" && typeof right === "string" ? left + right : listed(left).concat(listed(right));
}

/** The first column of the character or tab that covers this one. */
function startOf(cells: Cells, column: number): number {
  let start = column;
  while (cells[start] === FILLER) start--;
  return start;
}

/** What is left of a character or tab that is cut turns into spaces, here and in `from`. */
function before(cells: Cells, column: number): Cells {
  const kept = cells.slice(0, startOf(cells, column));
  return kept.length === column ? kept : concat(kept, " ".repeat(column - kept.length));
}

function from(cells: Cells, column: number): Cells {
  let start = column;
  while (cells[start] === FILLER) start++;
  return concat(" ".repeat(start - column), cells.slice(start));
}

function join(rows: Row[]): string {
  let text = "";
  for (const { cells, wraps } of rows)
    text += (typeof cells === "string" ? cells : cells.join("")) + (wraps ? "" : "\n");
  return text.replaceAll(FILLER, "");
}

/** Replaces the colours of `removed` columns with `added` columns of one style. */
function repaint(row: Row, column: number, removed: number, added: number, style: number): void {
  if (column >= row.painted && style === PLAIN) return;
  const old = row.colours ?? [];
  const { painted } = row;
  row.colours = column < painted ? [] : old;
  if (column < painted) addSlice(row.colours, old, 0, column);
  else addRun(row.colours, column - painted, PLAIN);
  addRun(row.colours, added, style);
  if (column + removed < painted) addSlice(row.colours, old, column + removed, painted);
  row.painted = column + added + Math.max(0, painted - column - removed);
}

/** How many characters of text these columns hold. */
function charsIn(cells: Cells, start: number, end: number): number {
  let chars = 0;
  for (let column = start; column < end; column++) if (cells[column] !== FILLER) chars += cells[column]?.length ?? 0;
  return chars;
}

/** The colours of what `join` makes of these rows. */
function joinColours(rows: Row[]): Colours {
  const all: Colours = [];
  for (const { cells, wraps, colours = [] } of rows) {
    const isByCharacter = typeof cells === "string" && !cells.includes(FILLER);
    for (let index = 0, start = 0; start < cells.length; index += 2) {
      const end = Math.min(start + (colours[index] ?? cells.length), cells.length);
      addRun(all, isByCharacter ? end - start : charsIn(cells, start, end), colours[index + 1] ?? PLAIN);
      start = end;
    }
    // A line break shows no colour, so it joins the run before it.
    if (!wraps) addRun(all, 1, all.at(-1) ?? PLAIN);
  }
  return all;
}

/** The last rows of a command's output, with a cursor. Unlike a screen it keeps tabs and unwraps lines. */
export class OutputRows {
  column = 0;
  private readonly rows: Row[] = [emptyRow()];
  private index = 0;
  private settledRows = 0;
  /** Those of the code point just printed, which the next may join. */
  private properties = 0;
  private style = PLAIN;
  private lastReturnFrom = 0;
  private earlierReturnFrom = 0;

  constructor(
    public width: number,
    private readonly onSettled: (text: string, colours: (() => Colours) | undefined) => void,
  ) {}

  /** The text of the rows that have not been settled. */
  get liveText(): string {
    return join(this.rows).slice(0, -1);
  }

  get liveColours(): Colours {
    return joinColours(this.rows);
  }

  private get row(): Row {
    return this.rows[this.index] as Row;
  }

  get position(): Position {
    return { row: this.settledRows + this.index, column: this.column };
  }

  moveTo({ row, column }: Position): void {
    const up = this.position.row - row;
    if (up > 0) this.moveUp(up);
    else this.moveDown(-up);
    this.column = column;
  }

  print(text: string, style: number): void {
    this.style = style;
    if (NOT_ASCII.test(text)) this.printMixed(text);
    else {
      this.flow(text);
      this.properties = WIDTHS.charProperties(text.charCodeAt(text.length - 1), 0);
    }
  }

  /** Nothing joins across a control character or a sequence. */
  endCharacter(): void {
    this.properties = 0;
  }

  tab(): void {
    const { row, column } = this;
    const stop = Math.min(column + TAB_COLUMNS - (column % TAB_COLUMNS), this.width - 1);
    if (column < row.cells.length) this.moveToColumn(stop);
    else if (column < stop) this.put("\t".padEnd(stop - column, FILLER), PLAIN);
    else {
      // At the edge a tab takes no column, but it still separates two fields.
      const cells = listed(before(row.cells, column));
      const last = startOf(cells, column - 1);
      row.cells = cells;
      // A flood of tabs must not grow one cell for ever.
      if ((cells[last]?.length ?? 0) < this.width) cells[last] += "\t";
      else {
        this.wrap();
        this.tab();
      }
    }
  }

  carriageReturn(): void {
    this.earlierReturnFrom = this.lastReturnFrom;
    this.lastReturnFrom = this.column;
    this.column = 0;
  }

  newLine(): void {
    this.moveDown(1);
    this.column = 0;
  }

  moveToColumn(column: number): void {
    this.column = Math.max(0, Math.min(column, this.width - 1));
  }

  /** A cursor that waits to wrap counts as being in the last column. */
  moveSideways(count: number): void {
    this.moveToColumn(Math.min(this.column, this.width - 1) + count);
  }

  moveUp(count: number): void {
    this.index = Math.max(this.index - count, this.rows.length - LIVE_ROWS, 0);
  }

  moveDown(count: number): void {
    this.index += Math.min(count, LIVE_ROWS);
    while (this.rows.length <= this.index) this.rows.push(emptyRow());
    if (this.rows.length < 2 * LIVE_ROWS) return;
    const settled = this.rows.splice(0, this.rows.length - LIVE_ROWS);
    this.index -= settled.length;
    this.settledRows += settled.length;
    this.onSettled(join(settled), settled.some(({ colours }) => colours) ? () => joinColours(settled) : undefined);
  }

  /** Goes to an empty row after everything so far. */
  moveToFreshRow(): void {
    this.index = this.rows.length - 1;
    if (this.row.cells.length === 0) this.column = 0;
    else this.newLine();
  }

  eraseRight(): void {
    if (this.column < this.row.cells.length) this.row.cells = before(this.row.cells, this.column);
    repaint(this.row, this.column, this.row.painted, 0, PLAIN);
    if (this.column < this.width) this.row.wraps = false;
  }

  eraseLeft(): void {
    const rest = from(this.row.cells, this.column + 1);
    this.row.cells = rest.length === 0 ? "" : concat(" ".repeat(this.column + 1), rest);
    repaint(this.row, 0, this.column + 1, rest.length === 0 ? 0 : this.column + 1, PLAIN);
  }

  eraseRow(): void {
    this.rows[this.index] = emptyRow();
  }

  eraseBelow(): void {
    this.eraseRight();
    this.row.wraps = false;
    // Emptied, not removed: how far up the cursor can go must not depend on when rows were settled.
    for (let below = this.index + 1; below < this.rows.length; below++) this.rows[below] = emptyRow();
  }

  /** Replaces `count` columns at the cursor with `blanks` spaces, moving what follows. */
  splice(count: number, blanks: number): void {
    this.moveSideways(0);
    const { cells } = this.row;
    if (this.column >= cells.length) return;
    const left = concat(before(cells, this.column), " ".repeat(Math.min(blanks, this.width)));
    const spliced = concat(left, from(cells, this.column + count));
    this.row.cells = spliced.length > this.width ? before(spliced, this.width) : spliced;
    repaint(this.row, this.column, count, Math.min(blanks, this.width), PLAIN);
  }

  /** zsh prints that many columns, returns, blanks as much as its sign is wide, and returns again. */
  dropPadding(columns: number): void {
    if (this.column > 0 || this.row.cells.at(-1) !== " ") return;
    this.dropLast(columns + Math.max(0, this.row.cells.length - this.earlierReturnFrom));
  }

  /** Removes that many columns and line breaks from the end, and leaves the cursor there. */
  dropLast(count: number): void {
    this.index = this.rows.length - 1;
    for (let left = count; ; ) {
      const { row } = this;
      const taken = Math.min(left, row.cells.length);
      this.column = row.cells.length - taken;
      row.cells = before(row.cells, this.column);
      row.wraps = false;
      left -= taken;
      if (left === 0 || this.index === 0) return;
      this.rows.pop();
      this.index--;
      if (!this.row.wraps) left--;
    }
  }

  private printMixed(text: string): void {
    let cells: string[] = [];
    let isSimple = true;
    for (const character of text) {
      const oldWidth = widthIn(this.properties);
      this.properties = WIDTHS.charProperties(character.codePointAt(0) ?? 0, this.properties);
      const joins = joinsIn(this.properties);
      if (joins && cells.length === 0) cells = this.takeUpLast(oldWidth);
      if (joins) cells[cells.length - oldWidth] += character;
      else cells.push(character);
      if (widthIn(this.properties) > (joins ? oldWidth : 1)) cells.push(FILLER);
      isSimple &&= !joins && character.length === 1;
    }
    this.flow(isSimple ? cells.join("") : cells);
  }

  /** Steps back over the character that the last piece of output ended with, so that it is printed again whole. */
  private takeUpLast(width: number): string[] {
    const { row } = this;
    const start = this.column - width;
    const cells = listed(row.cells.slice(start, this.column));
    if (this.column === row.cells.length) row.cells = row.cells.slice(0, start);
    this.column = start;
    return cells;
  }

  private flow(cells: Cells): void {
    for (let start = 0; start < cells.length; ) {
      let end = start + Math.max(0, this.width - this.column);
      if (end > start && cells[end] === FILLER) end--;
      if (end > start) {
        this.put(cells.slice(start, end), this.style);
        start = end;
      } else this.wrap();
    }
  }

  private wrap(): void {
    const { row, column } = this;
    // A wide character that does not fit clears the last column.
    if (column === this.width - 1) row.cells = before(row.cells, column);
    row.wraps = true;
    this.newLine();
  }

  private put(cells: Cells, style: number): void {
    const { row, column } = this;
    repaint(row, column, cells.length, cells.length, style);
    row.cells =
      column === row.cells.length
        ? concat(row.cells, cells)
        : concat(concat(before(row.cells, column), cells), from(row.cells, column + cells.length));
    this.column += cells.length;
  }
}
