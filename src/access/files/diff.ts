import { setImmediate as nextTurn } from "node:timers/promises";
import { type StructuredPatch, structuredPatch } from "diff";
import type { FileChange, Hunk } from "../../protocol/files.ts";
import { findSecrets, MARGIN_CHARS, MASK } from "../masking/masker.ts";
import { kindOfFile, type TextKind } from "../masking/text-kinds.ts";
import { withLineFeeds } from "./text-edit.ts";

const CONTEXT_LINES = 3;
/** The search for the shortest diff is quadratic for a rewritten file. Only its start may hold up the host's terminals. */
const BLOCKING_DIFF_MS = 20;
const YIELDING_DIFF_MS = 1500;
/** How much text is worked through before other work gets a turn. */
const BLOCK_CHARS = 128_000;
const MAX_STORED_CHARS = 100_000;

function linesOf(text: string): string[] {
  return text === "" ? [] : withLineFeeds(text).replace(/\n$/, "").split("\n");
}

/** The two texts without the lines that they share at both ends, apart from the context. */
function differingParts(before: string, after: string): { skipped: number; old: string; fresh: string } {
  const [oldLines, newLines] = [before.split("\n"), after.split("\n")];
  const shorter = Math.min(oldLines.length, newLines.length);
  let [head, tail] = [0, 0];
  while (head < shorter && oldLines[head] === newLines[head]) head++;
  while (head + tail < shorter && oldLines.at(-1 - tail) === newLines.at(-1 - tail)) tail++;
  const skipped = Math.max(0, head - CONTEXT_LINES - 1);
  const dropped = Math.max(0, tail - CONTEXT_LINES - 1);
  const middle = (lines: string[]): string => lines.slice(skipped, lines.length - dropped).join("\n");
  return { skipped, old: middle(oldLines), fresh: middle(newLines) };
}

/** Undefined if it takes too long. */
async function findHunks(before: string, after: string): Promise<Hunk[] | undefined> {
  const { skipped, old, fresh } = differingParts(before, after);
  const context = CONTEXT_LINES;
  await nextTurn();
  const isSmall = old.length + fresh.length <= BLOCK_CHARS;
  const patch =
    (isSmall && structuredPatch("", "", old, fresh, "", "", { context, timeout: BLOCKING_DIFF_MS })) ||
    (await new Promise<StructuredPatch | undefined>((callback) =>
      structuredPatch("", "", old, fresh, "", "", { context, timeout: YIELDING_DIFF_MS, callback }),
    ));
  return patch?.hunks.map(({ oldStart, newStart, lines }) => ({
    oldStart: oldStart + skipped,
    newStart: newStart + skipped,
    lines: lines.filter((line) => !line.startsWith("\\")),
  }));
}

/** `before` is undefined for a new file. */
export async function describeChange(path: string, before: string | undefined, after: string): Promise<FileChange> {
  const old = before ?? "";
  const found = old === "" ? undefined : await findHunks(withLineFeeds(old), withLineFeeds(after));
  const hunks: Hunk[] = found ?? [
    {
      oldStart: 1,
      newStart: 1,
      lines: [...linesOf(old).map((line) => `-${line}`), ...linesOf(after).map((line) => `+${line}`)],
    },
  ];
  const count = (sign: string): number =>
    hunks.reduce((sum, { lines }) => sum + lines.filter((line) => line.startsWith(sign)).length, 0);
  return { path, created: before === undefined, added: count("+"), removed: count("-"), hunks };
}

/** A secret that spans lines leaves a mask on each, so that the lines keep their numbers. */
export async function maskedLines(text: string, kind: TextKind): Promise<string[]> {
  let masked = "";
  let copied = 0;
  for (let block = 0; block < text.length; block += BLOCK_CHARS) {
    await nextTurn();
    const offset = Math.max(0, block - MARGIN_CHARS);
    for (const [from, to] of findSecrets(text.slice(offset, block + BLOCK_CHARS + MARGIN_CHARS), kind)) {
      const [start, end] = [Math.max(copied, offset + from), offset + to];
      if (end <= Math.max(start, block) || start >= block + BLOCK_CHARS) continue;
      masked += text.slice(copied, start) + text.slice(start, end).replace(/[^\n]+/g, MASK);
      copied = end;
    }
  }
  return linesOf(masked + text.slice(copied));
}

/** The change with its secrets masked. They are looked for in the whole texts: a hunk may show only part of one. */
export async function maskChange(change: FileChange, before: string, after: string): Promise<FileChange> {
  const kind = kindOfFile(change.path);
  const [oldLines, newLines] = [await maskedLines(before, kind), await maskedLines(after, kind)];
  const hunks = change.hunks.map((hunk) => {
    let [oldIndex, newIndex] = [hunk.oldStart - 1, hunk.newStart - 1];
    const lines = hunk.lines.map(([sign]) => {
      const text = sign === "+" ? newLines[newIndex] : oldLines[oldIndex];
      if (sign !== "+") oldIndex++;
      if (sign !== "-") newIndex++;
      return `${sign}${text ?? ""}`;
    });
    return { ...hunk, lines };
  });
  return { ...change, hunks };
}

/** The start of a long change, to keep in the transcript. */
export function shortenChange(change: FileChange): FileChange {
  let room = MAX_STORED_CHARS;
  let omitted = 0;
  const hunks = change.hunks.flatMap((hunk) => {
    const lines = hunk.lines.filter((line) => {
      room -= line.length;
      return room >= 0;
    });
    omitted += hunk.lines.length - lines.length;
    return lines.length > 0 ? [{ ...hunk, lines }] : [];
  });
  return omitted > 0 ? { ...change, hunks, omitted } : change;
}
