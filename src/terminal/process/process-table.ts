export interface ProcessStatus {
  pid: number;
  /** As the process gives it, which may be anything. */
  name: string;
  group: number;
  session: number;
  /** Its controlling pseudo-terminal, and the group that has the foreground there. */
  tty: string | undefined;
  foregroundGroup: number;
}

/** Its folder, its program's file, or a file that it has open. */
export type ProcessLink = "cwd" | "exe" | `fd/${number}`;

/**
 * One platform's view of its processes. Nothing here throws: of a process that has ended,
 * or that the system does not show, the answer is undefined or empty.
 */
export interface ProcessTable {
  statusOf(pid: number): ProcessStatus | undefined;
  everyProcess(): ProcessStatus[];
  pidsNamed(name: RegExp): number[];
  childrenOf(pid: number): number[];
  argumentsOf(process: ProcessStatus): string[];
  descriptorsOf(pid: number): number[] | undefined;
  pathOf(pid: number, link: ProcessLink): string | undefined;
  /** Whether the system tells what a process is waiting for. */
  showsWaits(): boolean;
  /** True only if no thread can be reading. */
  isSurelyNotReading(pid: number): boolean;
  /** False if the process is known to be at work or waiting for something other than input. */
  mayAwaitInput(pid: number): boolean;
  /** True only if the process is known to be blocked reading a terminal. */
  isReadingTerminal(pid: number): boolean;
  /** Its event loop sleeps, and a terminal's input would wake it. Node's stays so after its last question. */
  isWatchingTerminal(pid: number): boolean;
}
