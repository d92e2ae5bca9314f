import { randomUUID } from "node:crypto";
import type { Dock } from "../dock/dock.ts";
import type { Conversation, ToolItem } from "../protocol/conversations.ts";
import type { ToolOutcome } from "../protocol/results.ts";
import type { Conversations } from "./conversations.ts";
import { recordToolCall } from "./tool-calls.ts";
import type { Turns } from "./turns.ts";

export interface OutsideCall {
  client: string;
  folder: string;
  name: string;
  input?: unknown;
}

/** An MCP client. Its calls are the rows of a conversation of its own, which starts with the first of them. */
export class OutsideAgent {
  private conversation: Conversation | undefined;

  constructor(private readonly parts: { conversations: Conversations; turns: Turns; dock: Dock }) {}

  call({ client, folder, name, input = {} }: OutsideCall, cancelled: AbortSignal): Promise<ToolOutcome> {
    const { conversations, turns, dock } = this.parts;
    if (!this.conversation || !conversations.has(this.conversation.id)) {
      this.conversation = conversations.create(folder, `${client} (MCP)`);
    }
    const { conversation } = this;
    const id = randomUUID();
    const row: ToolItem = { kind: "tool", id, step: id, callId: id, name, input };
    return turns.work(conversation.id, (stop) => {
      const signal = AbortSignal.any([cancelled, stop]);
      return recordToolCall(row, conversations.transcript(conversation.id), dock.access, {
        conversation,
        signal,
        stop,
      });
    });
  }

  /** The conversation stays. Its shell ends, unless a program or the person is using it or a background tab. */
  async leave(): Promise<void> {
    const { shells } = this.parts.dock;
    const id = this.conversation?.id ?? "";
    if (shells.all.get(id)?.terminal.isUnused && !shells.background.isInUse(id)) await shells.close(id);
  }
}
