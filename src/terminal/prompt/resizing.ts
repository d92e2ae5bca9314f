import type { TerminalSize } from "../../protocol/terminals.ts";
import type { Screen } from "../screen/screen.ts";

/** A shell that has drawn nothing by then is not going to, even on a busy machine. */
const REDRAW_TIMEOUT_MS = 2000;
/** A redrawing is over after this much silence. */
const QUIET_MS = 30;
/** What a line editor sends on its way to the prompt's top: returns, moves up, styles, modes and a title. */
const WAY_UP = /^(?:[\r\x0f]|\x1b(?:\[[\d;?]*[Amhl]|\][^\x07\x1b]*(?:\x07|\x1b\\)|\(B|M))*/;
const UNFINISHED = /^(?:\x1b(?:\[[\d;?]*|\][^\x07\x1b]{0,1000}\x1b?|\()?)?$/;
const ERASE_BELOW = "\x1b[J";

interface ResizingDeps {
  screen: Screen;
  /** Tells the programs. */
  resizePty(size: TerminalSize): void;
  resizeScreen(size: TerminalSize): void;
  /** Takes what the programs print. */
  print(text: string): void;
  /** Whether a line editor has the terminal that will draw its prompt and line again. */
  willRedraw(): boolean;
}

/**
 * Orders a change of size among a terminal's output. zsh and fish go up as many rows as their prompt and line took at
 * the old width, and draw both again. Rows that had been wrapped anew by then would leave a copy, or cost lines above.
 * So the shell hears first, and the screen changes when the cursor has reached the prompt's top.
 */
export class Resizing {
  /** The shell has this size, and the screen not yet. */
  private announced: TerminalSize | undefined;
  /** Asked for during a redrawing, which it would spoil. */
  private next: TerminalSize | undefined;
  /** The start of an escape sequence. */
  private held = "";
  /** Set from a change until its redrawing is over. */
  private deadline: NodeJS.Timeout | undefined;
  private quiet: NodeJS.Timeout | undefined;

  constructor(private readonly deps: ResizingDeps) {}

  request(size: TerminalSize): void {
    const { screen, resizePty, resizeScreen, willRedraw } = this.deps;
    if (this.deadline) {
      this.next = size;
      return;
    }
    const isSameWidth = size.cols === screen.size.cols;
    if (isSameWidth && size.rows === screen.size.rows) return;
    const redraws = willRedraw();
    if (redraws && !isSameWidth) this.announced = size;
    else resizeScreen(size);
    resizePty(size);
    if (!redraws) return;
    this.deadline = setTimeout(() => this.goOn(), REDRAW_TIMEOUT_MS);
    if (isSameWidth) this.awaitQuiet();
  }

  /** All that the programs print passes through here. */
  write(text: string): void {
    const { screen, print } = this.deps;
    if (this.announced) {
      const all = this.held + text;
      const wayUp = screen.openSequence ? "" : (WAY_UP.exec(all)?.[0] ?? "");
      this.held = all.slice(wayUp.length);
      if (wayUp) print(wayUp);
      if (UNFINISHED.test(this.held)) return;
      // Otherwise it is a key's echo, or a job's output, that came first.
      const isRedraw = screen.cursorColumn === 0 && !screen.openSequence && !this.held.startsWith("\n");
      if (isRedraw) screen.write(ERASE_BELOW);
      this.catchUp();
    } else print(text);
    if (this.deadline) this.awaitQuiet();
  }

  /** Gives the screen the size that the shell has. */
  catchUp(): void {
    const { announced, held } = this;
    this.announced = undefined;
    this.held = "";
    if (announced) this.deps.resizeScreen(announced);
    if (held) this.deps.print(held);
  }

  /** Waits for the shell no longer. */
  stop(): void {
    clearTimeout(this.deadline);
    clearTimeout(this.quiet);
    this.deadline = this.quiet = this.next = undefined;
    this.catchUp();
  }

  private awaitQuiet(): void {
    this.quiet = this.quiet?.refresh() ?? setTimeout(() => this.goOn(), QUIET_MS);
  }

  private goOn(): void {
    const { next } = this;
    this.stop();
    if (next) this.request(next);
  }
}
