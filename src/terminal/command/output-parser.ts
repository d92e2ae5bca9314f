import type { OutputRows, Position } from "./output-rows.ts";
import { endOfStyle, Pen } from "./pen.ts";

const MAX_PARAMETER_CHARS = 64;
const ALTERNATE_SCREEN = /^\?(?:.*;)?(?:47|1047|1049)(?:;|$)/;

type Mode = "text" | "escape" | "intermediate" | "parameters" | "string";

/** Applies a terminal stream to rows of text and their colours. Titles and the alternate screen are left out. */
export class OutputParser {
  private mode: Mode = "text";
  private parameters = "";
  private alternate = false;
  private saved: (Position & { left: boolean }) | undefined;
  private screenRow: number | undefined;
  private readonly pen = new Pen();
  private readonly control = /[\x00-\x1f\x7f-\x9f]/g;
  private readonly stringEnd = /[\x07\x18\x1a\x1b\x9c]/g;

  constructor(private readonly rows: OutputRows) {}

  write(text: string): void {
    for (let index = 0; index < text.length; index++) {
      if (this.mode === "text" || this.mode === "string") {
        const pattern = this.mode === "text" ? this.control : this.stringEnd;
        pattern.lastIndex = index;
        const next = pattern.test(text) ? pattern.lastIndex - 1 : text.length;
        if (this.mode === "text" && next > index && !this.alternate)
          this.rows.print(text.slice(index, next), this.pen.style);
        if (next === text.length) return;
        this.mode = "text";
        index = next;
        // Coloured output is full of these, so a whole one is taken in one step.
        const end = endOfStyle(text, index, Math.min(text.length, index + 2 + MAX_PARAMETER_CHARS));
        if (end > 0) {
          this.rows.endCharacter();
          if (!this.alternate) this.pen.apply(text, index + 2, end);
          index = end;
          continue;
        }
      }
      const character = text.charAt(index);
      if (character > "\x9f") {
        // Not part of any sequence: the sequence is abandoned and this is text.
        this.mode = "text";
        index--;
      } else if (character < " " || character > "~") this.applyControl(character);
      else this.continueSequence(character);
    }
  }

  /** Abandons an unfinished sequence. */
  interrupt(): void {
    this.mode = "text";
  }

  private applyControl(character: string): void {
    this.rows.endCharacter();
    if (character === "\x1b") this.mode = "escape";
    else if (character === "\x18" || character === "\x1a") this.mode = "text";
    else if (this.alternate) return;
    else if (character === "\r") this.rows.carriageReturn();
    else if (character === "\n" || character === "\v" || character === "\f") {
      this.rows.newLine();
      this.screenRow = undefined;
    } else if (character === "\t") this.rows.tab();
    else if (character === "\b") this.rows.moveSideways(-1);
  }

  private continueSequence(character: string): void {
    if (this.mode === "parameters") {
      if (character >= "@") {
        this.mode = "text";
        this.applySequence(character);
      } else if (this.parameters.length < MAX_PARAMETER_CHARS) this.parameters += character;
    } else if (character < "0") this.mode = "intermediate";
    else if (this.mode === "escape" && character === "[") {
      this.mode = "parameters";
      this.parameters = "";
    } else if (this.mode === "escape" && "]PX^_".includes(character)) this.mode = "string";
    else {
      if (this.mode === "escape" && !this.alternate) this.applyEscape(character);
      this.mode = "text";
    }
  }

  private applyEscape(final: string): void {
    if (final === "M") this.rows.moveUp(1);
    else if (final === "c") this.pen.apply("0");
    else if (final === "7") this.saved = { ...this.rows.position, left: false };
    else if (final === "8" && this.saved) {
      this.rows.moveTo(this.saved);
      this.screenRow = undefined;
      // The program went to draw a status line elsewhere on the screen.
      if (this.saved.left) this.rows.eraseBelow();
    }
  }

  private applySequence(final: string): void {
    const { rows, parameters } = this;
    if ((final === "h" || final === "l") && ALTERNATE_SCREEN.test(parameters)) this.alternate = final === "h";
    if (final === "m" && !this.alternate && !/[^\d:;]/.test(parameters)) this.pen.apply(parameters);
    if (final === "m" || this.alternate || /[^\d;]/.test(parameters)) return;
    const [first = 0, second = 0] = parameters.includes(";") ? parameters.split(";").map(Number) : [Number(parameters)];
    const count = first || 1;
    if (final === "A" || final === "F") rows.moveUp(count);
    if (final === "B" || final === "E") rows.moveDown(count);
    if (final === "E" || final === "F") rows.column = 0;
    else if (final === "C") rows.moveSideways(count);
    else if (final === "D") rows.moveSideways(-count);
    else if (final === "G" || final === "`") rows.moveToColumn(count - 1);
    else if (final === "H" || final === "f") this.moveToPosition(count, second || 1);
    else if (final === "s" || final === "u") this.applyEscape(final === "s" ? "7" : "8");
    else if (final === "K") this.eraseInRow(first);
    else if (final === "J" && first === 0) rows.eraseBelow();
    else if (final === "P") rows.splice(count, 0);
    else if (final === "X") rows.splice(count, count);
    else if (final === "@") rows.splice(0, count);
  }

  /** Rows have no place on a screen here. Another row starts a new line, so clearing the screen loses no text. */
  private moveToPosition(row: number, column: number): void {
    if (row !== this.screenRow) this.rows.moveToFreshRow();
    this.screenRow = row;
    if (this.saved) this.saved.left = true;
    this.rows.moveToColumn(column - 1);
  }

  private eraseInRow(part: number): void {
    if (part === 0) this.rows.eraseRight();
    else if (part === 1) this.rows.eraseLeft();
    else this.rows.eraseRow();
  }
}
