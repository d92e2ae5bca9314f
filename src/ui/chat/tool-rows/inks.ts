import { EFFECTS, FIRST_TRUE_INK, standardColour, unpackStyle } from "../../../common/colours.ts";
import type { TerminalColours } from "../../../protocol/terminals.ts";

/** WCAG's least contrast for text, with a little to spare for rounding. */
const MIN_CONTRAST = 4.6;
const DIM_SHARE = 0.4;
const STEP_SHARE = 0.05;

type Rgb = number[];

export interface Ink {
  color: string;
  backgroundColor?: string;
  fontWeight?: number;
  textDecoration?: string;
}

function channelsOf(value: number): Rgb {
  return [value >> 16, (value >> 8) & 255, value & 255];
}

function parse(hex: string): Rgb {
  return channelsOf(Number.parseInt(hex.slice(1), 16));
}

function mix(from: Rgb, to: Rgb, share: number): Rgb {
  return from.map((channel, index) => Math.round(channel + ((to[index] as number) - channel) * share));
}

function luminance(colour: Rgb): number {
  const [red = 0, green = 0, blue = 0] = colour
    .map((channel) => channel / 255)
    .map((level) => (level <= 0.04045 ? level / 12.92 : ((level + 0.055) / 1.055) ** 2.4));
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
}

function contrast(one: Rgb, other: Rgb): number {
  const ratio = (luminance(one) + 0.05) / (luminance(other) + 0.05);
  return Math.max(ratio, 1 / ratio);
}

/** A program cannot know the theme, so its colour is moved towards black or white until it can be read. */
function legibleOn(background: Rgb, wanted: Rgb): Rgb {
  const [black, white] = [channelsOf(0), channelsOf(0xffffff)];
  const extreme = contrast(black, background) > contrast(white, background) ? black : white;
  for (let share = 0; share < 1; share += STEP_SHARE) {
    const colour = mix(wanted, extreme, share);
    if (contrast(colour, background) >= MIN_CONTRAST) return colour;
  }
  return extreme;
}

/** The CSS for a style of a command's output. */
export function inkOf(style: number, theme: TerminalColours): Ink {
  const { effects, foreground, background } = unpackStyle(style);
  const has = (effect: keyof typeof EFFECTS): boolean => (effects & EFFECTS[effect]) !== 0;
  const resolve = (ink: number, usual: string): Rgb => {
    if (ink >= FIRST_TRUE_INK) return channelsOf(ink - FIRST_TRUE_INK);
    return parse(ink === 0 ? usual : (theme.ansi[ink - 1] ?? standardColour(ink - 1)));
  };
  const [front, back] = [resolve(foreground, theme.foreground), resolve(background, theme.background)];
  const [text, behind] = has("inverse") ? [back, front] : [front, back];
  return {
    color: `rgb(${legibleOn(behind, has("dim") ? mix(text, behind, DIM_SHARE) : text).join(" ")})`,
    ...((background !== 0 || has("inverse")) && { backgroundColor: `rgb(${behind.join(" ")})` }),
    ...(has("bold") && { fontWeight: 700 }),
    ...(has("underline") && { textDecoration: "underline" }),
  };
}
