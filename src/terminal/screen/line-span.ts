import type { IMarker } from "@xterm/headless";
import type { Screen } from "./screen.ts";

function lineOf(marker: IMarker | undefined): number | undefined {
  return marker && !marker.isDisposed ? marker.line : undefined;
}

/** A run of a screen's lines, followed through scrolling, reflow and clearing. */
export class LineSpan {
  isOpen = true;
  isEmpty = false;
  /** How much of the last line is the span's, if the cursor stood in it. A prompt may follow there. */
  lastLineChars: number | undefined;
  private firstMarker: IMarker | undefined;
  private lastMarker: IMarker | undefined;

  /** It starts on the cursor's line. */
  constructor(private readonly screen: Screen) {
    this.startAt(screen.cursorLine);
  }

  /** Undefined once the line has left the scrollback. */
  get first(): number | undefined {
    return lineOf(this.firstMarker);
  }

  /** The first row of the last line. Undefined while the span is open, and if nothing of it is left. */
  get last(): number | undefined {
    return lineOf(this.lastMarker);
  }

  startAt(row: number): void {
    this.firstMarker?.dispose();
    this.firstMarker = this.screen.markLine(row);
  }

  /** Ends it with the last text before the cursor. */
  close(): void {
    if (!this.isOpen) return;
    const { cursorLine, buffer } = this.screen;
    const last = buffer.cursorX === 0 ? cursorLine - 1 : cursorLine;
    this.isOpen = false;
    this.isEmpty = last < (this.first ?? 0);
    if (this.isEmpty) this.dispose();
    else this.lastMarker = this.screen.markLine(last);
    if (buffer.cursorX > 0) this.lastLineChars = this.screen.lines(this.screen.lineStart(last), last)[0]?.length;
  }

  /** Clearing the screen takes the markers on it. */
  afterClear(): void {
    const { isAlternate, buffer, firstRowSinceClear } = this.screen;
    if (isAlternate) return;
    if (this.isOpen && this.first === undefined) this.startAt(firstRowSinceClear);
    if (!this.isOpen && this.first !== undefined)
      this.lastMarker = this.last === undefined ? this.screen.markLine(buffer.baseY - 1) : this.lastMarker;
  }

  dispose(): void {
    this.firstMarker?.dispose();
    this.lastMarker?.dispose();
  }
}
