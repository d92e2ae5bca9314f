import { randomUUID } from "node:crypto";
import { EventEmitter } from "node:events";
import { attempt, Problem } from "../common/problem.ts";
import type {
  Choice,
  Conversation,
  Item,
  SearchHit,
  ToolItem,
  TranscriptChange,
  TranscriptPage,
} from "../protocol/conversations.ts";
import type { ConversationStore } from "../store/conversation-store.ts";
import { backwardsFrom, type PageRequest, takePage } from "./pages.ts";
import { Transcript } from "./transcript.ts";
import { titleFrom } from "./turn/title.ts";

export const UNTITLED = "New conversation";
/** How many transcripts stay in memory beside those that are held. */
const IDLE_TRANSCRIPTS = 4;
const MAX_SEARCH_HITS = 100;

/** What a message changes of a conversation that has no title yet. */
export function firstTitle({ title, titledBy }: Conversation, message: string): Partial<Conversation> {
  const derived = title === UNTITLED && !titledBy && titleFrom(message);
  return derived ? { title: derived, titledBy: "message" } : {};
}

interface ConversationEvents {
  change: [conversationId: string];
  storageProblem: [];
  transcript: [conversationId: string, change: TranscriptChange];
}

/** The conversations and their transcripts. A `Conversation` is one object for its whole life, so holders see its changes. */
export class Conversations extends EventEmitter<ConversationEvents> {
  private readonly byId: Map<string, Conversation>;
  /** The least recently used first. */
  private readonly transcripts = new Map<string, Transcript>();
  private readonly holds = new Set<{ id: string }>();

  constructor(private readonly store: ConversationStore) {
    super();
    this.byId = new Map(store.list().map((conversation) => [conversation.id, conversation]));
    store.statements.on("problem", () => this.emit("storageProblem"));
  }

  get storageProblem(): string | null {
    return this.store.statements.problem?.message ?? null;
  }

  /** The most recently used first. */
  get all(): Conversation[] {
    return [...this.byId.values()].sort((a, b) => b.updatedAt - a.updatedAt);
  }

  has(id: string): boolean {
    return this.byId.has(id);
  }

  get(id: string): Conversation {
    const conversation = this.byId.get(id);
    if (!conversation) throw new Problem("That conversation has been deleted.");
    return conversation;
  }

  create(folder: string | null, title = UNTITLED): Conversation {
    const conversation = { id: randomUUID(), title, folder, updatedAt: Date.now() };
    this.store.save(conversation);
    this.byId.set(conversation.id, conversation);
    this.emit("change", conversation.id);
    return conversation;
  }

  update(id: string, changes: Partial<Omit<Conversation, "id">>): void {
    const conversation = this.get(id);
    this.store.save({ ...conversation, ...changes });
    Object.assign(conversation, changes);
    this.emit("change", id);
  }

  /** An agent's title replaces only one that Tandem or an agent has made. */
  offerTitle(id: string, offered: string): void {
    const conversation = this.byId.get(id);
    if (conversation?.titledBy !== "message" && conversation?.titledBy !== "agent") return;
    const title = titleFrom(offered);
    // On a full disk the old title stays, and the turn goes on.
    if (title && title !== conversation.title) attempt(() => this.update(id, { title, titledBy: "agent" }));
  }

  /** Gives this choice to each conversation that has begun and has none. */
  fillChoices(choice: Choice): void {
    for (const id of this.store.fillChoices(choice)) {
      this.get(id).choice = choice;
      this.emit("change", id);
    }
  }

  delete(id: string): void {
    this.store.delete(id);
    this.byId.delete(id);
    this.transcripts.delete(id);
    // The window always has a conversation to show.
    if (this.byId.size === 0) this.create(null);
    this.emit("change", id);
  }

  draft(id: string): string {
    return this.store.draft(id);
  }

  saveDraft(id: string, text: string): void {
    this.store.saveDraft(id, text);
  }

  /** The conversations whose title, or one of whose messages or commands, holds every word. Titles come first. */
  search(query: string): SearchHit[] {
    const words = query.split(/[\s\0]+/).filter(Boolean);
    if (words.length === 0) return [];
    const titled = this.all.filter(({ title }) =>
      words.every((word) => title.toLowerCase().includes(word.toLowerCase())),
    );
    const hits = new Map<string, SearchHit>(titled.map(({ id }) => [id, { conversationId: id }]));
    for (const hit of this.store.search(words, MAX_SEARCH_HITS)) hits.set(hit.conversationId, hit);
    return [...hits.values()].slice(0, MAX_SEARCH_HITS);
  }

  /** Keeps a transcript in memory until the returned function is called. Two copies of one would fall out of step. */
  hold(id: string): () => void {
    const hold = { id };
    this.holds.add(hold);
    return () => this.holds.delete(hold);
  }

  transcript(id: string): Transcript {
    const transcript =
      this.transcripts.get(id) ??
      new Transcript(this.get(id).id, this.store, (change) => this.emit("transcript", id, change));
    this.transcripts.delete(id);
    this.transcripts.set(id, transcript);
    this.releaseIdle();
    return transcript;
  }

  /** Loads no transcript. One that is in memory has rows that are not stored yet, so the page comes from there. */
  page(id: string, request: PageRequest): TranscriptPage {
    const { before } = request;
    if (before !== undefined && !this.row(id, before)) throw new Problem("That conversation has no such row.");
    const loaded = this.transcripts.get(this.get(id).id)?.items;
    const rows = loaded ? backwardsFrom(loaded, before) : this.store.backwardsFrom(id, before);
    const { items, hasMore } = takePage(rows, request);
    return { items, before, earlier: hasMore && items[0] ? this.store.landmarks.before(id, items[0].id) : undefined };
  }

  /** Of the last snapshot of this terminal that the conversation's agent has. */
  lastFingerprint(id: string, terminalId: string): string | undefined {
    return this.store.landmarks.lastFingerprint(id, terminalId);
  }

  toolRow(id: string, itemId: string): ToolItem {
    const row = this.row(id, itemId);
    if (row?.kind !== "tool") throw new Problem("That conversation has no such call.");
    return row;
  }

  canLoad(id: string): boolean {
    try {
      return Boolean(this.transcript(id));
    } catch (error) {
      if (error instanceof Problem) return false;
      throw error;
    }
  }

  private row(id: string, itemId: string): Item | undefined {
    const loaded = this.transcripts.get(this.get(id).id)?.items;
    return loaded ? loaded.findLast((item) => item.id === itemId) : this.store.item(id, itemId);
  }

  private releaseIdle(): void {
    // What waits for room on the disk could not be loaded again.
    if (this.storageProblem) return;
    const held = new Set([...this.holds].map(({ id }) => id));
    const idle = [...this.transcripts.keys()].filter((id) => !held.has(id));
    for (const id of idle.slice(0, -IDLE_TRANSCRIPTS)) this.transcripts.delete(id);
  }
}
