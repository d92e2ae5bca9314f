import { type ReactNode, useMemo } from "react";
import type { FileChange, Hunk } from "../../protocol/files.ts";
import { type CodeLine, CodeLines, highlightLines } from "./code-lines.tsx";

function gap(text: string): CodeLine {
  return { number: undefined, mark: "gap", tokens: [{ text }] };
}

/** Each side is highlighted apart: mixed, they are not valid code. */
function hunkLines(path: string, { oldStart, newStart, lines }: Hunk): CodeLine[] {
  const [before = [], after = []] = ["+", "-"].map((other) =>
    highlightLines(path, lines.flatMap((line) => (line.startsWith(other) ? [] : line.slice(1))).join("\n")),
  );
  let [oldIndex, newIndex] = [0, 0];
  return lines.map(([sign]): CodeLine => {
    if (sign === "-") return { mark: "removed", number: oldStart + oldIndex, tokens: before[oldIndex++] ?? [] };
    if (sign !== "+") oldIndex++;
    return { mark: sign === "+" ? "added" : undefined, number: newStart + newIndex, tokens: after[newIndex++] ?? [] };
  });
}

function diffLines({ path, hunks, omitted }: FileChange): CodeLine[] {
  const lines = hunks.flatMap((hunk, index) => [...(index > 0 ? [gap("⋯")] : []), ...hunkLines(path, hunk)]);
  if (omitted) return [...lines, gap(`${omitted.toLocaleString("en")} more lines are not shown.`)];
  return lines.length > 0 ? lines : [gap("No line has changed.")];
}

export function DiffView({ change }: { change: FileChange }): ReactNode {
  const lines = useMemo(() => diffLines(change), [change]);
  return <CodeLines label="Diff" lines={lines} verbatim />;
}
