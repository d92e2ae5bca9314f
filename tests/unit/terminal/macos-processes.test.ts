import { expect, test } from "vitest";
import { macosProcesses } from "../../../src/terminal/process/macos-processes.ts";
import {
  FOLDER,
  OPEN_FILE,
  parseArguments,
  parseNumbers,
  parsePath,
  parseProcesses,
  parseRunningThreads,
  ptyPath,
} from "../../../src/terminal/process/macos-records.ts";

/** Filled with noise, so that a field read from the wrong place shows. */
function record(bytes: number, fields: Record<number, number | string>) {
  const buffer = Buffer.alloc(bytes, 0x55);
  for (const [offset, value] of Object.entries(fields)) {
    if (typeof value === "string") buffer.write(`${value}\0`, Number(offset));
    else buffer.writeInt32LE(value, Number(offset));
  }
  return buffer;
}

const kinfo = (state: number, pid: number, name: string, device: number) =>
  record(648, { 36: state, 40: pid, 243: name, 564: 700, 572: device, 576: 701 });
const area = (count: number, text: string) => Buffer.concat([record(4, { 0: count }), Buffer.from(text)]);

test("a list of processes gives the living ones, with their groups and terminals", () => {
  const list = [kinfo(2, 7, "cargo", 0x10000003), kinfo(5, 8, "ended", -1), kinfo(4, 9, "sixteen-letters!", -1)];
  const groups = { group: 700, foregroundGroup: 701 };
  expect(parseProcesses(Buffer.concat(list))).toEqual([
    { pid: 7, name: "cargo", device: 0x10000003, isStopped: false, ...groups },
    { pid: 9, name: "sixteen-letters!", device: undefined, isStopped: true, ...groups },
  ]);
  expect([ptyPath(0x10000003), ptyPath(0x0f0004d2)]).toEqual(["/dev/ttys003", "/dev/ttys1234"]);
});

test("arguments are read up to their count, and never into the environment", () => {
  expect(parseArguments(area(3, "/bin/ssh\0\0\0\0ssh\0\0hôte\0KEY=secret\0"))).toEqual(["ssh", "", "hôte"]);
  // A program that sets its title writes it over its arguments.
  expect(parseArguments(area(2, "/bin/node\0\0npm login\0\0\0\0KEY=secret\0"))).toEqual(["npm login", ""]);
});

test("paths, descriptors and running threads are found in their records", () => {
  expect(parsePath(record(2352, { 152: "/Users/zoë/api" }), FOLDER)).toBe("/Users/zoë/api");
  expect(parsePath(record(1200, { 176: "/dev/ttys003" }), OPEN_FILE)).toBe("/dev/ttys003");
  expect(parseNumbers(record(16, { 0: 0, 8: 255 }), 8)).toEqual([0, 255]);
  expect(parseRunningThreads(record(96, { 88: 2 }))).toBe(2);
});

test.each([0, 3, 95, 650, 2400])("an answer of %i bytes, which fits no record, says nothing", (bytes) => {
  const answer = record(bytes, {});
  expect(parseProcesses(answer)).toEqual([]);
  expect([parsePath(answer, FOLDER), parseRunningThreads(answer), parseArguments(answer)]).toEqual(
    Array(3).fill(undefined),
  );
});

test("arguments that were cut short say nothing", () => {
  expect(parseArguments(area(2, "/bin/ssh\0ssh\0ho"))).toBeUndefined();
  expect(parseArguments(area(-1, "/bin/ssh\0ssh\0KEY=secret\0"))).toBeUndefined();
});

test("without the system's library, every answer is that it cannot tell", () => {
  const { pid } = process;
  const table = macosProcesses;
  expect([table.statusOf(pid), table.descriptorsOf(pid)]).toEqual([undefined, undefined]);
  for (const link of ["cwd", "exe", "fd/0"] as const) expect(table.pathOf(pid, link)).toBeUndefined();
  expect([table.everyProcess(), table.pidsNamed(/./), table.childrenOf(1)]).toEqual([[], [], []]);
  expect(table.mayAwaitInput(pid)).toBe(true);
  expect([table.isSurelyNotReading(pid), table.isReadingTerminal(pid)]).toEqual([false, false]);
});
