import { findAssigned } from "./assignments.ts";
import type { TextKind } from "./file-kinds.ts";
import { findByShape, type Range } from "./shapes.ts";

/** Where the recognisable secrets in a text are, in order and without overlaps. */
export function findSecrets(text: string, kind: TextKind): Range[] {
  const found = [...findByShape(text), ...findAssigned(text, kind)].sort((a, b) => a[0] - b[0]);
  const merged: Range[] = [];
  for (const [from, to] of found) {
    const last = merged.at(-1);
    if (last && from < last[1]) last[1] = Math.max(last[1], to);
    else merged.push([from, to]);
  }
  return merged;
}
