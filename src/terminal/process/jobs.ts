import { describeProcess, type ProcessInfo, processTree, sessionMembers } from "./processes.ts";

/** What the commands of an agent's shell have left running, and would end with it. */
export class Jobs {
  /** The sandbox's own processes, and helpers that a start-up file let loose. Neither is anybody's work. */
  private fixtures: Set<number> | undefined;

  constructor(
    private readonly ptyPid: number,
    private readonly shellPid: () => number | undefined,
  ) {}

  notePrompt(): void {
    this.fixtures ??= new Set(this.everyPid());
  }

  /** One of them, if there is any. */
  get sample(): ProcessInfo | undefined {
    const family = processTree(this.shellPid() ?? this.ptyPid);
    const job = family.findLast(({ group }) => group !== family[0]?.group);
    const { fixtures } = this;
    if (job || !fixtures) return job;
    const isDaemon = (pid: number): boolean => !fixtures.has(pid) && !family.some((one) => one.pid === pid);
    return this.everyPid()
      .filter(isDaemon)
      .flatMap((pid) => describeProcess(pid) ?? [])
      .at(-1);
  }

  /** A sandbox adopts every daemon. Without one, those that leave the session also outlive the shell. */
  private everyPid(): number[] {
    const isWrapped = (this.shellPid() ?? this.ptyPid) !== this.ptyPid;
    return (isWrapped ? processTree(this.ptyPid) : sessionMembers(this.ptyPid)).map(({ pid }) => pid);
  }
}
