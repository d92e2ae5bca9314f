import { type ColouredText, type Colours, joinColoured, sliceColoured } from "../../common/colours.ts";
import { findAssigned } from "./assignments.ts";
import { findByShape, type Range } from "./shapes.ts";
import type { TextKind } from "./text-kinds.ts";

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

export const MASK = "[masked by Tandem]";
/** How far beyond a cut to look, so that a secret which straddles it is still recognised. */
export const MARGIN_CHARS = 16_000;

export interface Sliceable {
  slice(from: number, to: number): string;
}

/** Masks the text of one result, and counts the secrets. */
export class Masker {
  private count = 0;

  constructor(readonly isOn: boolean) {}

  /** To be spread into the result. */
  get tally(): { masked?: number } {
    return this.count > 0 ? { masked: this.count } : {};
  }

  text(text: string): string {
    return this.slice(text, 0, text.length);
  }

  slice(source: Sliceable, from: number, to: number, kind: TextKind = "unknown"): string {
    // A cut may fall inside a character. Mending that keeps the length.
    const text = source.slice(from, to).toWellFormed();
    return this.visibleParts(source, { from, to, text }, kind)
      .map(([start, end]) => text.slice(start, end))
      .join(MASK);
  }

  /** The same text, with its colours. Secrets are found in the text alone, and their colours go with them. */
  coloured(source: Sliceable & { colours(from: number, to: number): Colours }, from: number, to: number): ColouredText {
    const text = source.slice(from, to).toWellFormed();
    const whole = { text, colours: text === "" ? [] : source.colours(from, to) };
    const parts = this.visibleParts(source, { from, to, text }, "unknown");
    return joinColoured(...parts.flatMap(([start, end]) => [MASK, sliceColoured(whole, start, end)]).slice(1));
  }

  /** The parts of a slice's text before, between and after its secrets. */
  private visibleParts(
    source: Sliceable,
    { from, to, text }: { from: number; to: number; text: string },
    kind: TextKind,
  ): Range[] {
    if (!this.isOn || text === "") return [[0, text.length]];
    const lead = source.slice(Math.max(0, from - MARGIN_CHARS), from);
    const parts: Range[] = [];
    let copied = 0;
    for (const [start, end] of findSecrets(lead + text + source.slice(to, to + MARGIN_CHARS), kind)) {
      if (end <= lead.length || start >= lead.length + text.length) continue;
      parts.push([copied, Math.max(0, start - lead.length)]);
      copied = end - lead.length;
      this.count++;
    }
    return [...parts, [copied, text.length]];
  }
}
