import type { Conversations } from "../chat/conversations.ts";
import type { CallHandlers, WindowEvents } from "../protocol/calls.ts";
import { isPrinting, type TranscriptChange } from "../protocol/conversations.ts";
import { MAX_PAGE_ROWS, PAGE_ROWS } from "../protocol/limits.ts";
import { splitOutput } from "../store/rows/outputs.ts";
import type { Outbox } from "./outbox.ts";

type Events = Pick<WindowEvents, "transcript" | "transcriptPage" | "transcriptChanges">;

/**
 * The transcript in view, as one window gets it. Pages go as events and not as replies, so that no change overtakes
 * them. Changes are joined into one message: the browser pays for each, however small.
 */
export class TranscriptStream {
  private watched: { conversationId: string; isPaged: boolean } | undefined;
  private readonly gathered: TranscriptChange[] = [];

  constructor(
    private readonly conversations: Conversations,
    private readonly outbox: Outbox,
    private readonly window: () => Events,
  ) {}

  readonly handlers: Pick<CallHandlers, "watchTranscript" | "watchPages" | "sendEarlierPage"> = {
    watchTranscript: ({ conversationId }) => {
      const { items } = this.conversations.transcript(conversationId);
      this.watch(conversationId, false);
      this.window().transcript(conversationId, items);
    },
    watchPages: ({ conversationId, from }) => {
      const page = this.conversations.page(conversationId, { from, rows: from ? MAX_PAGE_ROWS : PAGE_ROWS });
      this.watch(conversationId, true);
      this.window().transcriptPage(conversationId, page);
    },
    sendEarlierPage: ({ conversationId, rows = PAGE_ROWS, ...range }) => {
      this.window().transcriptPage(conversationId, this.conversations.page(conversationId, { ...range, rows }));
    },
  };

  readonly add = (conversationId: string, change: TranscriptChange): void => {
    if (conversationId !== this.watched?.conversationId) return;
    if (change.type === "put") {
      const { isPaged } = this.watched;
      const last = this.gathered.at(-1);
      const overtaken = last?.type === "put" && last.item.id === change.item.id ? last : undefined;
      if (overtaken) this.gathered.pop();
      // A copy, since a streaming reply's text grows in place.
      const item = { ...(isPaged ? splitOutput(change.item).row : change.item) };
      this.gathered.push({ type: "put", item, isUpdate: isPaged ? (overtaken ?? change).isUpdate : undefined });
    } else this.gathered.push(change);
    this.outbox.collect(this.flush);
    if (change.type === "put" && isPrinting(change.item)) this.outbox.flushIfKeepingUp();
  };

  /** Call before any other event or reply, so that none overtakes a change. */
  readonly flush = (): void => {
    if (this.watched && this.gathered.length > 0)
      this.window().transcriptChanges(this.watched.conversationId, this.gathered.splice(0));
  };

  private watch(conversationId: string, isPaged: boolean): void {
    this.flush();
    this.watched = { conversationId, isPaged };
  }
}
