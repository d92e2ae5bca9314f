/**
 * How a text is coloured, kept apart from the text: the length and the style of each run in turn.
 * What lies beyond the last run is plain.
 */
export type Colours = number[];

export interface ColouredText {
  text: string;
  colours: Colours;
}

export const PLAIN = 0;
export const EFFECTS = { bold: 1, dim: 2, underline: 4, inverse: 8 };
/** An ink is 0 for the default, 1 + an index of the palette, or this + 0xRRGGBB. */
export const FIRST_TRUE_INK = 257;
const INKS = FIRST_TRUE_INK + 2 ** 24;
const EFFECT_SETS = 16;
/** Bounds a stored row, and the elements that draw it. */
const MAX_RUNS = 5000;

export interface Style {
  effects: number;
  foreground: number;
  background: number;
}

/** One safe integer, which is small for the usual styles. */
export function packStyle({ effects, foreground, background }: Style): number {
  return effects + EFFECT_SETS * (foreground + INKS * background);
}

export function unpackStyle(style: number): Style {
  const inks = Math.floor(style / EFFECT_SETS);
  return { effects: style % EFFECT_SETS, foreground: inks % INKS, background: Math.floor(inks / INKS) };
}

export function addRun(colours: Colours, length: number, style: number): void {
  if (length <= 0) return;
  const last = colours.length - 2;
  if (last >= 0 && colours[last + 1] === style) colours[last] = (colours[last] as number) + length;
  else colours.push(length, style);
}

/** Adds runs for exactly `to - from` characters, as `source` colours them. */
export function addSlice(colours: Colours, source: Colours, from: number, to: number): void {
  let start = 0;
  for (let index = 0; index < source.length && start < to; index += 2) {
    const end = start + (source[index] as number);
    addRun(colours, Math.min(end, to) - Math.max(start, from), source[index + 1] as number);
    start = end;
  }
  addRun(colours, to - Math.max(start, from), PLAIN);
}

export function sliceColoured({ text, colours }: ColouredText, from: number, to = text.length): ColouredText {
  const part: ColouredText = { text: text.slice(from, to), colours: [] };
  addSlice(part.colours, colours, from, from + part.text.length);
  return part;
}

export function joinColoured(...parts: (ColouredText | string)[]): ColouredText {
  const whole: ColouredText = { text: "", colours: [] };
  for (const part of parts) {
    const { text, colours } = typeof part === "string" ? { text: part, colours: [] } : part;
    whole.text += text;
    addSlice(whole.colours, colours, 0, text.length);
  }
  return whole;
}

/** To be spread into a row. Plain text adds nothing to it. */
export function coloursField({ text, colours: all }: ColouredText): { colours?: Colours } {
  const colours: Colours = [];
  addSlice(colours, all.slice(0, 2 * MAX_RUNS), 0, text.length);
  if (colours.at(-1) === PLAIN) colours.length -= 2;
  return colours.length > 0 ? { colours } : {};
}

/** Beyond the theme's sixteen: a cube of six levels, then greys. */
export function standardColour(index: number): string {
  const cube = [36, 6, 1].map((step) => Math.floor((index - 16) / step) % 6).map((level) => level && 55 + 40 * level);
  const channels = index < 232 ? cube : Array<number>(3).fill(8 + 10 * (index - 232));
  return `#${channels.map((channel) => channel.toString(16).padStart(2, "0")).join("")}`;
}
