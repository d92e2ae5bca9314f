import type { Item } from "../protocol/conversations.ts";
import { splitOutput } from "../store/rows/outputs.ts";

/** A page ends at this size too, since a message or a reply can be long. */
const CHARS_PER_ROW = 4000;

export interface PageRequest {
  /** The page ends just before this row. Without one it is the newest. */
  before?: string;
  /** At most. */
  rows: number;
  /** It goes back no further than this row. */
  from?: string;
}

/** The rows before one, or all, from the last backwards. */
export function* backwardsFrom(items: readonly Item[], before: string | undefined): Generator<Item> {
  const end = before === undefined ? items.length : items.findLastIndex(({ id }) => id === before);
  for (let index = end - 1; index >= 0; index--) yield items[index] as Item;
}

/** Takes one page, in the transcript's order and without large outputs, off rows that come last first. */
export function takePage(backwards: Iterable<Item>, { rows, from }: PageRequest): { items: Item[]; hasMore: boolean } {
  const items: Item[] = [];
  let room = rows * CHARS_PER_ROW;
  let isFull = false;
  for (const item of backwards) {
    if (isFull) return { items: items.reverse(), hasMore: true };
    const { row } = splitOutput(item);
    // A copy, since a streaming reply's text grows in place.
    items.push({ ...row });
    room -= JSON.stringify(row).length;
    // The next page is asked for by this one's first row, and the notice of a wait will be gone.
    const isLasting = row.kind !== "notice" || row.cause !== "retrying";
    isFull = isLasting && (items.length >= rows || room <= 0 || row.id === from);
  }
  return { items: items.reverse(), hasMore: false };
}
