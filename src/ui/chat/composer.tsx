import { ArrowUp, Folder, LoaderCircle, Square } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useRef, useState } from "react";
import type { ConversationInfo } from "../../protocol/conversations.ts";
import { act } from "../connection.ts";
import { askingForPassword } from "../dock/password-prompts.ts";
import { IconButton } from "../kit/icon-button.tsx";
import { Tip } from "../kit/tip.tsx";
import { useFocusRequest } from "../kit/use-focus-request.ts";
import { lastSegment, tildePath } from "../paths.ts";
import { useApp, useLayout } from "../store.ts";
import { editDraft, useDraft, useMayHoldPassword } from "./drafts.ts";
import { useFolderCompletion } from "./folder-completion.tsx";
import { ModelPicker } from "./model-picker.tsx";
import { PasswordWarning } from "./password-warning.tsx";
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
  // A key in the terminal brings the chip, which would push a card's buttons, or a maximised dock's, out of place.
  const hasCard = useApp((app) => app.approvals.length > 0);
  const keepsRoom = useLayout((layout) => layout.dockOpen && (hasCard || layout.dockMaximised));
  const isEmpty = draft.trim() === "";
  const askingId = useApp((app) => askingForPassword(app)[0]);
  const warns = useMayHoldPassword(id) || askingId !== undefined;
  const [heldBack, setHeldBack] = useState<string>();
  const replacesAll = useRef(false);

  const send = (): void => {
    box.current?.focus();
    const holdsBack = warns && heldBack !== draft;
    setHeldBack(holdsBack ? draft : undefined);
    if (!holdsBack) void submit(conversation, draft, snapshot);
  };
  const stop = (): void => {
    box.current?.focus();
    void act("stopTurn", { conversationId: id });
  };
  const onChange = (text: string): void => {
    // Nothing is left then of what may have been a password.
    if (replacesAll.current && warns) editDraft(id, () => "");
    replacesAll.current = false;
    setHeldBack(undefined);
    editDraft(id, () => text);
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    // During composition, the keys belong to the input method.
    if (event.nativeEvent.isComposing || event.keyCode === 229) return;
    if (completion.onKeyDown(event) || event.key !== "Enter" || event.shiftKey) return;
    event.preventDefault();
    if (!isEmpty && !event.repeat) send();
  };
  return (
    <div className="composer" data-keeps-room={keepsRoom && !snapshot}>
      {warns && <PasswordWarning terminalId={askingId} isHeldBack={heldBack === draft} />}
      {snapshot && <SnapshotChip snapshot={snapshot} onRemove={removeSnapshot} />}
      {completion.list}
      <textarea
        {...completion.attributes}
        ref={box}
        aria-label="Message"
        placeholder="Ask the agent, or /cd to change folder"
        rows={1}
        value={draft}
        onBeforeInput={({ currentTarget: { selectionStart, selectionEnd, value } }) => {
          replacesAll.current = selectionEnd - selectionStart === value.length;
        }}
        onChange={({ target }) => onChange(target.value)}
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
        {/* Each has a place of its own: a turn can end just before a click on Stop. */}
        {working ? (
          <>
            <IconButton className="send stop" icon={Square} label="Stop" onClick={stop} />
            <span className="send-place">
              <LoaderCircle className="spinner" />
            </span>
          </>
        ) : (
          <IconButton className="send" icon={ArrowUp} label="Send" keys="Enter" disabled={isEmpty} onClick={send} />
        )}
      </div>
    </div>
  );
}
