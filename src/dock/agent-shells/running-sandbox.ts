import { type FSWatcher, watch } from "node:fs";
import { dirname, join } from "node:path";
import type { Confinement } from "../../protocol/terminals.ts";
import { describeGaps, type Gap, isWithin, type Policy, type Sandbox } from "../../sandbox/sandbox.ts";
import type { Command, Terminal } from "../../terminal/terminal.ts";
import { limitsMet, type Outcome, pathsNotMade } from "./sandbox-blocks.ts";

/** Commands that are likely meant to change the home folder for good. */
const MEANS_HOME = /(?:~|\$HOME|\$\{HOME\})\/\.|--(?:global|user)\b|\s-g\b|\b(?:cargo|gem|pipx|rustup|tool) install\b/;
const LAYER_NOTE =
  "What this shell writes in the home's hidden folders goes to a layer that is private to the project. It does not reach the person's real home, or their own tabs.";

/** A shell's sandbox for as long as it runs: it keeps up the guards and the layer, and explains what it blocks. */
export class RunningSandbox {
  /** What its agent ought to know about it. The list only grows. */
  readonly remarks: string[] = [];
  /** Why the command that the person has just run there may have failed. */
  blockedPerson: string | null = null;
  private terminal: Terminal | undefined;
  private holding = Promise.resolve(true);
  private isQueued = false;
  private refreshed: Promise<unknown> = Promise.resolve();
  private readonly guarded = new Set<string>();
  private readonly watchers = new Map<string, FSWatcher>();
  private examined: Command | undefined;
  private wasTyping = false;

  constructor(
    private readonly sandbox: Sandbox,
    private readonly confinement: Extract<Confinement, { sandboxed: true }>,
  ) {}

  /** Tells the agent, and the label's hover. */
  readonly tell = (sentence: string): void => {
    if (this.remarks.includes(sentence)) return;
    this.confinement.caveat = `${this.confinement.caveat ?? ""} ${sentence}`.trimStart();
    this.remarks.push(sentence);
  };

  readonly report = (gaps: Gap[]): void => {
    const sentence = describeGaps(gaps);
    if (!sentence) return;
    this.confinement.lacksGuards = true;
    this.tell(sentence);
  };

  /** Call once its shell has been started. */
  attach(terminal: Terminal): void {
    const { platform, policy } = this.sandbox;
    this.terminal = terminal;
    this.holding = platform.finishGuards(terminal.pid, this.report).then(
      () => true,
      () => false,
    );
    this.watchGuards(policy.guarded);
    terminal.on("change", () => this.followPerson(terminal));
    terminal.once("exit", () => {
      for (const watcher of this.watchers.values()) watcher.close();
      platform.release();
    });
  }

  /** Call before each command. Resolves to false if a guard on git's files has gone for good. */
  async renew(): Promise<boolean> {
    const [held] = await Promise.all([this.renewGuards(), this.refreshLayer()]);
    return held;
  }

  /** Opens `path` as `wider` has it. Resolves to false if that takes a new sandbox. */
  async widen(wider: Policy, path: string): Promise<boolean> {
    const { terminal } = this;
    if (!terminal || terminal.hasExited || !(await this.holding)) return false;
    if (!(await this.sandbox.platform.widen?.(wider, path, terminal.pid))) return false;
    if (!terminal.hasExited) this.watchGuards(wider.guarded.filter((guard) => isWithin(guard.path, path)));
    this.report(wider.gaps.filter((gap) => isWithin(gap.path, path)));
    return true;
  }

  /** If a command failed for want of a hidden folder in the home, the next one gets it. Returns the sentence that says so. */
  provideFolder(outcome: Outcome): string | undefined {
    const folders = new Set(pathsNotMade(outcome).flatMap((path) => this.sandbox.platform.wantLayer?.(path) ?? []));
    if (folders.size === 0) return undefined;
    return `The sandbox was the cause: ${[...folders].join(" and ")} could not be made in the home folder. It exists now, private to this project. Run the command again.`;
  }

  /** Said once in each shell, when it first matters. */
  noteLayerUse({ command, exitCode }: Outcome): void {
    const isDue = this.confinement.hasLayer && exitCode === 0 && MEANS_HOME.test(command);
    if (isDue && !this.remarks.includes(LAYER_NOTE)) this.remarks.push(LAYER_NOTE);
  }

  private refreshLayer(): Promise<unknown> {
    this.refreshed = this.refreshed.then(async () => {
      const { terminal } = this;
      const warning = terminal && !terminal.hasExited && (await this.sandbox.platform.refreshLayer?.(terminal.pid));
      if (warning) this.tell(warning);
    });
    return this.refreshed;
  }

  private renewGuards(): Promise<boolean> {
    // One look that has yet to begin serves every change so far.
    if (this.isQueued) return this.holding;
    this.isQueued = true;
    this.holding = this.holding.then((held) => {
      this.isQueued = false;
      const pid = this.terminal?.hasExited ? undefined : this.terminal?.shellPid;
      return held && (pid === undefined || this.sandbox.platform.renewGuards(pid));
    });
    return this.holding;
  }

  private watchGuards(guards: Policy["guarded"]): void {
    for (const { path } of guards) this.guarded.add(path);
    for (const folder of new Set(guards.map(({ path }) => dirname(path)))) {
      if (this.watchers.has(folder)) continue;
      try {
        const watcher = watch(
          folder,
          (_event, name) => this.guarded.has(join(folder, name ?? "")) && this.renewGuards(),
        );
        this.watchers.set(
          folder,
          watcher.on("error", () => {}),
        );
      } catch {
        // The check before each command remains.
      }
    }
  }

  /** The person's commands pass no gate, so the layer is refreshed as they begin a line. */
  private followPerson(terminal: Terminal): void {
    const isTyping = terminal.activity.kind === "typing";
    if (isTyping && !this.wasTyping) void this.refreshLayer();
    this.wasTyping = isTyping;
    const command = terminal.lastStarted;
    if (!command || command === this.examined) return;
    const before = this.blockedPerson;
    this.blockedPerson = null;
    if (command.hasEnded) {
      this.examined = command;
      if (command.owner === "person") this.blockedPerson = this.explainToPerson(terminal, command);
    }
    if (this.blockedPerson !== before) terminal.emit("change");
  }

  private explainToPerson(terminal: Terminal, { text, exitCode }: Command): string | null {
    const outcome = { command: text, output: terminal.outputTail()?.text ?? "", exitCode: exitCode ?? 0 };
    const provided = this.provideFolder(outcome);
    if (provided) void this.refreshLayer();
    const limits = limitsMet(this.confinement, outcome);
    if (provided || limits.length === 0) return provided ?? null;
    return `The sandbox may be the cause: ${limits.join("; ")}. A tab of your own has no sandbox.`;
  }
}
