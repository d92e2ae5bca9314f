import { EventEmitter } from "node:events";
import { Problem } from "../../common/problem.ts";
import { waitFor } from "../../common/waiting.ts";
import type { Mark } from "../integration/marks.ts";
import type { Foreground } from "../process/foreground.ts";
import type { InputWaits } from "../prompt/input-waits.ts";
import type { Shell, ShellDeps } from "../shell.ts";
import { findInnerShell, type InnerShell } from "./inner-shell.ts";
import { NestedShell } from "./nested-shell.ts";

const CARRIER_POLL_MS = 300;
const DRAFT_WAIT_MS = 600;
/** What ssh itself gives for a lost connection. */
const LOST_STATUS = 255;
/** The default prompts of bash and zsh for a command that is not finished. */
const CONTINUATION = /^(?:(?:[db]?quote|cmd\w+|heredoc|for|while|if|then|else|pipe|case|function|cursh|subsh) ?)*> $/;

/** A terminal's shells, one inside the other. It gives each its own marks, and notices when a nested one is gone. */
export class ShellStack extends EventEmitter<{ change: [] }> {
  private readonly nested: NestedShell[] = [];
  private carrierPoll: NodeJS.Timeout | undefined;

  constructor(
    private readonly deps: ShellDeps,
    readonly own: Shell,
    private readonly foreground: Foreground,
    private readonly waits: InputWaits,
  ) {
    super();
    own.prompt.on("change", () => this.emit("change"));
  }

  get all(): Shell[] {
    return [this.own, ...this.nested];
  }

  get innermost(): Shell {
    return this.nested.at(-1) ?? this.own;
  }

  /** The shell that `integrate` would go into. With line buffering on, ssh has not logged in yet. */
  get candidate(): InnerShell | undefined {
    return this.deps.pty.lineMode()?.canonical ? undefined : findInnerShell(this.innermost, this.foreground);
  }

  async integrate(): Promise<void> {
    const deadline = { timeoutMs: DRAFT_WAIT_MS, signal: new AbortController().signal, pollMs: 20 };
    await waitFor(this, () => !this.isHalfTyped || undefined, deadline);
    // The second half of a double click.
    if (this.nested.at(-1)?.prompt.state.phase === "starting") return;
    const outer = this.innermost;
    const candidate = findInnerShell(outer, this.foreground);
    if (!candidate) throw new Problem("This tab is not in ssh, or in a nested bash or zsh, that lacks integration.");
    const obstacle = this.obstacleToSetUp();
    if (obstacle) throw new Problem(`${obstacle} Nothing was typed.`);

    const shell = new NestedShell(this.deps, candidate, outer);
    const depth = this.nested.push(shell) - 1;
    shell.prompt.on("change", () => this.emit("change"));
    // The bar of the command that started the inner shell would otherwise run past all of that shell's.
    this.deps.ranges.notePromptTop();
    this.watchCarriers();
    this.emit("change");
    try {
      await shell.setUp();
    } catch (error) {
      if (this.nested[depth] === shell) this.leave(depth, LOST_STATUS);
      throw error;
    }
  }

  /** Takes the text between the marks of the shell at `depth`. The marks of those inside it are still in that. */
  passInwards(text: string, depth = 0): void {
    const shell = this.nested[depth];
    if (!shell) return this.showNested(text);
    for (const piece of shell.scanner.scan(text)) {
      if (typeof piece === "string") this.passInwards(piece, depth + 1);
      else {
        this.noteSpeaker(piece, depth + 1);
        shell.onMark(piece);
      }
    }
  }

  /** A shell that speaks has the terminal again, so those inside it have ended or been suspended. */
  noteSpeaker(mark: Mark, depth = 0): void {
    this.leave(depth, ("status" in mark ? mark.status : undefined) ?? LOST_STATUS);
  }

  /** Keeps the first `depth` nested shells. */
  leave(depth: number, status: number): void {
    for (const shell of this.nested.splice(depth).reverse()) {
      const outer = this.innermost;
      shell.onExit(status);
      outer.lastFollowed = outer.followed ?? shell.lastFollowed ?? outer.lastFollowed;
    }
    if (this.nested.length === 0) clearInterval(this.carrierPoll);
  }

  private get isHalfTyped(): boolean {
    const { typing, state } = this.innermost.prompt;
    return typing.lineIn(state) === "half-typed";
  }

  private obstacleToSetUp(): string | undefined {
    const { screen, pty } = this.deps;
    if (this.waits.lookForHiddenInput()) return "Answer the password prompt first.";
    if (screen.isAlternate) return "Leave the full-screen program first. Integration cannot go into tmux or screen.";
    if (pty.lineMode()?.canonical || !this.waits.showsQuestion) return "Wait for that shell's prompt first.";
    if (this.isHalfTyped || CONTINUATION.test(screen.lineBeforeCursor())) return "Finish or clear your line first.";
    return undefined;
  }

  /** A nested shell's text is also output of each command that leads to it, apart from the set-up line's echo. */
  private showNested(text: string): void {
    this.deps.screen.write(text);
    if (this.nested.at(-1)?.isBeingSetUp) return;
    for (const shell of this.all) shell.current?.write(text);
    this.nested.at(-1)?.prompt.noteLateOutput();
  }

  /** After `ssh host; make`, or in a shell without marks, nothing announces that the nested shell is gone. */
  private watchCarriers(): void {
    let missing: NestedShell | undefined;
    clearInterval(this.carrierPoll);
    this.carrierPoll = setInterval(() => {
      const lost = this.nested.find(({ channel }) => !channel.isOpen);
      // One round of grace, since the outer shell's mark brings the exit code.
      if (lost && lost === missing) this.leave(this.nested.indexOf(lost), LOST_STATUS);
      missing = lost;
    }, CARRIER_POLL_MS);
  }
}
