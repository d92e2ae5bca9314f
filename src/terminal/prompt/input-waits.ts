import type { Foreground } from "../process/foreground.ts";
import { seemsToReadLine } from "../process/likely-reader.ts";
import {
  isReadingTerminal,
  isSurelyNotReading,
  isWatchingTerminal,
  mayAwaitInput,
  showsWaits,
} from "../process/processes.ts";
import type { LineMode } from "../pty/posix.ts";
import type { Pty } from "../pty/pty.ts";
import type { Screen } from "../screen/screen.ts";
import type { Shell } from "../shell.ts";
import { hasPinentry, hasSilentRead, isHiddenInput } from "./hidden-input.ts";

const AT_PROMPT = new Set(["drawing", "prompt", "continuing", "asking", "loading"]);
const QUESTION_END = /[:?>\])$#›：]\s*$/;
/** "Go on?" or "Go on [y/N]:". A bare colon will not do, since "Building: " has one too. */
const PLAIN_QUESTION = /(?:\?(?: *[[(][^\])]*[\])])?|[[(]y(?:es)?\/no?[\])]):?\s*$/i;

/** Whether what has the terminal is waiting for input, and whether it hides that input. Every answer is fresh. */
export class InputWaits {
  /** An earlier command had left echo off when this one started. */
  private startedMuted = false;
  private wasHidden = false;

  constructor(
    private readonly pty: Pty,
    private readonly screen: Screen,
    private readonly foreground: Foreground,
    /** The innermost one with marks. */
    private readonly shell: () => Shell,
  ) {}

  /** The program shows every sign of waiting for a key. */
  get awaitsInput(): boolean {
    // ssh reads all the time, whatever the command behind it does.
    if (this.shell().host !== null && !this.showsQuestion) return this.opensWithSilentRead;
    const { members } = this.foreground;
    if (this.pty.lineMode()?.canonical === false) return members.some(({ pid }) => mayAwaitInput(pid));
    if (!showsWaits()) return seemsToReadLine(members, this.screen.lineBeforeCursor());
    if (members.some(({ pid }) => isReadingTerminal(pid))) return true;
    // A server that takes commands watches its terminal all the time, so there has to be a question too.
    return PLAIN_QUESTION.test(this.screen.lineBeforeCursor()) && members.some(({ pid }) => isWatchingTerminal(pid));
  }

  /** The cursor stands after some text. The system hides what a setuid program such as sudo waits for. */
  get showsQuestion(): boolean {
    return this.screen.aroundCursor().before.trim() !== "";
  }

  noteCommandStart(): void {
    const mode = this.pty.lineMode();
    this.startedMuted = mode?.canonical === true && !mode.echo;
    this.wasHidden = false;
  }

  /** Each look also counts as evidence for the next, since a reader that is handling a key is not seen to wait. */
  lookForHiddenInput(): boolean {
    const mode = this.pty.lineMode();
    this.wasHidden = this.shell().showsPasswordPrompt || (mode?.echo === false && this.hidesInput(mode));
    return this.wasHidden;
  }

  /** Stricter than `awaitsInput`. A server that takes single keys reads its terminal all the time, and asks nothing. */
  lookForQuestion(): boolean {
    if (this.lookForHiddenInput()) return this.awaitsInput || this.showsQuestion;
    const readsLines = this.pty.lineMode()?.canonical === true;
    return (readsLines || QUESTION_END.test(this.screen.lineBeforeCursor())) && this.awaitsInput;
  }

  /** Call with echo off. */
  private hidesInput(mode: LineMode): boolean {
    const { pty, foreground } = this;
    const { prompt, host } = this.shell();
    const { phase } = prompt.state;
    // Another machine's marks do not vouch for this one's terminal, and its hooks cannot be seen.
    const isAtPrompt = AT_PROMPT.has(phase) && (host === null || (!mode.canonical && phase !== "drawing"));
    // A prompt hook or a key binding may ask for a password. The shell's own line editor never does.
    if (isAtPrompt && mode.canonical) {
      if (showsWaits() && !this.awaitsInput) return false;
      // The editor may have come up since the mode was read, and be the one that waits.
      if (pty.lineMode()?.canonical !== false) return true;
    }
    if (isAtPrompt) return foreground.members.length > 1 && hasPinentry(pty.tty);
    if (mode.canonical && this.isMerelyMuted) return false;
    if (host !== null && phase === "running" && this.opensWithSilentRead) return true;
    const isShellBusy = phase === "running" && foreground.runsLikeShell(foreground.process?.argv);
    return isHiddenInput({
      mode,
      tty: pty.tty,
      rootPid: pty.pid,
      beforeCursor: this.screen.lineBeforeCursor(),
      busyShellPid: isShellBusy ? foreground.shellPid : undefined,
      wasHidden: this.wasHidden,
    });
  }

  /** Another machine's terminal mode cannot be seen. There, a `read -s` counts until its command has printed a line. */
  private get opensWithSilentRead(): boolean {
    const { lastStarted, outputRows } = this.shell();
    if (!lastStarted || !outputRows?.isOpen) return false;
    return hasSilentRead(lastStarted.text) && outputRows.first === this.screen.lineStart(this.screen.cursorLine);
  }

  /** Echo was off already, and this command neither asks nor reads. */
  private get isMerelyMuted(): boolean {
    if (!this.startedMuted || this.showsQuestion) return false;
    const { members } = this.foreground;
    return members.length > 0 && members.every(({ pid }) => isSurelyNotReading(pid)) && !hasPinentry(this.pty.tty);
  }
}
