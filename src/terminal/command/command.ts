import { randomUUID } from "node:crypto";
import { EventEmitter } from "node:events";
import type { Owner } from "../../protocol/terminals.ts";
import { codeLines } from "../integration/dialects.ts";
import { keyEffect } from "../prompt/keys.ts";
import { KEPT_CHARS, Output, OutputCursor } from "./output.ts";

const SYNTAX_ERROR_STATUS = 2;
const INTERRUPTED_STATUS = 130;
/** Ctrl+C, Ctrl+D, Ctrl+Z or Ctrl+\, or the word on which a REPL or a watcher quits. */
const QUITTING_KEYS = /(?:[\x03\x04\x1a\x1c]|(?:^|\r)[.:\\]?(?:q|quit|exit)(?:\(\))?)\r*$/;
const KEPT_KEYS = 32;
/** How long a program may take to quit after those keys. */
const SHUT_DOWN_MS = 30_000;
/** In one terminal. */
const MAX_CAPTURED_COMMANDS = 200;
const MAX_CAPTURED_CHARS = 4 * KEPT_CHARS;

/**
 * The one record of a command. The agent's begins when the line editor takes it, and the person's when it starts.
 * "output" comes only while it is captured. One that the shell could not parse ends without having started.
 */
export class Command extends EventEmitter<{ started: []; output: []; ended: [] }> {
  readonly id = randomUUID().slice(0, 8);
  /** Empty unless it is captured. */
  output: Output;
  /** The agent's always is. Capturing slows a flood down, so the person's is only once an agent waits on it. */
  isCaptured = false;
  /** The agent has started it, or has sent it input. */
  isFollowed = false;
  /** Where it started. */
  folder: string | undefined;
  hasStarted = false;
  hasEnded = false;
  /** Set at its end. It stays undefined for one of the person's whose end the shell did not report. */
  exitCode: number | undefined;
  /** The status that the shell gave before running its prompt's hooks, which may be slow. */
  earlyStatus: number | undefined;
  /** It needed more lines than it had, and was cancelled. */
  wasIncomplete = false;
  endedWithShell = false;
  /** With a key, or by closing its terminal. */
  wasEndedByPerson = false;
  private lastKeys = { text: "", at: 0 };
  /** What the shell prints meanwhile is its own. */
  private isPaused = false;

  constructor(
    readonly owner: Owner,
    readonly text: string,
    private readonly width: number,
  ) {
    super();
    this.setMaxListeners(0);
    this.output = new Output(width);
  }

  /** Each reader of the output has its own. */
  newCursor(): OutputCursor {
    return new OutputCursor(this);
  }

  /** bash marks a start for each of a command's lines. */
  start(folder: string, width: number): void {
    this.isPaused = false;
    if (this.hasStarted) return this.output.interruptSequence();
    // What came before was the echo of the command.
    this.output = new Output(width);
    this.folder = folder;
    this.hasStarted = true;
    this.emit("started");
  }

  write(text: string): void {
    if (!this.isCaptured || this.isPaused) return;
    this.output.write(text);
    this.emit("output");
  }

  /** What the person types while it runs. */
  noteKeys(keys: string): void {
    if (keyEffect(keys, false) === "report") return;
    this.lastKeys = { text: (this.lastKeys.text + keys).slice(-KEPT_KEYS), at: performance.now() };
  }

  pause(status?: number): void {
    this.isPaused = true;
    this.earlyStatus = status;
  }

  cancelAsIncomplete(): void {
    this.wasIncomplete = true;
    this.pause();
  }

  /** The shell would not run it. */
  reject(complaint: string): void {
    this.replaceOutput(complaint);
    this.conclude(SYNTAX_ERROR_STATUS);
  }

  end(status: number | undefined): void {
    if (!this.hasStarted) this.replaceOutput(this.wasIncomplete ? "" : this.textAfterEcho());
    const given = status ?? this.earlyStatus;
    this.conclude(this.owner === "agent" ? this.correctStatus(given) : given);
  }

  dropOutput(): void {
    this.replaceOutput("");
  }

  private conclude(exitCode: number | undefined): void {
    this.output.finish();
    // An agent's result always has a number.
    this.exitCode = this.isFollowed ? (exitCode ?? 0) : exitCode;
    this.hasEnded = true;
    const { text, at } = this.lastKeys;
    const isRecent = performance.now() - at < SHUT_DOWN_MS;
    // Any key may come between a Ctrl+C and the end, which then shows in the status.
    this.wasEndedByPerson ||= QUITTING_KEYS.test(text) ? isRecent : at > 0 && exitCode === INTERRUPTED_STATUS;
    this.emit("ended");
  }

  private replaceOutput(text: string): void {
    this.output = new Output(this.width);
    this.output.write(text);
  }

  /** Nothing ran, so the capture is the command's echo and then the shell's complaint, if any. */
  private textAfterEcho(): string {
    const typed = this.text.split("\n");
    const lastTyped = typed.at(-1)?.trim() ?? "";
    const lines = this.output.slice(0, this.output.length).split("\n");
    const echoEnd = lines.findIndex((line, index) => index >= typed.length - 1 && line.trimEnd().endsWith(lastTyped));
    return lines.slice(echoEnd < 0 ? typed.length : echoEnd + 1).join("\n");
  }

  /** Where nothing ran, the shell may still hold the status of the command before. */
  private correctStatus(status: number | undefined): number | undefined {
    if (this.wasIncomplete) return SYNTAX_ERROR_STATUS;
    if (!this.endedWithShell && codeLines(this.text).length === 0) return 0;
    const isUnparsed = !this.hasStarted && this.output.slice(0, this.output.length).includes("parse error");
    return isUnparsed ? SYNTAX_ERROR_STATUS : status;
  }
}

/** The latest commands of a terminal that keep their output, so that the agent can page through it. */
export class CapturedCommands {
  private readonly commands: Command[] = [];

  add(command: Command): void {
    let chars = this.commands.reduce((sum, { output }) => sum + output.keptChars, 0);
    for (const old of this.commands.filter(({ hasEnded }) => hasEnded)) {
      if (this.commands.length < MAX_CAPTURED_COMMANDS && chars <= MAX_CAPTURED_CHARS) break;
      chars -= old.output.keptChars;
      // Its bar keeps the record for longer.
      old.dropOutput();
      this.commands.splice(this.commands.indexOf(old), 1);
    }
    command.isCaptured = true;
    this.commands.push(command);
  }

  /** Its output is let go, and no more is captured. */
  remove(command: Command): void {
    if (this.commands.includes(command)) this.commands.splice(this.commands.indexOf(command), 1);
    command.isCaptured = false;
    command.dropOutput();
  }

  find(id: string): Command | undefined {
    return this.commands.find((command) => command.id === id);
  }
}
