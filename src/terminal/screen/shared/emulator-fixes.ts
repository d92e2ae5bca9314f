import type { TerminalSize } from "../../../protocol/terminals.ts";

interface CsiParser {
  registerCsiHandler(id: { final: string }, handler: (parameters: (number | number[])[]) => boolean): unknown;
}

/** Sequences that xterm carries out one step at a time: scroll, insert or delete lines, tab, and repeat a character. */
const COUNTED = "STLMIZb";
/** More than any screen has rows or columns. */
const MAX_COUNT = 2000;

/** A count in the billions would hold an emulator for minutes. Both the host's and the window's ignore it. */
export function ignoreHugeCounts(parser: CsiParser): void {
  for (const final of COUNTED) parser.registerCsiHandler({ final }, ([count]) => Number(count) > MAX_COUNT);
}

interface Resizable {
  resize(cols: number, rows: number): void;
  buffer: { alternate: { length: number; getLine(row: number): unknown; getNullCell(): unknown } };
}

/**
 * xterm leaves the alternate screen's rows at their old width. What is then beyond the edge would
 * come back in a picture, wrapped, and in the text that an agent reads.
 */
export function resizeEmulator(emulator: Resizable, { cols, rows }: TerminalSize): void {
  emulator.resize(cols, rows);
  const { alternate } = emulator.buffer;
  // While it is unused, xterm also leaves it room for its old height, which a program's lines would scroll into.
  if (alternate.length === 0)
    (alternate as unknown as { _buffer: { lines: { maxLength: number } } })._buffer.lines.maxLength = rows;
  for (let row = 0; row < alternate.length; row++) {
    const line = alternate.getLine(row) as { _line: { resize(cols: number, fill: unknown): void } };
    line._line.resize(cols, alternate.getNullCell());
  }
}
