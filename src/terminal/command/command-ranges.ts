import { EventEmitter } from "node:events";
import type { Bar, Owner } from "../../protocol/terminals.ts";
import type { CommandOutput } from "../../protocol/view-calls.ts";
import { LineSpan } from "../screen/line-span.ts";
import type { Screen } from "../screen/screen.ts";
import { type Recording, Tape } from "./tape.ts";

/** For each owner. Every marker is updated on every scroll, so their number is bounded. */
const MAX_BARS = 500;

interface Entry {
  owner: Owner;
  span: LineSpan;
  /** How many lines the command itself takes, before its output. */
  typedLines: number;
  exitCode: number | null;
  folder?: string;
  text?: string;
  recording?: Recording;
}

/** Which lines of the screen belong to which command. */
export class Bars extends EventEmitter<{ change: [] }> {
  latestOwner: Owner | undefined;
  /** Whether the agent has ever run a command here, in any of the terminal's shells. */
  hasHadAgent = false;
  private readonly entries = new Map<string, Entry>();
  private latestPrompt: LineSpan | undefined;
  private promptTop: LineSpan | undefined;
  private unfinished: Entry | undefined;
  private personsCount = 0;
  private readonly tape = new Tape();
  private recording: Recording | undefined;

  constructor(private readonly screen: Screen) {
    super();
    screen.on("output", (text) => this.recording && this.tape.append(text));
    screen.on("resize", () => {
      // Read back at too small a width, a line that was redrawn would leave its first rows behind.
      if (this.recording) this.recording.width = Math.max(this.recording.width, screen.size.cols);
    });
    screen.on("replaced", () => {
      for (const entry of this.entries.values()) {
        const hasLostCommand = entry.span.first === undefined;
        entry.span.afterClear();
        // What is left of a running command then starts with its output.
        if (hasLostCommand && entry.span.first !== undefined) entry.typedLines = 0;
      }
      this.emit("change");
    });
  }

  /** Call with the cursor at the end of a prompt. */
  notePrompt(): void {
    this.latestPrompt?.dispose();
    this.latestPrompt = new LineSpan(this.screen);
  }

  /** Call with the cursor on the line that the agent's command will be typed on. */
  open(commandId: string): void {
    this.hasHadAgent = true;
    this.add(commandId, "agent", new LineSpan(this.screen));
  }

  /** Call with the cursor just below the command: the agent's with this id, or else the person's. */
  confirm(commandId: string | undefined, folder?: string, text?: string): void {
    const entry = commandId ? this.entries.get(commandId) : this.addPersons();
    const { cursorLine } = this.screen;
    if (!entry) return;
    // A theme may have redrawn the prompt higher up.
    if ((entry.span.first ?? cursorLine) >= cursorLine) entry.span.startAt(cursorLine - 1);
    entry.folder = folder;
    entry.text = text;
    this.stopRecording();
    entry.recording = this.recording = { from: this.tape.position, width: this.screen.size.cols };
    entry.typedLines = this.screen.lines(entry.span.first, cursorLine - 1).length;
    this.emit("change");
  }

  /** Call with the cursor at the end of the output. */
  close(): void {
    this.stopRecording();
    this.unfinished?.span.close();
    this.emit("change");
  }

  /** The output ends with a row's width of zsh's own. */
  notePadding(): void {
    if (this.recording) this.recording.padding = this.screen.size.cols;
  }

  /** Drops all that is above the prompt, or above the cursor while a command runs. */
  clearScreen(): void {
    if (this.screen.clear(this.currentRow)) this.tape.erase();
  }

  /** Call before each prompt, whether or not a command ran. */
  finish(exitCode: number | undefined): void {
    this.promptTop?.dispose();
    this.promptTop = new LineSpan(this.screen);
    if (!this.unfinished) return;
    this.unfinished.exitCode = exitCode ?? null;
    this.close();
    this.unfinished = undefined;
  }

  /** Whether the line on which the command was typed is still there. */
  isOnScreen(commandId: string): boolean {
    return this.entries.get(commandId)?.span.first !== undefined;
  }

  /** The prompt's first row, or the cursor's while a command runs. */
  private get currentRow(): number {
    const { cursorLine, buffer } = this.screen;
    const promptRow = this.unfinished ? undefined : (this.promptTop ?? this.latestPrompt)?.first;
    return Math.max(buffer.baseY, Math.min(promptRow ?? cursorLine, cursorLine));
  }

  folderOf(commandId: string): string | undefined {
    return this.entries.get(commandId)?.folder;
  }

  textOf(commandId: string): string | undefined {
    return this.entries.get(commandId)?.text;
  }

  /** As the program printed it, or else what is left of it on the screen and in the scrollback. */
  outputOf(commandId: string): CommandOutput | null {
    const { span, typedLines, recording } = this.entries.get(commandId) ?? {};
    const last = span?.isOpen ? this.screen.cursorLine : span?.last;
    if (!span || last === undefined || this.screen.isAlternate) return null;
    const printed = recording && this.tape.read(recording);
    if (printed !== undefined) return { text: printed.replace(/(?<!\n)\n+$/, ""), isWhole: true };
    const lines = this.screen.lines(span.first, this.screen.lineEnd(last));
    if (span.lastLineChars !== undefined) lines.push(lines.pop()?.slice(0, span.lastLineChars) ?? "");
    const isWhole = span.first !== undefined;
    return { text: lines.slice(isWhole ? typedLines : 0).join("\n"), isWhole };
  }

  list(): Bar[] {
    if (this.screen.isAlternate) return [];
    const offset = (line: number | undefined): number | null =>
      line === undefined ? null : line - this.screen.cursorLine;
    return [...this.entries]
      .filter(([, { span }]) => span.isOpen || span.last !== undefined)
      .map(([commandId, { owner, span, exitCode }]) => ({
        commandId,
        owner,
        exitCode,
        first: offset(span.first),
        last: offset(span.last),
      }));
  }

  private stopRecording(): void {
    if (this.recording) this.recording.to = this.tape.position;
    this.recording = undefined;
  }

  private addPersons(): Entry {
    const span = this.latestPrompt ?? new LineSpan(this.screen);
    this.latestPrompt = undefined;
    return this.add(`typed-${++this.personsCount}`, "person", span);
  }

  private add(commandId: string, owner: Owner, span: LineSpan): Entry {
    const earlier = [...this.entries].filter(([, entry]) => entry.owner === owner);
    for (const [index, [id, old]] of earlier.entries()) {
      if (old.span.last !== undefined && earlier.length - index < MAX_BARS) continue;
      old.span.dispose();
      this.entries.delete(id);
    }
    this.latestOwner = owner;
    this.unfinished = { owner, span, typedLines: 1, exitCode: null };
    this.entries.set(commandId, this.unfinished);
    return this.unfinished;
  }
}
