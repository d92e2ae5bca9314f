import { splitsCharacter } from "../protocol/cut.ts";

/** How far up a program can redraw. Rows above that are settled. */
const LIVE_ROWS = 200;
const TAB_COLUMNS = 8;
/** Stands for the further columns of a tab or a wide character, so that an index is a column. */
const FILLER = "\0";
const WIDE = /[\u1100-\u115f\u2e80-\ua4cf\uac00-\ud7a3\uf900-\ufaff\ufe30-\ufe6f\uff00-\uff60\uffe0-\uffe6]/g;

export interface Position {
  row: number;
  column: number;
}

interface Row {
  text: string;
  /** The line goes on in the next row. */
  wraps: boolean;
}

function before(text: string, column: number): string {
  return text.slice(0, splitsCharacter(text, column) ? column - 1 : column).padEnd(column);
}

function from(text: string, column: number): string {
  return splitsCharacter(text, column) ? ` ${text.slice(column + 1)}` : text.slice(column);
}

function join(rows: Row[]): string {
  return rows
    .map((row) => (row.wraps ? row.text : `${row.text}\n`))
    .join("")
    .replaceAll(FILLER, "");
}

/** The last rows of a command's output, with a cursor. Unlike a screen it keeps tabs and unwraps lines. */
export class OutputRows {
  column = 0;
  private readonly rows: Row[] = [{ text: "", wraps: false }];
  private index = 0;
  private settledRows = 0;

  constructor(
    public width: number,
    private readonly onSettled: (text: string) => void,
  ) {}

  /** The text of the rows that have not been settled. */
  get liveText(): string {
    return join(this.rows).slice(0, -1);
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

  print(text: string): void {
    const cells = text.replace(WIDE, `$&${FILLER}`);
    for (let start = 0; start < cells.length; ) {
      let end = start + Math.max(0, this.width - this.column);
      if (end > start && (splitsCharacter(cells, end) || cells[end] === FILLER)) end--;
      if (end > start) {
        this.put(cells.slice(start, end));
        start = end;
      } else {
        this.row.wraps = true;
        this.newLine();
      }
    }
  }

  tab(): void {
    const stop = this.column + TAB_COLUMNS - (this.column % TAB_COLUMNS);
    if (this.column < this.row.text.length) this.moveToColumn(stop);
    else this.put("\t".padEnd(Math.min(stop, this.width - 1) - this.column, FILLER));
  }

  newLine(): void {
    this.moveDown(1);
    this.column = 0;
  }

  moveToColumn(column: number): void {
    this.column = Math.max(0, Math.min(column, this.width - 1));
  }

  moveUp(count: number): void {
    this.index = Math.max(this.index - count, this.rows.length - LIVE_ROWS, 0);
  }

  moveDown(count: number): void {
    this.index += Math.min(count, LIVE_ROWS);
    while (this.rows.length <= this.index) this.rows.push({ text: "", wraps: false });
    if (this.rows.length < 2 * LIVE_ROWS) return;
    const settled = this.rows.splice(0, this.rows.length - LIVE_ROWS);
    this.index -= settled.length;
    this.settledRows += settled.length;
    this.onSettled(join(settled));
  }

  /** Goes to an empty row after everything so far. */
  moveToFreshRow(): void {
    this.index = this.rows.length - 1;
    if (this.row.text === "") this.column = 0;
    else this.newLine();
  }

  eraseRight(): void {
    if (this.column < this.row.text.length) this.row.text = before(this.row.text, this.column);
    if (this.column < this.width) this.row.wraps = false;
  }

  eraseLeft(): void {
    const rest = from(this.row.text, this.column + 1);
    this.row.text = rest && " ".repeat(this.column + 1) + rest;
  }

  eraseRow(): void {
    this.rows[this.index] = { text: "", wraps: false };
  }

  eraseBelow(): void {
    this.eraseRight();
    this.row.wraps = false;
    // Emptied, not removed: how far up the cursor can go must not depend on when rows were settled.
    for (let below = this.index + 1; below < this.rows.length; below++) this.rows[below] = { text: "", wraps: false };
  }

  /** Replaces `count` columns at the cursor with `blanks` spaces, moving what follows. */
  splice(count: number, blanks: number): void {
    const { text } = this.row;
    if (this.column >= text.length) return;
    const spliced =
      before(text, this.column) + " ".repeat(Math.min(blanks, this.width)) + from(text, this.column + count);
    this.row.text = spliced.length > this.width ? before(spliced, this.width) : spliced;
  }

  private put(cells: string): void {
    const { row, column } = this;
    row.text =
      column === row.text.length
        ? row.text + cells
        : before(row.text, column) + cells + from(row.text, column + cells.length);
    this.column += cells.length;
  }
}
