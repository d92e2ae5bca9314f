import type { LineAnchor, Screen } from "../screen/screen.ts";
import type { InputQueue } from "./input-queue.ts";
import type { KeyEffect } from "./keys.ts";
import type { PromptState } from "./prompt-state.ts";

const MAX_TRAILING_CHARS = 40;
const MAX_COMMAND_ROWS = 20;
/** How long a key may take to show, over a slow connection too. */
const ECHO_MS = 400;
/** Enter, Ctrl+C and Ctrl+D. */
const ENDS_LINE = /[\r\n\x03\x04]$/;
const EMOJI_PART = /\u200d|\ufe0f|\p{Emoji_Modifier}/u;

/** An "entered" line has had its Enter, and the shell has yet to start it or to ask for more. */
export type PersonsLine = "none" | "half-typed" | "entered";

/**
 * Whether the person is in the middle of a line, at one shell's prompt or in a program that it runs.
 * Keys alone cannot tell, since one may have answered a question or rubbed the line out, so the screen is read too.
 */
export class Typing {
  /** How many times the person has typed here. */
  strokes = 0;
  /** The last key was an Enter at this prompt. */
  wasEntered = false;
  /** The prompt's last row, up to where input starts. */
  private prompt: { text: string; anchor: LineAnchor; rowsIntoLine: number } | undefined;
  private lastEffect: KeyEffect = "edit";
  /** The keys alone show that the line is empty. */
  private isEmptied = false;
  /** The printable keys since the person's last control key. */
  private trailing = "";
  /** The last key came after the command's end, so it is the line editor that got it. */
  private lastKeyWentToEditor = false;
  /** A joined emoji has stood before the cursor at this prompt. */
  private hadEmoji = false;
  /** The cursor's line before the person's first key on it. In a program, that is its question. */
  private lineBeforeKeys: string | undefined;
  private echoIsDueAt = Number.NEGATIVE_INFINITY;

  constructor(
    private readonly screen: Screen,
    private readonly input: Pick<InputQueue, "holdsPersonsLine">,
    /** That of the shell around a nested one, which may end at any moment and leave the person's line to it. */
    private readonly outer?: Typing,
  ) {}

  lineIn(state: PromptState): PersonsLine {
    if (state.phase === "prompt") return !state.draft ? "none" : this.wasEntered ? "entered" : "half-typed";
    return state.phase === "continuing" || this.hasLineInProgram ? "half-typed" : "none";
  }

  noteKeys(keys: string, effect: KeyEffect, toEditor: boolean, wasEmpty = false): void {
    if (effect === "report") return;
    this.noteKeysInProgram(keys);
    this.lastEffect = effect;
    this.isEmptied = effect === "kill" || (keys === "\x1b" && (wasEmpty || this.isEmptied));
    // On the screen too, since the line may have come from the history.
    this.hadEmoji ||=
      EMOJI_PART.test(keys) || (effect !== "text" && EMOJI_PART.test(this.screen.aroundCursor().before));
    this.lastKeyWentToEditor = toEditor;
    this.wasEntered = toEditor && keys.endsWith("\r");
    const recent = (this.trailing + keys.replace("\x1b[201~", "")).slice(-MAX_TRAILING_CHARS);
    this.trailing = effect === "text" ? (/[^\x00-\x1f\x7f]*$/.exec(recent)?.[0] ?? "") : "";
  }

  /** Another program has the terminal from here on. */
  noteNewProgram(): void {
    this.lineBeforeKeys = undefined;
    this.outer?.noteNewProgram();
  }

  /** The next prompt may look different. */
  noteCommandEnd(): void {
    this.noteNewProgram();
    this.prompt?.anchor.dispose();
    this.prompt = undefined;
    this.lastKeyWentToEditor = this.wasEntered = this.hadEmoji = false;
  }

  /** The prompt's input starts `draftChars` before the cursor. */
  noteInputStart(draftChars: number): void {
    const { before } = this.screen.aroundCursor();
    const { cursorLine } = this.screen;
    this.prompt?.anchor.dispose();
    this.prompt = {
      text: before.slice(0, Math.max(0, before.length - draftChars)),
      anchor: this.screen.anchorLine(cursorLine),
      rowsIntoLine: cursorLine - this.screen.lineStart(cursorLine),
    };
  }

  /**
   * Call at the prompt, when the shell has read every key and the screen shows the result. This draws the status and
   * decides when to try the load key; whether the line really is empty is the line editor's answer to that key.
   */
  seesDraft(): boolean {
    if (this.lastKeyWentToEditor && this.lastEffect === "text" && !this.wasEntered) return true;
    const { before, after } = this.screen.aroundCursor();
    if (after.slice(0, 2).trim() !== "") return true;
    // zsh shows a history search below the line, which itself stays empty.
    const below = this.screen.cursorLine + 1;
    if (/i-search:/.test(this.screen.lines(below, below)[0] ?? "")) return true;
    // fish does not say where input starts. Type-ahead shows as the last keys before the cursor.
    if (!this.prompt) return this.trailing.trim() !== "" && before.endsWith(this.trailing);
    // A background job has printed, and left the cursor away from the prompt.
    if (before === "") return false;
    // The line editor counts a joined emoji by its parts, and so rubs out too much or too little.
    if (this.hadEmoji && this.prompt.text.startsWith(before.trimEnd())) return false;
    // A theme, or the sign for vi's mode, may have changed the prompt's text since it was noted.
    return before !== this.prompt.text && !(this.isEmptied && this.inputRow === this.screen.cursorLine);
  }

  /** What the person just submitted. Call with the cursor below it. */
  submitted(): string {
    const first = this.inputRow;
    if (first === undefined) return "";
    const lines = this.screen.lines(first, Math.min(this.screen.cursorLine - 1, first + MAX_COMMAND_ROWS));
    return lines.join("\n").slice(this.prompt?.text.length).trim();
  }

  private noteKeysInProgram(keys: string): void {
    const endsLine = ENDS_LINE.test(keys);
    this.strokes++;
    this.lineBeforeKeys = endsLine ? undefined : (this.lineBeforeKeys ?? this.screen.lineBeforeCursor().trimEnd());
    this.echoIsDueAt = endsLine ? Number.NEGATIVE_INFINITY : performance.now() + ECHO_MS;
    this.outer?.noteKeysInProgram(keys);
  }

  /** A program sends no marks. Its line is in the kernel's queue, on its way to the screen, or on it. */
  private get hasLineInProgram(): boolean {
    const { screen, lineBeforeKeys } = this;
    if (this.input.holdsPersonsLine || performance.now() < this.echoIsDueAt) return true;
    if (lineBeforeKeys === undefined || screen.isAlternate) return false;
    const line = (screen.lineBeforeCursor() + screen.aroundCursor().after).trimEnd();
    return line.length > lineBeforeKeys.length && line.startsWith(lineBeforeKeys);
  }

  private get inputRow(): number | undefined {
    const { anchor, rowsIntoLine = 0 } = this.prompt ?? {};
    return anchor?.row === undefined ? undefined : anchor.row + rowsIntoLine;
  }
}
