import { basename } from "node:path";
import { childrenOf, descriptorsOf, isShellName, mayAwaitInput, type ProcessInfo, pathOf } from "./processes.ts";

const TERMINAL = /^\/dev\/(?:tty|pts\/)/;
const LAST_STANDARD_DESCRIPTOR = 2;
/** A progress bar also ends in a bracket or an arrow, but has no space after it. */
const QUESTION = /\?(?!\w)|[:：›]\s*$|[>\])$#] +$|\by(?:es)?\/n|\bpress (?:enter|return)\b/i;
/** With no file open, these have nothing to wait for but their input. */
const FILTER = /^(?:cat|head|tail|[ef]?grep|sed|awk|sort|uniq|wc|cut|tr|tee|jq|xargs|base64|patch)$/;
const NEVER_READS = /^(?:sleep|caffeinate)$/;

function hasTerminalAsInput(pid: number): boolean {
  return TERMINAL.test(pathOf(pid, "fd/0") ?? "");
}

/** The descriptors of another user's process, as under sudo, are withheld. */
function couldRead(pid: number): boolean {
  return hasTerminalAsInput(pid) || (descriptorsOf(pid)?.some((fd) => pathOf(pid, `fd/${fd}`) === "/dev/tty") ?? true);
}

/** Whether a sleeping process has nothing else to wait for, so that it need not have asked. */
function canOnlyBeReading({ pid, name, argv }: ProcessInfo): boolean {
  if (!hasTerminalAsInput(pid) || childrenOf(pid).length > 0) return false;
  // A script is named after its file.
  if (isShellName(basename(argv[0] ?? "").replace(/^-/, ""))) return true;
  return FILTER.test(name) && descriptorsOf(pid)?.every((fd) => fd <= LAST_STANDARD_DESCRIPTOR) === true;
}

/**
 * Whether a job seems to wait for a line from its terminal, on a system that shows only that a process sleeps.
 * A sleep on the clock, a child or the network looks the same, so the rest is told from what the processes have open.
 */
export function seemsToReadLine(job: ProcessInfo[], beforeCursor: string): boolean {
  if (!job.every(({ pid }) => mayAwaitInput(pid))) return false;
  const able = job.filter(({ pid }) => couldRead(pid));
  // One that has handed the terminal on to a child is waiting for that child.
  const readers = able.filter(
    ({ pid, name }) =>
      !NEVER_READS.test(name) && !childrenOf(pid).some((child) => able.some((one) => one.pid === child)),
  );
  return QUESTION.test(beforeCursor) ? readers.length > 0 : readers.some(canOnlyBeReading);
}
