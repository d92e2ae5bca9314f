import type { IBuffer, IBufferCellPosition, IBufferRange, Terminal } from "@xterm/xterm";

/** A line as the program wrote it, which may wrap over several rows. */
export interface Line {
  firstRow: number;
  rows: string[];
  text: string;
}

export function lineAt(buffer: IBuffer, row: number): Line {
  let firstRow = row;
  while (firstRow > 0 && buffer.getLine(firstRow)?.isWrapped) firstRow--;
  const rows: string[] = [];
  do rows.push(buffer.getLine(firstRow + rows.length)?.translateToString(true) ?? "");
  while (firstRow + rows.length < buffer.length && buffer.getLine(firstRow + rows.length)?.isWrapped);
  return { firstRow, rows, text: rows.join("") };
}

/** The cells of one character. A wide one takes two, and a cell may hold several code units. */
function cellsAt(buffer: IBuffer, line: Line, offset: number): IBufferCellPosition & { width: number } {
  let left = offset;
  let y = line.firstRow;
  for (const { length } of line.rows.slice(0, -1)) {
    if (left < length) break;
    left -= length;
    y++;
  }
  const row = buffer.getLine(y);
  for (let x = 0; ; ) {
    const cell = row?.getCell(x);
    const width = cell?.getWidth() || 1;
    left -= cell?.getChars().length || 1;
    if (left < 0) return { x, y, width };
    x += width;
  }
}

/** Where a part of the line's text is drawn, counted from 0. The end is just past its last cell. */
export function rangeOf(buffer: IBuffer, line: Line, offset: number, length: number): IBufferRange {
  const { x, y } = cellsAt(buffer, line, offset);
  const last = cellsAt(buffer, line, offset + length - 1);
  return { start: { x, y }, end: { x: last.x + last.width, y: last.y } };
}

/** In pixels, read from styles so that it forces no layout. */
export function cellSize({ element, cols, rows }: Terminal): { width: number; height: number } {
  const { width = "0", height = "0" } = element?.querySelector<HTMLElement>(".xterm-screen")?.style ?? {};
  return { width: Number.parseFloat(width) / cols, height: Number.parseFloat(height) / rows };
}
