import { encodeFrame, FRAME, type ViewControl } from "../protocol/frames.ts";
import { MAX_UNACKNOWLEDGED_BYTES, MAX_UNACKNOWLEDGED_LINES } from "../protocol/limits.ts";
import type { Owner } from "../protocol/terminals.ts";
import type { Terminal } from "../terminal/terminal.ts";
import type { Outbox } from "./outbox.ts";

const PICTURE_INTERVAL_MS = 33;
/** When output pauses for this long after a key, such as Ctrl+C, the view gets a picture out of turn. */
const ANSWER_PAUSE_MS = 4;
/**
 * So many for a key, since the first pause can come between a program's end and the prompt.
 * More keys bring no more until the view has caught up.
 */
const ANSWER_PICTURES = 2;
/** Less output than this between two pictures is not a flood. */
const CALM_CHARS = 8 * 1024;
/** The scrollback takes the window a moment to read, so it waits for a real lull. */
const CALM_PICTURES = 4;
/** A hidden view keeps its selection through this much output. More would slow the one in view. */
const MAX_HIDDEN_CHARS = 64 * 1024;

interface Lag {
  timer?: NodeJS.Timeout;
  skippedChars: number;
  calmPictures: number;
}

function countLines(text: string): number {
  let count = 0;
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) count++;
  return count;
}

/**
 * Mirrors a terminal into one view. While the view keeps up it gets every byte. When it falls behind
 * it gets pictures of the screen, as fast as it takes them, and the scrollback once things are calm.
 * The terminal itself never waits for a view.
 */
export class TerminalStream {
  private unacknowledged = 0;
  /** The part of that which is a picture. A long scrollback is not a sign of falling behind. */
  private pictureBytes = 0;
  /** Among the unacknowledged and gathered output. An estimate, since a view acknowledges bytes. */
  private pendingLines = 0;
  private gathered = "";
  /** How much has been printed since the view was hidden. Undefined while it shows. */
  private hiddenChars: number | undefined;
  private behind: Lag | undefined;
  private readonly stopMirroring: () => void;
  private answersLeft = 0;
  private undrawnAnswers = 0;
  private answerTimer: NodeJS.Timeout | undefined;

  constructor(
    readonly terminal: Terminal,
    private readonly viewId: number,
    private readonly outbox: Outbox,
  ) {
    this.stopMirroring = terminal.addMirror({ onOutput: this.onOutput, onResize: this.onResize, onBars: this.onBars });
    this.sendPicture(true);
  }

  type(keys: Buffer): void {
    this.terminal.type(keys);
    this.answersLeft = this.behind ? ANSWER_PICTURES : 0;
  }

  acknowledge(bytes: number): void {
    this.pendingLines *= Math.max(0, 1 - bytes / (this.unacknowledged + this.gathered.length || 1));
    this.unacknowledged = Math.max(0, this.unacknowledged - bytes);
    this.pictureBytes = Math.max(0, this.pictureBytes - bytes);
    if (this.unacknowledged === 0) this.undrawnAnswers = 0;
    this.planPicture(PICTURE_INTERVAL_MS);
  }

  setVisible(visible: boolean): void {
    this.hiddenChars = visible ? undefined : 0;
    this.planPicture(0);
  }

  dispose(): void {
    this.stopMirroring();
    this.outbox.forget(this.flush);
    this.outbox.forget(this.refreshBars);
    clearTimeout(this.behind?.timer);
    clearTimeout(this.answerTimer);
  }

  private readonly onOutput = (text: string): void => {
    if (this.hiddenChars !== undefined) this.hiddenChars += text.length;
    else if (this.terminal.spec.role === "person") this.outbox.suspendPace();
    if (this.behind) {
      this.behind.skippedChars += text.length;
      if (this.answersLeft > 0)
        this.answerTimer = this.answerTimer?.refresh() ?? setTimeout(this.answer, ANSWER_PAUSE_MS);
    } else if (
      this.unacknowledged + this.gathered.length > MAX_UNACKNOWLEDGED_BYTES + this.pictureBytes ||
      this.pendingLines > MAX_UNACKNOWLEDGED_LINES ||
      (this.hiddenChars ?? 0) > MAX_HIDDEN_CHARS
    ) {
      this.flush();
      this.behind = { skippedChars: text.length, calmPictures: 0 };
      this.planPicture(PICTURE_INTERVAL_MS);
    } else {
      this.gathered += text;
      this.pendingLines += countLines(text);
      this.outbox.collectOutput(this.flush);
    }
  };

  private readonly onResize = (): void => {
    if (this.behind) return;
    this.sendControl({ type: "resize", size: this.terminal.size });
    this.sendBars();
  };

  private readonly onBars = (latestOwner: Owner | undefined): void => {
    // The list is long, and an agent's commands can change it hundreds of times a second.
    if (latestOwner === "agent") this.outbox.collect(this.refreshBars);
    else this.refreshBars();
  };

  private readonly refreshBars = (): void => {
    if (!this.behind) this.sendBars();
  };

  private readonly answer = (): void => {
    if (!this.behind?.skippedChars || this.hiddenChars !== undefined || this.undrawnAnswers >= ANSWER_PICTURES) return;
    this.answersLeft--;
    this.undrawnAnswers++;
    this.sendPicture(false);
  };

  private planPicture(delayMs: number): void {
    if (this.behind && this.unacknowledged === 0 && this.hiddenChars === undefined)
      this.behind.timer ??= setTimeout(() => this.catchUp(), delayMs);
  }

  private catchUp(): void {
    const { behind } = this;
    if (!behind) return;
    const calmPictures = behind.skippedChars < CALM_CHARS ? behind.calmPictures + 1 : 0;
    this.behind = calmPictures < CALM_PICTURES ? { skippedChars: 0, calmPictures } : undefined;
    this.sendPicture(this.behind === undefined);
  }

  private sendPicture(withScrollback: boolean): void {
    const picture = this.terminal.takePicture(withScrollback);
    this.sendControl({ type: "reset", size: this.terminal.size });
    this.gathered = picture.text;
    this.sendControl({ type: "drawn" });
    this.sendBars();
    // Last, since the view ends a picture with a sequence of its own, which would cut this one short.
    this.gathered = picture.openSequence;
    this.flush();
    this.pictureBytes = this.unacknowledged;
  }

  private sendBars(): void {
    this.sendControl({ type: "bars", bars: this.terminal.bars });
  }

  private sendControl(control: ViewControl): void {
    this.flush();
    this.outbox.send(encodeFrame(FRAME.control, this.viewId, JSON.stringify(control)));
  }

  private readonly flush = (): void => {
    if (this.gathered === "") return;
    const bytes = Buffer.from(this.gathered);
    this.gathered = "";
    this.unacknowledged += bytes.length;
    this.outbox.send(encodeFrame(FRAME.output, this.viewId, bytes));
  };
}
