import xterm from "@xterm/headless";
import fc from "fast-check";
import { expect, test } from "vitest";
import { MASK, Masker } from "../../src/access/masking/masker.ts";
import { type ColouredText, coloursField, EFFECTS, FIRST_TRUE_INK, packStyle } from "../../src/common/colours.ts";
import { Output } from "../../src/terminal/command/output.ts";
import { inkOf } from "../../src/ui/chat/tool-rows/inks.ts";
import { connectTo, startPlain } from "../support/agents/plain.ts";
import { makeHome } from "../support/home.ts";
import { connectMcp } from "../support/mcp.ts";

const style = (foreground: number, effects = 0, background = 0) => packStyle({ foreground, effects, background });
const [RED, GREEN] = [style(2), style(3)];
const TOKEN = `ghp_${"a1B2c3D4e5F6".repeat(3)}`;
const SPLIT_TOKEN = `\x1b[31mkey ${TOKEN.slice(0, 15)}\x1b[32m${TOKEN.slice(15)} ok\x1b[0m`;

function printed(stream: string, width = 80) {
  const output = new Output(width);
  output.write(stream);
  return output;
}

const stylesOf = ({ text, colours }: ColouredText) =>
  colours.flatMap((length, index) => (index % 2 ? [] : Array(length).fill(colours[index + 1]))).slice(0, text.length);

/** Each coloured piece with its style. */
function piecesOf(text: string, colours: number[] = []) {
  const pieces = [];
  for (let index = 0, from = 0; index < colours.length; from += colours[index], index += 2)
    if (colours[index + 1]) pieces.push([text.slice(from, from + colours[index]).trimEnd(), colours[index + 1]]);
  return pieces;
}

test("each character has the style that a real emulator gives it, however the stream is cut or redrawn", async () => {
  const codes = ["", "0", "1", "2", "22", "4", "24", "7", "27", "31", "39", "42", "49", "95", "104", "1;33", "0;36"];
  const extended = ["38;5;208", "48;5;17", "38;2;1;2;3", "48;2;255;255;255;1", "38:2::9:8:7", "38:5:99", "58;5;1"];
  const piece = fc.constantFrom(
    ...[...codes, ...extended].map((code) => `\x1b[${code}m`),
    ...["ab", "word", "x", "é", "日本", "\r\n", "\r", "\b", "\x1b[K", "\x1b[2K", "\x1b[1K", "\x1b[A", "\x1b[3C"],
    ...["\x1b[2P", "\x1b[2X", "\x1b[2@", "\x1b[>4;2m"],
  );
  const ink = (isTrue: boolean, isPalette: boolean, value: number) =>
    isTrue ? FIRST_TRUE_INK + value : isPalette ? 1 + value : 0;
  const check = async (pieces: string[], cut: number) => {
    const stream = pieces.join("");
    const emulator = new xterm.Terminal({ cols: 200, rows: 50, allowProposedApi: true });
    await new Promise<void>((resolve) => emulator.write(stream, resolve));
    const wanted = [];
    for (let row = 0; row < 50; row++)
      for (let column = 0, line = emulator.buffer.active.getLine(row); column < 200; column++) {
        const cell = line.getCell(column);
        if (cell.getChars().trim() === "") continue;
        const has = {
          bold: cell.isBold(),
          dim: cell.isDim(),
          underline: cell.isUnderline(),
          inverse: cell.isInverse(),
        };
        const effects = Object.entries(EFFECTS).reduce((sum, [name, bit]) => sum + (has[name] ? bit : 0), 0);
        const foreground = ink(cell.isFgRGB(), cell.isFgPalette(), cell.getFgColor());
        const background = ink(cell.isBgRGB(), cell.isBgPalette(), cell.getBgColor());
        wanted.push([cell.getChars(), style(foreground, effects, background)]);
      }
    emulator.dispose();
    const output = printed(stream.slice(0, cut), 200);
    output.write(stream.slice(cut));
    const whole = new Masker(false).coloured(output, 0, output.length);
    const found = stylesOf(whole).map((one, index) => [whole.text[index], one]);
    expect(found.filter(([character]) => character.trim())).toEqual(wanted);
  };
  const streams = fc.array(piece, { maxLength: 40, size: "max" });
  await fc.assert(fc.asyncProperty(streams, fc.nat(200), check), { seed: 8, numRuns: 300 });
});

test("tabs, emoji and wrapped lines do not shift a colour", () => {
  const output = printed("a\t🙂 e\u0301\x1b[31mred and long\x1b[0m.\r\n\x1b[32m日本\x1b[0m!", 20);
  const { text, colours } = new Masker(true).coloured(output, 0, output.length);
  expect(piecesOf(text, colours)).toEqual([
    ["red and long", RED],
    ["日本", GREEN],
  ]);
});

test("a flood keeps the colours of its start and end, and a row stores a bounded number", () => {
  const output = printed(Array.from({ length: 50_000 }, (_, n) => `line \x1b[31m${n}\x1b[0m;\r\n`).join(""));
  const piecesIn = (from: number, to: number) => piecesOf(output.slice(from, to), output.colours(from, to));
  expect(piecesIn(0, 10_000).at(500)).toEqual(["500", RED]);
  expect(piecesIn(output.length - 20_000, output.length).at(-1000)).toEqual(["49000", RED]);
  expect(piecesIn(200_000, 210_000)).toEqual([]);
  const rainbow = printed("\x1b[31ma\x1b[32mb".repeat(15_000));
  expect(coloursField(new Masker(true).coloured(rainbow, 0, 30_000)).colours).toHaveLength(10_000);
});

test("a secret that changes colour is masked as in plain text, wherever the cut falls", () => {
  const output = printed(SPLIT_TOKEN);
  for (let from = 0; from < output.length; from++) {
    const { text, colours } = new Masker(true).coloured(output, from, output.length);
    expect(text).toBe(new Masker(true).slice(`key ${TOKEN} ok`, from, output.length));
    expect(piecesOf(text, colours).map(([piece]) => piece)).not.toContain(MASK);
    expect(stylesOf({ text, colours }).at(-1)).toBe(GREEN);
  }
});

test.each([
  { foreground: "#24272e", background: "#f6f7f9", ansi: [] },
  { foreground: "#d7dae0", background: "#16181d", ansi: [] },
])("any style can be read on $background", ({ ansi: _, ...rest }) => {
  const theme = { ...rest, ansi: Array(16).fill(rest.background) };
  const luminance = (channels: number[]) =>
    channels
      .map((value) => (value <= 10 ? value / 3294.6 : ((value / 255 + 0.055) / 1.055) ** 2.4))
      .reduce((sum, level, index) => sum + level * [0.2126, 0.7152, 0.0722][index], 0.05);
  const anyInk = fc.oneof(fc.constant(0), fc.nat(256), fc.nat(FIRST_TRUE_INK + 0xffffff));
  const check = (foreground: number, background: number, effects: number) => {
    const { color, backgroundColor } = inkOf(style(foreground, effects, background), theme);
    const behind = backgroundColor?.match(/\d+/g) ?? theme.background.match(/\w\w/g).map((hex) => `0x${hex}`);
    const ratio = luminance(color.match(/\d+/g).map(Number)) / luminance(behind.map(Number));
    expect(Math.max(ratio, 1 / ratio)).toBeGreaterThanOrEqual(4.5);
  };
  fc.assert(fc.property(anyInk, anyInk, fc.nat(15), check), { seed: 8, numRuns: 2000 });
});

test("a client gets plain text, and the row has its colours and no secret, also after a restart", async () => {
  const settings = { codeExecution: { approvalMode: "auto-all" } };
  const home = makeHome({ settings, files: { "api/log": SPLIT_TOKEN } });
  const first = await connectTo(home);
  const { call } = await connectMcp(home, []);
  const result = await call("shell_execute", { command: "cat log" });
  expect(result.output).toBe(`key ${MASK} ok`);
  expect(JSON.stringify(result)).not.toMatch(/colour|\\u001b/);
  await first.app.stop();

  const again = await connectTo(home, ["--no-open"]);
  const { id } = again.state.conversations.find(({ title }) => title.endsWith("(MCP)"));
  const row = (await again.transcript(id)).find(({ kind }) => kind === "tool");
  expect(piecesOf(row.outcome.result.output, row.colours)).toEqual([
    ["key", RED],
    [" ok", GREEN],
  ]);
  expect(JSON.stringify(row)).not.toContain(TOKEN.slice(15));
});

test("an agent's own output loses its escape sequences before it is masked", async () => {
  const { play } = await startPlain();
  const call = { toolCallId: "a", title: "Log", kind: "execute", status: "completed", rawOutput: SPLIT_TOKEN };
  const [row] = await play({ update: { sessionUpdate: "tool_call", ...call } });
  expect(row.output).toBe(`key ${MASK} ok`);
  expect(row.colours).toEqual([4, RED, MASK.length, 0, 3, GREEN]);
});
