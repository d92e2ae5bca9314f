import { randomUUID } from "node:crypto";
import { EventEmitter } from "node:events";
import type { Activity, Bar, CommandLocation, CommandOutput, Owner, TerminalSize } from "../protocol/terminals.ts";
import { CapturedCommands, type Command } from "./command/command.ts";
import { CommandRanges } from "./command/command-ranges.ts";
import { Tap } from "./command/tap.ts";
import { dialectOf, type ShellDialect } from "./integration/dialects.ts";
import { describeLaunch, pathsOf, type ShellSpec } from "./integration/launch.ts";
import { Mailbox } from "./integration/mailbox.ts";
import type { Mark } from "./integration/marks.ts";
import type { ShellPaths } from "./integration/shell-paths.ts";
import { ShellStack } from "./nested/shell-stack.ts";
import { type Attempt, BUSY_WAIT_MS, type Obstacle, Offering } from "./offering.ts";
import { type TerminalPlatform, terminalPlatform } from "./platform.ts";
import { endSession } from "./process/end-session.ts";
import { Foreground } from "./process/foreground.ts";
import { pathOf } from "./process/processes.ts";
import { type Program, Programs, type Receiver } from "./process/programs.ts";
import { InputWaits } from "./prompt/input-waits.ts";
import { keyBytes } from "./prompt/keys.ts";
import { Resizing } from "./prompt/resizing.ts";
import type { PersonsLine } from "./prompt/typing.ts";
import type { Pty } from "./pty/pty.ts";
import { Screen, type ScreenOptions, type Tail } from "./screen/screen.ts";
import { Shell } from "./shell.ts";

// This file is all that the rest of the host may import from `terminal/`.
export { Command } from "./command/command.ts";
export { Output, type OutputCursor } from "./command/output.ts";
export { readLoginEnvironment } from "./integration/login-environment.ts";
export { PipedProgram } from "./process/piped-program.ts";
export { describeProcess } from "./process/processes.ts";
export { Watchdog } from "./process/watchdog.ts";
export { isHiddenInputOn } from "./prompt/hidden-input.ts";
export {
  type Attempt,
  BUSY_WAIT_MS,
  dialectOf,
  type Obstacle,
  type Program,
  type Receiver,
  type ShellSpec,
  type Tail,
  type Tap,
  type TerminalPlatform,
  terminalPlatform,
};

export interface TerminalOptions {
  shell: ShellSpec;
  screen: ScreenOptions;
  /** A private folder for the shell's mailbox. */
  runFolder: string;
  /** A closed terminal whose screen and commands this one goes on with. */
  predecessor?: Terminal;
  /** This machine's, unless given. */
  platform?: TerminalPlatform;
}

/** What a new shell can go on from. */
export interface ShellState {
  cwd: string;
  dialect: ShellDialect | undefined;
  /** Its exported variables, as a script in that dialect. */
  exports: string;
  /** They were saved on its way out, and not only at its last prompt. */
  savedOnExit: boolean;
}

/** Keeps a copy of the screen. Output comes just before the terminal applies it. */
export interface Mirror {
  onOutput(text: string): void;
  onResize(): void;
  /** The shell has drawn its prompt. */
  onPrompt?(): void;
  onBars(latestOwner: Owner | undefined): void;
}

/** A shell on a pty, and its screen. "change" follows every piece of output and every change of state. */
export class Terminal extends EventEmitter<{ change: []; prompt: []; exit: [] }> {
  readonly id = `t-${randomUUID().slice(0, 8)}`;
  readonly spec: ShellSpec;
  readonly scrollback: number;
  /** If not, what runs in it and whether that hides its input are known only from marks and from the screen. */
  readonly isTransparent: boolean;
  /** What the person has renamed its tab to. */
  name: string | undefined;
  private readonly screen: Screen;
  private readonly ranges: CommandRanges;
  private readonly captured: CapturedCommands;
  private readonly mailbox: Mailbox;
  private readonly paths: ShellPaths;
  private readonly pty: Pty;
  private readonly shells: ShellStack;
  private readonly foreground: Foreground;
  private readonly waits: InputWaits;
  private readonly programs: Programs;
  private readonly offering: Offering;
  private readonly resizing: Resizing;
  /** Set once the mailbox can no longer be trusted to hold them. */
  private finalExports: string | undefined;
  private closing: Promise<void> | undefined;

  constructor({ shell: spec, predecessor, platform = terminalPlatform(), ...options }: TerminalOptions) {
    super();
    this.spec = spec;
    this.scrollback = options.screen.scrollback;
    this.isTransparent = platform.isTransparent;
    this.screen = predecessor?.screen ?? new Screen(options.screen);
    predecessor?.screen.startNewShell();
    this.ranges = predecessor?.ranges ?? new CommandRanges(this.screen);
    this.captured = predecessor?.captured ?? new CapturedCommands();
    this.mailbox = new Mailbox(spec.mailboxParent ?? options.runFolder, spec, platform);
    this.paths = pathsOf(spec.program, platform);
    this.pty = this.spawn(platform);
    const { pty, screen, ranges, captured, isTransparent } = this;
    const deps = { pty, screen, ranges, captured, isTransparent };
    const own = new Shell(deps, this.mailbox, dialectOf(spec.program), spec.cwd);
    own.lastFollowed = predecessor?.lastFollowed;
    if (spec.wrap && own.dialect) own.prompt.holdEarlyKeys();
    this.foreground = new Foreground(this.pty);
    this.waits = new InputWaits(this.pty, this.screen, this.foreground, () => this.shell);
    this.shells = new ShellStack(deps, own, this.foreground, this.waits).on("change", () => this.emit("change"));
    this.programs = new Programs(this.shells, this.foreground, this.waits, spec.program);
    this.offering = new Offering(this, this.shells, this.foreground, this.waits, this.programs);
    this.resizing = new Resizing({
      screen,
      resizePty: (size) => pty.resize(size),
      resizeScreen: (size) => {
        screen.resize(size);
        this.running?.output.resize(size.cols);
      },
      print: (text) => this.onText(text),
      willRedraw: () => this.shell.redrawsOnResize,
    });
    this.screen.on("reply", this.onReply).on("replaced", this.onReplaced);
  }

  // The agent's commands. Only `access/` and the doctor's own trial may type them.

  /** Has the shell's line editor run `text`, once the prompt is free. */
  run(text: string, attempt: Attempt): Promise<Command | Obstacle> {
    return this.offering.run(text, attempt);
  }

  /** Waits as `run` would, and types nothing. */
  awaitFreePrompt(attempt: Attempt): Promise<Obstacle | undefined> {
    return this.offering.awaitFreePrompt(attempt);
  }

  /** The last command could not be handed to the shell. */
  get isGateStuck(): boolean {
    return this.shell.prompt.isGateStuck && !this.hasExited;
  }

  /** Resolves to whether the shell got past its start-up files and prompt hooks. These may be slow, through nobody's fault. */
  awaitStartUp(signal: AbortSignal): Promise<boolean> {
    return this.offering.awaitStartUp(signal);
  }

  /** The running command, captured from now on if it is the person's. */
  followRunning(): Command {
    return this.shell.followRunning();
  }

  /** Captures the running command for an agent that only reads it. */
  observeRunning(): void {
    this.shell.observeRunning();
  }

  stopObserving(command: Command): void {
    if (!command.isFollowed) this.captured.remove(command);
  }

  /** What programs print here from now on, as plain text. */
  tap(onOutput: (chars: number) => void): Tap {
    const source = { promptState: () => this.shell.prompt.state, hasJobs: () => this.occupant !== undefined };
    return new Tap(this.screen, source, onOutput);
  }

  /** Input from the agent for the command that it follows: text, or a key by its name. */
  send(stroke: { text: string } | { key: string }): void {
    if (!this.followed) throw new Error("The agent follows no command here");
    const bytes = "text" in stroke ? stroke.text : keyBytes(stroke.key, this.screen.applicationCursor);
    this.shell.prompt.input.write("agent", Buffer.from(bytes));
  }

  /** The agent's own command that has not ended. */
  get agentCommand(): Command | undefined {
    return this.shell.agentCommand;
  }

  /** The running command, if the agent started it or has sent it input. */
  get followed(): Command | undefined {
    return this.shell.followed;
  }

  /** The command that has not ended, whoever's it is. */
  get running(): Command | undefined {
    return this.shell.current;
  }

  /** With those that lead to a nested shell. */
  get runningIds(): string[] {
    return this.shells.all.flatMap(({ current }) => current?.id ?? []);
  }

  get lastFollowed(): Command | undefined {
    return this.shell.lastFollowed;
  }

  /** Whoever's it is. */
  get lastStarted(): Command | undefined {
    return this.shell.lastStarted;
  }

  findCaptured(commandId: string): Command | undefined {
    return this.captured.find(commandId);
  }

  // The person.

  type(keys: Buffer): void {
    this.running?.noteKeys(keys.toString());
    this.shell.prompt.type(keys);
  }

  /**
   * Has the line editor take `text` as the person's own unsent line. Typed as keys, it could set off a binding or be
   * read as vi's commands. Only the person's click may lead here.
   */
  putAtPrompt(text: string): Promise<Obstacle | undefined> {
    return this.offering.putAtPrompt(text);
  }

  get personsLine(): PersonsLine {
    const { typing, state } = this.shell.prompt;
    return typing.lineIn(state);
  }

  /** How many times they have typed in the present shell. */
  get strokes(): number {
    return this.shell.prompt.typing.strokes;
  }

  /** The program that `integrateInnerShell` would go into: "ssh", "bash" or "zsh". */
  get innerShell(): string | undefined {
    return this.shells.candidate?.program;
  }

  /** Types the set-up into it. Only the person's click may lead here. */
  integrateInnerShell(): Promise<void> {
    return this.shells.integrate();
  }

  // The shell: the terminal's own, unless integration has followed the person into another.

  get activity(): Activity {
    return this.shell.activity;
  }

  get hasExited(): boolean {
    return this.shell.prompt.state.phase === "exited";
  }

  /** As its last mark gave it. */
  get cwd(): string {
    return this.shell.cwd;
  }

  /** The same, but also for a shell without marks. */
  get folder(): string {
    return this.programs.shellFolder;
  }

  /** The other machine that it runs on. */
  get host(): string | null {
    return this.shell.host;
  }

  /** Undefined once a nested shell is known to be out of reach. */
  get shellId(): string | undefined {
    return this.shell.channel.isOpen ? this.shell.id : undefined;
  }

  /** Equal at two moments only in the same shell and folder. A symlink can lead somewhere new under the same name. */
  get placeKey(): string {
    const pid = this.shell.carrierPid ?? this.shellPid;
    return `${this.shell.id}\0${this.cwd}\0${pid && pathOf(pid, "cwd")}`;
  }

  /** As of its last prompt, or its end. */
  saveShellState(): ShellState {
    const { cwd, dialect, savedOnExit } = this.shell;
    return { cwd, dialect, savedOnExit, exports: this.finalExports ?? this.mailbox.readExports() };
  }

  // What runs in it. Each answer is read afresh from the system.

  get program(): Program {
    return { name: this.programs.name, folder: this.programs.folder };
  }

  /** The same for a tab that is not shared: it gives away neither arguments nor where ssh has led. */
  get discreetProgram(): Program {
    return this.programs.discreet;
  }

  /** A program that closing the terminal would end. Where the platform cannot tell, there is one. */
  get occupant(): string | undefined {
    return this.programs.occupant;
  }

  /** A job or a daemon that the commands of an agent's shell have left running. */
  get leftRunning(): string | undefined {
    return this.foreground.leftRunning?.name;
  }

  /** The command line of each job and daemon in an agent's shell, the one in the foreground too. */
  get commandsRunning(): string[] {
    return this.hasExited ? [] : this.foreground.jobs.map(({ argv }) => argv.join(" "));
  }

  /** A program that stands where the integrated shell stood, and sends no marks. */
  get usurper(): string | undefined {
    return this.programs.usurper;
  }

  get receiver(): Receiver {
    return this.programs.receiver;
  }

  get awaitsInput(): boolean {
    return this.waits.awaitsInput;
  }

  /** The cursor stands after some text. */
  get showsQuestion(): boolean {
    return this.waits.showsQuestion;
  }

  /** Whether the program has asked something, and waits for the answer. */
  lookForQuestion(): boolean {
    return this.waits.lookForQuestion();
  }

  /** Whether it is at a password prompt, or takes other input that it does not show. */
  lookForHiddenInput(): boolean {
    return this.waits.lookForHiddenInput();
  }

  /** Of the pty's first process, which is the sandbox if there is one. */
  get pid(): number {
    return this.pty.pid;
  }

  get shellPid(): number | undefined {
    return this.foreground.shellPid;
  }

  get everyPid(): number[] {
    return this.hasExited ? [] : this.foreground.everyProcess.map(({ pid }) => pid);
  }

  get mailboxPath(): string {
    return this.mailbox.path;
  }

  // The screen.

  get size(): TerminalSize {
    return this.screen.size;
  }

  get title(): string {
    return this.screen.title;
  }

  get isFullScreen(): boolean {
    return this.screen.isAlternate;
  }

  /** With the scrollback, and unwrapped. */
  lines(): string[] {
    return this.screen.lines();
  }

  lineBeforeCursor(): string {
    return this.screen.lineBeforeCursor();
  }

  /** Without marks a command's output may begin above the screen, so this goes on there, as far as the last clearing. */
  screenTail(): Tail {
    const { screen } = this;
    const top = this.activity.kind === "unknown" ? 0 : screen.lineStart(screen.topRow);
    return screen.tail(Math.max(top, screen.firstRowSinceClear), screen.lastRow);
  }

  /** Of `lastStarted`, unless that has been cleared away. */
  outputTail(): Tail | undefined {
    return this.shell.outputRows?.tail();
  }

  /** The oldest first. */
  get commandsOnScreen(): Command[] {
    return this.ranges.commands;
  }

  get bars(): Bar[] {
    return this.ranges.bars;
  }

  get hasHadAgent(): boolean {
    return this.ranges.hasHadAgent;
  }

  locate(commandId: string): CommandLocation {
    return !this.ranges.isOnScreen(commandId) ? "scrolled-away" : this.isFullScreen ? "covered" : "found";
  }

  /** For the person to copy. It need not have been captured. */
  printedOutput(commandId: string): CommandOutput | null {
    return this.ranges.outputOf(commandId);
  }

  /** The same for an agent: null where it could hold another command's lines. */
  ownOutput(commandId: string): CommandOutput | null {
    return this.ranges.outputOf(commandId, true);
  }

  /** `text` brings a fresh emulator to this screen's state, but for an escape sequence whose end has yet to come. */
  takePicture(withScrollback: boolean): { text: string; openSequence: string } {
    return { text: this.screen.takePicture(withScrollback), openSequence: this.screen.openSequence };
  }

  /** Returns the function that ends the mirroring. */
  addMirror(mirror: Mirror): () => void {
    const onOutput = (text: string): void => mirror.onOutput(text);
    const onResize = (): void => mirror.onResize();
    const onBars = (): void => mirror.onBars(this.ranges.latestOwner);
    const onPrompt = (): void => mirror.onPrompt?.();
    this.on("prompt", onPrompt);
    this.screen.on("output", onOutput).on("resize", onResize);
    this.ranges.on("change", onBars);
    return () => {
      this.off("prompt", onPrompt);
      this.screen.off("output", onOutput).off("resize", onResize);
      this.ranges.off("change", onBars);
    };
  }

  clear(): void {
    this.ranges.clearScreen();
  }

  resize(size: TerminalSize): void {
    if (!this.closing) this.resizing.request(size);
  }

  /** If it is flooding, lets another terminal's echo go first. */
  giveWay(): void {
    this.pty.giveWay();
  }

  /** Ends the shell and its jobs. */
  close(): Promise<void> {
    // Now, because a hang-up can end the shell halfway through writing them again.
    this.finalExports ??= this.mailbox.readExports();
    if (this.running) this.running.wasEndedByPerson = true;
    this.resizing.stop();
    this.closing ??= endSession(this.pty, this, this.spec.role);
    return this.closing;
  }

  private get shell(): Shell {
    return this.shells.innermost;
  }

  private spawn(platform: TerminalPlatform): Pty {
    const { spec, mailbox, size } = this;
    const listener = { onOutput: (bytes: Buffer) => this.onOutput(bytes), onExit: (code: number) => this.onExit(code) };
    try {
      const plain = describeLaunch(spec, mailbox.path, platform);
      const launch = spec.wrap?.(plain, mailbox.path) ?? plain;
      return platform.openPty(launch, size, listener);
    } catch (error) {
      mailbox.dispose();
      throw error;
    }
  }

  private onOutput(bytes: Buffer): void {
    for (const piece of this.shells.own.scanner.scan(bytes)) {
      if (typeof piece === "string") this.resizing.write(piece);
      else this.onOwnMark(piece);
    }
    this.emit("change");
  }

  private onText(text: string): void {
    const { own } = this.shells;
    if (this.shell !== own) return this.shells.passInwards(text);
    this.screen.write(text);
    own.current?.write(text);
    if (own.dialect?.hasOwnConsole || !this.isTransparent) own.prompt.noteLateOutput();
  }

  private onOwnMark(mark: Mark): void {
    const { own } = this.shells;
    this.resizing.catchUp();
    this.shells.noteSpeaker(mark);
    if (mark.kind === "start") this.waits.noteCommandStart();
    if (mark.kind === "prompt" && this.spec.role === "agent") this.foreground.noteBaseline();
    if (mark.kind === "prompt" && own.dialect?.name === "powershell") this.foreground.noteJobsInGroup();
    if (mark.kind === "hello") {
      this.mailbox.forgetSecret();
      this.foreground.noteShell(this.spec.program);
      own.prompt.dropEarlyInterrupt();
      own.prompt.releaseEarlyKeys();
    }
    own.onMark("cwd" in mark && mark.cwd ? { ...mark, cwd: this.paths.fromShell(mark.cwd) } : mark);
    if (mark.kind === "ready") this.emit("prompt");
  }

  private onExit(code: number): void {
    this.resizing.catchUp();
    this.finalExports ??= this.mailbox.readExports();
    this.mailbox.dispose();
    this.screen.off("reply", this.onReply).off("replaced", this.onReplaced);
    this.shells.leave(0, code);
    this.shells.own.onExit(code);
    this.screen.releaseFromProgram();
    this.emit("exit");
  }

  private readonly onReply = (text: string): void => this.shell.prompt.input.write("emulator", Buffer.from(text));

  /** A finished command whose end was cleared away gets no new end: the part above would pass for its last lines. */
  private readonly onReplaced = (): void => {
    const { outputRows } = this.shell;
    if (outputRows?.isOpen) outputRows.afterClear();
  };
}
