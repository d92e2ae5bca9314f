import type { Item, NoticeItem, TextItem, TranscriptChange, UserItem } from "../protocol/conversations.ts";
import type { ConversationStore } from "../store/conversation-store.ts";

/** A crash may lose at most a second of a streaming reply, or of a command's output. */
const SAVE_DELAY_MS = 750;

/** One conversation's items: stored first, then shown. */
export class Transcript {
  readonly items: Item[];
  private readonly unsaved = new Map<string, Item>();
  private saveTimer: NodeJS.Timeout | undefined;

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

  /** For a stored item that changes many times a second. */
  update(item: Item): void {
    this.saveSoon(item);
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
    this.saveSoon(item);
    this.announce({ type: "append", itemId: item.id, text });
  }

  private save(item: Item): void {
    this.unsaved.delete(item.id);
    this.store.saveItemWhenPossible(this.conversationId, item);
  }

  private saveSoon(item: Item): void {
    this.unsaved.set(item.id, item);
    this.saveTimer ??= setTimeout(() => {
      this.saveTimer = undefined;
      for (const waiting of this.unsaved.values()) this.save(waiting);
    }, SAVE_DELAY_MS).unref();
  }
}
