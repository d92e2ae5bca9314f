import { type ReactNode, useMemo } from "react";
import type { FileChange } from "../../protocol/files.ts";
import { CodeLines, type LineLook } from "./code-lines.tsx";
import { useColours } from "./parsing/use-parsed.ts";

interface DiffLines {
  lines: string[];
  looks: LineLook[];
  /** The old and the new side of each hunk. They are coloured apart: mixed, they are not valid code. */
  sides: string[];
}

function diffLines({ hunks, omitted }: FileChange): DiffLines {
  const diff: DiffLines = { lines: [], looks: [], sides: [] };
  const add = (text: string, look: LineLook): void => {
    diff.lines.push(text);
    diff.looks.push(look);
  };
  let sideLines = 0;
  /** Gives the side's first line in the colours. */
  const addSide = (lines: string[], otherSign: string): number => {
    const side = lines.flatMap((line) => (line.startsWith(otherSign) ? [] : line.slice(1)));
    if (side.length > 0) diff.sides.push(side.join("\n"));
    sideLines += side.length;
    return sideLines - side.length;
  };
  for (const [index, { oldStart, newStart, lines }] of hunks.entries()) {
    if (index > 0) add("⋯", { mark: "gap" });
    const [before, after] = [addSide(lines, "+"), addSide(lines, "-")];
    let [oldIndex, newIndex] = [0, 0];
    for (const line of lines) {
      const [sign, text] = [line[0], line.slice(1)];
      const mark = sign === "+" ? "added" : undefined;
      if (sign === "-") add(text, { mark: "removed", number: oldStart + oldIndex, colouredAs: before + oldIndex });
      else add(text, { mark, number: newStart + newIndex, colouredAs: after + newIndex++ });
      if (sign !== "+") oldIndex++;
    }
  }
  if (omitted) add(`${omitted.toLocaleString("en")} more lines are not shown.`, { mark: "gap" });
  if (diff.lines.length === 0) add("No line has changed.", { mark: "gap" });
  return diff;
}

export function DiffView({ change }: { change: FileChange }): ReactNode {
  const { lines, looks, sides } = useMemo(() => diffLines(change), [change]);
  const colours = useColours(change.path, sides);
  return (
    <CodeLines
      label="Diff"
      lines={lines}
      lookOf={(index) => looks[index] ?? {}}
      lastNumber={looks.reduce((most, { number = 0 }) => Math.max(most, number), 0)}
      colours={colours}
      verbatim
    />
  );
}
