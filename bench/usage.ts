import { readdirSync, readFileSync } from "node:fs";
import { setTimeout as delay } from "node:timers/promises";

/** Linux reports CPU time in hundredths of a second, whatever its own tick. */
const TICK_MS = 10;
/** Time for what follows a burst of output, such as sending the scrollback, to finish. */
const SETTLE_MS = 2000;

function statusMegabytes(pid: number, field: string): number {
  const kibibytes = new RegExp(`^${field}:\\s*(\\d+)`, "m").exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1];
  if (!kibibytes) throw new Error(`Process ${pid} has no ${field}.`);
  return (Number(kibibytes) * 1024) / 1e6;
}

/** Resident memory, with no forced garbage collection. */
export async function settledMegabytes(pid: number): Promise<number> {
  await delay(SETTLE_MS);
  return statusMegabytes(pid, "VmRSS");
}

export function peakMegabytes(pid: number): number {
  return statusMegabytes(pid, "VmHWM");
}

function childrenOf(pid: number): number[] {
  return readdirSync(`/proc/${pid}/task`).flatMap((task) =>
    readFileSync(`/proc/${pid}/task/${task}/children`, "utf8").split(" ").filter(Boolean).map(Number),
  );
}

/** The CPU time of a process's own threads, finer than a tick. */
export function ownCpuMs(pid: number): number {
  const nanoseconds = (task: string): number =>
    Number.parseInt(readFileSync(`/proc/${pid}/task/${task}/schedstat`, "utf8"), 10);
  return readdirSync(`/proc/${pid}/task`).reduce((sum, task) => sum + nanoseconds(task), 0) / 1e6;
}

/** The CPU time of a process and everything below it, children that have ended included. */
export function treeCpuMs(pid: number): number {
  const stat = readFileSync(`/proc/${pid}/stat`, "utf8");
  const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  const own = fields.slice(11, 15).reduce((sum, ticks) => sum + Number(ticks) * TICK_MS, 0);
  return childrenOf(pid).reduce((sum, child) => sum + treeCpuMs(child), own);
}

/** The memory of a process and everything below it. A page that several processes share is divided among them. */
export function treeMegabytes(pid: number): number {
  const kibibytes = /^Pss:\s*(\d+)/m.exec(readFileSync(`/proc/${pid}/smaps_rollup`, "utf8"))?.[1];
  return childrenOf(pid).reduce((sum, child) => sum + treeMegabytes(child), (Number(kibibytes) * 1024) / 1e6);
}
