/** Stands for the Agent tab of whichever conversation a window has in view. Any other pane is a terminal's id. */
export const AGENT_PANE = "agent";
/** Each pane in view may hold a WebGL context, and Chromium allows 16. */
export const MAX_PANES = 8;

export const DIRECTIONS = ["right", "down"] as const;
export type Direction = (typeof DIRECTIONS)[number];

/** Two or more parts whose shares add up to 1. No part is a split in the same direction. */
export interface Split {
  direction: Direction;
  parts: Part[];
}

export interface Part {
  share: number;
  layout: Layout;
}

/** What the dock shows at one time: one pane, or several. */
export type Layout = string | Split;

export function isSplit(layout: Layout | undefined): layout is Split {
  return typeof layout === "object";
}

/** In reading order. */
export function panesOf(layout: Layout): string[] {
  return isSplit(layout) ? layout.parts.flatMap((part) => panesOf(part.layout)) : [layout];
}

export function layoutWith<Kind extends Layout>(layouts: readonly Kind[], pane: string): Kind | undefined {
  return layouts.find((layout) => panesOf(layout).includes(pane));
}

/** Makes a proper layout of one or more parts, with their shares in proportion. */
function join(direction: Direction, given: Part[]): Layout {
  const parts = given.flatMap(({ share, layout }) =>
    isSplit(layout) && layout.direction === direction
      ? layout.parts.map((inner) => ({ ...inner, share: inner.share * share }))
      : { share, layout },
  );
  const [first, second] = parts;
  if (first && !second) return first.layout;
  const total = parts.reduce((sum, { share }) => sum + share, 0);
  return { direction, parts: parts.map((part) => ({ ...part, share: part.share / total })) };
}

/** Puts `added` after `beside`. In a row or column that is there already, it gets an equal share, and all give way. */
export function withPane(layout: Layout, beside: string, direction: Direction, added: string): Layout {
  if (layout === beside) return { direction, parts: [beside, added].map((pane) => ({ share: 0.5, layout: pane })) };
  if (!isSplit(layout)) return layout;
  const parts = layout.parts.flatMap((part) =>
    part.layout === beside && layout.direction === direction
      ? [part, { share: 1 / layout.parts.length, layout: added }]
      : { ...part, layout: withPane(part.layout, beside, direction, added) },
  );
  return join(layout.direction, parts);
}

/** The rest of its row or column gets its room. Undefined if it was the only pane. */
export function withoutPane(layout: Layout, pane: string): Layout | undefined {
  if (!isSplit(layout)) return layout === pane ? undefined : layout;
  const parts = layout.parts.flatMap(({ share, layout: inner }) => {
    const left = withoutPane(inner, pane);
    return left === undefined ? [] : { share, layout: left };
  });
  return join(layout.direction, parts);
}

/**
 * Gives new sizes to the row or column whose divider comes just before `pane` in reading order; every pane but the
 * first has one. Sizes for another number of parts are passed over: they were meant for an earlier layout.
 */
export function withSizes(layout: Layout, pane: string, sizes: number[]): Layout {
  if (!isSplit(layout)) return layout;
  const { direction, parts } = layout;
  const hasDivider = parts.slice(1).some((part) => panesOf(part.layout)[0] === pane);
  if (!hasDivider)
    return { direction, parts: parts.map((part) => ({ ...part, layout: withSizes(part.layout, pane, sizes) })) };
  if (sizes.length !== parts.length) return layout;
  return join(
    direction,
    parts.map((part, index) => ({ ...part, share: sizes[index] ?? part.share })),
  );
}

/** The same shape, filled in reading order from `panes`, which it uses up. */
function refilled(layout: Layout, panes: string[]): Layout {
  if (!isSplit(layout)) return panes.shift() ?? layout;
  return { ...layout, parts: layout.parts.map((part) => ({ ...part, layout: refilled(part.layout, panes) })) };
}

function moved<Entry>(list: readonly Entry[], entry: Entry, to: Entry): Entry[] {
  return list.filter((other) => other !== entry).toSpliced(list.indexOf(to), 0, entry);
}

// The rest work on all of the person's layouts, in the order of the tab strip. No pane is in two of them.

/** The Agent tab has a place of its own in the strip, so it is listed only while it stands beside another. */
function tidied(layouts: (Layout | undefined)[]): Layout[] {
  return layouts.filter((layout): layout is Layout => layout !== undefined && layout !== AGENT_PANE);
}

export function removePane(layouts: readonly Layout[], pane: string): Layout[] {
  return tidied(layouts.map((layout) => withoutPane(layout, pane)));
}

/** Puts a new pane, or one from elsewhere, beside another. */
export function placePane(layouts: readonly Layout[], pane: string, beside: string, direction: Direction): Layout[] {
  if (pane === beside || (beside !== AGENT_PANE && !layoutWith(layouts, beside))) return [...layouts];
  const rest = removePane(layouts, pane);
  const all = layoutWith(rest, beside) ? rest : [AGENT_PANE, ...rest];
  return all.map((layout) => withPane(layout, beside, direction, pane));
}

/** Gives a pane a tab of its own, after those that it stood with. */
export function separatePane(layouts: readonly Layout[], pane: string): Layout[] {
  const home = layoutWith(layouts, pane);
  return tidied(layouts.flatMap((layout) => (layout === home ? [withoutPane(layout, pane), pane] : layout)));
}

/** Takes a pane to another's place. Within a split the panes change places; beyond it, the whole split goes along. */
export function movePane(layouts: readonly Layout[], pane: string, to: string): Layout[] {
  const [home, target] = [layoutWith(layouts, pane), layoutWith(layouts, to)];
  if (!home || !target) return [...layouts];
  if (home !== target) return moved(layouts, home, target);
  return layouts.map((layout) => (layout === home ? refilled(home, moved(panesOf(home), pane, to)) : layout));
}
