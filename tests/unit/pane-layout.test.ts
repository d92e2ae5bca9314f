import fc from "fast-check";
import { expect, test } from "vitest";
import {
  AGENT_PANE,
  DIRECTIONS,
  isSplit,
  type Layout,
  layoutWith,
  movePane,
  panesOf,
  placePane,
  removePane,
  separatePane,
  withoutPane,
  withPane,
  withSizes,
} from "../../src/common/pane-layout.ts";
import { AXES, arrange, dividerOf, fits, MIN_PANE, neighboursOf, sizesAt } from "../../src/ui/dock/splits/geometry.ts";

const OPTIONS = { seed: Number(process.env.TANDEM_TEST_SEED ?? 9), numRuns: 300 };
const NEAR = 1e-6;

const steps = fc.array(
  fc.record({
    kind: fc.constantFrom("open", "split", "split", "split", "place", "close", "separate", "move", "resize"),
    one: fc.nat(),
    other: fc.nat(),
    direction: fc.constantFrom(...DIRECTIONS),
    sizes: fc.array(fc.integer({ min: 1, max: 2000 }), { minLength: 2, maxLength: 3 }),
  }),
  { maxLength: 30, size: "max" },
);
const rooms = fc.record({ width: fc.integer({ min: 50, max: 2500 }), height: fc.integer({ min: 20, max: 1200 }) });

type Steps = typeof steps extends fc.Arbitrary<infer Value> ? Value : never;

/** The layouts after each step, with the terminals that ought to be open then. */
function play(list: Steps): { layouts: Layout[]; open: string[] }[] {
  let layouts: Layout[] = [];
  let open: string[] = [];
  return list.map(({ kind, one, other, direction, sizes }, index) => {
    const [pane, target] = [one, other].map((number) => [AGENT_PANE, ...open][number % (open.length + 1)]);
    const fresh = `t${index}`;
    const earlier = layouts;
    const copy = structuredClone(earlier);
    layouts = {
      open: () => [...layouts, fresh],
      split: () => placePane(layouts, fresh, target, direction),
      place: () => placePane(layouts, pane, target, direction),
      close: () => removePane(layouts, pane),
      separate: () => separatePane(layouts, pane),
      move: () => movePane(layouts, pane, target),
      resize: () => layouts.map((layout) => withSizes(layout, pane, sizes)),
    }[kind]();
    expect(earlier).toEqual(copy);
    if (kind === "open" || kind === "split") open = [...open, fresh];
    if (kind === "close") open = open.filter((id) => id !== pane);
    return { layouts, open };
  });
}

function expectProper(layout: Layout): void {
  if (!isSplit(layout)) return;
  expect(layout.parts.length).toBeGreaterThan(1);
  expect(layout.parts.reduce((sum, { share }) => sum + share, 0)).toBeCloseTo(1, 9);
  for (const part of layout.parts) {
    expect(part.share).toBeGreaterThan(0);
    expect(isSplit(part.layout) && part.layout.direction).not.toBe(layout.direction);
    expectProper(part.layout);
  }
}

const splitsAfter = (list: Steps) => play(list).at(-1)?.layouts.filter(isSplit) ?? [];

test("whatever is done, each open terminal is in one proper layout, and the Agent tab in at most one", () => {
  const property = fc.property(steps, (list) => {
    for (const { layouts, open } of play(list)) {
      const panes = layouts.flatMap(panesOf);
      expect(panes.filter((pane) => pane !== AGENT_PANE).sort()).toEqual(open.toSorted());
      expect(new Set(panes).size).toBe(panes.length);
      expect(layouts).not.toContain(AGENT_PANE);
      layouts.forEach(expectProper);
    }
  });
  fc.assert(property, OPTIONS);
});

test("the panes fill the room without overlap, and none is too small while there is room for all", () => {
  const property = fc.property(steps, rooms, (list, room) => {
    for (const split of splitsAfter(list)) {
      const { panes, dividers } = arrange(split, room);
      const boxes = [...panes.values()];
      expect([...panes.keys()]).toEqual(panesOf(split));
      expect(dividers.map(({ pane }) => pane)).toEqual(panesOf(split).slice(1));
      expect(boxes.reduce((sum, box) => sum + box.width * box.height, 0)).toBeCloseTo(room.width * room.height, 3);
      for (const box of boxes) {
        for (const direction of DIRECTIONS) {
          const { start, length } = AXES[direction];
          expect(box[start] + box[length]).toBeLessThan(room[length] + NEAR);
          expect(box[length]).toBeGreaterThan(fits(split, room, direction) ? MIN_PANE[length] - NEAR : 0);
        }
        const covering = boxes.filter((other) =>
          Object.values(AXES).every(
            ({ start, length }) =>
              other[start] < box[start] + box[length] - NEAR && box[start] < other[start] + other[length] - NEAR,
          ),
        );
        expect(covering).toEqual([box]);
      }
    }
  });
  fc.assert(property, OPTIONS);
});

test("the keys reach every pane from any other, and each pane has a divider to move", () => {
  const property = fc.property(steps, rooms, fc.nat(), (list, room, first) => {
    for (const split of splitsAfter(list)) {
      const arrangement = arrange(split, room);
      const panes = panesOf(split);
      const reached = new Set([panes[first % panes.length]]);
      for (const pane of reached) {
        for (const side of ["left", "right", "up", "down"] as const)
          for (const next of neighboursOf(arrangement, pane, side)) reached.add(next);
        expect(DIRECTIONS.some((direction) => dividerOf(arrangement, pane, direction))).toBe(true);
      }
      expect([...reached].sort()).toEqual(panes.toSorted());
    }
  });
  fc.assert(property, OPTIONS);
});

test("closing a new pane gives the others back exactly what they had", () => {
  const room = { width: 1e9, height: 1e9 };
  const property = fc.property(steps, fc.nat(), fc.constantFrom(...DIRECTIONS), (list, index, direction) => {
    for (const split of splitsAfter(list)) {
      const panes = panesOf(split);
      const again = withoutPane(withPane(split, panes[index % panes.length], direction, "new"), "new") as Layout;
      const after = arrange(again, room).panes;
      for (const [pane, box] of arrange(split, room).panes)
        for (const key of ["left", "top", "width", "height"]) expect(after.get(pane)?.[key]).toBeCloseTo(box[key], 2);
    }
  });
  fc.assert(property, OPTIONS);
});

test("a divider lands where it is taken, within its limits, and the others in its row stay", () => {
  const property = fc.property(steps, rooms, fc.nat(), fc.nat(2500), (list, room, index, offset) => {
    for (const split of splitsAfter(list)) {
      const { dividers } = arrange(split, room);
      const at = index % dividers.length;
      const { pane, minOffset, maxOffset, box } = dividers[at];
      const moved = withSizes(split, pane, sizesAt(dividers[at], offset));
      const after = arrange(moved, room).dividers[at];
      expect(after.pane).toBe(pane);
      expect(after.offset).toBeCloseTo(Math.max(minOffset, Math.min(offset, maxOffset)), 3);
      for (const key of ["left", "top", "width", "height"]) expect(after.box[key]).toBeCloseTo(box[key], 3);
    }
  });
  fc.assert(property, OPTIONS);
});

test("a row shares its room equally, a tab moves with its split, and within one the panes change places", () => {
  const row = placePane(placePane(["a", "z"], "b", "a", "right"), "c", "a", "right");
  const { panes } = arrange(row[0], { width: 900, height: 300 });
  expect([...panes].map(([pane, { width }]) => `${pane} ${Math.round(width)}`)).toEqual(["a 300", "c 300", "b 300"]);
  expect(movePane(row, "b", "z").map(panesOf)).toEqual([["z"], ["a", "c", "b"]]);
  expect(movePane(row, "a", "c").map(panesOf)).toEqual([["c", "a", "b"], ["z"]]);
  expect(separatePane(row, "a").map(panesOf)).toEqual([["c", "b"], ["a"], ["z"]]);
  const withAgent = placePane(placePane(row, AGENT_PANE, "a", "down"), AGENT_PANE, "z", "right");
  expect(panesOf(layoutWith(withAgent, AGENT_PANE) as Layout)).toEqual(["z", AGENT_PANE]);
});
