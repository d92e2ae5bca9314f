import { randomUUID } from "node:crypto";
import { Output } from "./output.ts";

const SYNTAX_ERROR_STATUS = 2;

/** One command of the agent's, from the moment it is in the line editor. */
export class AgentCommand {
  readonly id = randomUUID().slice(0, 8);
  output: Output;
  exitCode: number | undefined;
  /** It needed more lines than it had, and was cancelled. */
  unfinished = false;
  /** The shell ended during the command. */
  endedShell = false;
  /** The stop that has sent it a Ctrl+C. */
  interruptedBy: AbortSignal | undefined;
  /** Whose it is, in a terminal that several conversations can use. */
  conversationId: string | undefined;
  wasReported = false;
  endWasReported = false;
  private started = false;
  private capturing = true;
  private statusAtPause: number | undefined;
  private farewell: { line: string; heard: string } | undefined;

  constructor(
    readonly text: string,
    private readonly width: number,
    /** The person started it. The agent has sent it input, and follows it from there on. */
    readonly isPersons = false,
  ) {
    this.output = new Output(width);
  }

  get hasStarted(): boolean {
    return this.started;
  }

  get isFinished(): boolean {
    return this.exitCode !== undefined;
  }

  write(text: string): void {
    if (!this.capturing) return;
    if (!this.farewell) return this.output.write(text);
    const { line } = this.farewell;
    const heard = this.farewell.heard + text;
    const end = heard.indexOf("\n") + 1;
    this.farewell = end === 0 && `${line}\r`.startsWith(heard) ? { line, heard } : undefined;
    if (!this.farewell) this.output.write(heard.slice(0, end).trimEnd() === line ? heard.slice(end) : heard);
  }

  /** The shell says that it prints this line next. If it does, that is no output of the command's. */
  expectFarewell(line: string): void {
    this.farewell = { line, heard: "" };
  }

  /** bash marks a start for each line. What came before the first was the echo of the command. */
  start(width: number): void {
    if (!this.started) this.output = new Output(width);
    this.output.interruptSequence();
    this.started = this.capturing = true;
  }

  pause(status?: number): void {
    this.capturing = false;
    this.statusAtPause = status;
  }

  cancelAsUnfinished(): void {
    this.unfinished = true;
    this.pause();
  }

  reject(message: string): void {
    this.start(this.width);
    this.write(message);
    this.finish(SYNTAX_ERROR_STATUS);
  }

  finish(status: number | undefined): void {
    if (this.unfinished && !this.started) this.start(this.width);
    if (!this.started) this.keepOnlyComplaint();
    if (this.farewell) this.output.write(this.farewell.heard);
    this.output.finish();
    this.capturing = false;
    this.exitCode = this.chooseExitCode(status ?? this.statusAtPause ?? 0);
  }

  private chooseExitCode(status: number): number {
    if (this.unfinished) return SYNTAX_ERROR_STATUS;
    // The shell runs nothing for a comment, and so still holds the previous command's status.
    if (!this.endedShell && this.text.split("\n").every((line) => /^\s*(#|$)/.test(line))) return 0;
    // Nor does zsh always change the status when it cannot parse a line.
    return !this.started && this.output.slice(0, this.output.length).includes("parse error")
      ? SYNTAX_ERROR_STATUS
      : status;
  }

  /** Nothing ran, so the capture is the command's echo and then the shell's complaint, if any. */
  private keepOnlyComplaint(): void {
    const typed = this.text.split("\n");
    const lastTyped = typed.at(-1)?.trim() ?? "";
    const lines = this.output.slice(0, this.output.length).split("\n");
    const echoEnd = lines.findIndex((line, index) => index >= typed.length - 1 && line.trimEnd().endsWith(lastTyped));
    this.output = new Output(this.width);
    this.output.write(lines.slice(echoEnd < 0 ? typed.length : echoEnd + 1).join("\n"));
  }
}
