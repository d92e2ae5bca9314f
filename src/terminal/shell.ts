import type { Activity } from "../protocol/terminals.ts";
import { AgentCommand } from "./command/command.ts";
import type { CommandHistory } from "./command/command-log.ts";
import type { Bars } from "./command/command-ranges.ts";
import type { Channel } from "./integration/channel.ts";
import type { Mark } from "./integration/marks.ts";
import type { InputLedger } from "./prompt/input-queue.ts";
import { LOAD_KEY } from "./prompt/keys.ts";
import type { Prompt } from "./prompt/prompt.ts";
import { LineSpan } from "./screen/line-span.ts";
import { LEAVE_FULL_SCREEN, type Screen } from "./screen/screen.ts";

interface SessionParts {
  screen: Screen;
  bars: Bars;
  prompt: Prompt;
  input: InputLedger;
  channel: Channel;
}

/** A command of either the person's or the agent's. */
export interface Run {
  serial: number;
  text: string;
  output: LineSpan;
  /** Undefined for one of the person's. */
  command: AgentCommand | undefined;
  exitCode?: number;
}

/** Follows a shell through its marks: its folder, its commands and where each one ends. */
export class ShellSession {
  /** The shell saved its folder and variables on its way out, and not only at its last prompt. */
  leftInOrder = false;
  latestRun: Run | undefined;
  private runCount = 0;

  constructor(
    private readonly parts: SessionParts,
    readonly commands: CommandHistory,
    public cwd: string,
  ) {}

  get activity(): Activity {
    const { state } = this.parts.prompt;
    const { current } = this.commands;
    if (current) return { kind: "running", owner: "agent", command: current.text };
    switch (state.phase) {
      case "starting":
        return { kind: "starting" };
      case "plain":
        return { kind: "unknown" };
      case "exited":
        return { kind: "exited", code: state.code };
      case "running":
        return { kind: "running", owner: "person", command: this.latestRun?.text ?? "" };
      default:
        return { kind: state.phase === "continuing" || (state.phase === "prompt" && state.draft) ? "typing" : "idle" };
    }
  }

  /** The line editor has taken this command. */
  begin(text: string): AgentCommand {
    const command = new AgentCommand(text, this.parts.screen.size.cols);
    this.commands.add(command);
    this.parts.bars.open(command.id);
    return command;
  }

  /** The running command, captured from now on if it is the person's. What it leaves unread is taken back at its end. */
  followRunning(): AgentCommand {
    const { screen, channel, input } = this.parts;
    if (this.commands.followed) return this.commands.followed;
    const command = new AgentCommand(this.latestRun?.text ?? "", screen.size.cols, true);
    command.start(screen.size.cols);
    this.commands.add(command);
    channel.stopAtGate();
    if (channel.hasGate) input.beginTracking();
    return command;
  }

  onMark(mark: Mark): void {
    const { prompt, channel, input } = this.parts;
    const command = this.commands.current;
    if ("cwd" in mark && mark.cwd) this.cwd = mark.cwd;
    switch (mark.kind) {
      case "unsupported":
        prompt.apply({ type: "unsupported" });
        break;
      case "continuation":
        // The agent's command needs more lines. It has not started, so the person's keys are still held.
        if (command) input.write("agent", Buffer.from(mark.cancelledByLoadKey ? LOAD_KEY : "\x03"));
        command?.cancelAsUnfinished();
        prompt.apply({ type: "continuation" });
        break;
      case "ready":
        this.onReady(mark.draftChars);
        break;
      case "ask":
        prompt.answerAsk();
        break;
      case "busy":
        prompt.apply({ type: "declined" });
        break;
      case "start":
        this.onStart(mark.command);
        break;
      case "pause":
        this.onPause(mark.status);
        break;
      case "echoed":
        this.commands.followed?.output.dropLine(mark.line);
        break;
      case "farewell":
        this.commands.followed?.expectFarewell(mark.line);
        break;
      case "padded":
        this.commands.followed?.output.dropPadding(this.parts.screen.size.cols);
        this.parts.bars.notePadding();
        break;
      case "rejected":
        command?.reject(mark.message);
        if (command) this.parts.bars.finish(command.exitCode);
        input.endTracking();
        prompt.apply({ type: "ended" });
        prompt.apply({ type: "ready" });
        break;
      case "end":
        input.endTracking();
        channel.openGate();
        this.onEnd(mark.status);
        break;
      case "prompt":
        prompt.escapeStandsAlone = false;
        this.noteRejectedLine();
        this.onEnd(mark.status);
        break;
      case "modal":
        prompt.escapeStandsAlone = true;
        break;
      case "leave":
        this.leftInOrder = true;
        break;
    }
  }

  onExit(code: number): void {
    const command = this.commands.followed;
    if (command) command.endedShell = true;
    this.finishCommand(code);
    this.parts.prompt.apply({ type: "exited", code });
  }

  private onReady(draftChars: number | undefined): void {
    const { prompt } = this.parts;
    if (this.commands.current) return;
    this.noteRejectedLine();
    // The person's command removed the prompt hook. The load key puts it back.
    if (prompt.state.phase === "running" && draftChars !== undefined) this.onEnd(undefined);
    if (draftChars !== undefined) prompt.draft.notePrompt(draftChars);
    this.parts.bars.notePrompt();
    prompt.apply({ type: "ready" });
  }

  /** A new prompt after a line that never started. The shell's complaint is now the latest thing, and no command's output. */
  private noteRejectedLine(): void {
    const { state, draft } = this.parts.prompt;
    if (state.phase !== "prompt" || !draft.wasEntered || draft.submitted() === "") return;
    this.latestRun?.output.dispose();
    this.latestRun = undefined;
  }

  private onStart(text: string): void {
    const { prompt, bars, screen } = this.parts;
    const command = this.commands.current;
    if (command ? !command.hasStarted : prompt.state.phase !== "running") {
      this.latestRun?.output.dispose();
      const serial = ++this.runCount;
      this.latestRun = {
        serial,
        text: command?.text ?? (text || prompt.draft.submitted()),
        output: new LineSpan(screen),
        command,
      };
      bars.confirm(command?.id, this.cwd, this.latestRun.text);
    }
    this.commands.followed?.start(screen.size.cols);
    prompt.noteStart();
  }

  /** With a status, the command is over. The sign for a partial line follows, and may wrap on to the next prompt's row. */
  private onPause(status: number | undefined): void {
    this.commands.followed?.pause(status);
    if (status === undefined || this.parts.screen.isAlternate) return;
    this.parts.bars.close();
    this.closeRun(status);
  }

  private onEnd(status: number | undefined): void {
    this.parts.screen.closeOpenSequence();
    this.finishCommand(status);
    this.parts.prompt.apply({ type: "ended" });
  }

  private finishCommand(status: number | undefined): void {
    const command = this.commands.followed;
    const { screen } = this.parts;
    if (command?.hasStarted && screen.isAlternate) {
      // A full-screen program was killed, so whatever followed it was printed on its screen.
      command.output.write(`${LEAVE_FULL_SCREEN}${screen.lines().join("\n").trimStart()}`);
      screen.write(LEAVE_FULL_SCREEN);
    }
    command?.finish(status);
    this.parts.bars.finish(command?.exitCode ?? status);
    this.closeRun(command?.exitCode ?? status);
  }

  private closeRun(exitCode: number | undefined): void {
    const run = this.latestRun;
    if (!run?.output.isOpen) return;
    run.exitCode = exitCode;
    run.output.close();
  }
}
