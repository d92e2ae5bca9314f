import type { IMarker } from "@xterm/headless";
import type { Screen } from "../screen/screen.ts";
import type { KeyEffect } from "./keys.ts";

const MAX_TRAILING_CHARS = 40;
const MAX_COMMAND_ROWS = 20;
const EMOJI_PART = /\u200d|\ufe0f|\p{Emoji_Modifier}/u;

/**
 * Reads the person's line off the screen. This draws the status and decides when to try the
 * load key; whether the line really is empty is the line editor's answer to that key.
 */
export class DraftLine {
  /** The prompt's last row, up to where input starts. */
  private prompt: { text: string; marker: IMarker | undefined; rowsIntoLine: number } | undefined;
  private lastEffect: KeyEffect = "edit";
  /** The printable keys since the person's last control key. */
  private trailing = "";
  /** The last key came after the command's end, so it is the line editor that got it. */
  private lastKeyWentToEditor = false;
  /** A joined emoji has stood before the cursor at this prompt. */
  private hadEmoji = false;

  /** The last key was an Enter at this prompt. */
  wasEntered = false;

  constructor(private readonly screen: Screen) {}

  /** A command has ended, and the next prompt may look different. */
  reset(): void {
    this.prompt?.marker?.dispose();
    this.prompt = undefined;
    this.lastKeyWentToEditor = this.wasEntered = this.hadEmoji = false;
  }

  /** Notes that input starts `draftChars` before the cursor. */
  notePrompt(draftChars: number): void {
    const { before } = this.screen.aroundCursor();
    const { cursorLine } = this.screen;
    this.prompt?.marker?.dispose();
    this.prompt = {
      text: before.slice(0, Math.max(0, before.length - draftChars)),
      marker: this.screen.markLine(cursorLine),
      rowsIntoLine: cursorLine - this.screen.lineStart(cursorLine),
    };
  }

  noteKeys(input: string, effect: KeyEffect, toEditor: boolean): void {
    if (effect === "report") return;
    this.lastEffect = effect;
    // On the screen too, since the line may have come from the history.
    this.hadEmoji ||=
      EMOJI_PART.test(input) || (effect !== "text" && EMOJI_PART.test(this.screen.aroundCursor().before));
    this.lastKeyWentToEditor = toEditor;
    this.wasEntered = toEditor && input.endsWith("\r");
    const recent = (this.trailing + input.replace("\x1b[201~", "")).slice(-MAX_TRAILING_CHARS);
    this.trailing = effect === "text" ? (/[^\x00-\x1f\x7f]*$/.exec(recent)?.[0] ?? "") : "";
  }

  /** Call when the shell has read every key and the screen shows the result. */
  hasDraft(): boolean {
    if (this.lastKeyWentToEditor && this.lastEffect === "text" && !this.wasEntered) return true;
    const { before, after } = this.screen.aroundCursor();
    if (after.slice(0, 2).trim() !== "") return true;
    // zsh shows a history search below the line, which itself stays empty.
    const below = this.screen.cursorLine + 1;
    if (/i-search:/.test(this.screen.lines(below, below)[0] ?? "")) return true;
    if (!this.prompt) {
      // fish does not say where input starts. Type-ahead shows as the last keys before the cursor.
      return this.trailing.trim() !== "" && before.endsWith(this.trailing);
    }
    // A background job has printed, and left the cursor away from the prompt.
    if (before === "") return false;
    // The line editor counts a joined emoji by its parts, and so rubs out too much or too little.
    if (this.hadEmoji && this.prompt.text.startsWith(before.trimEnd())) return false;
    // A theme may have changed the prompt's text since it was noted.
    return before !== this.prompt.text && !(this.lastEffect === "kill" && this.inputRow === this.screen.cursorLine);
  }

  /** What the person just submitted. Call with the cursor below it. */
  submitted(): string {
    const first = this.inputRow;
    if (first === undefined) return "";
    const lines = this.screen.lines(first, Math.min(this.screen.cursorLine - 1, first + MAX_COMMAND_ROWS));
    return lines.join("\n").slice(this.prompt?.text.length).trim();
  }

  private get inputRow(): number | undefined {
    const { marker, rowsIntoLine = 0 } = this.prompt ?? {};
    return marker && !marker.isDisposed ? marker.line + rowsIntoLine : undefined;
  }
}
