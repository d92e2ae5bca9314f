import { Problem } from "../../common/problem.ts";
import { cut } from "../../common/text.ts";
import type { FileResult } from "../../protocol/files.ts";
import type { TextKind } from "../masking/text-kinds.ts";
import type { Allowance } from "../results/excerpts.ts";

export interface LineRange {
  firstLine: number;
  lines: number;
}

type Page = Omit<FileResult, "path"> & { lines: number; total_lines: number };

/** As many of the wanted lines as fit in one result. */
export function pageOfFile(text: string, range: LineRange, { chars, masker }: Allowance, kind: TextKind): Page {
  if (text === "") return { status: "ok", text, lines: 0, total_lines: 0, message: "The file is empty." };
  const all = text.split(/(?<=\n)/);
  const skipped = range.firstLine - 1;
  if (skipped >= all.length) throw new Problem(`The file ends at line ${all.length}.`);
  const from = all.slice(0, skipped).join("").length;
  let size = 0;
  let lines = 0;
  for (const line of all.slice(skipped, skipped + range.lines)) {
    if (lines > 0 && size + line.length > chars) break;
    size += line.length;
    lines++;
  }
  const notes = [
    !text.includes("\n") && text.includes("\r") && "Its lines end in a carriage return alone, so they count as one.",
    size > chars && `Line ${range.firstLine} is cut after ${chars} characters.`,
    skipped + lines < all.length && `More follows; go on with first_line ${range.firstLine + lines}.`,
  ].filter(Boolean);
  return {
    status: "ok",
    text: masker.slice(text, from, from + cut(text.slice(from, from + size), chars).length, kind),
    first_line: range.firstLine,
    lines,
    total_lines: all.length,
    ...masker.tally,
    ...(notes.length > 0 && { message: notes.join(" ") }),
  };
}
