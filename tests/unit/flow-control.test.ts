import fc from "fast-check";
import { expect, test } from "vitest";
import {
  type FlowEvent,
  MAX_UNACKNOWLEDGED_BYTES,
  MAX_UNACKNOWLEDGED_LINES,
  NEW_FLOW,
  nextFlow,
} from "../../src/server/flow-control.ts";

const READ_CHARS = 64 * 1024;
const LARGEST_PICTURE = 20_000;
const LONG_LINES = `${"x".repeat(1023)}\n`.repeat(64);
const SHORT_LINES = "y\n".repeat(6000);

/** A terminal, a view and the two timers, which know of the flow only what its actions say. */
class Link {
  flow = NEW_FLOW;
  pictureBytes = 100;
  printed = 0;
  /** How much of what was printed the view has, once it has drawn all that is on its way. */
  mirrored = 0;
  hasScrollback = true;
  gathered = 0;
  inFlight = 0;
  isHidden = false;
  readonly timers = new Set<"picture-due" | "paused">();
  readonly pictures: { withScrollback: boolean; isHidden: boolean }[] = [];

  report(event: FlowEvent): void {
    const [flow, action] = nextFlow(this.flow, event);
    this.flow = flow;
    if (action?.type === "forward") {
      // Output must never follow a gap, or a picture that lacks the scrollback.
      expect([this.mirrored + action.text.length, this.hasScrollback]).toEqual([this.printed, true]);
      this.mirrored = this.printed;
      this.gathered += action.text.length;
    } else if (action?.type === "plan-picture") {
      expect(this.timers.has("picture-due")).toBe(false);
      this.timers.add("picture-due");
    } else if (action?.type === "await-pause") this.timers.add("paused");
    else if (action?.type === "picture") {
      this.pictures.push({ withScrollback: action.withScrollback, isHidden: this.isHidden });
      this.mirrored = this.printed;
      this.hasScrollback = action.withScrollback;
      this.gathered += this.pictureBytes;
      this.flush();
      this.report({ type: "picture-sent" });
    }
  }

  print(text: string, times = 1): void {
    for (let count = 0; count < times; count++) {
      this.printed += text.length;
      this.report({ type: "output", text });
    }
  }

  flush(): void {
    const bytes = this.gathered;
    this.gathered = 0;
    this.inFlight += bytes;
    if (bytes > 0) this.report({ type: "sent", bytes });
  }

  draw(share = 1): void {
    const bytes = Math.ceil(this.inFlight * share);
    this.inFlight -= bytes;
    if (bytes > 0) this.report({ type: "acknowledged", bytes });
  }

  show(isVisible: boolean): void {
    this.isHidden = !isVisible;
    this.report({ type: isVisible ? "shown" : "hidden" });
  }

  fire(timer: "picture-due" | "paused"): void {
    if (this.timers.delete(timer)) this.report({ type: timer });
  }

  /** The view draws all that it has, and gets the picture that is then due. */
  takeTurn(): void {
    this.flush();
    this.draw();
    this.fire("picture-due");
  }
}

type Move = (link: Link) => void;
const move = (name: string, run: Move): Move => Object.assign(run, { [fc.toStringMethod]: () => name });

const MOVES = fc.array(
  fc.constantFrom(
    move("echo", (link) => link.print("a")),
    move("long lines", (link) => link.print(LONG_LINES)),
    move("flood", (link) => link.print(LONG_LINES, 6)),
    move("short lines", (link) => link.print(SHORT_LINES)),
    move("flush", (link) => link.flush()),
    move("draw some", (link) => link.draw(0.3)),
    move("draw all", (link) => link.draw()),
    move("take turn", (link) => link.takeTurn()),
    move("key", (link) => link.report({ type: "typed" })),
    move("prompt", (link) => link.report({ type: "prompted" })),
    move("hide", (link) => link.show(false)),
    move("show", (link) => link.show(true)),
    move("picture due", (link) => link.fire("picture-due")),
    move("pause", (link) => link.fire("paused")),
  ),
  { maxLength: 80, size: "max" },
);

function forAnyMoves(check: { always?: Move; atEnd?: Move }): void {
  fc.assert(
    fc.property(MOVES, fc.constantFrom(0, 100, LARGEST_PICTURE), (moves, pictureBytes) => {
      const link = Object.assign(new Link(), { pictureBytes });
      for (const one of moves) {
        one(link);
        check.always?.(link);
      }
      check.atEnd?.(link);
    }),
    { seed: 15, numRuns: 300 },
  );
}

function flooded(): Link {
  const link = new Link();
  link.print(LONG_LINES, 10);
  link.flush();
  return link;
}

test("what is on its way to a view never exceeds the limit by more than one read and three pictures", () => {
  const most = MAX_UNACKNOWLEDGED_BYTES + READ_CHARS + 3 * LARGEST_PICTURE;
  forAnyMoves({ always: (link) => expect(link.gathered + link.inFlight).toBeLessThanOrEqual(most) });
});

test("a view that shows and draws always ends in step once the output stops", () => {
  forAnyMoves({
    atEnd: (link) => {
      link.show(true);
      for (let turn = 0; turn < 6; turn++) link.takeTurn();
      expect([link.mirrored, link.hasScrollback]).toEqual([link.printed, true]);
      link.print("a");
      expect(link.gathered).toBe(1);
    },
  });
});

test("a hidden view gets no pictures", () => {
  forAnyMoves({ atEnd: (link) => expect(link.pictures.filter(({ isHidden }) => isHidden)).toEqual([]) });
});

test("a view that keeps up gets every byte and no picture", () => {
  const link = new Link();
  for (let read = 0; read < 50; read++) {
    link.print(read % 2 ? LONG_LINES : SHORT_LINES);
    link.takeTurn();
  }
  expect([link.mirrored, link.pictures]).toEqual([link.printed, []]);
});

test("short lines put a view behind long before their bytes would", () => {
  const link = new Link();
  link.print("y\n".repeat(100), 1000);
  expect(link.gathered / 2).toBe(MAX_UNACKNOWLEDGED_LINES + 100);
});

test("a hidden view follows a little output, but not a flood, however fast it draws", () => {
  const link = new Link();
  link.show(false);
  for (let read = 0; read < 3; read++) {
    link.print(LONG_LINES);
    link.takeTurn();
  }
  expect(link.mirrored).toBe(LONG_LINES.length);
});

test("a long scrollback on its way does not put a view behind", () => {
  const link = new Link();
  link.report({ type: "sent", bytes: 10 * MAX_UNACKNOWLEDGED_BYTES });
  link.report({ type: "picture-sent" });
  link.print("a");
  expect(link.gathered).toBe(1);
});

/** What the view gets in each of its next turns. */
function turnsOf(link: Link, ...outputs: string[]): string[] {
  return outputs.map((text) => {
    if (text) link.print(text);
    link.pictures.length = 0;
    link.takeTurn();
    return link.pictures.map(({ withScrollback }) => (withScrollback ? "all" : "screen")).join();
  });
}

test("the scrollback comes in the fourth calm turn in a row, and an unchanged screen is not sent again", () => {
  const turns = turnsOf(flooded(), "", "a", "", LONG_LINES, "", "a", "", "", "");
  expect(turns).toEqual(["screen", "screen", "", "screen", "", "screen", "", "all", ""]);
});

test("after a prompt the scrollback comes in the second turn, unless another flood has begun", () => {
  const [calm, busy] = [flooded(), flooded()];
  for (const link of [calm, busy]) link.report({ type: "prompted" });
  expect(turnsOf(calm, "", "")).toEqual(["screen", "all"]);
  expect(turnsOf(busy, LONG_LINES, "", "", "", "")).toEqual(["screen", "", "", "", "all"]);
});

test("a prompt answers a key in a flood without a pause, and once", () => {
  const link = flooded();
  link.report({ type: "typed" });
  link.print("$ ");
  link.report({ type: "prompted" });
  expect(link.pictures).toHaveLength(1);
  link.fire("paused");
  expect(link.pictures).toHaveLength(1);
});

test("a key in a flood is answered at the next two pauses, and further keys only once those are drawn", () => {
  const link = flooded();
  const picturesAfterPause = (): number => {
    link.print("$ ");
    link.fire("paused");
    return link.pictures.length;
  };
  expect(picturesAfterPause()).toBe(0);
  link.report({ type: "typed" });
  expect([picturesAfterPause(), picturesAfterPause(), picturesAfterPause()]).toEqual([1, 2, 2]);
  link.report({ type: "typed" });
  expect(picturesAfterPause()).toBe(2);
  link.draw();
  expect([picturesAfterPause(), picturesAfterPause(), picturesAfterPause()]).toEqual([3, 4, 4]);
});
