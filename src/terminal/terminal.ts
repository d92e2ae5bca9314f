import { randomUUID } from "node:crypto";
import { EventEmitter } from "node:events";
import type { Activity, TerminalSize } from "../protocol/terminals.ts";
import { CommandHistory } from "./command/command-log.ts";
import { Bars } from "./command/command-ranges.ts";
import { shellKind } from "./integration/dialects.ts";
import { describeLaunch, type ShellSpec } from "./integration/launch.ts";
import { Mailbox } from "./integration/mailbox.ts";
import type { Mark } from "./integration/marks.ts";
import { Layer } from "./layer.ts";
import { Nesting } from "./nested/shell-stack.ts";
import { endSession } from "./process/end-session.ts";
import { Foreground } from "./process/foreground.ts";
import { Jobs } from "./process/jobs.ts";
import { ProgramLine } from "./prompt/program-line.ts";
import type { Prompt } from "./prompt/prompt.ts";
import type { Pty, PtyListener } from "./pty/pty.ts";
import { UnixPty } from "./pty/unix-pty.ts";
import { openWindowsPty } from "./pty/windows-pty.ts";
import { Screen, type ScreenOptions } from "./screen/screen.ts";
import type { ShellSession } from "./shell.ts";

export interface TerminalOptions {
  shell: ShellSpec;
  screen: ScreenOptions;
  /** A private folder for the shell's mailbox. */
  runFolder: string;
  /** A closed terminal whose screen and command history this one goes on with. */
  predecessor?: Terminal;
}

/** One shell on a pty. "change" follows every piece of output and every change of state. */
export class Terminal extends EventEmitter<{ change: []; exit: [] }> {
  readonly id = `t-${randomUUID().slice(0, 8)}`;
  readonly options: Omit<TerminalOptions, "predecessor">;
  readonly screen: Screen;
  readonly bars: Bars;
  readonly nesting: Nesting;
  readonly programLine: ProgramLine;
  readonly foreground: Foreground;
  readonly jobs: Jobs;
  /** The shell's exported variables, once it has ended. */
  exports = "";
  /** What the person has renamed its tab to. */
  name: string | undefined;
  private readonly mailbox: Mailbox;
  private readonly pty: Pty;
  private closing: Promise<void> | undefined;

  constructor({ predecessor, ...options }: TerminalOptions) {
    super();
    this.options = options;
    const { shell } = options;
    this.screen = predecessor?.screen ?? new Screen(options.screen);
    predecessor?.screen.startNewShell();
    this.bars = predecessor?.bars ?? new Bars(this.screen);
    this.mailbox = new Mailbox(shell.mailboxParent ?? options.runFolder, shell);
    this.pty = this.spawn({ onOutput: (bytes) => this.onOutput(bytes), onExit: (code) => this.onExit(code) });
    this.programLine = new ProgramLine(this.screen);
    const { pty, screen, bars, programLine, mailbox } = this;
    const parts = { pty, screen, bars, programLine };
    const commands = predecessor?.session.commands ?? new CommandHistory();
    const own = new Layer(parts, mailbox, { kind: shellKind(shell.program), cwd: shell.cwd, commands });
    this.foreground = new Foreground(pty, screen, () => this.layer);
    this.jobs = new Jobs(pty.pid, () => this.foreground.shellPid);
    this.nesting = new Nesting(parts, own, this.foreground);
    if (shell.wrap && shellKind(shell.program)) this.prompt.holdEarlyKeys();
    this.screen.on("reply", this.onReply).on("replaced", this.onReplaced);
    this.nesting.on("change", () => this.emit("change"));
  }

  /** The innermost shell with marks: the terminal's own, unless integration has followed the person into another. */
  get layer(): Layer {
    return this.nesting.innermost;
  }

  get prompt(): Prompt {
    return this.layer.prompt;
  }

  get session(): ShellSession {
    return this.layer.session;
  }

  /** The shell's exported variables at its last prompt. */
  get currentExports(): string {
    return this.closing || this.hasExited ? this.exports : this.mailbox.readExports();
  }

  get pid(): number {
    return this.pty.pid;
  }

  get mailboxPath(): string {
    return this.mailbox.path;
  }

  get activity(): Activity {
    return this.session.activity;
  }

  get hasExited(): boolean {
    return this.prompt.state.phase === "exited";
  }

  /** At an empty prompt, with no job in the background. */
  get isUnused(): boolean {
    return this.activity.kind === "idle" && !this.jobs.sample;
  }

  /** The person has begun a line in the running program, which an agent's input would join. */
  get hasPersonsDraft(): boolean {
    return this.layer.input.hasPersonsDraft || this.programLine.hasDraft;
  }

  /** Input from the agent for the command that it follows. */
  sendToCommand(text: string): void {
    if (!this.session.commands.followed) throw new Error("The agent follows no command here");
    this.layer.input.write("agent", Buffer.from(text));
  }

  resize(size: TerminalSize): void {
    const { cols, rows } = this.screen.size;
    if (this.closing || (cols === size.cols && rows === size.rows)) return;
    this.screen.resize(size);
    this.session.commands.followed?.output.resize(size.cols);
    this.pty.resize(size);
  }

  giveWay(): void {
    this.pty.giveWay();
  }

  /** Ends the shell and its jobs. */
  close(): Promise<void> {
    // Now, because a hang-up can end the shell halfway through writing them again.
    if (!this.closing && !this.hasExited) this.exports = this.mailbox.readExports();
    this.closing ??= endSession(this.pty, this, this.options.shell.role);
    return this.closing;
  }

  private spawn(listener: PtyListener): Pty {
    const { shell } = this.options;
    const { size } = this.screen;
    try {
      const plain = describeLaunch(shell, this.mailbox.path);
      const launch = shell.wrap?.(plain, this.mailbox.path) ?? plain;
      return process.platform === "win32"
        ? openWindowsPty(launch, size, listener)
        : new UnixPty(launch, size, listener);
    } catch (error) {
      this.mailbox.dispose();
      throw error;
    }
  }

  private readonly onReply = (text: string): void => this.layer.input.write("emulator", Buffer.from(text));

  /** A finished command whose end was cleared away gets no new end: the part above would pass for its last lines. */
  private readonly onReplaced = (): void => {
    const output = this.session.latestRun?.output;
    if (output?.isOpen) output.afterClear();
  };

  private onOutput(bytes: Buffer): void {
    this.nesting.onOutput(bytes, (mark) => this.onOwnMark(mark));
    this.emit("change");
  }

  private onOwnMark({ kind }: Mark): void {
    if (kind === "start") this.foreground.noteCommandStart();
    if (kind === "prompt" && this.options.shell.role === "agent") this.jobs.notePrompt();
    if (kind !== "hello") return;
    this.mailbox.forgetSecret();
    this.foreground.noteShell(this.options.shell.program);
    this.prompt.releaseEarlyKeys();
  }

  private onExit(code: number): void {
    if (!this.closing) this.exports = this.mailbox.readExports();
    this.mailbox.dispose();
    this.screen.off("reply", this.onReply).off("replaced", this.onReplaced);
    this.nesting.onExit(code);
    this.emit("exit");
  }
}
