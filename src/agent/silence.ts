import { randomUUID } from "node:crypto";
import type { NoticeItem } from "../protocol/conversations.ts";
import { serverName } from "./failures.ts";
import type { Endpoint } from "./model-choice.ts";

/** The person is to know within 20 s of sending, and a first request has to load its client before this starts. */
const SILENCE_MS = 12_000;

/** Tells the person while nothing comes from the model. It ends no request: only they know how slow theirs may be. */
export class SilenceWatch {
  private readonly timer = setTimeout(() => this.tell(), SILENCE_MS);
  private hasHeard = false;
  private withdraw: (() => Promise<void>) | undefined;

  constructor(
    private readonly endpoint: Endpoint,
    private readonly showWhile: (notice: NoticeItem, work: Promise<unknown>) => Promise<void>,
  ) {}

  async heard(): Promise<void> {
    this.hasHeard = true;
    this.timer.refresh();
    await this.withdraw?.();
  }

  async end(): Promise<void> {
    clearTimeout(this.timer);
    await this.withdraw?.();
  }

  private tell(): void {
    const what = `${this.hasHeard ? "Nothing more" : "Nothing"} has come from ${serverName(this.endpoint)}`;
    const text = `${what} for over ${SILENCE_MS / 1000} s. The model may be slow, so Tandem is still waiting.`;
    let endSilence = (): void => {};
    const silence = new Promise<void>((resolve) => {
      endSilence = resolve;
    });
    const shown = this.showWhile({ kind: "notice", id: randomUUID(), cause: "retrying", text }, silence);
    this.withdraw = () => {
      this.withdraw = undefined;
      endSilence();
      return shown;
    };
  }
}
