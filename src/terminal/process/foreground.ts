import type { Pty } from "../pty/pty.ts";
import { describeProcess, isInteractiveShell, type ProcessInfo, processTree, sessionMembers } from "./processes.ts";

/** The processes on one pty: its shell, the job that has the terminal, and those behind it. Every answer is fresh. */
export class Foreground {
  private shell: ProcessInfo | undefined;
  /** The sandbox's own processes, and helpers that a start-up file let loose. Neither is anybody's work. */
  private baseline: Set<number> | undefined;
  /** PowerShell has no job control, so its programs stay in its own group. Those that ran at its last prompt are jobs. */
  private jobsInGroup: number[] = [];

  constructor(private readonly pty: Pty) {}

  /** Call when the shell first speaks. In a sandbox it is not the pty's first process, but the first there with its name. */
  noteShell(program: string): void {
    const tree = this.everyProcess;
    this.shell ??= tree.find(({ argv }) => argv[0] === program) ?? tree[0];
  }

  /** Call at a prompt. Whatever runs at the first one is no command's doing. */
  noteBaseline(): void {
    this.baseline ??= new Set(this.pidsEndingWithShell());
  }

  /** Call at a prompt of PowerShell's. */
  noteJobsInGroup(): void {
    this.jobsInGroup = this.members.flatMap(({ pid, group }) => (pid === group ? [] : pid));
  }

  get shellPid(): number | undefined {
    return this.shell?.pid;
  }

  /** Whether a process has the arguments that the shell started with, as it and its subshells do. */
  runsLikeShell(argv: string[] | undefined): boolean {
    return argv?.join() === this.shell?.argv.join();
  }

  /** All that runs in this terminal, on nested ones too, each after its parent. */
  get everyProcess(): ProcessInfo[] {
    return processTree(this.pty.pid);
  }

  /** The processes of the job that has the terminal. */
  get members(): ProcessInfo[] {
    const foreground = this.pty.foregroundGroup();
    return this.everyProcess.filter(({ group }) => group === foreground);
  }

  /** The one that stands for that job. */
  get process(): ProcessInfo | undefined {
    const group = this.pty.foregroundGroup();
    // The first program of a pipeline leads the group, and may be the first to end.
    const leader = group === undefined ? undefined : (describeProcess(group) ?? this.members[0]);
    if (leader?.name !== "pwsh") return leader;
    const others = [leader, ...this.jobsInGroup.flatMap(processTree)].map(({ pid }) => pid);
    return this.members.find(({ pid }) => !others.includes(pid)) ?? leader;
  }

  /** False also where the platform cannot tell. */
  get isShell(): boolean {
    return this.pty.foregroundGroup() === (this.shellPid ?? this.pty.pid);
  }

  /** A program that the shell has `exec`ed, or another interactive shell. */
  get standIn(): ProcessInfo | undefined {
    const { process, shell } = this;
    if (!process || !shell || this.runsLikeShell(process.argv)) return undefined;
    return process.pid === shell.pid || isInteractiveShell(process) ? process : undefined;
  }

  /** A program in the background, or suspended, behind the prompt of the terminal's shell or of one nested in it. */
  get backgroundJob(): ProcessInfo | undefined {
    const { everyProcess } = this;
    const shell = everyProcess.find(({ pid }) => pid === this.shellPid) ?? everyProcess[0];
    if (!shell) return undefined;
    const job = everyProcess.find(({ pid }) => this.jobsInGroup.includes(pid));
    return (
      job ??
      everyProcess.slice(everyProcess.indexOf(shell)).find(
        (one) =>
          one.session === shell.session &&
          one.group !== shell.group &&
          one.group !== shell.foregroundGroup &&
          // One that has ended, and has yet to be collected, has no arguments.
          one.argv.length > 0 &&
          !(isInteractiveShell(one) && processTree(one.pid).some(({ group }) => group === shell.foregroundGroup)),
      )
    );
  }

  /** A job or a daemon that the commands of an agent's shell have left running, and that would end with it. */
  get leftRunning(): ProcessInfo | undefined {
    const family = processTree(this.shellPid ?? this.pty.pid);
    const job = family.findLast(({ group }) => group !== family[0]?.group);
    const { baseline } = this;
    if (job || !baseline) return job;
    const isDaemon = (pid: number): boolean => !baseline.has(pid) && !family.some((one) => one.pid === pid);
    return this.pidsEndingWithShell()
      .filter(isDaemon)
      .flatMap((pid) => describeProcess(pid) ?? [])
      .at(-1);
  }

  /** For each group of processes that the commands of an agent's shell have started, the first. */
  get jobs(): ProcessInfo[] {
    const shellGroup = describeProcess(this.shellPid ?? this.pty.pid)?.group;
    const pids = this.pidsEndingWithShell().filter((pid) => !this.baseline?.has(pid));
    const others = pids
      .flatMap((pid) => describeProcess(pid) ?? [])
      .filter(({ group, argv }) => group !== shellGroup && argv.length > 0);
    return others.filter((one) => others.find(({ group }) => group === one.group) === one);
  }

  /** A sandbox adopts every daemon. Without one, those that leave the session also outlive the shell. */
  private pidsEndingWithShell(): number[] {
    const isWrapped = (this.shellPid ?? this.pty.pid) !== this.pty.pid;
    return (isWrapped ? this.everyProcess : sessionMembers(this.pty.pid)).map(({ pid }) => pid);
  }
}
