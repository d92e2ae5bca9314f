import { cut } from "../../../common/text.ts";
import { SLICE_WEIGHT } from "./pacing.ts";

/** The text in pieces that are each quick to lay out. They end with a line where they can, or else with a word. */
export function piecesOf(text: string): string[] {
  const pieces: string[] = [];
  let start = 0;
  while (text.length - start > SLICE_WEIGHT) {
    const most = cut(text.slice(start, start + SLICE_WEIGHT + 1), SLICE_WEIGHT);
    const end = most.lastIndexOf("\n") + 1 || most.lastIndexOf(" ") + 1 || most.length;
    pieces.push(most.slice(0, end));
    start += end;
  }
  return [...pieces, text.slice(start)];
}
