import fc from "fast-check";
import { expect, test } from "vitest";
import { Screen } from "../../../src/terminal/screen/screen.ts";

function open(scrollback: number, { skips }: { skips: boolean }) {
  const screen = new Screen({ cols: 12, rows: 3, scrollback, colours: () => ({ foreground: "", background: "" }) });
  const { feed, emulator } = screen;
  if (!skips) feed.write = (text: string) => feed.parse(text);
  const told = { output: "", replies: "", replaced: 0, parsedChars: 0 };
  screen.on("output", (text) => (told.output += text));
  screen.on("reply", (text) => (told.replies += text));
  screen.on("replaced", () => told.replaced++);
  const write = emulator.write.bind(emulator);
  emulator.write = (text: string) => {
    told.parsedChars += text.length;
    write(text);
  };
  return { screen, emulator, told, anchors: [] as ReturnType<Screen["anchorLine"]>[] };
}

/** Every cell with all of its attributes, and the pen. */
function cellsOf({ screen, emulator }: ReturnType<typeof open>) {
  screen.lines();
  const describe = (cell) => [cell.fg, cell.bg, cell.hasExtendedAttrs() && [cell.extended.ext, !!cell.extended.urlId]];
  const { active } = emulator.buffer;
  const rows = Array.from({ length: active.length }, (_, y) => {
    const cells = Array.from({ length: emulator.cols }, (_, x) => active.getLine(y).getCell(x));
    return [active.getLine(y).isWrapped, ...cells.map((cell) => [cell.getChars(), cell.getWidth(), describe(cell)])];
  });
  return JSON.stringify([rows, describe(emulator._core._inputHandler._curAttrData)]);
}

const csi = (ends: string) => ends.split(" ").map((end) => `\x1b[${end}`);
const PLAIN = [
  ...[
    "a",
    "two words",
    "a line that wraps twice over",
    "0123456789ab",
    "世界",
    "😀",
    "e\u0301",
    "\u0301",
    "\t",
    "\r",
    "\n",
  ],
  ...csi("m 0m 1m 22m 4m 4:3m 24m 7m 31m 39m 44m 49m 0;32m 38;5;200m 38;2;1;2;3m 48;2;4;5;6m 58;5;9m 59m 38m K 1K 2K"),
];
const OTHER = [
  ...csi('A 2J H 6n 2;3r r 4h 4l 20h ?7l ?7h ?45h ?1049h ?1049l 1"q 2b 3g'),
  ...["\b", "\x1b7", "\x1b8", "\x1bM", "\x1bc", "\x1b(0", "\x1b(B", "\x1b]0;", "\x07", "\x9d0;", "\x1bP", "\x1b[3"],
  ...["\x1b]8;;http://a.test/\x07", "\x1b]8;;\x07"],
];
const line = fc.array(fc.constantFrom(...PLAIN), { maxLength: 4 }).map((parts) => parts.join(""));
/** Lines that can be told apart, cut into pieces anywhere. */
const flood = fc
  .tuple(fc.array(line, { minLength: 1, maxLength: 7 }), fc.nat(60), fc.integer({ min: 1, max: 150 }), line)
  .map(([lines, count, size, rest]) => {
    const text = Array.from({ length: count }, (_, index) => `${index}${lines[index % lines.length]}\r\n`).join("");
    return (text + rest).match(new RegExp(`[^]{1,${size}}`, "gu")) ?? [];
  });
const step = fc.oneof(
  { weight: 6, arbitrary: flood },
  { weight: 2, arbitrary: fc.constantFrom(...OTHER, "\x1b[m").map((text) => [text]) },
  { weight: 5, arbitrary: fc.record({ read: fc.constantFrom("screen", "cursor", "rows", "wrap"), up: fc.nat(14) }) },
  { weight: 1, arbitrary: fc.record({ read: fc.constantFrom("all", "anchor", "resize", "clear"), up: fc.nat(5) }) },
);

function take(subject: ReturnType<typeof open>, one: typeof step extends fc.Arbitrary<infer T> ? T : never) {
  const { screen, anchors } = subject;
  if (Array.isArray(one)) return one.map((text) => screen.write(text));
  const row = Math.max(0, subject.emulator.buffer.active.length - 1 - one.up);
  return {
    screen: () => screen.takePicture(false),
    all: () => screen.takePicture(true),
    cursor: () => [screen.cursorLine, screen.cursorColumn, screen.lineBeforeCursor()],
    rows: () => screen.lines(row),
    wrap: () => [screen.lineStart(row), screen.lineEnd(row)],
    anchor: () => anchors.push(screen.anchorLine(row)),
    resize: () => screen.resize({ cols: 8 + 2 * one.up, rows: 2 + (one.up % 3) }),
    clear: () => screen.clear(screen.cursorLine),
  }[one.read]();
}

test("skipping a flood's lines changes nothing that can be read: screen, scrollback, markers, output and replies", () => {
  let skipped = 0;
  fc.assert(
    fc.property(fc.constantFrom(0, 4, 12), fc.array(step, { maxLength: 14, size: "max" }), (scrollback, steps) => {
      const [quick, plain] = [open(scrollback, { skips: true }), open(scrollback, { skips: false })];
      for (const one of steps) {
        expect(take(quick, one)).toEqual(take(plain, one));
        expect(quick.anchors.map(({ row }) => row)).toEqual(plain.anchors.map(({ row }) => row));
      }
      expect(cellsOf(quick)).toBe(cellsOf(plain));
      expect(quick.screen.takePicture(true)).toBe(plain.screen.takePicture(true));
      expect({ ...quick.told, parsedChars: 0 }).toEqual({ ...plain.told, parsedChars: 0 });
      skipped += Number(quick.told.parsedChars < plain.told.parsedChars);
    }),
    { seed: 11, numRuns: 1000 },
  );
  expect(skipped).toBeGreaterThan(300);
});

test.each([
  ["plain", (index: number) => `line ${index}`],
  ["coloured", (index: number) => `\x1b[3${index % 8}mline\x1b[39m ${index}`],
])("a %s flood that is watched is mostly not laid out", (_kind, lineOf) => {
  const { screen, told } = open(1000, { skips: true });
  for (let piece = 0; piece < 1000; piece++) {
    screen.write(Array.from({ length: 100 }, (_, index) => `${lineOf(100 * piece + index)}\r\n`).join(""));
    if (piece % 50 === 0) expect(screen.takePicture(false)).toContain(` ${100 * piece + 99}`);
  }
  expect(screen.lines()).toEqual(Array.from({ length: 1002 }, (_, index) => `line ${98_998 + index}`));
  expect(told.parsedChars).toBeLessThan(told.output.length / 10);
});

test.each([
  ["one endless line", (index: number) => `${index} `.repeat(200)],
  ["endless colours", (index: number) => `\x1b[38;2;${index >> 8};${index & 255};0m${index}\r\n`],
])("%s is laid out as it comes, and not held", (_kind, pieceOf) => {
  const { screen, told } = open(4, { skips: true });
  screen.write("\r\n".repeat(20));
  for (let index = 0; index < 2000; index++) screen.write(pieceOf(index));
  expect(told.output.length - told.parsedChars).toBeLessThan(Math.min(70_000, told.output.length / 4));
});

test("a line whose start has left the scrollback is not joined to the last row", () => {
  const { screen } = open(0, { skips: true });
  screen.write("a line that wraps twice over\r\nlast");
  expect(screen.lineEnd(screen.lastRow)).toBe(screen.lastRow);
  screen.write("\x1b[1;4H");
  expect(screen.lineBeforeCursor()).toBe("wra");
});
