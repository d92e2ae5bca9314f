import { randomUUID } from "node:crypto";
import { EventEmitter, setMaxListeners } from "node:events";
import type { Access } from "../access/access.ts";
import { needsSameInstructions } from "../agent/model-traits.ts";
import type { Ending } from "../agent/reply.ts";
import { messageOf, Problem } from "../common/problem.ts";
import { unlessAborted } from "../common/waiting.ts";
import type { Dock } from "../dock/dock.ts";
import type { Conversation, Snapshot } from "../protocol/conversations.ts";
import type { ConversationStore } from "../store/conversation-store.ts";
import { TOOLS } from "../tools/toolbox.ts";
import { briefAfresh, briefByAppending } from "./briefing.ts";
import { type Conversations, UNTITLED } from "./conversations.ts";
import { folderNote } from "./folder-note.ts";
import { newsText } from "./inbox.ts";
import type { Models } from "./models.ts";
import { projectNotes } from "./project-notes.ts";
import { closeOpenCalls, recordToolCall } from "./tool-calls.ts";

const TITLE_CHARS = 60;
const STOPPED: Ending = { cause: "stopped", text: "Stopped." };
const INTERRUPTED: Ending = { cause: "interrupted", text: "Tandem quit before the agent had finished." };

interface TurnDeps {
  conversations: Conversations;
  store: ConversationStore;
  models: Models;
  dock: Dock;
  access: Access;
}

function titleFrom(message: string): string {
  const characters = [...message.trim().slice(0, 1000).replace(/\s+/g, " ")];
  return characters.length > TITLE_CHARS ? `${characters.slice(0, TITLE_CHARS - 1).join("")}…` : characters.join("");
}

/** Runs the agent's turns, one at a time in each conversation. */
export class Turns extends EventEmitter<{ change: [conversationId: string] }> {
  private readonly running = new Set<{ conversationId: string; stop: AbortController; done: Promise<unknown> }>();
  private quitting = false;

  constructor(private readonly deps: TurnDeps) {
    super();
    for (const id of deps.store.openTurns()) {
      if (!deps.conversations.canLoad(id)) continue;
      closeOpenCalls(deps.conversations.transcript(id));
      this.notify(id, INTERRUPTED);
      deps.store.setTurnOpen(id, false);
    }
    deps.access.unattended.on("news", (id) => this.addNews(id));
  }

  isWorking(conversationId: string): boolean {
    return [...this.running].some((entry) => entry.conversationId === conversationId);
  }

  /** The message is stored before any request is made. Sending the same id again does nothing. */
  send(conversationId: string, messageId: string, text: string, snapshot: Snapshot | undefined): void {
    const { conversations, dock } = this.deps;
    const transcript = conversations.transcript(conversationId);
    if (transcript.items.some(({ id }) => id === messageId)) return;
    if (this.isWorking(conversationId))
      throw new Problem("The agent is still working. Stop it, or wait for it to finish.");
    const conversation = conversations.get(conversationId);
    const { title } = conversation;
    conversations.update(conversationId, {
      title: title === UNTITLED ? titleFrom(text) : title,
      updatedAt: Date.now(),
    });
    this.addNews(conversationId);
    const folder = dock.shells.missingFolder(conversation) ?? dock.shells.folderFor(conversation);
    // Last, because a send that is reported as failed must not have left the message behind.
    transcript.addMessage({ kind: "user", id: messageId, text, snapshot, folder });
    this.resume(conversationId);
  }

  /** Has the agent go on from where the transcript stands. */
  resume(conversationId: string): void {
    if (this.isWorking(conversationId) || this.quitting) return;
    const conversation = this.deps.conversations.get(conversationId);
    this.work(conversationId, async (stop) => {
      const ending = await this.run(conversation, stop);
      if (stop.aborted) this.notify(conversationId, this.quitting ? INTERRUPTED : STOPPED);
      else if (ending) this.notify(conversationId, ending);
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
    }
  }

  async stop(conversationId: string): Promise<void> {
    const entries = [...this.running].filter((entry) => entry.conversationId === conversationId);
    for (const { stop } of entries) stop.abort();
    await Promise.allSettled(entries.map(({ done }) => done));
  }

  async stopAll(): Promise<void> {
    this.quitting = true;
    await Promise.all([...this.running].map(({ conversationId }) => this.stop(conversationId)));
  }

  private async run(conversation: Conversation, signal: AbortSignal): Promise<Ending | undefined> {
    const { conversations, models, dock, access } = this.deps;
    const transcript = conversations.transcript(conversation.id);
    try {
      // The SDK is large, so start-up does without it. A keychain that waits to be unlocked must not hold up Stop.
      const [{ runTurn }, choice, notes] = await unlessAborted(signal, () =>
        Promise.all([import("../agent/turn.ts"), models.choose(), projectNotes(conversation, dock, access)]),
      );
      const brief = needsSameInstructions(choice) ? briefByAppending : briefAfresh;
      const folder = dock.shells.missingFolder(conversation) ?? dock.shells.folderFor(conversation);
      const reading = brief(transcript, { folder, notes });
      const note = folderNote(conversation, transcript.items, dock);
      if (note) transcript.put(note);
      return await runTurn({
        conversationId: conversation.id,
        choice,
        contextSizes: models.contextSizes,
        dialects: models.dialects,
        reading,
        tools: TOOLS,
        transcript,
        callTool: async (call) =>
          void (await recordToolCall(call, transcript, access, { conversation, signal, stop: signal })),
        signal,
      });
    } catch (error) {
      if (signal.aborted) return undefined;
      if (error instanceof Problem) return { cause: "no-model", text: error.message };
      console.error(error);
      return { cause: "interrupted", text: `The turn failed inside Tandem: ${messageOf(error)}` };
    }
  }

  /**
   * Adds a row for each command that has ended or waits for input. It starts no turn: the model reads the row with
   * the next message. During a turn the news is held back, since the agent may yet ask for itself.
   */
  private addNews(conversationId: string): void {
    const { conversations, access } = this.deps;
    if (this.isWorking(conversationId) || this.quitting) return;
    for (const news of access.unattended.take(conversationId)) {
      if (!conversations.canLoad(conversationId)) return;
      conversations.transcript(conversationId).put({ kind: "news", id: randomUUID(), text: newsText(news), ...news });
    }
  }

  private notify(conversationId: string, ending: Ending): void {
    this.deps.conversations.transcript(conversationId).put({ kind: "notice", id: randomUUID(), ...ending });
  }
}
