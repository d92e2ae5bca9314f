import { distance } from "fastest-levenshtein";

/** Comparing two texts takes the product of their lengths, and the host's terminals wait meanwhile. */
const COMPARED_CHARS = 2000;
const CANDIDATES = 20;
const MAX_SHOWN_LINES = 40;
/** Of the characters. Text that differs in more would only mislead. */
const MAX_DIFFERING_SHARE = 0.5;

function wordsOf(line: string): string[] {
  return line.match(/[\p{L}\p{N}_]+/gu) ?? [];
}

function comparable(lines: string[]): string {
  return lines.join(" ").replace(/\s+/g, " ").trim().slice(0, COMPARED_CHARS);
}

/** The lines of `text` that are most like `sought`, if any are much like it. */
export function findNearest(text: string, sought: string): { firstLine: number; lines: number } | undefined {
  const lines = text.split("\n");
  const wanted = sought.trim().split("\n").slice(0, MAX_SHOWN_LINES);
  const words = new Set(wanted.flatMap(wordsOf));
  // Shared words choose a few places quickly, and the edit distance chooses among those.
  const sharedUpTo = [0];
  for (const line of lines)
    sharedUpTo.push((sharedUpTo.at(-1) ?? 0) + new Set(wordsOf(line).filter((word) => words.has(word))).size);
  const sharedFrom = (start: number): number =>
    (sharedUpTo[Math.min(lines.length, start + wanted.length)] ?? 0) - (sharedUpTo[start] ?? 0);
  const target = comparable(wanted);
  const [best] = [...lines.keys()]
    .filter((start) => sharedFrom(start) > 0)
    .sort((a, b) => sharedFrom(b) - sharedFrom(a))
    .slice(0, CANDIDATES)
    .map((start) => {
      const found = comparable(lines.slice(start, start + wanted.length));
      // What is sought may be only a part of its lines, and the rest of them is no difference.
      const surplus = Math.max(0, found.length - target.length);
      const edits = distance(found, target);
      return { start, edits, differing: edits - surplus };
    })
    .filter(({ differing }) => differing <= target.length * MAX_DIFFERING_SHARE)
    .sort((a, b) => a.differing + a.edits - (b.differing + b.edits));
  return best && { firstLine: best.start + 1, lines: wanted.length };
}
