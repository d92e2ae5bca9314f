import { ArrowUp, Folder, Square } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useRef } from "react";
import type { ConversationInfo } from "../../protocol/conversations.ts";
import { act } from "../connection.ts";
import { IconButton } from "../kit/icon-button.tsx";
import { Tip } from "../kit/tip.tsx";
import { useFocusRequest } from "../kit/use-focus-request.ts";
import { lastSegment, tildePath } from "../paths.ts";
import { useApp, useLayout } from "../store.ts";
import { editDraft, useDraft } from "./drafts.ts";
import { useFolderCompletion } from "./folder-completion.tsx";
import { ModelPicker } from "./model-picker.tsx";
import { SnapshotChip } from "./snapshot-chip.tsx";
import { chooseFolder, leaveOutSnapshot, submit } from "./submit.ts";
import { useSnapshot } from "./use-snapshot.ts";

export function Composer({ conversation }: { conversation: ConversationInfo }): ReactNode {
  const { id, working } = conversation;
  const draft = useDraft(id);
  const folder = useApp((app) => tildePath(conversation.folder ?? app.defaultFolder, app.home));
  const completion = useFolderCompletion(id, draft);
  const box = useRef<HTMLTextAreaElement>(null);
  useFocusRequest("message", () => box.current?.focus());
  const offered = useSnapshot(id);
  const snapshot = useLayout((layout) => layout.withoutSnapshot[id]) ? undefined : offered;
  const removeSnapshot = (): void => {
    leaveOutSnapshot(id, true);
    box.current?.focus();
  };
  const isEmpty = draft.trim() === "";

  const onKeyDown = (event: KeyboardEvent): void => {
    // During composition, the keys belong to the input method.
    if (event.nativeEvent.isComposing || event.keyCode === 229) return;
    if (completion.onKeyDown(event) || event.key !== "Enter" || event.shiftKey) return;
    event.preventDefault();
    if (!isEmpty) void submit(conversation, draft, snapshot);
  };
  return (
    <div className="composer">
      {snapshot && <SnapshotChip snapshot={snapshot} onRemove={removeSnapshot} />}
      {completion.list}
      <textarea
        {...completion.attributes}
        ref={box}
        aria-label="Message"
        placeholder="Ask the agent, or /cd to change folder"
        rows={1}
        value={draft}
        onChange={({ target }) => editDraft(id, () => target.value)}
        onKeyDown={onKeyDown}
      />
      <div className="composer-bar">
        <Tip text={folder}>
          <button
            type="button"
            className="quiet-button"
            aria-label={`Working folder: ${folder}`}
            onClick={chooseFolder}
          >
            <Folder />
            <span>{lastSegment(folder)}</span>
          </button>
        </Tip>
        <ModelPicker />
        {working ? (
          <IconButton
            className="send stop"
            icon={Square}
            label="Stop"
            onClick={() => act("stopTurn", { conversationId: id })}
          />
        ) : (
          <IconButton
            className="send"
            icon={ArrowUp}
            label="Send"
            keys="Enter"
            disabled={isEmpty}
            onClick={() => submit(conversation, draft, snapshot)}
          />
        )}
      </div>
    </div>
  );
}
