import { Ellipsis, LoaderCircle } from "lucide-react";
import { DropdownMenu } from "radix-ui";
import { type ReactNode, useRef, useState } from "react";
import type { ConversationInfo, SearchHit } from "../../protocol/conversations.ts";
import { act } from "../connection.ts";
import { Confirm } from "../kit/confirm.tsx";
import { ContextMenu } from "../kit/context-menu.tsx";
import { Modal } from "../kit/modal.tsx";
import { lastSegment, tildePath } from "../paths.ts";
import { showConversation, useApp } from "../store.ts";

function RenameDialog({ conversation, onClose }: { conversation: ConversationInfo; onClose(): void }): ReactNode {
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
        <div className="modal-actions">
          <button type="submit" className="button primary">
            Rename
          </button>
        </div>
      </form>
    </Modal>
  );
}

interface RowProps {
  conversation: ConversationInfo;
  /** Why it is among the results of a search. */
  hit: SearchHit | undefined;
  current: boolean;
}

export function ConversationRow({ conversation, hit, current }: RowProps): ReactNode {
  const { id, title, working } = conversation;
  const [dialog, setDialog] = useState<"rename" | "delete">();
  const folder = useApp((app) => lastSegment(tildePath(conversation.folder ?? app.defaultFolder, app.home)));
  const needsPerson = useApp(
    ({ approvals, dock }) =>
      approvals.some((approval) => approval.conversationId === id) ||
      [...dock.agentShells, ...dock.backgroundTabs].some(
        (shell) => shell.conversationId === id && (shell.hiddenInput || shell.waitingCommand !== null),
      ),
  );
  const opener = useRef<HTMLButtonElement>(null);
  const actions = [
    { label: "Rename", run: () => setDialog("rename") },
    { label: "Delete", run: () => setDialog("delete") },
  ];
  const answerDelete = (confirmed: boolean): void => {
    if (confirmed) void act("deleteConversation", { conversationId: id });
    setDialog(undefined);
  };
  return (
    <li className="conversation" data-current={current}>
      <ContextMenu groups={() => [actions]} onClosed={() => opener.current?.focus()}>
        <button
          ref={opener}
          type="button"
          className="conversation-open"
          aria-current={current}
          onClick={() => showConversation(id, hit?.itemId)}
        >
          <span className="conversation-title">{title}</span>
          <span className="conversation-detail">
            {working && !needsPerson && <LoaderCircle className="spinner" aria-label="Working" />}
            {needsPerson && <span className="needs-person">Needs you ·</span>}
            <span>{hit?.excerpt && hit.excerpt !== title ? hit.excerpt : folder}</span>
          </span>
        </button>
      </ContextMenu>
      <DropdownMenu.Root modal={false}>
        <DropdownMenu.Trigger className="icon-button" aria-label="Conversation actions">
          <Ellipsis />
        </DropdownMenu.Trigger>
        <DropdownMenu.Portal>
          <DropdownMenu.Content className="menu" align="start" sideOffset={4}>
            {actions.map(({ label, run }) => (
              <DropdownMenu.Item key={label} onSelect={run}>
                {label}
              </DropdownMenu.Item>
            ))}
          </DropdownMenu.Content>
        </DropdownMenu.Portal>
      </DropdownMenu.Root>
      {dialog === "rename" && <RenameDialog conversation={conversation} onClose={() => setDialog(undefined)} />}
      {dialog === "delete" && (
        <Confirm title="Delete this conversation?" action="Delete" onAnswer={answerDelete}>
          “{title}” and its messages will be gone, and its shell will end.
        </Confirm>
      )}
    </li>
  );
}
