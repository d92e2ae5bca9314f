import fc from "fast-check";
import { expect, test } from "vitest";
import { KEPT_CHARS, Output } from "../../../src/terminal/command/output.ts";
import { type Mark, MarkScanner } from "../../../src/terminal/integration/marks.ts";
import { Screen } from "../../../src/terminal/screen/screen.ts";

const SECRET = "0123456789abcdef";
const OPTIONS = { seed: 7770, numRuns: 1500 };
const mark = (body: string) => `\x1b]7770;${SECRET};${body}\x07`;

const MARKS: [string, Mark][] = [
  [mark("start;echo é%0A%25;x"), { kind: "start", command: "echo é\n%;x" }],
  [mark("end;130;/tmp/日本"), { kind: "end", status: 130, cwd: "/tmp/日本" }],
  [mark("ready;0"), { kind: "ready", draftChars: 0 }],
];
const TEXTS = [
  ...[
    "word",
    " ",
    "é",
    "日本語",
    "🙂",
    "e\u0301",
    "x".repeat(30),
    "\n".repeat(150),
    "\r\n",
    "\r",
    "\b",
    "\t",
    "\x07",
    "\0",
  ],
  ...[
    "[31m",
    "[K",
    "[1K",
    "[2K",
    "[J",
    "[2A",
    "[300A",
    "[B",
    "[3C",
    "[2D",
    "[5G",
    "[2;3H",
    "[2P",
    "[2@",
    "M",
    "7",
    "8",
    "(B",
  ].map((rest) => `\x1b${rest}`),
  ...[
    "[?1049h",
    "[?1049l",
    "]0;title\x07",
    "]8;;x\x1b\\",
    "]0;open",
    "Popen",
    "[1;",
    "",
    "]7770;",
    "]7770;wrong;end;0;/\x07",
  ].map((rest) => `\x1b${rest}`),
];

const pieces = fc.array(
  fc.oneof({ weight: 6, arbitrary: fc.constantFrom(...TEXTS) }, { weight: 1, arbitrary: fc.constantFrom(...MARKS) }),
  { maxLength: 60, size: "max" },
);

function split(bytes: Buffer, cuts: number[]) {
  const offsets = [0, ...cuts.map((cut) => cut % (bytes.length + 1)).sort((a, b) => a - b), bytes.length];
  return offsets.slice(1).map((end, index) => bytes.subarray(offsets[index], end));
}

const eachByte = (bytes: Buffer) => [...bytes].map((byte) => Buffer.of(byte));

function read(chunks: Buffer[]) {
  const scanner = new MarkScanner(SECRET);
  const output = new Output(20);
  const marks: { mark: Mark; after: number }[] = [];
  let passed = "";
  for (const piece of chunks.flatMap((chunk) => scanner.scan(chunk))) {
    if (typeof piece !== "string") marks.push({ mark: piece, after: passed.length });
    else {
      passed += piece;
      output.write(piece);
    }
  }
  return { marks, passed, text: output.slice(0, output.length) };
}

const captured = (stream: string) => read([Buffer.from(stream)]).text;

test("output split at any byte gives the same marks and text", () => {
  fc.assert(
    fc.property(pieces, fc.array(fc.nat()), (parts, cuts) => {
      const bytes = Buffer.from(`${parts.map((part) => (typeof part === "string" ? part : part[0])).join("")}.`);
      const whole = read([bytes]);
      expect(whole.marks.map((found) => found.mark)).toEqual(
        parts.flatMap((part) => (typeof part === "string" ? [] : [part[1]])),
      );
      expect(whole.passed).toBe(`${parts.filter((part) => typeof part === "string").join("")}.`);
      expect(whole.text.isWellFormed()).toBe(true);
      expect(read(split(bytes, cuts))).toEqual(whole);
      expect(read(eachByte(bytes))).toEqual(whole);
    }),
    OPTIONS,
  );
});

test("a mark is found after any bytes at all, however they are split", () => {
  fc.assert(
    fc.property(fc.uint8Array({ maxLength: 400, size: "max" }), fc.array(fc.nat()), (noise, cuts) => {
      const bytes = Buffer.concat([noise, Buffer.from(MARKS[1][0])]);
      const whole = read([bytes]);
      expect(whole.marks.map((found) => found.mark)).toEqual([MARKS[1][1]]);
      expect(read(split(bytes, cuts))).toEqual(whole);
    }),
    OPTIONS,
  );
});

test("a mark that was cut short is dropped without taking the next one", () => {
  const { marks } = read([Buffer.from(`${mark("end;0;/a").slice(0, -3)}^C\r\n${mark("ready;0")}`)]);
  expect(marks.map((found) => found.mark.kind)).toEqual(["ready"]);
});

test.each([
  ["a wrapped line redrawn row by row", `keep\r\n${"x".repeat(30)}\x1b[2K\x1b[1A\x1b[2K\x1b[Gnew`, "keep\nnew\n"],
  ["wide characters overwritten by column", "日本語\rab", "ab本語"],
  ["half an emoji overwritten", "🙂🙂\rx", "x 🙂"],
  ["a wide character at the edge", `${"x".repeat(19)}日y`, `${"x".repeat(19)}日y`],
  ["an erase at the edge", `${"x".repeat(20)}\x1b[Ky`, `${"x".repeat(20)}y`],
  ["a tab over existing text", "0123456789\r\tX", "01234567X9"],
  ["a status line drawn elsewhere", "one\r\n\x1b7\x1b[24;1HProgress 50%\x1b8two", "one\ntwo"],
  ["deleting and inserting", "abcdef\r\x1b[2P\x1b[@X", "Xcdef"],
])("capture handles %s", (_name, stream, expected) => {
  expect(captured(stream)).toBe(expected);
});

test("capture keeps a bounded start and end, and knows how much lay between", () => {
  const output = new Output(100);
  const lines = 300_000;
  for (let line = 0; line < lines; line++) output.write(`${String(line).padStart(39, "0")}\r\n`);
  expect(output.length).toBe(lines * 40);
  expect(output.keptChars).toBeLessThan(2.1 * KEPT_CHARS);
  expect(Number(output.slice(40, 79))).toBe(1);
  const { to } = output.gap as { to: number };
  expect(Number(output.slice(to, to + 39))).toBe(to / 40);
});

test("a mirror that joins at any point in the stream ends up with the same screen", () => {
  const stream =
    "a\x1b[31mb\r\n\x1b]0;title\x07\x1b[?1049h\x1b[?25l\x1b[2;4r\x1b[4;1Hc\nd\ne\x1b[?1006h\x1b[5 q\x1b[1;32mf";
  const open = () =>
    new Screen({ cols: 20, rows: 5, scrollback: 10, colours: () => ({ foreground: "", background: "" }) });
  for (let joinAt = 0; joinAt <= stream.length; joinAt++) {
    const [host, mirror] = [open(), open()];
    host.write(stream.slice(0, joinAt));
    mirror.write(host.takePicture(true) + host.openSequence);
    for (const screen of [host, mirror]) screen.write(stream.slice(joinAt));
    expect(host.lines()).toEqual(["", "c", " d", "  ef"]);
    expect([mirror.lines(), mirror.takePicture(true)], `joined at ${joinAt}`).toEqual([
      host.lines(),
      host.takePicture(true),
    ]);
  }
});
