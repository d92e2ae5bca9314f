import { statSync } from "node:fs";
import koffi from "koffi";
import { attempt } from "../../common/problem.ts";
import {
  DESCRIPTOR_BYTES,
  FOLDER,
  OPEN_FILE,
  PATH_BYTES,
  PID_BYTES,
  type ProcessRecord,
  parseArguments,
  parseNumbers,
  parsePath,
  parseProcesses,
  parseRunningThreads,
  ptyPath,
  TASK,
} from "./macos-records.ts";
import type { ProcessLink, ProcessStatus, ProcessTable } from "./process-table.ts";

const [CTL_KERN, KERN_PROC, KERN_PROCARGS2] = [1, 14, 49];
const [KERN_PROC_ALL, KERN_PROC_PID] = [0, 1];
const PROC_PPID_ONLY = 6;
const [PROC_PIDLISTFDS, PROC_PIDTASKINFO, PROC_PIDVNODEPATHINFO] = [1, 4, 9];
const PROC_PIDFDVNODEPATHINFO = 2;
/** Processes start between asking for an answer's size and fetching it. */
const SPARE_BYTES = 16 * 1024;
const MAX_LISTED = 1024;

/** The system's own calls, with their C arguments. A test passes in others. */
export interface MacCalls {
  sysctl(name: Int32Array, length: number, answer: Buffer | null, size: BigUint64Array, set: null, setSize: 0): number;
  getsid(pid: number): number;
  listPids(kind: number, of: number, answer: Buffer, bytes: number): number;
  pidInfo(pid: number, subject: number, argument: number, answer: Buffer, bytes: number): number;
  descriptorInfo(pid: number, descriptor: number, subject: number, answer: Buffer, bytes: number): number;
  pidPath(pid: number, answer: Buffer, bytes: number): number;
  /** A device's path, if it is a pseudo-terminal. */
  ttyOf(device: number): string | undefined;
}

function ttyOf(device: number): string | undefined {
  const path = ptyPath(device);
  return attempt(() => statSync(path).rdev) === device ? path : undefined;
}

function bindSystem(): MacCalls {
  const system = koffi.load("libSystem.B.dylib");
  return {
    sysctl: system.func("int sysctl(void *, unsigned int, void *, void *, void *, size_t)"),
    getsid: system.func("int getsid(int)"),
    listPids: system.func("int proc_listpids(uint32_t, uint32_t, void *, int)"),
    pidInfo: system.func("int proc_pidinfo(int, int, uint64_t, void *, int)"),
    descriptorInfo: system.func("int proc_pidfdinfo(int, int, int, void *, int)"),
    pidPath: system.func("int proc_pidpath(int, void *, uint32_t)"),
    ttyOf,
  };
}

/** Asks sysctl and libproc. They show whether a process sleeps, but not what it waits for. */
export function macosTable(bind: () => MacCalls): ProcessTable {
  let bound: MacCalls | undefined;
  function system(): MacCalls {
    bound ??= bind();
    return bound;
  }

  /** Empty if the call fails. Unlike libproc, this also describes another user's process, such as sudo. */
  function askKernel(...name: number[]): Buffer {
    const size = new BigUint64Array(1);
    const fill = (answer: Buffer | null): boolean =>
      attempt(() => system().sysctl(Int32Array.from([CTL_KERN, ...name]), name.length + 1, answer, size, null, 0)) ===
      0;
    if (!fill(null)) return Buffer.alloc(0);
    const answer = Buffer.alloc(Number(size[0]) + SPARE_BYTES);
    size[0] = BigInt(answer.length);
    // Arguments that do not fit are cut with no error.
    return answer.subarray(0, fill(answer) && Number(size[0]) < answer.length ? Number(size[0]) : 0);
  }

  /** Empty if the call fails. */
  function askLibproc(bytes: number, call: (system: MacCalls, answer: Buffer) => number): Buffer {
    const answer = Buffer.alloc(bytes);
    return answer.subarray(0, Math.max(0, attempt(() => call(system(), answer)) ?? 0));
  }

  function askAbout(pid: number, subject: number, bytes: number): Buffer {
    return askLibproc(bytes, ({ pidInfo }, answer) => pidInfo(pid, subject, 0, answer, bytes));
  }

  function recordOf(pid: number): ProcessRecord | undefined {
    return parseProcesses(askKernel(KERN_PROC, KERN_PROC_PID, pid)).find((record) => record.pid === pid);
  }

  function everyRecord(): ProcessRecord[] {
    return parseProcesses(askKernel(KERN_PROC, KERN_PROC_ALL));
  }

  function toStatus({ pid, name, group, device, foregroundGroup }: ProcessRecord): ProcessStatus {
    const session = system().getsid(pid);
    return {
      pid,
      name,
      group,
      session,
      tty: device === undefined ? undefined : system().ttyOf(device),
      foregroundGroup,
    };
  }

  function childrenOf(pid: number): number[] {
    const list = askLibproc(MAX_LISTED * PID_BYTES, ({ listPids }, answer) =>
      listPids(PROC_PPID_ONLY, pid, answer, answer.length),
    );
    return parseNumbers(list, PID_BYTES).filter((child) => child > 0);
  }

  /**
   * Another user's are withheld. What stands in is the careful guess: a shell then counts as
   * interactive, so that it gets no keys, and node as a program that may ask for a password.
   */
  function argumentsOf({ pid, name }: ProcessStatus): string[] {
    return parseArguments(askKernel(KERN_PROCARGS2, pid)) ?? [name, "--"];
  }

  function descriptorsOf(pid: number): number[] | undefined {
    const descriptors = parseNumbers(askAbout(pid, PROC_PIDLISTFDS, MAX_LISTED * DESCRIPTOR_BYTES), DESCRIPTOR_BYTES);
    return descriptors.length > 0 && descriptors.length < MAX_LISTED ? descriptors : undefined;
  }

  function pathOf(pid: number, link: ProcessLink): string | undefined {
    if (link === "cwd") return parsePath(askAbout(pid, PROC_PIDVNODEPATHINFO, FOLDER.bytes), FOLDER);
    if (link === "exe")
      return (
        askLibproc(PATH_BYTES, ({ pidPath }, answer) => pidPath(pid, answer, answer.length)).toString() || undefined
      );
    const descriptor = Number(link.slice("fd/".length));
    const record = askLibproc(OPEN_FILE.bytes, ({ descriptorInfo }, answer) =>
      descriptorInfo(pid, descriptor, PROC_PIDFDVNODEPATHINFO, answer, answer.length),
    );
    return parsePath(record, OPEN_FILE);
  }

  return {
    statusOf: (pid) => {
      const record = recordOf(pid);
      return record && toStatus(record);
    },
    everyProcess: () => everyRecord().map(toStatus),
    pidsNamed: (name) => everyRecord().flatMap((record) => (name.test(record.name) ? record.pid : [])),
    childrenOf,
    argumentsOf,
    descriptorsOf,
    pathOf,
    showsWaits: () => false,
    isSurelyNotReading: () => false,
    mayAwaitInput: (pid) =>
      !recordOf(pid)?.isStopped && !parseRunningThreads(askAbout(pid, PROC_PIDTASKINFO, TASK.bytes)),
    isReadingTerminal: () => false,
    isWatchingTerminal: () => false,
  };
}

export const macosProcesses = macosTable(bindSystem);
