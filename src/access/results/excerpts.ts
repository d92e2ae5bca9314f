import type { ReadResult } from "../../protocol/results.ts";
import type { Command, OutputCursor } from "../../terminal/terminal.ts";
import type { Masker } from "../masking/masker.ts";

/** How much output one tool result carries. */
export const RESULT_CHARS = 30_000;
/** Errors and summaries come last, so the end gets the larger share. */
const HEAD_CHARS = RESULT_CHARS / 3;

function withoutFinalNewlines(text: string): string {
  let end = text.length;
  while (text[end - 1] === "\n") end--;
  return text.slice(0, end);
}

function page(text: string, masker: Masker): ReadResult {
  return {
    status: "ok",
    text,
    lines: text === "" ? 0 : withoutFinalNewlines(text).split("\n").length,
    ...masker.tally,
  };
}

/** What a command has printed beyond the cursor, which moves on: all of it, or its start and end. */
export function takeUnread(
  { id, output }: Command,
  cursor: OutputCursor,
  masker: Masker,
): { output: string; truncated: boolean } {
  const { length, gap } = output;
  const from = cursor.offset;
  cursor.moveToEnd();
  if (length - from <= RESULT_CHARS)
    return { output: withoutFinalNewlines(masker.slice(output, from, length)), truncated: false };
  const cutFrom = from + HEAD_CHARS;
  const cutTo = length - (RESULT_CHARS - HEAD_CHARS);
  const lost = gap && gap.to > from ? ` Offsets ${gap.from} to ${gap.to} were not kept.` : "";
  const note = `[… ${cutTo - cutFrom} characters left out. terminal_read with command_id "${id}" and offset ${cutFrom} pages through them.${lost} …]`;
  const text = `${masker.slice(output, from, cutFrom)}\n${note}\n${masker.slice(output, cutTo, length)}`;
  return { output: withoutFinalNewlines(text), truncated: true };
}

export function pageOfOutput({ output }: Command, offset: number, masker: Masker): ReadResult {
  const { length, gap } = output;
  const skipped = gap !== undefined && offset >= gap.from && offset < gap.to;
  const from = skipped ? gap.to : Math.min(offset, length);
  const to = Math.min(from + RESULT_CHARS, gap && from < gap.from ? gap.from : length);
  const message = `${skipped ? `Offsets ${gap.from} to ${gap.to} were not kept. ` : ""}Offsets ${from} to ${to} of ${length}.`;
  return { ...page(masker.slice(output, from, to), masker), message, ...(to < length && { next_offset: to }) };
}

/** The last `lines` above the last `skip`, as far as they fit in one result. */
export function pageOfLines(
  all: string[],
  { lines, skip }: { lines: number; skip: number },
  masker: Masker,
): ReadResult {
  const end = Math.max(0, all.length - skip);
  let start = end;
  for (let chars = 0; start > 0 && end - start < lines; start--) {
    chars += (all[start - 1]?.length ?? 0) + 1;
    if (chars > RESULT_CHARS && start < end) break;
  }
  const to = all.slice(0, end).join("\n").length;
  const length = Math.min(all.slice(start, end).join("\n").length, RESULT_CHARS);
  const result = page(masker.slice(all.join("\n"), to - length, to), masker);
  return start === 0
    ? result
    : { ...result, message: `${start} earlier lines; read them with skip ${all.length - start}.` };
}
