import { randomUUID } from "node:crypto";
import type { Notice } from "../agent/agent.ts";
import {
  currentRows,
  type Item,
  type NoticeItem,
  type ProviderData,
  type TranscriptChange,
  type UserItem,
} from "../protocol/conversations.ts";
import type { ToolOutcome } from "../protocol/results.ts";
import type { ConversationStore } from "../store/conversation-store.ts";
import { withOutputOnce } from "../store/rows/outputs.ts";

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

  /** What an agent goes by: `items` also has the rows that an edit has replaced. */
  get current(): Item[] {
    return currentRows(this.items);
  }

  /** A message that cannot be stored is refused, so that it stays in the message box. */
  addMessage(message: UserItem): void {
    this.store.saveItem(this.conversationId, message);
    this.show(message);
  }

  /** On a full disk the item waits in memory until there is room. */
  put(item: Item): void {
    const kept = withOutputOnce(item);
    this.save(kept);
    this.show(kept);
  }

  /** For a stored item that changes many times a second. */
  update(item: Item): void {
    this.saveSoon(item);
    this.show(item);
  }

  /** Stores the image that a call has read, and gives the outcome as a row holds it. */
  keepImageOf({ imageBase64, ...outcome }: ToolOutcome): ToolOutcome {
    const digest = "image" in outcome.result && outcome.result.image?.digest;
    if (digest && imageBase64)
      this.store.images.keepWhenPossible(this.conversationId, digest, Buffer.from(imageBase64, "base64"));
    return outcome;
  }

  addNotice(notice: Notice): void {
    this.put({ kind: "notice", id: randomUUID(), ...notice });
  }

  /** Says what is being waited for, until the returned function is called. It is never stored. */
  showWait(text: string): () => void {
    const notice: NoticeItem = { kind: "notice", id: randomUUID(), cause: "retrying", text };
    this.show(notice);
    return () => {
      const index = this.items.lastIndexOf(notice);
      if (index < 0) return;
      this.items.splice(index, 1);
      // A window draws no item that is without text.
      this.announce({ type: "put", item: { ...notice, text: "" }, isUpdate: true });
    };
  }

  append(itemId: string, text: string, providerData?: ProviderData): void {
    const item = this.items.findLast(({ id }) => id === itemId);
    if (item?.kind !== "assistant" && item?.kind !== "reasoning") throw new Error(`${itemId} is not a reply's text.`);
    item.text += text;
    if (providerData) item.providerData = providerData;
    this.saveSoon(item);
    this.announce({ type: "append", itemId, text });
  }

  private show(item: Item): void {
    const index = this.items.findLastIndex(({ id }) => id === item.id);
    this.items[index < 0 ? this.items.length : index] = item;
    this.announce(index < 0 ? { type: "put", item } : { type: "put", item, isUpdate: true });
  }

  private save(item: Item, isGrowing = false): void {
    this.unsaved.delete(item.id);
    this.store.saveItemWhenPossible(this.conversationId, item, isGrowing);
  }

  private saveSoon(item: Item): void {
    this.unsaved.set(item.id, item);
    this.saveTimer ??= setTimeout(() => {
      this.saveTimer = undefined;
      for (const waiting of this.unsaved.values()) this.save(waiting, true);
    }, SAVE_DELAY_MS).unref();
  }
}
