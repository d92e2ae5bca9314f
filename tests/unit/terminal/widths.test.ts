import fc from "fast-check";
import { expect, test } from "vitest";
import { Output } from "../../../src/terminal/command/output.ts";
import { Screen } from "../../../src/terminal/screen/screen.ts";

const open = (cols: number) =>
  new Screen({ cols, rows: 40, scrollback: 0, colours: () => ({ foreground: "", background: "" }) });

function show(cols: number, pieces: Iterable<string>) {
  const [screen, output] = [open(cols), new Output(cols)];
  for (const piece of pieces) for (const reader of [screen, output]) reader.write(piece);
  return { screen, captured: output.slice(0, output.length) };
}

const COLUMNS: [string, number][] = [
  ...["é", "e\u0301", "─", "⚠", "a\u200b", "a\ufe0f", "𝐀", "🇩"].map((text): [string, number] => [text, 1]),
  ...["✅", "⭐", "日", "𠀀", "🙂", "🥲", "🫠", "👍🏽", "👩‍💻", "👨‍👩‍👧‍👦", "🧑🏽‍🚀", "🏳️‍🌈", "🇩🇪", "❤️", "1️⃣"].map(
    (text): [string, number] => [text, 2],
  ),
  ["\u1112\u1161\u11ab", 2],
  ["🇩🇪🇫🇷", 4],
  ["🙂🙂", 4],
  ["a\u200d🙂", 3],
];

test.each(COLUMNS)("%s takes %i columns, on the screen and in the capture", (text, columns) => {
  const stream = `${text} 10%\x1b[${columns + 2}G99%`;
  for (const pieces of [[stream], [...stream]]) {
    const { screen, captured } = show(40, pieces);
    expect([screen.lines(), captured]).toEqual([[`${text} 99%`], `${text} 99%`]);
  }
});

const PARTS = ["\u200d", "\ufe0f", "\u0301", "🏽", "❤", "👩"];
const MOVES = "m K 1K 2K G 2G 4G 9G C 3C D 2D P 2P X 3X @ 2@".split(" ").map((end) => `\x1b[${end}`);
const anyCharacter = fc
  .oneof(fc.integer({ min: 0xa1, max: 0xd7ff }), fc.integer({ min: 0x1f000, max: 0x20100 }))
  .map((code) => String.fromCodePoint(code))
  .filter((character) => character.trim() !== "");
const text = fc.oneof(fc.constantFrom("a", "10%", " ", ...PARTS, ...COLUMNS.map(([one]) => one)), anyCharacter);
const pieces = (maxLength: number, ...others: string[]) =>
  fc.array(fc.oneof({ weight: 2, arbitrary: text }, fc.constantFrom(...others)), { maxLength, size: "max" });
const tidy = (lines: string[]) =>
  lines
    .map((line) => line.replace(/ +$/, ""))
    .join("\n")
    .replace(/\n+$/, "");

test("whatever is overwritten, the capture reads as the screen does", () => {
  fc.assert(
    fc.property(pieces(30, "\r", "\r\n", "\b", ...MOVES), fc.boolean(), (parts, isSplit) => {
      const stream = parts.join("");
      const { screen, captured } = show(150, isSplit ? stream : [stream]);
      expect(tidy(captured.split("\n"))).toBe(tidy(screen.lines()));
    }),
    { seed: 14, numRuns: 1500 },
  );
});

test("both wrap at the same place", () => {
  fc.assert(
    fc.property(pieces(30, "\r\n", "\x1b[m", "\rX", "\bX"), fc.integer({ min: 5, max: 12 }), (parts, cols) => {
      const stream = `${parts.join("")}\r#`;
      // Where a wide character did not fit, the screen cannot tell a blank that was printed from one that was left.
      const squeezed = (lines: string[]) => tidy(lines).replaceAll(" ", "");
      for (const split of [[stream], stream]) {
        const { screen, captured } = show(cols, split);
        expect(squeezed(captured.split("\n"))).toBe(squeezed(screen.lines()));
      }
    }),
    { seed: 14, numRuns: 1000 },
  );
});

test("text that is only printed is captured unchanged, with its tabs, at any width", () => {
  fc.assert(
    fc.property(pieces(40, "\t", "\n"), fc.integer({ min: 2, max: 30 }), (parts, cols) => {
      const stream = parts.join("");
      for (const split of [[stream], stream]) {
        const output = new Output(cols);
        for (const piece of split) output.write(piece);
        expect(output.slice(0, output.length)).toBe(stream);
      }
    }),
    { seed: 14, numRuns: 1500 },
  );
});

test("a picture keeps apart what was printed apart", () => {
  fc.assert(
    fc.property(pieces(12, "\x1b[m"), (parts) => {
      const [{ screen }, mirror] = [show(60, parts), open(60)];
      mirror.write(screen.takePicture(true));
      const cells = ({ buffer }: Screen) =>
        Array.from({ length: 60 }, (_, x) => buffer.getLine(0).getCell(x).getChars());
      expect(cells(mirror)).toEqual(cells(screen));
    }),
    { seed: 14, numRuns: 500 },
  );
});

test("a tab that is partly overwritten keeps its columns", () => {
  expect(show(40, ["a\tb\x1b[4GX"]).captured).toBe("a  X    b");
});

test.each(["\u0301", "\t"])("a flood of %j stays within the capture's bound", (character) => {
  const output = new Output(20);
  output.write("a");
  for (let count = 0; count < 100; count++) output.write(character.repeat(50_000));
  expect(output.length).toBe(5_000_001);
  expect(output.gap).toBeDefined();
});
