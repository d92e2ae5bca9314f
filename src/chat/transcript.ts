import type { Item, NoticeItem, TextItem, TranscriptChange, UserItem } from "../protocol/conversations.ts";
import type { ConversationStore } from "../store/conversation-store.ts";

/** How much of a streaming reply a crash can lose. */
const SAVE_INTERVAL_MS = 1000;

/** One conversation's items: stored first, then shown. */
export class Transcript {
  readonly items: Item[];
  private savedAt = 0;

  constructor(
    private readonly conversationId: string,
    private readonly store: ConversationStore,
    private readonly announce: (change: TranscriptChange) => void,
  ) {
    this.items = store.items(conversationId);
  }

  /** A message that cannot be stored is refused, so that it stays in the message box. */
  addMessage(message: UserItem): void {
    this.store.saveItem(this.conversationId, message);
    this.show(message);
  }

  /** On a full disk the item waits in memory until there is room. */
  put(item: Item): void {
    this.save(item);
    this.show(item);
  }

  /** For a passing state, which is not worth storing. */
  show(item: Item): void {
    const index = this.items.findLastIndex(({ id }) => id === item.id);
    this.items[index < 0 ? this.items.length : index] = item;
    this.announce({ type: "put", item });
  }

  /** For a notice that holds only during `work`. It is never stored. */
  async showWhile(notice: NoticeItem, work: Promise<unknown>): Promise<void> {
    this.show(notice);
    try {
      await work;
    } finally {
      this.items.splice(this.items.lastIndexOf(notice), 1);
      // A window draws no item that is without text.
      this.announce({ type: "put", item: { ...notice, text: "" } });
    }
  }

  append(item: TextItem, text: string): void {
    item.text += text;
    if (Date.now() - this.savedAt > SAVE_INTERVAL_MS) this.save(item);
    this.announce({ type: "append", itemId: item.id, text });
  }

  private save(item: Item): void {
    this.store.saveItemWhenPossible(this.conversationId, item);
    this.savedAt = Date.now();
  }
}
