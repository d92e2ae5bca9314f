import { messageOf } from "../common/problem.ts";
import type { Dock } from "../dock/dock.ts";
import type { Conversations } from "./conversations.ts";
import type { Turns } from "./turns.ts";

interface WaitingChange {
  folder: string;
  removeNotice(): void;
}

/** Moves conversations to other folders. A turn ends where it began: the agent's paths and waiting commands mean that folder. */
export class FolderChanges {
  private readonly waiting = new Map<string, WaitingChange>();

  constructor(private readonly deps: { conversations: Conversations; turns: Turns; dock: Dock }) {
    deps.turns.on("change", (id) => this.onTurnChange(id));
  }

  async change(conversationId: string, folder: string): Promise<void> {
    const { conversations, turns, dock } = this.deps;
    const conversation = conversations.get(conversationId);
    this.takeWaiting(conversationId);
    if (turns.isWorking(conversationId)) {
      if (folder !== conversation.folder) this.postpone(conversationId, folder);
      return;
    }
    conversations.update(conversationId, { folder });
    // An idle shell moves at once, so that what the person sets up in it is set up in the right place.
    if (dock.shells.all.has(conversationId)) await dock.shells.ensure(conversation);
  }

  private postpone(conversationId: string, folder: string): void {
    const text = `The folder changes to ${folder} when the agent has finished. Stop it to change now.`;
    const removeNotice = this.deps.conversations.transcript(conversationId).showWait(text);
    this.waiting.set(conversationId, { folder, removeNotice });
  }

  private takeWaiting(conversationId: string): string | undefined {
    const change = this.waiting.get(conversationId);
    this.waiting.delete(conversationId);
    change?.removeNotice();
    return change?.folder;
  }

  private onTurnChange(conversationId: string): void {
    const { conversations, turns, dock } = this.deps;
    const isWorking = turns.isWorking(conversationId);
    dock.shells.keepWorkspace(conversationId, isWorking);
    const folder = isWorking ? undefined : this.takeWaiting(conversationId);
    if (folder === undefined) return;
    this.change(conversationId, folder).catch((error: unknown) => {
      // If only the new shell failed to start, the agent's next command says why.
      if (!conversations.has(conversationId) || conversations.get(conversationId).folder === folder) return;
      const text = `The folder could not be changed to ${folder}. ${messageOf(error)}`;
      conversations.transcript(conversationId).addNotice({ cause: "interrupted", text });
    });
  }
}
