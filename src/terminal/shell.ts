import { randomUUID } from "node:crypto";
import { hostname } from "node:os";
import type { Activity, Owner } from "../protocol/terminals.ts";
import { type CapturedCommands, Command } from "./command/command.ts";
import type { CommandRanges } from "./command/command-ranges.ts";
import type { ShellDialect } from "./integration/dialects.ts";
import type { Channel } from "./integration/mailbox.ts";
import { type Mark, MarkScanner } from "./integration/marks.ts";
import { hasSilentRead, looksLikePasswordPrompt } from "./prompt/hidden-input.ts";
import { LOAD_KEY } from "./prompt/keys.ts";
import { Prompt } from "./prompt/prompt.ts";
import type { Pty } from "./pty/pty.ts";
import { LineSpan } from "./screen/line-span.ts";
import { ENTER_FULL_SCREEN, LEAVE_FULL_SCREEN, type Screen } from "./screen/screen.ts";

/** What the shells of one terminal share. */
export interface ShellDeps {
  pty: Pty;
  screen: Screen;
  ranges: CommandRanges;
  captured: CapturedCommands;
  /** The system shows the terminal's mode. */
  isTransparent: boolean;
}

/** Follows one shell through its marks. Each has its own secret, prompt and commands, so no shell speaks for another. */
export class Shell {
  readonly id = randomUUID();
  readonly prompt: Prompt;
  scanner: MarkScanner;
  /** The machine that it runs on, if that is not this one. */
  host: string | null = null;
  /** What that machine calls itself. */
  hostname = hostname();
  /** For a nested shell, the process here without which it is gone: itself, or the ssh that leads to it. */
  carrierPid: number | undefined;
  /** It saved its folder and variables on its way out, and not only at its last prompt. */
  savedOnExit = false;
  /** The latest command that started, and the rows of its output. */
  lastStarted: Command | undefined;
  outputRows: LineSpan | undefined;
  /** The latest command that the agent ran or sent input to. */
  lastFollowed: Command | undefined;
  /** The command that has not ended, whoever's it is. */
  current: Command | undefined;
  private isBetweenHiddenMarks = false;

  constructor(
    protected readonly deps: ShellDeps,
    readonly channel: Channel,
    /** Undefined for a shell without integration. */
    public dialect: ShellDialect | undefined,
    public cwd: string,
    outer?: Shell,
  ) {
    this.scanner = new MarkScanner(channel.secret);
    this.prompt = new Prompt(deps.pty, deps.screen, channel, dialect, outer?.prompt);
  }

  /** The current command, if the agent is following it. */
  get followed(): Command | undefined {
    return this.current?.isFollowed ? this.current : undefined;
  }

  get agentCommand(): Command | undefined {
    return this.current?.owner === "agent" ? this.current : undefined;
  }

  get activity(): Activity {
    const { state } = this.prompt;
    if (this.agentCommand) return { kind: "running", owner: "agent", command: this.agentCommand.text };
    switch (state.phase) {
      case "starting":
        return { kind: "starting" };
      case "plain":
        return { kind: "unknown" };
      case "exited":
        return { kind: "exited", code: state.code };
      case "running":
        return { kind: "running", owner: "person", command: this.lastStarted?.text ?? "" };
      default:
        return { kind: state.phase === "continuing" || (state.phase === "prompt" && state.draft) ? "typing" : "idle" };
    }
  }

  /** ConPTY, which is not transparent, draws the whole screen again by itself. */
  get redrawsOnResize(): boolean {
    const { screen, isTransparent } = this.deps;
    const isEditing = ["prompt", "continuing"].includes(this.prompt.state.phase) && !screen.isAlternate;
    return isEditing && isTransparent && this.dialect?.redrawsPrompt === true;
  }

  /** Hidden input that the terminal's mode does not give away: PowerShell's own, and all where there is no mode to see. */
  get showsPasswordPrompt(): boolean {
    if (this.isBetweenHiddenMarks) return true;
    const { pty, screen, isTransparent } = this.deps;
    if (isTransparent && !this.dialect?.hasOwnConsole) return false;
    if (!["starting", "running", "plain"].includes(this.prompt.state.phase)) return false;
    if (!isTransparent && hasSilentRead(this.current?.text ?? "")) return true;
    return pty.lineMode()?.echo !== true && looksLikePasswordPrompt(screen.lineBeforeCursor());
  }

  /** The line editor has taken the agent's command, or has started the person's. */
  begin(owner: Owner, text: string): Command {
    // Among lines that the person pastes together, one can start with no end marked for the last.
    this.current?.end(undefined);
    const command = new Command(owner, text, this.deps.screen.size.cols);
    this.current = command;
    this.deps.ranges.add(command);
    if (owner === "agent") this.follow(command);
    return command;
  }

  /** The running command, captured from now on if it is the person's. What it leaves unread is taken back at its end. */
  followRunning(): Command {
    const command = this.current;
    if (!command) throw new Error("No command is running");
    if (command.isFollowed) return command;
    command.output.resize(this.deps.screen.size.cols);
    this.follow(command);
    this.channel.stopAtGate();
    if (this.channel.waitsAtEnd) this.prompt.input.beginTracking();
    return command;
  }

  /** Captures the running command, beginning with what is left of its output on the screen. The shell notices nothing. */
  observeRunning(): void {
    const { current: command, outputRows } = this;
    if (!command || command.isCaptured) return;
    const { screen, captured } = this.deps;
    captured.add(command);
    command.output.resize(screen.size.cols);
    if (screen.isAlternate) return command.output.write(ENTER_FULL_SCREEN);
    const shown = screen.lines(outputRows?.first, screen.cursorLine).join("\n");
    command.output.write(shown && screen.cursorColumn === 0 ? `${shown}\n` : shown);
  }

  onMark(mark: Mark): void {
    const { prompt, agentCommand, current } = this;
    const output = current?.isCaptured ? current.output : undefined;
    const { ranges, screen } = this.deps;
    if ("cwd" in mark && mark.cwd) this.cwd = mark.cwd;
    switch (mark.kind) {
      // A command's way in and out.
      case "ask":
        return prompt.answerAsk();
      case "redefined":
        return prompt.noteRedefined(mark.name);
      case "busy":
        return prompt.apply({ type: "declined" });
      case "stuck":
        return prompt.noteStuckGate();
      case "start":
        return this.onStart(mark.command);
      case "pause":
        return this.onPause(mark.status);
      case "end":
        this.openGateAtEnd();
        return this.onEnd(mark.status);
      case "prompt":
        prompt.input.releaseTypeAhead();
        prompt.escapeStandsAlone = false;
        this.noteRejectedLine();
        return this.onEnd(mark.status);
      case "ready":
        return this.onReady(mark.draftChars);

      // A command that cannot run.
      case "continuation":
        // The agent's command needs more lines. It has not started, so the person's keys are still held.
        if (agentCommand) prompt.input.write("agent", Buffer.from(mark.cancelledByLoadKey ? LOAD_KEY : "\x03"));
        agentCommand?.cancelAsIncomplete();
        return prompt.apply({ type: "continuation" });
      case "rejected":
        return this.onRejected(mark.message);

      // Text of the shell's own among a command's output.
      case "echoed":
        return output?.dropLine(mark.line);
      case "farewell":
        return output?.skipLine(mark.line);
      case "padded":
        output?.dropPadding(screen.size.cols);
        return ranges.notePadding();

      // The shell about itself.
      case "unsupported":
        return prompt.apply({ type: "unsupported" });
      case "modal":
        prompt.escapeStandsAlone = true;
        return;
      case "hidden":
      case "shown":
        this.isBetweenHiddenMarks = mark.kind === "hidden";
        return;
      case "leave":
        this.savedOnExit = true;
    }
  }

  onExit(code: number): void {
    if (this.current) this.current.endedWithShell = true;
    this.endCommand(code);
    this.prompt.apply({ type: "exited", code });
  }

  private follow(command: Command): void {
    if (!command.isCaptured) this.deps.captured.add(command);
    command.isFollowed = true;
    this.lastFollowed = command;
  }

  private onStart(text: string): void {
    const { prompt } = this;
    const isPersons = !this.followed && prompt.state.phase !== "running";
    const command = isPersons ? this.begin("person", text || prompt.typing.submitted()) : this.current;
    if (command && !command.hasStarted) this.setLastStarted(command);
    command?.start(this.cwd, this.deps.screen.size.cols);
    prompt.typing.noteNewProgram();
    prompt.noteStart();
  }

  /** With a status, the command is over. The sign for a partial line follows, and may wrap on to the next prompt's row. */
  private onPause(status: number | undefined): void {
    this.current?.pause(status);
    if (status === undefined || this.deps.screen.isAlternate) return;
    this.deps.ranges.closeCurrent();
    this.outputRows?.close();
  }

  private openGateAtEnd(): void {
    const { input } = this.prompt;
    if (this.dialect?.hasOwnConsole) return this.channel.openGate(input.endTrackingOfBuffered());
    input.endTracking();
    this.channel.openGate();
  }

  private onEnd(status: number | undefined): void {
    this.deps.screen.closeOpenSequence();
    this.endCommand(status);
    this.prompt.apply({ type: "ended" });
  }

  private onReady(draftChars: number | undefined): void {
    const { prompt } = this;
    if (this.agentCommand) return;
    this.noteRejectedLine();
    // The person's command removed the prompt hook. The load key puts it back.
    if (prompt.state.phase === "running" && draftChars !== undefined) this.onEnd(undefined);
    if (draftChars !== undefined) prompt.typing.noteInputStart(draftChars);
    this.deps.ranges.notePromptEnd();
    prompt.apply({ type: "ready" });
  }

  private onRejected(complaint: string): void {
    const { prompt, agentCommand } = this;
    if (agentCommand) {
      this.current = undefined;
      agentCommand.reject(complaint);
      this.deps.ranges.notePromptTop();
    }
    prompt.input.endTracking();
    prompt.apply({ type: "ended" });
    prompt.apply({ type: "ready" });
  }

  /** A new prompt after a line that never started. The shell's complaint is now the latest thing, and no command's output. */
  private noteRejectedLine(): void {
    const { state, typing } = this.prompt;
    if (state.phase === "prompt" && typing.wasEntered && typing.submitted() !== "") this.setLastStarted(undefined);
  }

  private setLastStarted(command: Command | undefined): void {
    this.outputRows?.dispose();
    this.outputRows = command && new LineSpan(this.deps.screen);
    this.lastStarted = command;
  }

  private endCommand(status: number | undefined): void {
    const { current, followed } = this;
    const { screen, ranges } = this.deps;
    if (followed?.hasStarted && screen.isAlternate) {
      // A full-screen program was killed, so whatever followed it was printed on its screen.
      followed.output.write(`${LEAVE_FULL_SCREEN}${screen.lines().join("\n").trimStart()}`);
      screen.write(LEAVE_FULL_SCREEN);
    }
    this.current = undefined;
    this.isBetweenHiddenMarks = false;
    current?.end(status);
    ranges.notePromptTop();
    this.outputRows?.close();
  }
}
