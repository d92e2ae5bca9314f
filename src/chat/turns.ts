import { randomUUID } from "node:crypto";
import { EventEmitter, setMaxListeners } from "node:events";
import type { Access } from "../access/access.ts";
import { type Agent, AgentUnavailable, type Notice, type Task } from "../agent/agent.ts";
import { messageOf, Problem } from "../common/problem.ts";
import { unlessAborted } from "../common/waiting.ts";
import type { Dock } from "../dock/dock.ts";
import { isSlashCommand } from "../protocol/agents.ts";
import type { Attachment } from "../protocol/attachments.ts";
import type {
  Conversation,
  Item,
  Snapshot,
  TranscriptChange,
  TurnInfo,
  Usage,
  UserItem,
} from "../protocol/conversations.ts";
import type { ConversationStore } from "../store/conversation-store.ts";
import { TOOLS } from "../tools/toolbox.ts";
import { closeOpenCalls, recordEvents } from "./agent-rows.ts";
import type { Changes } from "./changes/changes.ts";
import { type Conversations, firstTitle } from "./conversations.ts";
import { Inbox } from "./inbox.ts";
import { projectNotes, situationOf } from "./project-notes.ts";
import { REPEATING, watchForRepeats } from "./turn/repeats.ts";
import { Steering } from "./turn/steering.ts";
import { addUsage, recordUsage } from "./turn/usage.ts";
import { Wakes } from "./waking/wakes.ts";

const STOPPED: Notice = { cause: "stopped", text: "Stopped." };
const INTERRUPTED: Notice = { cause: "interrupted", text: "Tandem quit before the agent had finished." };
const EDITED =
  "[The person has edited this message, and what had followed it is left out. Files and your shell may still show what was done then.]";

interface TurnDeps {
  conversations: Conversations;
  store: ConversationStore;
  chooseAgent(conversation: Conversation): Promise<Agent>;
  dock: Dock;
  access: Access;
  changes?: Changes;
}

/** Runs the agent's turns, one at a time in each conversation. */
export class Turns extends EventEmitter<{ change: [conversationId: string]; usage: [conversationId: string] }> {
  /** By conversation. */
  readonly latest = new Map<string, TurnInfo>();
  private readonly running = new Set<{ conversationId: string; stop: AbortController; done: Promise<unknown> }>();
  readonly inbox: Inbox;
  private readonly wakes: Wakes;
  private quitting = false;

  constructor(private readonly deps: TurnDeps) {
    super();
    this.inbox = new Inbox(deps);
    this.wakes = new Wakes(deps, this.inbox);
    for (const id of deps.store.openTurns()) {
      if (!deps.conversations.canLoad(id)) continue;
      closeOpenCalls(deps.conversations.transcript(id));
      deps.store.endGrowing(id);
      this.notify(id, INTERRUPTED);
      deps.store.setTurnOpen(id, false);
    }
    for (const source of [deps.access.unattended, deps.access.watches] as EventEmitter[])
      source.on("news", (id: string) => this.offerNews(id));
    this.inbox.on("posted", (id) => this.attendTo(id));
  }

  /** Goes on with what waited when Tandem last ended. Call once agents can be chosen. */
  takeUpInboxes(): void {
    for (const id of this.inbox.conversationIds) this.attendTo(id);
  }

  isWorking(conversationId: string): boolean {
    return [...this.running].some((entry) => entry.conversationId === conversationId);
  }

  /** The message is stored before any request is made. Sending the same id again does nothing. */
  send(
    conversationId: string,
    messageId: string,
    text: string,
    snapshot: Snapshot | undefined,
    attachments: Attachment[] = [],
  ): void {
    const { conversations } = this.deps;
    const transcript = conversations.transcript(conversationId);
    if ([...transcript.items, ...this.inbox.messages(conversationId)].some(({ id }) => id === messageId)) return;
    const conversation = conversations.get(conversationId);
    conversations.update(conversationId, {
      ...firstTitle(conversation, text.trim() || attachments[0]?.name || ""),
      updatedAt: Date.now(),
    });
    this.showNews(conversation);
    const message: UserItem = { kind: "user", id: messageId, text, snapshot, folder: this.folderOf(conversation) };
    message.at = Date.now();
    if (attachments.length > 0) message.attachments = attachments;
    // Last, because a send that is reported as failed must not have left the message behind.
    if (this.isWorking(conversationId) || this.inbox.messages(conversationId).length > 0)
      this.inbox.queue(conversationId, message);
    else transcript.addMessage(message);
    this.resume(conversationId);
  }

  /** Goes on from an earlier message with another text. `beforeTurn` is called once the edit is stored. */
  edit(
    conversationId: string,
    { messageId, replaces, text }: { messageId: string; replaces: string; text: string },
    beforeTurn: () => void,
  ): void {
    const { conversations } = this.deps;
    const transcript = conversations.transcript(conversationId);
    if (transcript.items.some(({ id }) => id === messageId)) return;
    if (this.isWorking(conversationId)) throw new Problem("Stop the agent before you edit an earlier message.");
    const earlier = transcript.current.find(({ id }) => id === replaces);
    if (earlier?.kind !== "user") throw new Problem("That message has already been replaced.");
    if (text.trim() === "" && !earlier.attachments?.length) throw new Problem("A message cannot be empty.");
    const hadActed = transcript.current
      .slice(transcript.current.indexOf(earlier))
      .some(({ kind }) => kind === "tool" || kind === "action");
    conversations.update(conversationId, { updatedAt: Date.now() });
    const folder = this.folderOf(conversations.get(conversationId));
    transcript.addMessage({ ...earlier, id: messageId, text, at: Date.now(), replaces, folder, briefing: undefined });
    this.deps.access.watches.keepOnly(conversationId, transcript.current);
    if (hadActed) transcript.put({ kind: "note", id: randomUUID(), text: EDITED });
    beforeTurn();
    this.resume(conversationId);
  }

  /** Has the agent go on from where the transcript stands. */
  resume(conversationId: string): void {
    if (this.isWorking(conversationId) || this.quitting) return;
    const conversation = this.deps.conversations.get(conversationId);
    this.deliverOpening(conversation);
    const turn: TurnInfo = { id: randomUUID() };
    this.latest.set(conversationId, turn);
    this.work(conversationId, async (stop) => {
      const transcript = this.deps.conversations.transcript(conversationId);
      const firstRow = transcript.items.length;
      const unfinished = await this.runUnlessRepeating(conversation, turn, stop);
      if (stop.aborted) this.notify(conversationId, this.quitting ? INTERRUPTED : STOPPED);
      else if (unfinished) this.notify(conversationId, unfinished);
      if (turn.usage) recordUsage(transcript, firstRow, turn.usage);
      turn.end = stop.aborted ? "stopped" : unfinished ? "unfinished" : "finished";
    }).catch((error: unknown) => console.error(error));
  }

  /** Runs something that counts as the conversation working, and that Stop ends. An outside agent may have several at once. */
  async work<T>(conversationId: string, task: (stop: AbortSignal) => Promise<T>): Promise<T> {
    const { store, conversations } = this.deps;
    const stop = new AbortController();
    setMaxListeners(0, stop.signal);
    store.setTurnOpen(conversationId, true);
    const release = conversations.hold(conversationId);
    const done = task(stop.signal);
    const entry = { conversationId, stop, done };
    this.running.add(entry);
    this.emit("change", conversationId);
    try {
      return await done;
    } finally {
      this.running.delete(entry);
      release();
      this.emit("change", conversationId);
      store.setTurnOpen(conversationId, this.isWorking(conversationId));
      this.attendTo(conversationId);
    }
  }

  async stop(conversationId: string): Promise<void> {
    const entries = [...this.running].filter((entry) => entry.conversationId === conversationId);
    this.inbox.quieten(conversationId);
    this.deps.access.watches.stopAll(conversationId);
    for (const { stop } of entries) stop.abort();
    await Promise.allSettled(entries.map(({ done }) => done));
  }

  async stopAll(): Promise<void> {
    this.quitting = true;
    await Promise.all([...this.running].map(({ conversationId }) => this.stop(conversationId)));
  }

  private async runUnlessRepeating(
    conversation: Conversation,
    turn: TurnInfo,
    stop: AbortSignal,
  ): Promise<Notice | undefined> {
    const { conversations } = this.deps;
    const giveUp = new AbortController();
    const signal = AbortSignal.any([stop, giveUp.signal]);
    setMaxListeners(0, signal);
    const isRepeating = watchForRepeats();
    const look = (id: string, change: TranscriptChange): void => {
      if (id === conversation.id && change.type === "put" && isRepeating(change.item)) giveUp.abort();
    };
    conversations.setMaxListeners(0).on("transcript", look);
    const unfinished = await this.run(conversation, turn, signal, stop).finally(() =>
      conversations.off("transcript", look),
    );
    return giveUp.signal.aborted ? REPEATING : unfinished;
  }

  private async run(
    conversation: Conversation,
    turn: TurnInfo,
    signal: AbortSignal,
    stop: AbortSignal,
  ): Promise<Notice | undefined> {
    const { conversations, chooseAgent, dock, access } = this.deps;
    const transcript = conversations.transcript(conversation.id);
    const waking = { canBeWoken: true, isWoken: this.wakes.countWakes(conversation.id) > 0 };
    try {
      // A keychain that waits to be unlocked must not hold up Stop.
      const [agent, notes] = await unlessAborted(signal, () =>
        Promise.all([chooseAgent(conversation), projectNotes(conversation, dock, access)]),
      );
      const briefing = {
        folder: this.folderOf(conversation),
        notes,
        situation: situationOf(conversation, dock, access),
      };
      if (agent.keepsFirstBriefing) this.inbox.deliverBriefing(conversation.id, briefing);
      this.inbox.deliverFolderNote(conversation);
      this.wakes.deliverNotes(conversation.id);
      const steering = new Steering(this.inbox, conversation.id, agent);
      const onUsage = (usage: Usage): void => {
        turn.usage = addUsage(turn.usage, usage);
        this.emit("usage", conversation.id);
      };
      const task: Task = {
        conversationId: conversation.id,
        history: () => transcript.current,
        readInbox: () => {
          this.wakes.beforeStep(conversation.id);
          steering.deliver(briefing.folder);
        },
        hasMessage: () => steering.messages.length > 0,
        readImage: (digest) => this.deps.store.images.read(digest)?.toString("base64"),
        briefing,
        tools: TOOLS,
      };
      const recording = await this.deps.changes?.beginTurn(conversation, agent.reach, signal);
      const onTitle = (title: string): void => conversations.offerTitle(conversation.id, title);
      const context = { conversation, signal, stop, steering, onUsage, onTitle, recording, ...waking };
      return await recordEvents(agent.run(task, signal), transcript, access, context).finally(() => recording?.end());
    } catch (error) {
      if (signal.aborted) return undefined;
      if (error instanceof AgentUnavailable) return error.notice;
      if (error instanceof Problem) return { cause: "no-model", text: error.message };
      console.error(error);
      return { cause: "interrupted", text: `The turn failed inside Tandem: ${messageOf(error)}` };
    }
  }

  /** An idle conversation starts a turn from its inbox, or else shows what has happened. A turn reads it by itself. */
  private attendTo(conversationId: string): void {
    const { conversations } = this.deps;
    if (this.isWorking(conversationId) || this.quitting || !this.inbox.conversationIds.includes(conversationId)) return;
    if (!conversations.canLoad(conversationId) || this.wakes.isPosting(conversationId)) return;
    const folder = this.folderOf(conversations.get(conversationId));
    this.wakes.withdrawStale(conversationId);
    const wakes = this.inbox.wakes(conversationId);
    if (wakes && this.inbox.messages(conversationId).length > 0) return this.resume(conversationId);
    this.inbox.deliver(conversationId, folder, (item) => item.kind !== "user");
    if (wakes && this.wakes.wake(conversationId)) this.resume(conversationId);
  }

  /** What a turn begins with. What may be a slash command goes with no other message, and would leave a wake unanswered. */
  private deliverOpening(conversation: Conversation): void {
    const messages = this.inbox.messages(conversation.id);
    const command = messages.findIndex(({ text }) => isSlashCommand(text));
    const later: Item[] = command < 0 ? [] : messages.slice(Math.max(1, command));
    const waits = (item: Item): boolean =>
      later.includes(item) || (command === 0 && item.kind === "news" && item.wakes === true);
    this.inbox.deliver(conversation.id, this.folderOf(conversation), (item) => !waits(item));
  }

  private offerNews(conversationId: string): void {
    if (this.quitting) return;
    this.wakes.collect(conversationId, this.isWorking(conversationId));
    this.attendTo(conversationId);
  }

  /** What has only just happened goes before the person's message, and needs no turn of its own. */
  private showNews(conversation: Conversation): void {
    if (this.isWorking(conversation.id) || this.quitting) return;
    this.wakes.collect(conversation.id, false);
    this.inbox.deliver(conversation.id, this.folderOf(conversation), (item) => item.kind !== "user");
  }

  private folderOf(conversation: Conversation): string {
    const { shells } = this.deps.dock;
    return shells.missingFolder(conversation) ?? shells.folderFor(conversation);
  }

  private notify(conversationId: string, notice: Notice): void {
    this.deps.conversations.transcript(conversationId).addNotice(notice);
  }
}
