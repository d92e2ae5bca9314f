import { Pencil } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useState } from "react";
import { create } from "zustand";
import type { UserItem } from "../../../protocol/conversations.ts";
import { MAX_MESSAGE_CHARS } from "../../../protocol/limits.ts";
import { useHasChangesSince } from "../../changes/change-rows.tsx";
import { offerUndo } from "../../changes/undo-offer.ts";
import { act } from "../../host/connection.ts";
import { requestFocus } from "../../keyboard.ts";
import { Button, IconButton } from "../../kit/buttons.tsx";
import { CopyButton } from "../../kit/clipboard.tsx";
import { PlainText } from "../../rich-text/slices/plain-text.tsx";
import { useApp } from "../../store.ts";
import { MessageTime } from "./message-time.tsx";

/** By message, the text of an edit that is not sent yet. It is kept outside the row, which goes when it scrolls away. */
const useEdits = create<Record<string, string | undefined>>(() => ({}));

interface MessageProps {
  item: UserItem;
  conversationId: string;
}

function Editor({ item, conversationId, text }: MessageProps & { text: string }): ReactNode {
  const working = useApp((app) => app.conversations.find(({ id }) => id === conversationId)?.working);
  // The host passes over an id that it has, so a second click sends nothing.
  const [messageId] = useState(() => crypto.randomUUID());
  const canSend = !working && (text.trim() !== "" || Boolean(item.attachments?.length));
  const close = (): void => {
    useEdits.setState({ [item.id]: undefined });
    requestFocus("message");
  };
  const hasChanges = useHasChangesSince(item.id);
  const goOn = async (): Promise<void> => {
    if ((await act("editMessage", { conversationId, messageId, replaces: item.id, text })).ok) close();
  };
  const send = (): void => {
    if (!canSend) return;
    if (hasChanges)
      offerUndo({ title: "Undo the changes since this message?", scope: { kind: "since", id: item.id }, goOn });
    else void goOn();
  };
  const asToFiles = hasChanges ? " You can undo its changes next." : "";
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.nativeEvent.isComposing || event.keyCode === 229) return;
    if (event.key === "Escape") close();
    if (event.key !== "Enter" || event.shiftKey) return;
    event.preventDefault();
    send();
  };
  return (
    <div className="message-editor">
      <textarea
        aria-label="New text"
        // biome-ignore lint/a11y/noAutofocus: the person has just asked to edit it
        autoFocus
        maxLength={MAX_MESSAGE_CHARS}
        value={text}
        onFocus={({ target }) => target.setSelectionRange(text.length, text.length)}
        onChange={({ target }) => useEdits.setState({ [item.id]: target.value })}
        onKeyDown={onKeyDown}
      />
      <div className="row">
        <span>{working ? "Stop the agent first." : `What follows is set aside.${asToFiles}`}</span>
        <Button onClick={close}>Cancel</Button>
        <Button tone="primary" disabled={!canSend} onClick={send}>
          Go on from here
        </Button>
      </div>
    </div>
  );
}

/** The text of a message of the person's, which they can edit unless it `isReplaced`. */
export function UserMessage({ item, conversationId, isReplaced }: MessageProps & { isReplaced: boolean }): ReactNode {
  const text = useEdits((edits) => edits[item.id]);
  if (text !== undefined && !isReplaced) return <Editor item={item} conversationId={conversationId} text={text} />;
  return (
    <div className="user-line">
      {item.text && <CopyButton label="Copy message" text={() => item.text} />}
      {!isReplaced && (
        <IconButton icon={Pencil} label="Edit and resend" onClick={() => useEdits.setState({ [item.id]: item.text })} />
      )}
      <MessageTime at={item.at} />
      {item.text && (
        <div className="user-message">
          <PlainText text={item.text} />
        </div>
      )}
    </div>
  );
}
