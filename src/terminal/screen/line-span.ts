import type { LineAnchor, Screen, Tail } from "./screen.ts";

/** A run of a screen's lines, followed through scrolling, reflow and clearing. */
export class LineSpan {
  isOpen = true;
  private isEmpty = false;
  /** How much of the last line is the span's, if the cursor stood in it. A prompt may follow there. */
  lastLineChars: number | undefined;
  private firstAnchor: LineAnchor | undefined;
  private lastAnchor: LineAnchor | undefined;

  /** It starts on the cursor's line. */
  constructor(private readonly screen: Screen) {
    this.startAt(screen.cursorLine);
  }

  /** Undefined once the line has left the scrollback. */
  get first(): number | undefined {
    return this.firstAnchor?.row;
  }

  /** The first row of the last line. Undefined while the span is open, and if nothing of it is left. */
  get last(): number | undefined {
    return this.lastAnchor?.row;
  }

  startAt(row: number): void {
    this.firstAnchor?.dispose();
    this.firstAnchor = this.screen.anchorLine(row);
  }

  /** Ends it with the last text before the cursor. */
  close(): void {
    if (!this.isOpen) return;
    const { cursorLine, cursorColumn } = this.screen;
    const last = cursorColumn === 0 ? cursorLine - 1 : cursorLine;
    this.isOpen = false;
    this.isEmpty = last < (this.first ?? 0);
    if (this.isEmpty) this.dispose();
    else this.lastAnchor = this.screen.anchorLine(last);
    if (cursorColumn > 0) this.lastLineChars = this.screen.lines(this.screen.lineStart(last), last)[0]?.length;
  }

  /** Undefined if its end has been cleared away. */
  tail(): Tail | undefined {
    const { screen, last } = this;
    if (this.isEmpty) return { text: "", above: "", isPartial: false };
    if (!this.isOpen && last === undefined) return undefined;
    const { text, ...rest } = screen.tail(this.first ?? 0, last === undefined ? screen.lastRow : screen.lineEnd(last));
    return { text: text.slice(0, text.lastIndexOf("\n") + 1 + (this.lastLineChars ?? text.length)), ...rest };
  }

  /** Clearing the screen takes the markers on it. */
  afterClear(): void {
    const { isAlternate, topRow, firstRowSinceClear } = this.screen;
    if (isAlternate) return;
    if (this.isOpen && this.first === undefined) this.startAt(firstRowSinceClear);
    if (!this.isOpen && this.first !== undefined)
      this.lastAnchor = this.last === undefined ? this.screen.anchorLine(topRow - 1) : this.lastAnchor;
  }

  dispose(): void {
    this.firstAnchor?.dispose();
    this.lastAnchor?.dispose();
  }
}
