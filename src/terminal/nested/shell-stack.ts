import { EventEmitter } from "node:events";
import { Problem } from "../../common/problem.ts";
import { waitFor } from "../../common/waiting.ts";
import type { Mark } from "../integration/marks.ts";
import type { Layer, LayerParts } from "../layer.ts";
import type { Foreground } from "../process/foreground.ts";
import { findInnerShell, type InnerShell } from "./inner-shell.ts";
import { Guest } from "./nested-shell.ts";

const CARRIER_POLL_MS = 300;
const DRAFT_WAIT_MS = 600;
/** What ssh itself gives for a lost connection. */
const LOST_STATUS = 255;
/** The default prompts of bash and zsh for a command that is not finished. */
const CONTINUATION = /^(?:(?:[db]?quote|cmd\w+|heredoc|for|while|if|then|else|pipe|case|function|cursh|subsh) ?)*> $/;

/** A terminal's shells, one inside the other. It gives each its own marks, and notices when an inner one is gone. */
export class Nesting extends EventEmitter<{ change: [] }> {
  private readonly guests: Guest[] = [];
  private carrierPoll: NodeJS.Timeout | undefined;

  constructor(
    private readonly parts: LayerParts,
    readonly own: Layer,
    private readonly foreground: Foreground,
  ) {
    super();
    own.prompt.on("change", () => this.emit("change"));
  }

  get innermost(): Layer {
    return this.guests.at(-1) ?? this.own;
  }

  /** The shell that `follow` would go into. With line buffering on, ssh has not logged in yet. */
  get candidate(): InnerShell | undefined {
    return this.parts.pty.lineMode()?.canonical ? undefined : findInnerShell(this.innermost, this.foreground);
  }

  /** Types the set-up into the inner shell. Only the person's click may lead here. */
  async follow(): Promise<void> {
    const deadline = { timeoutMs: DRAFT_WAIT_MS, signal: new AbortController().signal, pollMs: 20 };
    await waitFor(this, () => !this.parts.programLine.hasDraft || undefined, deadline);
    // The second half of a double click.
    if (this.guests.at(-1)?.prompt.state.phase === "starting") return;
    const candidate = findInnerShell(this.innermost, this.foreground);
    if (!candidate) throw new Problem("This tab is not in ssh, or in a nested bash or zsh, that lacks integration.");
    const obstacle = this.obstacleToSetUp();
    if (obstacle) throw new Problem(`${obstacle} Nothing was typed.`);

    const guest = new Guest(this.parts, candidate, this.innermost);
    const depth = this.guests.push(guest) - 1;
    guest.prompt.on("change", () => this.emit("change"));
    // The bar of the command that started the inner shell would otherwise run past all of that shell's.
    this.parts.bars.finish(undefined);
    this.watchCarriers();
    this.emit("change");
    try {
      await guest.setUp();
    } catch (error) {
      if (this.guests[depth] === guest) this.leave(depth, LOST_STATUS);
      throw error;
    }
  }

  onOutput(bytes: Buffer, onOwnMark: (mark: Mark) => void): void {
    for (const piece of this.own.scanner.scan(bytes)) {
      if (typeof piece === "string") this.passInwards(piece, 0);
      else {
        this.noteMark(piece, 0);
        onOwnMark(piece);
        this.own.session.onMark(piece);
      }
    }
  }

  onExit(code: number): void {
    this.leave(0, code);
    this.own.session.onExit(code);
  }

  private obstacleToSetUp(): string | undefined {
    const { screen, pty, programLine } = this.parts;
    if (this.foreground.isAtHiddenInput) return "Answer the password prompt first.";
    if (screen.isAlternate) return "Leave the full-screen program first. Integration cannot go into tmux or screen.";
    if (pty.lineMode()?.canonical || !this.foreground.showsPrompt) return "Wait for that shell's prompt first.";
    if (programLine.hasDraft || CONTINUATION.test(screen.lineBeforeCursor())) return "Finish or clear your line first.";
    return undefined;
  }

  private passInwards(text: string, depth: number): void {
    const guest = this.guests[depth];
    if (!guest) {
      this.parts.screen.write(text);
      // The set-up line's echo is no output of the command that started the inner shell.
      if (this.guests.at(-1)?.isBeingSetUp) return;
      this.own.session.commands.followed?.write(text);
      for (const { session } of this.guests) session.commands.followed?.write(text);
      this.guests.at(-1)?.prompt.noteLateOutput();
      return;
    }
    for (const piece of guest.scanner.scan(text)) {
      if (typeof piece === "string") this.passInwards(piece, depth + 1);
      else {
        this.noteMark(piece, depth + 1);
        guest.onMark(piece);
      }
    }
  }

  /** A shell that speaks has the terminal again, so those inside it have ended or been suspended. */
  private noteMark(mark: Mark, depth: number): void {
    if (mark.kind === "start" || mark.kind === "prompt") this.parts.programLine.reset();
    this.leave(depth, ("status" in mark ? mark.status : undefined) ?? LOST_STATUS);
  }

  /** Keeps the first `depth` guests. */
  private leave(depth: number, status: number): void {
    for (const guest of this.guests.splice(depth).reverse()) {
      guest.session.onExit(status);
      this.innermost.session.commands.adopt(guest.session.commands);
    }
    if (this.guests.length === 0) clearInterval(this.carrierPoll);
  }

  /** After `ssh host; make`, or in a shell without marks, nothing announces that the inner shell is gone. */
  private watchCarriers(): void {
    let missing: Guest | undefined;
    clearInterval(this.carrierPoll);
    this.carrierPoll = setInterval(() => {
      const lost = this.guests.find(({ channel }) => !channel.isOpen);
      // One round of grace, since the outer shell's mark brings the exit code.
      if (lost && lost === missing) this.leave(this.guests.indexOf(lost), LOST_STATUS);
      missing = lost;
    }, CARRIER_POLL_MS);
  }
}
