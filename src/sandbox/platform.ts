import type { Gap } from "./git/guards.ts";
import type { Policy } from "./policy/policy.ts";

export interface Launch {
  program: string;
  args: string[];
  cwd: string;
  env: Record<string, string>;
}

/** A conversation's private folders on the host. */
export interface ScratchFolders {
  /** Written by the sandbox. */
  temporary: string;
  /** Written by the host alone. */
  files: string;
}

/** One platform's way to hold a shell to a policy. */
export interface PlatformSandbox {
  /** What points programs at the places that they may write, TMPDIR among them. */
  readonly variables: Record<string, string>;
  /** Holds stand-ins for programs that cannot work in there, `kill` among them. */
  readonly programsFolder?: string;
  /** What this system cannot enforce. */
  readonly caveat: string | null;
  /** The shell may read `mailbox`, and write the file "exports" in it. `remark` is told what the shell will miss. */
  wrap(launch: Launch, mailbox: string, remark?: (sentence: string) => void): Launch;
  /**
   * Call once the process that `wrap` described has started: its shell may be waiting for the last guards.
   * `report` is told of those that could not be set, before the shell goes on.
   */
  finishGuards(pid: number, report: (gaps: Gap[]) => void): Promise<void>;
  /**
   * Starts one more shell in the running sandbox, where it shares the network and the temporary folder.
   * `pid` is the process that `wrap` described. `mailbox` has to lie inside the first shell's.
   */
  join(launch: Launch, mailbox: string, pid: number): Launch;
  /** Where the system keeps its shells apart, lets them list and signal these processes, which are theirs. */
  shareProcesses?(pids: () => number[]): void;
  /** Puts back any guard that a change from outside has undone. `pid` is a process inside. False if it cannot. */
  renewGuards(pid: number): Promise<boolean>;
  /** The folders in which its writes go to the project's private layer. */
  readonly layered?: string[];
  /** Call before `wrap`. Gives it that layer where the system can, and resolves to what will surprise its users. */
  openLayer?(): Promise<string[]>;
  /** Has the layer show what the person has changed since. Resolves to a warning, if one is due. `pid` is as for `join`. */
  refreshLayer?(pid: number): Promise<string | undefined>;
  /** The hidden folder around `path`, if the sandbox lacks it. The next refresh then gives it a layer. */
  wantLayer?(path: string): string | undefined;
  /** Opens `path` to the running sandbox, as `wider` has it. False if that takes a new one. `pid` is as for `join`. */
  widen?(wider: Policy, path: string, pid: number): Promise<boolean>;
  /** Call once the shell has ended. */
  release(): void;
}

export type PlatformMaker = (policy: Policy, scratch: ScratchFolders) => PlatformSandbox;
