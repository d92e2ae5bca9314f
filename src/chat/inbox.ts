import { randomUUID } from "node:crypto";
import { EventEmitter } from "node:events";
import type { Access } from "../access/access.ts";
import { AGENT_TERMINAL } from "../access/caller.ts";
import { Problem } from "../common/problem.ts";
import type { Dock } from "../dock/dock.ts";
import type { Briefing, Conversation, Item, NoteItem, UserItem } from "../protocol/conversations.ts";
import { MAX_QUEUED_MESSAGES } from "../protocol/limits.ts";
import type { ConversationStore } from "../store/conversation-store.ts";
import { type InboxEntry, InboxStore } from "../store/inbox-store.ts";
import type { Conversations } from "./conversations.ts";

interface InboxDeps {
  conversations: Conversations;
  store: ConversationStore;
  dock: Dock;
  access: Access;
}

/**
 * All that a conversation's agent has yet to hear reaches its transcript here. What is posted is stored, and waits for
 * the agent's next step. A change of folder or briefing is found by comparing the transcript with the present.
 * "posted" follows each new entry, and "change" the queued messages.
 */
export class Inbox extends EventEmitter<{ posted: [conversationId: string]; change: [conversationId: string] }> {
  private readonly store: InboxStore;
  /** The oldest first. */
  private entries: InboxEntry[];

  constructor(private readonly deps: InboxDeps) {
    super();
    this.setMaxListeners(0);
    this.store = new InboxStore(deps.store.statements);
    this.entries = this.store.all();
    deps.conversations.on("change", (id) => {
      if (!deps.conversations.has(id)) this.entries = this.entries.filter((entry) => entry.conversationId !== id);
    });
  }

  /** The conversations for which something waits. */
  get conversationIds(): string[] {
    return [...new Set(this.entries.map(({ conversationId }) => conversationId))];
  }

  /** A message that cannot be stored is refused, so that it stays in the message box. */
  queue(conversationId: string, message: UserItem): void {
    if (this.messages(conversationId).length >= MAX_QUEUED_MESSAGES)
      throw new Problem(`${MAX_QUEUED_MESSAGES} messages are queued already. Remove one, or wait for the agent.`);
    const entry = { conversationId, item: message, wakes: true };
    this.store.add(entry);
    this.entries.push(entry);
    this.emit("change", conversationId);
    this.emit("posted", conversationId);
  }

  /** For what has happened. An idle conversation gets the row at once and, if it `wakes`, starts a turn. */
  post(conversationId: string, item: Exclude<Item, UserItem>, { wakes }: { wakes: boolean }): void {
    if (!this.deps.conversations.has(conversationId)) return;
    const entry = { conversationId, item, wakes };
    this.store.addWhenPossible(entry);
    this.entries.push(entry);
    this.emit("posted", conversationId);
  }

  /** The person's queued messages. */
  messages(conversationId: string): UserItem[] {
    return this.entriesOf(conversationId).flatMap(({ item }) => (item.kind === "user" ? [item] : []));
  }

  wakes(conversationId: string): boolean {
    return this.entriesOf(conversationId).some(({ wakes }) => wakes);
  }

  /** What waits now stays, and starts no turn. */
  quieten(conversationId: string): void {
    if (!this.wakes(conversationId)) return;
    for (const entry of this.entriesOf(conversationId)) entry.wakes = false;
    this.store.quieten(conversationId);
  }

  /** Takes out the rows that are `wanted`, unheard. */
  withdraw(conversationId: string, wanted: (item: Item) => boolean): void {
    for (const { id } of this.take(conversationId, wanted)) this.store.remove(id);
  }

  unqueue(conversationId: string, messageId: string): UserItem {
    const message = this.messages(conversationId).find(({ id }) => id === messageId);
    if (!message) throw new Problem("That message is no longer queued: the agent has it, or it was removed.");
    this.withdraw(conversationId, (item) => item === message);
    return message;
  }

  /** Moves the rows that are `wanted` to the transcript. A message is stamped with the `folder` in which it is heard. */
  deliver(conversationId: string, folder: string, wanted: (item: Item) => boolean): void {
    const transcript = this.deps.conversations.transcript(conversationId);
    for (const item of this.take(conversationId, wanted))
      transcript.put(item.kind === "user" ? { ...item, folder } : item);
  }

  /** For an agent that keeps its first briefing. That one is stored with the message, and a change is a note. */
  deliverBriefing(conversationId: string, briefing: Briefing): void {
    const transcript = this.deps.conversations.transcript(conversationId);
    const known = transcript.current.map((item) => ("briefing" in item ? item.briefing : undefined)).findLast(Boolean);
    const message = transcript.current.findLast((item) => item.kind === "user");
    if (!known && message) transcript.put({ ...message, briefing });
    else if (
      known &&
      (known.folder !== briefing.folder || known.notes !== briefing.notes || known.situation !== briefing.situation)
    )
      transcript.put({ kind: "note", id: randomUUID(), text: changeText(known, briefing), briefing });
  }

  deliverFolderNote(conversation: Conversation): void {
    const transcript = this.deps.conversations.transcript(conversation.id);
    const note = folderNote(conversation, transcript.current, this.deps.dock);
    if (note) transcript.put(note);
  }

  private entriesOf(conversationId: string): InboxEntry[] {
    return this.entries.filter((entry) => entry.conversationId === conversationId);
  }

  private take(conversationId: string, wanted: (item: Item) => boolean): Item[] {
    const taken = this.entriesOf(conversationId).filter(({ item }) => wanted(item));
    this.entries = this.entries.filter((entry) => !taken.includes(entry));
    if (taken.some(({ item }) => item.kind === "user")) this.emit("change", conversationId);
    return taken.map(({ item }) => item);
  }
}

function changeText(known: Briefing, { folder, notes, situation }: Briefing): string {
  const changes = [
    folder !== known.folder &&
      `The conversation's folder is now ${JSON.stringify(folder)}. What your instructions say of the folder holds for this one.`,
    situation !== known.situation && situation,
    known.notes && notes !== known.notes && "What you were told of AGENTS.md or CLAUDE.md no longer holds.",
    !known.notes && notes && "The project now has notes.",
  ];
  return `[${changes.filter(Boolean).join(" ")}]${notes === known.notes ? "" : notes}`;
}

function shellFolderIn(item: Item): string | undefined {
  if (item.kind === "note") return item.cwd;
  const result = item.kind === "tool" ? item.outcome?.result : undefined;
  return result && "cwd" in result && result.terminal === AGENT_TERMINAL ? result.cwd : undefined;
}

/** Tells the model that its folder has gone or come back, or where its shell is if it last knew it to be elsewhere. */
function folderNote(conversation: Conversation, items: readonly Item[], { shells }: Dock): NoteItem | undefined {
  const folder = shells.folderFor(conversation);
  const missingFolder = shells.missingFolder(conversation);
  const note = { kind: "note", id: randomUUID(), folder: missingFolder ?? folder, missingFolder } as const;
  const toldMissing = items.findLast(
    (item): item is NoteItem => item.kind === "note" && "folder" in item,
  )?.missingFolder;
  if (missingFolder) {
    const text = `[The conversation's folder, ${JSON.stringify(missingFolder)}, no longer exists.]`;
    return missingFolder === toldMissing ? undefined : { ...note, text };
  }
  if (folder === toldMissing)
    return { ...note, text: `[The conversation's folder, ${JSON.stringify(folder)}, exists again.]` };
  const shell = shells.all.get(conversation.id);
  const cwd = shell?.rules.folder === folder ? shell.terminal.cwd : folder;
  const known =
    items.map(shellFolderIn).findLast(Boolean) ?? items.find((item) => item.kind === "user")?.folder ?? folder;
  if (cwd === known) {
    // A turn that is continued has no message to record the new folder for the links in its replies.
    const recorded = items.map((item) => ("folder" in item ? item.folder : undefined)).findLast(Boolean) ?? folder;
    return recorded === folder ? undefined : { ...note, text: "" };
  }
  const [from, to] = [known, cwd].map((path) => JSON.stringify(path));
  const text = shell
    ? `[The person has changed your shell's folder from ${from} to ${to}.]`
    : `[Your shell is not running, so do not count on being in ${from}. The conversation's folder is ${to}.]`;
  return { ...note, text, cwd };
}
