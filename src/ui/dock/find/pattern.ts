import { attempt } from "../../../common/problem.ts";

export interface FindOptions {
  matchCase?: boolean;
  wholeWord?: boolean;
  regex?: boolean;
}

export interface Pattern {
  expression: RegExp;
  wholeWord: boolean;
}

const LETTER = String.raw`[\p{L}\p{N}\p{Pc}]`;
/** These belong to the character before them, which may be an emoji and so no part of a word. */
const MARK = String.raw`[\p{M}\p{Join_Control}]`;
const WORD_START = new RegExp(`(?<!${LETTER}${MARK}*)`, "uy");
const WORD_END = new RegExp(`(?!${LETTER}|${MARK})`, "uy");

/** Null for an expression that is not valid. */
export function compile(
  text: string,
  { matchCase, wholeWord = false, regex }: FindOptions,
): Pattern | undefined | null {
  if (!text) return undefined;
  const source = regex ? text : text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  const flags = matchCase ? "g" : "gi";
  // Unicode mode refuses habits such as `\:` and a lone `{`.
  const plain = attempt(() => new RegExp(source, `${flags}u`)) ?? attempt(() => new RegExp(source, flags));
  if (!plain) return null;
  // With the edges inside it, the expression goes on to a longer alternative by itself.
  const [start, end] = plain.unicode ? [WORD_START.source, WORD_END.source] : ["(?<!\\w)", "(?!\\w)"];
  return { expression: wholeWord ? new RegExp(`${start}(?:${source})${end}`, plain.flags) : plain, wholeWord };
}

function holdsAt(edge: RegExp, text: string, index: number): boolean {
  edge.lastIndex = index;
  return edge.test(text);
}

/** From the left, without overlaps or empty ones. */
export function* matchesIn(
  text: string,
  { expression, wholeWord }: Pattern,
): Generator<{ offset: number; length: number }> {
  expression.lastIndex = 0;
  for (let match = expression.exec(text); match; match = expression.exec(text)) {
    const { index: offset, 0: found } = match;
    const isPart = wholeWord && !(holdsAt(WORD_START, text, offset) && holdsAt(WORD_END, text, offset + found.length));
    if (found && !isPart) yield { offset, length: found.length };
    else expression.lastIndex = offset + String.fromCodePoint(text.codePointAt(offset) ?? 0).length;
  }
}
