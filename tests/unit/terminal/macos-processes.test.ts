import { expect, test } from "vitest";
import { macosProcesses } from "../../../src/terminal/process/macos-processes.ts";
import {
  DESCRIPTOR_BYTES,
  FOLDER,
  OPEN_FILE,
  PID_BYTES,
  parseArguments,
  parseNumbers,
  parsePath,
  parseProcesses,
  parseRunningThreads,
  ptyPath,
} from "../../../src/terminal/process/macos-records.ts";
import {
  kinfoProc,
  NOISE,
  procFdinfo,
  procTaskinfo,
  procVnodepathinfo,
  record,
  SRUN,
  SSTOP,
  SZOMB,
  vnodeFdinfowithpath,
} from "../../support/macos/structs.ts";

const kinfo = (state: number, pid: number, name: string, device: number) =>
  record(kinfoProc, {
    "kp_proc.p_stat": state,
    "kp_proc.p_pid": pid,
    "kp_proc.p_comm": name,
    "kp_eproc.e_pgid": 700,
    "kp_eproc.e_tdev": device,
    "kp_eproc.e_tpgid": 701,
  });
const ints = (...values: number[]) => Buffer.from(Int32Array.from(values).buffer);
const area = (count: number, text: string) => Buffer.concat([ints(count), Buffer.from(text)]);

test("a list of processes gives the living ones, with their groups and terminals", () => {
  const list = [
    kinfo(SRUN, 7, "cargo", 0x10000003),
    kinfo(SZOMB, 8, "ended", -1),
    kinfo(SSTOP, 9, "sixteen-letters!", -1),
  ];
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
  const folders = record(procVnodepathinfo, { "pvi_cdir.vip_path": "/Users/zoë/api", "pvi_rdir.vip_path": "/" });
  expect(parsePath(folders, FOLDER)).toBe("/Users/zoë/api");
  for (const path of ["/dev/ttys003", "/longest".repeat(128).slice(0, -1)])
    expect(parsePath(record(vnodeFdinfowithpath, { "pvip.vip_path": path }), OPEN_FILE)).toBe(path);
  const descriptors = Buffer.concat([0, 255].map((fd) => record(procFdinfo, { proc_fd: fd })));
  expect(parseNumbers(descriptors, DESCRIPTOR_BYTES)).toEqual([0, 255]);
  expect(parseNumbers(ints(7, 99_999), PID_BYTES)).toEqual([7, 99_999]);
  expect(parseRunningThreads(record(procTaskinfo, { pti_numrunning: 2 }))).toBe(2);
});

test.each([0, 3, 95, 650, 2400])("an answer of %i bytes, which fits no record, says nothing", (bytes) => {
  const answer = Buffer.alloc(bytes, NOISE);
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
