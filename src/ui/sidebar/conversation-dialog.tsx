import type { ReactNode } from "react";
import type { ConversationInfo } from "../../protocol/conversations.ts";
import { act } from "../host/connection.ts";
import { Button } from "../kit/buttons.tsx";
import { Confirm, Modal } from "../kit/modal.tsx";

interface DialogProps {
  conversation: ConversationInfo;
  onClose(): void;
}

export function RenameDialog({ conversation, onClose }: DialogProps): ReactNode {
  const rename = (form: FormData): void => {
    void act("renameConversation", { conversationId: conversation.id, title: String(form.get("title")) });
    onClose();
  };
  return (
    <Modal title="Rename conversation" onClose={onClose}>
      <form action={rename}>
        <input
          className="field"
          name="title"
          aria-label="Title"
          defaultValue={conversation.title}
          required
          pattern=".*\S.*"
          maxLength={200}
        />
        <div className="modal-actions row">
          <Button type="submit" tone="primary">
            Rename
          </Button>
        </div>
      </form>
    </Modal>
  );
}

export function DeleteDialog({ conversation: { id, title }, onClose }: DialogProps): ReactNode {
  const answer = (confirmed: boolean): void => {
    if (confirmed) void act("deleteConversation", { conversationId: id });
    onClose();
  };
  return (
    <Confirm title="Delete this conversation?" action="Delete" onAnswer={answer}>
      “{title}” and its messages will be gone, and its shell will end.
    </Confirm>
  );
}
