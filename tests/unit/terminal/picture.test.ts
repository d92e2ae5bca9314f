import fc from "fast-check";
import { expect, test } from "vitest";
import { Screen } from "../../../src/terminal/screen/screen.ts";

const open = () =>
  new Screen({ cols: 12, rows: 4, scrollback: 20, colours: () => ({ foreground: "", background: "" }) });

/** What a person would see, and how the lines would reflow. A space and an empty cell look alike. */
function look({ buffer, size }: Screen) {
  const rows = Array.from({ length: buffer.length }, (_, y) => {
    const row = buffer.getLine(y);
    const cells = Array.from({ length: size.cols }, (_, x) => {
      const cell = row.getCell(x);
      const ink = cell.getChars().trim() && [cell.getChars(), cell.getFgColor(), !!cell.isBold(), !!cell.isUnderline()];
      return cell.getWidth() === 0 ? "" : `${ink}/${cell.getBgColor()}`;
    });
    return `${y > 0 && row.isWrapped ? "↪" : ""}${cells.join(" ")}`;
  });
  return { rows, type: buffer.type, cursor: [buffer.cursorX, buffer.cursorY] };
}

function mirrorOf(screen: Screen) {
  const mirror = open();
  mirror.resize(screen.size);
  mirror.write(screen.takePicture(true) + screen.openSequence);
  return mirror;
}

const TEXTS = ["a", "two words", "a line that wraps twice over", "世界", "😀", "e\u0301", "\r\n", "\r\n\r\n", "\t"];
const SEQUENCES = "m 1m 4m 31m 92m 44m 38;5;200m 48;2;1;2;3m K 2J H 3;5H 2X A ?1049h ?1049l".split(" ");
const output = fc.array(fc.constantFrom(...TEXTS, ...SEQUENCES.map((end) => `\x1b[${end}`)), {
  maxLength: 40,
  size: "max",
});

test("a picture of any screen draws the same screen", () => {
  fc.assert(
    fc.property(output, (pieces) => {
      const screen = open();
      screen.write(pieces.join(""));
      expect(look(mirrorOf(screen))).toEqual(look(screen));
    }),
    { seed: 7, numRuns: 2000 },
  );
});

test.each([
  ["a scroll region", "1\r\n2\r\n3\r\n4\x1b[2;3r\x1b[3H", "\nnew"],
  ["origin mode", "\x1b[2;4r\x1b[?6h\x1b[2;2H", "x\x1b[Hy"],
  ["a saved cursor", "\x1b[2;3H\x1b7\x1b[4H", "\x1b8x"],
  ["a cursor that waits to wrap", "0123456789世", "x"],
  ["line drawing", "\x1b(0", "qqq"],
  ["insert mode", "abc\r\x1b[4h", "x"],
  ["the current colour", "\x1b[1;35m", "x"],
  ["half a sequence", "\x1b[3", "1mx"],
  ["the screen under a full-screen program", "a\r\nb\x1b[?1049h\x1b[44m\x1b[2J", "\x1b[m\x1b[?1049lx"],
])("the stream can go on after a picture with %s", (_name, before, after) => {
  const screen = open();
  screen.write(before);
  const mirror = mirrorOf(screen);
  for (const one of [screen, mirror]) one.write(after);
  expect(look(mirror)).toEqual(look(screen));
});

test("a picture keeps hyperlinks, and nothing from beyond the edge of a narrowed screen", () => {
  const screen = open();
  screen.write("\x1b[?1049h\x1b]8;;http://a.test/\x07link\x1b]8;;\x07 0123456");
  screen.resize({ cols: 8, rows: 4 });
  expect(screen.lines()).toEqual(["link 012"]);
  expect(mirrorOf(screen).lines()).toEqual(["link 012"]);
  expect(mirrorOf(screen).takePicture(true)).toContain("\x1b]8;;http://a.test/\x07");
});

test("a program's colours are in a picture and in the answers, until it resets them", () => {
  const theme = { foreground: "#111111", background: "#222222", ansi: ["#000000", "#c9302c"] };
  const screen = new Screen({ cols: 12, rows: 4, scrollback: 0, colours: () => theme });
  const replies: string[] = [];
  screen.on("reply", (text) => replies.push(text.slice(2, -2)));
  const ask = "\x1b]4;1;?;196;?\x07\x1b]11;?\x07";
  screen.write(`\x1b]4;1;#00aa00\x07\x1b]11;rgb:f/8/0\x07${ask}`);
  expect(screen.takePicture(false)).toContain("\x1b]4;1;rgb:0000/aaaa/0000\x07\x1b]11;rgb:ffff/8888/0000\x07");
  screen.write(`\x1b]104\x07\x1b]111\x07${ask}`);
  expect(screen.takePicture(false)).not.toContain("rgb");
  expect(replies).toEqual([
    ...["4;1;rgb:0000/aaaa/0000", "4;196;rgb:ffff/0000/0000", "11;rgb:ffff/8888/0000"],
    ...["4;1;rgb:c9c9/3030/2c2c", "4;196;rgb:ffff/0000/0000", "11;rgb:2222/2222/2222"],
  ]);
});
