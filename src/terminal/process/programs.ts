import { basename } from "node:path";
import { cut } from "../../common/text.ts";
import { shellName } from "../integration/dialects.ts";
import { findInnerShell, type InnerShell } from "../nested/inner-shell.ts";
import type { ShellStack } from "../nested/shell-stack.ts";
import type { InputWaits } from "../prompt/input-waits.ts";
import type { Foreground } from "./foreground.ts";
import { isInteractiveShell, type ProcessInfo, pathOf } from "./processes.ts";

const PROGRAM_CHARS = 30;

export interface Program {
  name: string;
  folder: string;
}

/** What would get a key now. */
export interface Receiver {
  /** Each is equal at two moments only if the same command has the terminal: with the same leader, or with all the same processes. */
  jobKey: string;
  processesKey: string;
  /** False if its processes cannot be seen. */
  isSeen: boolean;
  /** The ssh, bash or zsh that would pass the key on, also before ssh has logged in. */
  innerShell: InnerShell | undefined;
  /** What it leaves unread is taken back at its end, and so does not reach a shell. */
  returnsUnread: boolean;
}

/** Names what runs in a terminal, and where, from its shells' marks and its processes together. Every answer is fresh. */
export class Programs {
  constructor(
    private readonly shells: ShellStack,
    private readonly foreground: Foreground,
    private readonly waits: InputWaits,
    private readonly shellProgram: string,
  ) {}

  /** Another machine's processes cannot be seen, so there the command's first word stands in. */
  get name(): string {
    const { innermost, own } = this.shells;
    const { activity } = innermost;
    const shell = (innermost !== own && innermost.dialect?.name) || shellName(this.shellProgram);
    if (innermost.host === null) return this.process?.name ?? shell;
    const word = activity.kind === "running" && activity.command.split(/\s+/).find((one) => !one.includes("="));
    return word ? cut(basename(word), PROGRAM_CHARS) : shell;
  }

  /** The program's own, as after `cd web && npm start`. */
  get folder(): string {
    const { host, cwd, dialect } = this.shells.innermost;
    const pid = host === null ? this.process?.pid : undefined;
    // PowerShell's process stays in the folder that it started in.
    if (dialect?.name === "powershell" && pid === this.foreground.shellPid) return cwd;
    return (pid && pathOf(pid, "cwd")) || cwd;
  }

  /** A shell without marks shows its folder only through the system. */
  get shellFolder(): string {
    const { activity, cwd } = this.shells.innermost;
    return activity.kind === "unknown" || (activity.kind === "running" && this.isAtUnmarkedPrompt) ? this.folder : cwd;
  }

  /** A process can name itself, and some put their arguments in the name, so this goes by its file. */
  get discreet(): Program {
    const { process } = this;
    const file = basename((process && pathOf(process.pid, "exe")) ?? shellName(this.shellProgram));
    return {
      name: process && file.startsWith(process.name) ? process.name : file,
      folder: this.shells.innermost.host === null ? this.shellFolder : this.shells.own.cwd,
    };
  }

  get usurper(): string | undefined {
    const { standIn } = this.foreground;
    const isUnmarked = standIn && standIn.pid !== this.shells.innermost.carrierPid;
    return isUnmarked && this.waits.awaitsInput ? standIn.name : undefined;
  }

  get occupant(): string | undefined {
    const { kind } = this.shells.innermost.activity;
    if (kind === "exited") return undefined;
    const isBusy = (this.isRunning || kind === "starting") && !this.isAtUnmarkedPrompt;
    return isBusy ? this.name : this.foreground.backgroundJob?.name;
  }

  get receiver(): Receiver {
    const { foreground } = this;
    const shell = this.shells.innermost;
    const { everyProcess } = foreground;
    const keyOf = (processes: ProcessInfo[]): string =>
      JSON.stringify([shell.id, shell.lastStarted?.id, processes.map(({ pid, argv }) => [pid, argv])]);
    const hasOtherShell = everyProcess.some((one) => one.pid !== foreground.shellPid && isInteractiveShell(one));
    return {
      jobKey: keyOf([foreground.process ?? []].flat()),
      processesKey: keyOf(foreground.members),
      isSeen: everyProcess.length > 0,
      innerShell: findInnerShell(shell, foreground),
      returnsUnread: shell.channel.waitsAtEnd && !hasOtherShell,
    };
  }

  private get isRunning(): boolean {
    const { kind } = this.shells.innermost.activity;
    return kind === "running" || kind === "unknown";
  }

  /** None while a shell on this machine is at its prompt. */
  private get process(): ProcessInfo | undefined {
    return this.isRunning || this.shells.innermost.host !== null ? this.foreground.process : undefined;
  }

  /** At the prompt of a shell that sends no marks: dash, or the bash of an `exec bash`. */
  private get isAtUnmarkedPrompt(): boolean {
    const { activity, host } = this.shells.innermost;
    if (!this.foreground.isShell || host !== null) return false;
    if (activity.kind !== "running") return activity.kind === "unknown" || activity.kind === "starting";
    return this.usurper !== undefined && isInteractiveShell(this.foreground.process ?? { name: "", argv: [] });
  }
}
