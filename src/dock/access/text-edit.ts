import { Problem } from "../../protocol/problem.ts";
import type { Splice } from "../byte-splice.ts";

export interface Replacement {
  oldText: string;
  newText: string;
  all: boolean;
}

/** A model reads and writes LF, whatever the file has. */
export function withLineFeeds(text: string): string {
  return text.replaceAll("\r\n", "\n");
}

/** `text` with the line ending that most of `original` has. */
export function withEndingsOf(original: string, text: string): string {
  const breaks = original.split("\n").length - 1;
  if (breaks === 0) return text;
  const isCrlf = original.split("\r\n").length - 1 > breaks / 2;
  return isCrlf ? withLineFeeds(text).replaceAll("\n", "\r\n") : withLineFeeds(text);
}

/** Where exact text is replaced. Everything outside the matches stays as it was, mixed line endings too. */
export function findReplacements(original: string, { oldText, newText, all }: Replacement): Splice[] {
  const sought = withLineFeeds(oldText);
  const plain = withLineFeeds(original);
  const kept = plain.split(sought);
  const matches = kept.length - 1;
  if (matches === 0)
    throw new Problem("old_text is not in the file. Read the file again and copy the text exactly, with its spaces.");
  if (matches > 1 && !all)
    throw new Problem(`old_text is in the file ${matches} times. Add lines around it, or set replace_all.`);
  if (!all && plain.indexOf(sought) !== plain.lastIndexOf(sought))
    throw new Problem("old_text is in the file at places that overlap. Add lines around it.");
  const text = withEndingsOf(original, newText);
  let position = 0;
  const pass = ({ length }: string): number => {
    if (plain.length === original.length) position += length;
    else for (let count = 0; count < length; count++) position += original.startsWith("\r\n", position) ? 2 : 1;
    return position;
  };
  return kept.slice(0, -1).map((piece) => ({ from: pass(piece), to: pass(sought), text }));
}
