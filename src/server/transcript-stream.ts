import type { TranscriptChange } from "../protocol/conversations.ts";
import type { Outbox } from "./outbox.ts";

/** Joins the changes to the transcript in view into one message. The browser pays for each message, however small. */
export class TranscriptStream {
  private watched: string | undefined;
  private readonly gathered: TranscriptChange[] = [];

  constructor(
    private readonly outbox: Outbox,
    private readonly send: (conversationId: string, changes: TranscriptChange[]) => void,
  ) {}

  watch(conversationId: string): void {
    this.flush();
    this.watched = conversationId;
  }

  readonly add = (conversationId: string, change: TranscriptChange): void => {
    if (conversationId !== this.watched) return;
    if (change.type === "put") {
      const last = this.gathered.at(-1);
      if (last?.type === "put" && last.item.id === change.item.id) this.gathered.pop();
      // A copy, since a streaming reply's text grows in place.
      this.gathered.push({ type: "put", item: { ...change.item } });
    } else this.gathered.push(change);
    this.outbox.collect(this.flush);
  };

  /** Call before any other event or reply, so that none overtakes a change. */
  readonly flush = (): void => {
    if (this.watched && this.gathered.length > 0) this.send(this.watched, this.gathered.splice(0));
  };
}
