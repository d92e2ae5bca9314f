import { type ColouredText, coloursField, joinColoured } from "../../common/colours.ts";
import type { CommandResult, ReadResult } from "../../protocol/results.ts";
import type { Command } from "../../terminal/terminal.ts";
import type { Caller } from "../caller.ts";
import { type AccessDeps, type Call, newMasker } from "../deps.ts";
import type { Masker } from "../masking/masker.ts";

/** How much output one tool result carries. */
const RESULT_CHARS = 30_000;
/** Errors and summaries come last, so the end gets the larger share. */
const HEAD_SHARE = 1 / 3;
/** Of a client's limit, what is kept for a result's fields and message, and for what the client adds to it. */
const RESERVED_BYTES = 2000;
const RESERVED_LINES = 50;
/** How near to the longest excerpt that fits is near enough. */
const FIT_WITHIN_CHARS = 50;

/** What one excerpt may take of its source, and the masker that counts for it. */
export interface Allowance {
  chars: number;
  masker: Masker;
}

/**
 * The longest excerpt that the caller keeps whole. Each is measured as it would be sent, since masking can lengthen
 * it. `take` may be called several times.
 */
export function fitExcerpt<Excerpt extends { text?: string }>(
  call: Pick<AccessDeps, "settings"> & Pick<Caller, "resultLimit">,
  take: (allowance: Allowance) => Excerpt,
): Excerpt {
  const takeUpTo = (chars: number): Excerpt => take({ chars, masker: newMasker(call) });
  const longest = takeUpTo(RESULT_CHARS);
  if (!call.resultLimit) return longest;
  const { bytes, lines = Number.POSITIVE_INFINITY } = call.resultLimit;
  const fits = ({ text = "" }: Excerpt): boolean =>
    Buffer.byteLength(text) <= bytes - RESERVED_BYTES && text.split("\n").length <= lines - RESERVED_LINES;
  if (fits(longest)) return longest;
  let [fitting, tooMany] = [1, RESULT_CHARS];
  while (tooMany - fitting > FIT_WITHIN_CHARS) {
    const middle = Math.floor((fitting + tooMany) / 2);
    if (fits(takeUpTo(middle))) fitting = middle;
    else tooMany = middle;
  }
  return takeUpTo(fitting);
}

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
export function takeUnread(call: Call, command: Command): Pick<CommandResult, "output" | "truncated" | "masked"> {
  const cursor = call.told.of(command, call.conversation.id).output;
  const from = cursor.offset;
  cursor.moveToEnd();
  const { text, colours, ...rest } = fitExcerpt(call, (allowance) => ({
    ...startAndEnd(command, from, allowance),
    ...allowance.masker.tally,
  }));
  call.onColours?.(coloursField({ text, colours }).colours);
  return { output: text, ...rest };
}

function startAndEnd(
  { id, output }: Command,
  from: number,
  { chars, masker }: Allowance,
): ColouredText & { truncated: boolean } {
  const { length, gap } = output;
  if (length - from <= chars) {
    const { text, colours } = masker.coloured(output, from, length);
    return { text: withoutFinalNewlines(text), colours, truncated: false };
  }
  const headChars = Math.round(chars * HEAD_SHARE);
  const cutFrom = from + headChars;
  const cutTo = length - (chars - headChars);
  const lost = gap && gap.to > from ? ` Offsets ${gap.from} to ${gap.to} were not kept.` : "";
  const note = `[… ${cutTo - cutFrom} characters left out. terminal_read with command_id "${id}" and offset ${cutFrom} pages through them.${lost} …]`;
  const [start, end] = [masker.coloured(output, from, cutFrom), masker.coloured(output, cutTo, length)];
  const { text, colours } = joinColoured(start, `\n${note}\n`, end);
  return { text: withoutFinalNewlines(text), colours, truncated: true };
}

export function pageOfOutput({ output }: Command, offset: number, { chars, masker }: Allowance): ReadResult {
  const { length, gap } = output;
  const skipped = gap !== undefined && offset >= gap.from && offset < gap.to;
  const from = skipped ? gap.to : Math.min(offset, length);
  const to = Math.min(from + chars, gap && from < gap.from ? gap.from : length);
  const message = `${skipped ? `Offsets ${gap.from} to ${gap.to} were not kept. ` : ""}Offsets ${from} to ${to} of ${length}.`;
  return { ...page(masker.slice(output, from, to), masker), message, ...(to < length && { next_offset: to }) };
}

/** The last `lines` above the last `skip`, as far as they fit in one result. */
export function pageOfLines(
  all: string[],
  { lines, skip }: { lines: number; skip: number },
  { chars, masker }: Allowance,
): ReadResult {
  const end = Math.max(0, all.length - skip);
  let start = end;
  for (let size = 0; start > 0 && end - start < lines; start--) {
    size += (all[start - 1]?.length ?? 0) + 1;
    if (size > chars && start < end) break;
  }
  const to = all.slice(0, end).join("\n").length;
  const length = Math.min(all.slice(start, end).join("\n").length, chars);
  const result = page(masker.slice(all.join("\n"), to - length, to), masker);
  return start === 0
    ? result
    : { ...result, message: `${start} earlier lines; read them with skip ${all.length - start}.` };
}
