import { basename } from "node:path";
import { attempt } from "../../common/problem.ts";
import { linuxProcesses } from "./linux-processes.ts";
import { macosProcesses } from "./macos-processes.ts";
import type { ProcessStatus, ProcessTable } from "./process-table.ts";

export interface ProcessInfo extends ProcessStatus {
  argv: string[];
}

const MAX_DESCENDANTS = 500;
/** Linux cuts a name at 15 bytes, and macOS at 16. */
const CUT_NAME_CHARS = 15;

/** Windows has no /proc, so there every answer is "cannot tell". */
let table = process.platform === "darwin" ? macosProcesses : linuxProcesses;

/** Puts another platform's table in this one's place, for a test. Returns the one that it replaces. */
export function replaceProcessTable(next: ProcessTable): ProcessTable {
  const replaced = table;
  table = next;
  return replaced;
}

export const childrenOf: ProcessTable["childrenOf"] = (pid) => table.childrenOf(pid);
export const descriptorsOf: ProcessTable["descriptorsOf"] = (pid) => table.descriptorsOf(pid);
export const pathOf: ProcessTable["pathOf"] = (pid, link) => table.pathOf(pid, link);
export const showsWaits: ProcessTable["showsWaits"] = () => table.showsWaits();
export const isSurelyNotReading: ProcessTable["isSurelyNotReading"] = (pid) => table.isSurelyNotReading(pid);
export const mayAwaitInput: ProcessTable["mayAwaitInput"] = (pid) => table.mayAwaitInput(pid);
export const isReadingTerminal: ProcessTable["isReadingTerminal"] = (pid) => table.isReadingTerminal(pid);
export const isWatchingTerminal: ProcessTable["isWatchingTerminal"] = (pid) => table.isWatchingTerminal(pid);

export function describeProcess(pid: number): ProcessInfo | undefined {
  const status = table.statusOf(pid);
  if (!status) return undefined;
  const argv = table.argumentsOf(status);
  const fullName = basename(argv[0] ?? "");
  const wasCut = status.name.length >= CUT_NAME_CHARS && fullName.startsWith(status.name);
  return { ...status, argv, name: wasCut ? fullName : status.name };
}

/** A process and all below it. */
export function processTree(root: number): ProcessInfo[] {
  const pids = [root];
  for (const pid of pids) if (pids.length < MAX_DESCENDANTS) pids.push(...table.childrenOf(pid));
  return pids.flatMap((pid) => describeProcess(pid) ?? []);
}

/** This user's processes with a matching name that have `tty` open, or may have. */
export function processesHolding(tty: string, name: RegExp): ProcessInfo[] {
  const isMine = (pid: number): boolean => attempt(() => process.kill(pid, 0)) === true;
  const holds = (pid: number): boolean =>
    table.descriptorsOf(pid)?.some((fd) => table.pathOf(pid, `fd/${fd}`) === tty) ?? isMine(pid);
  return table.pidsNamed(name).flatMap((pid) => (holds(pid) && describeProcess(pid)) || []);
}

export function sessionMembers(session: number): { pid: number; group: number }[] {
  return table.everyProcess().filter((member) => member.session === session);
}

/** Signals a process that may already have ended. */
export function signal(pid: number, name: NodeJS.Signals): void {
  // Zero would be Tandem itself. It is the id of a terminal on Windows that has yet to connect.
  if (pid !== 0) attempt(() => process.kill(pid, name));
}

const ANY_SHELL = /^(?:a|ba|da|k|mk|z|c|tc|fi|pw)?sh$/;

export function isShellName(name: string): boolean {
  return ANY_SHELL.test(name);
}

export function isInteractiveShell({ name, argv }: Pick<ProcessInfo, "name" | "argv">): boolean {
  return isShellName(name) && argv.slice(1).every((word) => word.startsWith("-"));
}
