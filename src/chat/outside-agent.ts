import { randomUUID } from "node:crypto";
import type { Access } from "../access/access.ts";
import type { ResultLimit } from "../protocol/agent-calls.ts";
import type { Conversation, ToolItem } from "../protocol/conversations.ts";
import type { ToolOutcome } from "../protocol/results.ts";
import { recordToolCall } from "./agent-rows.ts";
import type { Changes } from "./changes/changes.ts";
import { unheardUndos, withMessage } from "./changes/wording.ts";
import type { Conversations } from "./conversations.ts";
import type { LeftShells } from "./left-shells.ts";
import type { Turns } from "./turns.ts";

export interface OutsideCall {
  client: string;
  folder: string;
  name: string;
  input?: unknown;
  resultLimit?: ResultLimit;
}

/** What one `tandem mcp` is connected to. */
export interface ToolClient {
  call(call: OutsideCall, cancelled: AbortSignal): Promise<ToolOutcome>;
  leave(): Promise<void>;
}

interface OutsideDeps {
  conversations: Conversations;
  turns: Turns;
  access: Access;
  leftShells: LeftShells;
  changes?: Changes;
}

/** Their paths and commands start at the conversation's folder. */
const FOLDER_BOUND_TOOLS = /^(?:shell_execute$|file_)/;

/** An MCP client. Its calls are the rows of a conversation of its own, which starts with the first of them. */
export class OutsideAgent implements ToolClient {
  private conversation: Conversation | undefined;
  /** The one that the client last named. Another means that it has opened another project. */
  private clientsFolder: string | undefined;
  /** The folder that the client takes itself to be in. */
  private knownFolder: string | null = null;
  private readonly calls = new Set<Promise<ToolOutcome>>();

  constructor(private readonly deps: OutsideDeps) {}

  call({ client, folder, name, input = {}, resultLimit }: OutsideCall, cancelled: AbortSignal): Promise<ToolOutcome> {
    const { conversations, turns, access, changes } = this.deps;
    if (!this.conversation || !conversations.has(this.conversation.id) || folder !== this.clientsFolder) {
      void this.leave();
      this.clientsFolder = folder;
      this.conversation = conversations.create(folder, `${client} (MCP)`);
      this.knownFolder = folder;
    }
    const { conversation } = this;
    const id = randomUUID();
    const row: ToolItem = { kind: "tool", id, step: id, callId: id, name, input };
    const objection = FOLDER_BOUND_TOOLS.test(name) ? this.objectToMove(conversation) : undefined;
    const outcome = turns.work(conversation.id, async (stop) => {
      const transcript = conversations.transcript(conversation.id);
      const undos = unheardUndos(transcript.items);
      const recording = changes?.outsideTurn(conversation);
      const context = { conversation, signal: AbortSignal.any([cancelled, stop]), stop, resultLimit, recording };
      const answer = await recordToolCall(row, transcript, access, context, objection);
      changes?.prepare(conversation);
      return withMessage(answer, undos);
    });
    this.calls.add(outcome);
    return outcome.finally(() => this.calls.delete(outcome));
  }

  /** Takes effect once the calls so far have ended. The conversation stays, and so does a shell that the person has taken up. */
  async leave(): Promise<void> {
    const { conversation } = this;
    await Promise.allSettled(this.calls);
    if (conversation) this.deps.leftShells.add(conversation.id);
  }

  /** Tandem cannot see where this agent's turns begin, and has no way to tell it of a move but a refusal. */
  private objectToMove({ folder }: Conversation): string | undefined {
    const { knownFolder } = this;
    this.knownFolder = folder;
    if (folder === knownFolder) return undefined;
    return `The person has changed this conversation's folder from ${knownFolder} to ${folder}, so nothing was done. Repeat the call if it is right there.`;
  }
}
