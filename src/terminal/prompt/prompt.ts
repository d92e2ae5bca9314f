import { EventEmitter } from "node:events";
import type { ShellDialect } from "../integration/dialects.ts";
import type { Channel } from "../integration/mailbox.ts";
import { mayAwaitInput } from "../process/processes.ts";
import type { Pty } from "../pty/pty.ts";
import type { Screen } from "../screen/screen.ts";
import { InputQueue } from "./input-queue.ts";
import { keyEffect } from "./keys.ts";
import { holdsKeys, isFree, nextPromptState, type PromptEvent, type PromptState } from "./prompt-state.ts";
import { Typing } from "./typing.ts";

const FIRST_LOOK_MS = 8;
const SLOWEST_LOOK_MS = 250;
/** A full-screen program may turn line buffering off again before it is seen on. */
const START_LOOKS = 100;
/** How long the person's keys are held for a line editor that does not answer. */
const ANSWER_TIMEOUT_MS = 3000;

/** A word that has got a new meaning since the shell started. Undefined if the shell has not said, and null if none has. */
export type Redefined = string | null | undefined;

export interface Offer {
  command: string;
  names?: string[];
  /** It is left on the line, unrun, as if the person had typed it. */
  isDraft?: boolean;
  /** Asked at the last moment, while the shell waits. */
  stillWanted(redefined: Redefined): boolean;
  onOutcome(outcome: "granted" | "withdrawn" | "declined" | "unanswered" | "stuck"): void;
}

/** The one owner of a shell's prompt. The person's keys and the agent's commands both pass through it. */
export class Prompt extends EventEmitter<{ change: [] }> {
  readonly input: InputQueue;
  readonly typing: Typing;
  /** In vi mode, and always in fish. Otherwise the line editor waits for the key that follows an Escape. */
  escapeStandsAlone = false;
  /** The last try at the gate failed, at the host's end or at the shell's. */
  isGateStuck = false;
  private current: PromptState;
  private offered: Offer | undefined;
  private redefined: Redefined;
  private heldKeys: Buffer[] = [];
  private holdsEarlyKeys = false;
  private lookTimer: NodeJS.Timeout | undefined;
  private answerTimer: NodeJS.Timeout | undefined;

  constructor(
    private readonly pty: Pty,
    screen: Screen,
    private readonly channel: Channel,
    private readonly dialect: ShellDialect | undefined,
    outer?: Prompt,
  ) {
    super();
    this.input = new InputQueue(pty);
    this.typing = new Typing(screen, this.input, outer?.typing);
    this.current = dialect ? { phase: "starting", touched: false } : { phase: "plain" };
  }

  get state(): PromptState {
    return this.current;
  }

  /** With line buffering on there is no editor yet, and the load key would be echoed as text. */
  get acceptsOffer(): boolean {
    return isFree(this.current) && this.pty.lineMode()?.canonical !== true && this.channel.isOpen;
  }

  apply(event: PromptEvent): void {
    const previous = this.current;
    this.current = nextPromptState(previous, event);
    if (this.current === previous) return;
    if (event.type === "ended") this.typing.noteCommandEnd();
    clearTimeout(this.lookTimer);
    if (this.current.phase === "prompt" && !this.current.certain)
      this.lookWhenSettled(FIRST_LOOK_MS + this.channel.lagMs, false);
    if (!holdsKeys(this.current)) {
      clearTimeout(this.answerTimer);
      if (previous.phase === "asking") this.conclude(event.type === "withdrawn" ? "withdrawn" : "declined");
      for (const keys of this.heldKeys.splice(0)) this.type(keys);
    }
    this.emit("change");
  }

  type(keys: Buffer): void {
    if (this.holdsEarlyKeys || holdsKeys(this.current)) {
      this.heldKeys.push(keys);
      return;
    }
    const text = keys.toString();
    const effect = keyEffect(text, this.escapeStandsAlone);
    const wasEmpty = isFree(this.current);
    if (effect !== "report" && wasEmpty && this.isSettled()) this.typing.noteInputStart(0);
    this.typing.noteKeys(text, effect, this.current.phase === "prompt" || this.current.phase === "drawing", wasEmpty);
    this.input.write(effect === "report" ? "emulator" : "person", keys);
    this.apply({ type: "keys", effect });
  }

  /** Until the shell has the terminal, keys would go to what is setting it up. A Ctrl+C would end a sandbox. */
  holdEarlyKeys(timeoutMs = ANSWER_TIMEOUT_MS): void {
    this.holdsEarlyKeys = true;
    this.answerTimer = setTimeout(() => this.releaseEarlyKeys(), timeoutMs).unref();
  }

  /** A Ctrl+C among them could interrupt only the integration's own set-up. It still discards what was typed before it. */
  dropEarlyInterrupt(): void {
    const keys = Buffer.concat(this.heldKeys);
    const after = keys.subarray(keys.lastIndexOf("\x03") + 1);
    if (after.length < keys.length) this.heldKeys = after.length > 0 ? [after] : [];
  }

  releaseEarlyKeys(): void {
    if (!this.holdsEarlyKeys) return;
    this.holdsEarlyKeys = false;
    clearTimeout(this.answerTimer);
    for (const keys of this.heldKeys.splice(0)) this.type(keys);
  }

  /** Sends the load key. The line editor answers with an "ask" or a "busy" mark. */
  offer(offer: Offer): void {
    if (!this.acceptsOffer) throw new Error("The prompt is not free");
    this.offered = offer;
    this.redefined = undefined;
    if (offer.isDraft) this.typing.noteInputStart(0);
    if (!this.channel.offer(offer.command, offer.names)) return this.noteStuckGate();
    this.pty.write(Buffer.from(this.channel.loadKey));
    this.answerTimer = setTimeout(() => this.stopHolding(), ANSWER_TIMEOUT_MS + this.channel.lagMs);
    this.apply({ type: "asked" });
  }

  noteRedefined(name: string): void {
    this.redefined = name || null;
  }

  /** Answers the shell, which found its line empty and waits at the gate. */
  answerAsk(): void {
    const wanted = this.current.phase === "asking" && this.offered?.stillWanted(this.redefined) === true;
    if (wanted && this.offered?.isDraft) return this.putDraft(this.offered.command);
    if (!this.channel.answer(wanted ? "go" : "no")) return this.noteStuckGate();
    this.isGateStuck = false;
    if (wanted) {
      if (this.channel.waitsAtEnd) this.input.beginTracking();
      this.conclude("granted");
    }
    this.apply({ type: wanted ? "granted" : "withdrawn" });
  }

  /** Nothing is typed through a gate that cannot answer. */
  noteStuckGate(): void {
    this.isGateStuck = true;
    this.conclude("stuck");
    this.apply({ type: "withdrawn" });
    this.emit("change");
  }

  /**
   * fish marks a start before it hands the terminal over. Keys released in between would be
   * sealed into a line by the change of mode, where Backspace no longer reaches them.
   */
  noteStart(looksLeft = START_LOOKS): void {
    const { pty, channel } = this;
    if (
      this.current.phase === "loading" &&
      channel.waitsAtEnd &&
      !this.dialect?.hasOwnConsole &&
      looksLeft > 0 &&
      pty.lineMode()?.canonical === false
    ) {
      clearTimeout(this.lookTimer);
      this.lookTimer = setTimeout(() => this.noteStart(looksLeft - 1), 1);
    } else this.apply({ type: "started" });
  }

  /** Over a connection, and where the system does not show that the shell has read a key, its effect can arrive after the look that followed it. */
  noteLateOutput(): void {
    if (this.current.phase === "prompt") this.apply({ type: "ready" });
  }

  private putDraft(text: string): void {
    // Keys that are held were meant for an empty line, and an Enter among them would run this one.
    const isTyping = this.heldKeys.some((keys) => keyEffect(keys.toString(), this.escapeStandsAlone) !== "report");
    if (!this.channel.answer(isTyping ? "no" : "put")) return this.noteStuckGate();
    this.isGateStuck = false;
    if (!isTyping) {
      this.typing.noteKeys(text, "text", true);
      this.conclude("granted");
    }
    this.apply({ type: isTyping ? "withdrawn" : "drafted" });
  }

  private conclude(outcome: Parameters<Offer["onOutcome"]>[0]): void {
    const { offered } = this;
    this.offered = undefined;
    offered?.onOutcome(outcome);
  }

  private stopHolding(): void {
    this.conclude("unanswered");
    // A command that was granted and shows no start is running all the same, in a slow hook or unmarked.
    this.apply({ type: this.current.phase === "loading" ? "started" : "withdrawn" });
  }

  /** The shell has read every key, has acted on it, and the screen shows what it drew. */
  private isSettled(): boolean {
    const { pty } = this;
    const isWaiting = (): boolean => pty.isDrained() && mayAwaitInput(pty.foregroundGroup() ?? pty.pid);
    return isWaiting() && pty.lineMode()?.canonical !== true && pty.isDrained();
  }

  private lookWhenSettled(delayMs: number, wasSettled: boolean): void {
    this.lookTimer = setTimeout(() => {
      const settled = this.isSettled();
      if (settled && wasSettled) this.apply({ type: "looked", draft: this.typing.seesDraft() });
      else this.lookWhenSettled(settled ? FIRST_LOOK_MS : Math.min(delayMs * 1.5, SLOWEST_LOOK_MS), settled);
    }, delayMs);
  }
}
