import { EventEmitter } from "node:events";
import type { Bar, CommandOutput, Owner } from "../../protocol/terminals.ts";
import { LineSpan } from "../screen/line-span.ts";
import type { Screen } from "../screen/screen.ts";
import type { Command } from "./command.ts";
import { type Recording, Tape } from "./tape.ts";

/** For each owner. Every marker is updated on every scroll, so their number is bounded. */
const MAX_RANGES = 500;

/** Where a command is on the screen and on the tape. */
interface Range {
  span: LineSpan;
  /** How many lines the command itself takes, before its output. */
  typedLines: number;
  recording?: Recording;
}

/** Which lines of the screen belong to which command. The window draws each range as a bar. */
export class CommandRanges extends EventEmitter<{ change: [] }> {
  latestOwner: Owner | undefined;
  /** Whether the agent has ever run a command here, in any of the terminal's shells. */
  hasHadAgent = false;
  private readonly ranges = new Map<Command, Range>();
  private readonly tape = new Tape();
  /** That of the command between whose typing and the next prompt the terminal stands. */
  private current: Range | undefined;
  /** The latest prompt's first line, and the line on which it takes input. */
  private promptTop: LineSpan | undefined;
  private promptEnd: LineSpan | undefined;

  constructor(private readonly screen: Screen) {
    super();
    screen.on("output", (text) => this.recording && this.tape.append(text));
    screen.on("resize", () => {
      // Read back at too small a width, a line that was redrawn would leave its first rows behind.
      if (this.recording) this.recording.width = Math.max(this.recording.width, screen.size.cols);
    });
    screen.on("replaced", () => {
      for (const range of this.ranges.values()) {
        const hasLostCommand = range.span.first === undefined;
        range.span.afterClear();
        // What is left of a running command then starts with its output.
        if (hasLostCommand && range.span.first !== undefined) range.typedLines = 0;
      }
      this.emit("change");
    });
  }

  /** Those with a line left on the screen or in the scrollback, the oldest first. */
  get commands(): Command[] {
    return [...this.ranges].flatMap(([command, { span }]) => (span.isOpen || span.last !== undefined ? command : []));
  }

  get bars(): Bar[] {
    if (this.screen.isAlternate) return [];
    const offset = (row: number | undefined): number | null =>
      row === undefined ? null : row - this.screen.cursorLine;
    return this.commands.map((command) => {
      const { id, owner, exitCode = null } = command;
      const span = this.ranges.get(command)?.span;
      return { commandId: id, owner, exitCode, first: offset(span?.first), last: offset(span?.last) };
    });
  }

  /** Call before each prompt, whether or not a command ran. */
  notePromptTop(): void {
    this.promptTop?.dispose();
    this.promptTop = new LineSpan(this.screen);
    if (this.current) this.closeCurrent();
    this.current = undefined;
  }

  /** Call with the cursor at the end of a prompt. */
  notePromptEnd(): void {
    this.promptEnd?.dispose();
    this.promptEnd = new LineSpan(this.screen);
  }

  /** The agent's command is about to be typed on the cursor's line. The person's has been, at the latest prompt. */
  add(command: Command): void {
    const { owner } = command;
    const earlier = [...this.ranges].filter(([one]) => one.owner === owner);
    for (const [index, [old, { span }]] of earlier.entries()) {
      if (span.last !== undefined && earlier.length - index < MAX_RANGES) continue;
      span.dispose();
      this.ranges.delete(old);
    }
    const range = { span: (owner === "person" && this.promptEnd) || new LineSpan(this.screen), typedLines: 1 };
    if (owner === "person") this.promptEnd = undefined;
    this.hasHadAgent ||= owner === "agent";
    this.latestOwner = owner;
    this.stopRecording();
    this.current = range;
    this.ranges.set(command, range);
    command.once("started", () => this.noteStart(range));
  }

  /** Call with the cursor at the end of the output. */
  closeCurrent(): void {
    this.stopRecording();
    this.current?.span.close();
    this.emit("change");
  }

  /** The output ends with a row's width of zsh's own. */
  notePadding(): void {
    if (this.recording) this.recording.padding = this.screen.size.cols;
  }

  /** Drops all that is above the prompt, or above the cursor while a command runs. */
  clearScreen(): void {
    const { cursorLine, topRow } = this.screen;
    const promptRow = this.current ? undefined : (this.promptTop ?? this.promptEnd)?.first;
    if (this.screen.clear(Math.max(topRow, Math.min(promptRow ?? cursorLine, cursorLine)))) this.tape.erase();
  }

  /** Whether the line on which the command was typed is still there. */
  isOnScreen(commandId: string): boolean {
    return this.rangeOf(commandId)?.span.first !== undefined;
  }

  /** As the program printed it, or else what is left of it on the screen and in the scrollback. With `onlyOwn`, a guess at its edges will not do. */
  outputOf(commandId: string, onlyOwn = false): CommandOutput | null {
    const { span, typedLines, recording } = this.rangeOf(commandId) ?? {};
    const last = span?.isOpen ? this.screen.cursorLine : span?.last;
    if (!span || last === undefined || this.screen.isAlternate) return null;
    const printed = recording && this.tape.read(recording);
    if (printed !== undefined) return { text: printed.replace(/(?<!\n)\n+$/, ""), isWhole: true };
    // Its first line may have been erased below older ones, and one that led to a nested shell has no last.
    const isOldest = this.commands[0]?.id === commandId;
    if (onlyOwn && (span.isOpen || (span.first === undefined && !isOldest))) return null;
    const lines = this.screen.lines(span.first, this.screen.lineEnd(last));
    if (span.lastLineChars !== undefined) lines.push(lines.pop()?.slice(0, span.lastLineChars) ?? "");
    const isWhole = span.first !== undefined;
    return { text: lines.slice(isWhole ? typedLines : 0).join("\n"), isWhole };
  }

  /** The one that output is being added to. */
  private get recording(): Recording | undefined {
    const recording = this.current?.recording;
    return recording?.to === undefined ? recording : undefined;
  }

  private rangeOf(commandId: string): Range | undefined {
    return [...this.ranges].find(([{ id }]) => id === commandId)?.[1];
  }

  /** The cursor is just below the command. */
  private noteStart(range: Range): void {
    const { cursorLine, size } = this.screen;
    // A theme may have redrawn the prompt higher up.
    if ((range.span.first ?? cursorLine) >= cursorLine) range.span.startAt(cursorLine - 1);
    range.recording = { from: this.tape.position, width: size.cols };
    range.typedLines = this.screen.lines(range.span.first, cursorLine - 1).length;
    this.emit("change");
  }

  private stopRecording(): void {
    if (this.recording) this.recording.to = this.tape.position;
  }
}
