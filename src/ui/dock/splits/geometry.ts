import { type Direction, isSplit, type Layout, panesOf } from "../../../common/pane-layout.ts";

export interface Size {
  width: number;
  height: number;
}

export interface Box extends Size {
  left: number;
  top: number;
}

/** In pixels: some twenty columns, and three rows under the caption. */
export const MIN_PANE: Size = { width: 180, height: 84 };

export const AXES = {
  right: { start: "left", length: "width", crossStart: "top", cross: "height" },
  down: { start: "top", length: "height", crossStart: "left", cross: "width" },
} as const;

export type Side = "left" | "right" | "up" | "down";

export interface Divider {
  /** The first pane after it, by which the layout knows it. */
  pane: string;
  direction: Direction;
  /** The room on both of its sides. */
  box: Box;
  /** How far into that room it stands, and may stand. */
  offset: number;
  minOffset: number;
  maxOffset: number;
  /** Of all the parts of its row or column, as drawn, and which of them comes after it. */
  lengths: number[];
  index: number;
}

export interface Arrangement {
  panes: Map<string, Box>;
  dividers: Divider[];
}

/** Shares do not add up exactly. */
const SLACK_PX = 0.01;
const sum = (numbers: number[]): number => numbers.reduce((total, number) => total + number, 0);

function leastLength(layout: Layout, direction: Direction): number {
  if (!isSplit(layout)) return MIN_PANE[AXES[direction].length];
  const lengths = layout.parts.map((part) => leastLength(part.layout, direction));
  return layout.direction === direction ? sum(lengths) : Math.max(...lengths);
}

export function fits(layout: Layout, room: Size, direction: Direction): boolean {
  return leastLength(layout, direction) <= room[AXES[direction].length];
}

/** By share, but none gets less than its least while another has some to spare. With too little, all shrink alike. */
function shareOut(length: number, parts: { share: number; least: number }[]): number[] {
  const needed = sum(parts.map(({ least }) => least));
  if (needed >= length) return parts.map(({ least }) => (least * length) / needed);
  for (let free = parts; ; ) {
    const held = sum(parts.filter((part) => !free.includes(part)).map(({ least }) => least));
    const scale = (length - held) / sum(free.map(({ share }) => share));
    const roomy = free.filter(({ share, least }) => share * scale >= least);
    if (roomy.length === free.length)
      return parts.map(({ share, least }) => (free.length ? Math.max(share * scale, least) : least));
    free = roomy;
  }
}

/** Where each pane and divider lies in this room. The panes are in reading order. */
export function arrange(whole: Layout, { width, height }: Size): Arrangement {
  const arrangement: Arrangement = { panes: new Map(), dividers: [] };
  const place = (layout: Layout, box: Box): void => {
    if (!isSplit(layout)) return void arrangement.panes.set(layout, box);
    const { direction } = layout;
    const { start, length } = AXES[direction];
    const parts = layout.parts.map((part) => ({ ...part, least: leastLength(part.layout, direction) }));
    const lengths = shareOut(box[length], parts);
    let before: { box: Box; least: number } | undefined;
    for (const [index, { layout: inner, least }] of parts.entries()) {
      const own: Box = { ...box, [start]: box[start] + sum(lengths.slice(0, index)), [length]: lengths[index] };
      if (before) {
        const offset = before.box[length];
        arrangement.dividers.push({
          pane: panesOf(inner)[0] as string,
          direction,
          box: { ...before.box, [length]: offset + own[length] },
          offset,
          minOffset: Math.min(offset, before.least),
          maxOffset: offset + Math.max(0, own[length] - least),
          lengths,
          index,
        });
      }
      place(inner, own);
      before = { box: own, least };
    }
  };
  place(whole, { left: 0, top: 0, width, height });
  return arrangement;
}

/** The sizes in a divider's row or column once it is taken to `wanted`, or as near as it may go. */
export function sizesAt({ offset, minOffset, maxOffset, lengths, index }: Divider, wanted: number): number[] {
  const by = Math.max(minOffset, Math.min(wanted, maxOffset)) - offset;
  return lengths.map((length, at) => length + (at === index - 1 ? by : 0) - (at === index ? by : 0));
}

export function directionOf(side: Side): Direction {
  return side === "left" || side === "right" ? "right" : "down";
}

export function isForward(side: Side): boolean {
  return side === "right" || side === "down";
}

/** Where a box ends on this side. */
function edgeOf(box: Box, direction: Direction, forward: boolean): number {
  const { start, length } = AXES[direction];
  return box[start] + (forward ? box[length] : 0);
}

/** How much two boxes have in common, across this direction. */
function overlap(one: Box, other: Box, direction: Direction): number {
  const { crossStart: start, cross } = AXES[direction];
  return Math.min(one[start] + one[cross], other[start] + other[cross]) - Math.max(one[start], other[start]);
}

/** The panes that touch this side of one, in reading order. */
export function neighboursOf({ panes }: Arrangement, pane: string, side: Side): string[] {
  const own = panes.get(pane);
  const [direction, forward] = [directionOf(side), isForward(side)];
  if (!own) return [];
  const touches = (box: Box): boolean =>
    Math.abs(edgeOf(box, direction, !forward) - edgeOf(own, direction, forward)) < SLACK_PX &&
    overlap(box, own, direction) > SLACK_PX;
  return [...panes].flatMap(([other, box]) => (touches(box) ? other : []));
}

/** The divider that the keys move for a pane: the one after it, else the one before it. */
export function dividerOf({ panes, dividers }: Arrangement, pane: string, direction: Direction): Divider | undefined {
  const own = panes.get(pane);
  if (!own) return undefined;
  const at = (forward: boolean): Divider | undefined =>
    dividers.find(
      (one) =>
        one.direction === direction &&
        Math.abs(edgeOf(one.box, direction, false) + one.offset - edgeOf(own, direction, forward)) < SLACK_PX &&
        overlap(one.box, own, direction) > SLACK_PX,
    );
  return at(true) ?? at(false);
}
