import { Clock, Paperclip, Pencil, X } from "lucide-react";
import type { ReactNode } from "react";
import type { ConversationInfo, UserItem } from "../../../protocol/conversations.ts";
import { act, call } from "../../host/connection.ts";
import { requestFocus } from "../../keyboard.ts";
import { Button, IconButton } from "../../kit/buttons.tsx";
import { useApp, useHost } from "../../store.ts";
import { putAttachmentsBack } from "../attachments/draft-attachments.tsx";
import { editDraft } from "./drafts.ts";

/** More than a row can show. */
const SHOWN_CHARS = 500;

function putBack(conversationId: string, messages: UserItem[]): void {
  if (messages.length === 0) return;
  for (const message of messages) putAttachmentsBack(conversationId, message);
  editDraft(conversationId, (draft) => [...messages.map(({ text }) => text), draft].filter(Boolean).join("\n\n"));
}

/** Stops the turn. Until this window has them, the messages stay queued, so a lost connection loses none. */
export async function stopTurn(conversationId: string): Promise<void> {
  const queuedNow = (): UserItem[] =>
    useHost.getState().app?.conversations.find(({ id }) => id === conversationId)?.queued ?? [];
  if (!(await act("stopTurn", { conversationId })).ok) return;
  const replies = await Promise.all(
    queuedNow().map(({ id: messageId }) => call("unqueueMessage", { conversationId, messageId })),
  );
  putBack(
    conversationId,
    replies.flatMap((reply) => (reply.ok ? [reply.value] : [])),
  );
}

/** The messages that the agent has yet to get. */
export function Queue({ conversation }: { conversation: ConversationInfo }): ReactNode {
  const { id: conversationId, queued, working } = conversation;
  const hasCard = useApp((app) => app.approvals.some((card) => card.conversationId === conversationId));
  if (!queued) return null;
  const take = async (messageId: string, edits: boolean): Promise<void> => {
    requestFocus("message");
    const reply = await act("unqueueMessage", { conversationId, messageId });
    if (reply.ok && edits) putBack(conversationId, [reply.value]);
  };
  return (
    <section className="queue" aria-label="Queued">
      <div className="queue-head row">
        <Clock />
        <span role="status">
          {!working
            ? "Queued, and not sent"
            : hasCard
              ? "Queued until you answer the card"
              : "Queued for the agent's next step"}
        </span>
        {!working && <Button onClick={() => act("resumeTurn", { conversationId })}>Send now</Button>}
      </div>
      <ul>
        {queued.map(({ id, text, attachments = [] }) => (
          <li key={id} className="row">
            {attachments.length > 0 && <Paperclip />}
            <span className="truncated">
              {text.slice(0, SHOWN_CHARS) || attachments.map(({ name }) => name).join(", ")}
            </span>
            <IconButton icon={Pencil} label="Edit queued message" onClick={() => take(id, true)} />
            <IconButton icon={X} label="Remove queued message" onClick={() => take(id, false)} />
          </li>
        ))}
      </ul>
    </section>
  );
}
