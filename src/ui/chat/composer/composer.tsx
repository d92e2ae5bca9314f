import { ArrowUp, Folder, LoaderCircle, Lock, Square } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useEffect, useRef, useState } from "react";
import { agentIn, compactFocus, isSlashCommand } from "../../../protocol/agents.ts";
import type { Reply } from "../../../protocol/calls.ts";
import type { ConversationInfo, Snapshot } from "../../../protocol/conversations.ts";
import { MAX_MESSAGE_CHARS } from "../../../protocol/limits.ts";
import { useActions } from "../../actions/registry.ts";
import { scrollTranscript } from "../../actions/scroll-transcript.ts";
import { goToTerminal } from "../../dock/dock-actions.ts";
import { layoutOf } from "../../dock/layout.ts";
import { askingForPassword } from "../../dock/password-prompts.ts";
import { askToNotify } from "../../host/attention.ts";
import { act, call } from "../../host/connection.ts";
import { useFocusRequest } from "../../keyboard.ts";
import { Button, IconButton } from "../../kit/buttons.tsx";
import { Tip } from "../../kit/tip.tsx";
import { lastSegment, tildePath } from "../../paths.ts";
import { chooseFolder, tell, useApp, useHost, useIsConnected, usePersisted } from "../../store.ts";
import {
  AttachButton,
  pasteImages,
  sendWithAttachments,
  useDraftAttachments,
} from "../attachments/draft-attachments.tsx";
import { useMentionSuggestions } from "../attachments/mention-picker.tsx";
import { mentionAt } from "../attachments/mention-syntax.ts";
import { SnapshotChip } from "../snapshot-chip.tsx";
import { AgentOptions, useChoice, useCommandSuggestions, useEarlyStart } from "./agent-controls.tsx";
import { useCompletion } from "./completion.tsx";
import { ContextMeter } from "./context-meter.tsx";
import { editDraft, useDraft, useMayHoldPassword } from "./drafts.ts";
import { useFolderSuggestions } from "./folder-picker.tsx";
import { ModelPicker } from "./model-picker.tsx";
import { Queue, stopTurn } from "./queue.tsx";
import { useRecall } from "./recall.ts";

const WORDS = {
  asking: "The agent's command asks for a password. Type it in the terminal: this box goes to the model.",
  over: "This was typed while a terminal wanted a password, so it is not being saved.",
  heldBack: "Not sent. If this is a password, delete it. If it is for the model, send it again.",
};

interface PasswordWarningProps {
  /** The terminal that asks, until it has stopped. */
  terminalId: string | undefined;
  isHeldBack: boolean;
}

function PasswordWarning({ terminalId, isHeldBack }: PasswordWarningProps): ReactNode {
  return (
    <div className="password-warning row">
      <Lock />
      <span role="alert">{WORDS[isHeldBack ? "heldBack" : terminalId ? "asking" : "over"]}</span>
      {terminalId && <Button onClick={() => goToTerminal(terminalId)}>Go to the terminal</Button>}
    </div>
  );
}

/** The snapshot that the host offers for the terminal in view. */
function useSnapshot(conversationId: string): Snapshot | undefined {
  const connected = useIsConnected();
  const dockOpen = usePersisted((state) => state.dockOpen);
  const tabId = usePersisted((state) => state.tabId);
  const terminalId = useApp(
    ({ dock }) => (dockOpen && layoutOf(dock, conversationId, tabId).inView.terminal?.id) || null,
  );
  useEffect(() => {
    if (connected) void call("watchSnapshot", { conversationId, terminalId });
  }, [connected, conversationId, terminalId]);
  return useHost(({ snapshot }) => (snapshot?.terminalId === terminalId ? snapshot : undefined));
}

const CHANGE_FOLDER = /^\/cd(?:[ \t]+(.*))?$/;

/** By conversation. The host may have stored a message whose answer was lost, and passes over an id that it has. */
const failedSends = new Map<string, { text: string; messageId: string }>();

async function sendMessage(conversationId: string, text: string, snapshot: Snapshot | undefined): Promise<Reply<void>> {
  const failed = failedSends.get(conversationId);
  failedSends.delete(conversationId);
  const messageId = failed?.text === text ? failed.messageId : crypto.randomUUID();
  const message = { conversationId, messageId, text, snapshotFingerprint: snapshot?.fingerprint };
  const reply = await sendWithAttachments(message, (attached) => act("sendMessage", { ...message, ...attached }));
  if (!reply.ok) failedSends.set(conversationId, { text, messageId });
  return reply;
}

function leaveOutSnapshot(conversationId: string, leftOut: boolean): void {
  usePersisted.setState(({ withoutSnapshot }) => ({
    withoutSnapshot: { ...withoutSnapshot, [conversationId]: leftOut },
  }));
}

/** Sends the draft, or carries out its `/cd`. What fails goes back into the box. */
async function submit(
  { id: conversationId }: ConversationInfo,
  draft: string,
  snapshot: Snapshot | undefined,
): Promise<void> {
  const folderCommand = CHANGE_FOLDER.exec(draft.trim());
  if (draft.length > MAX_MESSAGE_CHARS)
    return tell(`A message can have at most ${MAX_MESSAGE_CHARS.toLocaleString("en")} characters.`);
  editDraft(conversationId, () => "");
  if (folderCommand && !folderCommand[1]) return chooseFolder();
  const reply = folderCommand?.[1]
    ? await act("setFolder", { conversationId, path: folderCommand[1] })
    : await sendMessage(conversationId, draft, snapshot);
  if (!reply.ok) editDraft(conversationId, (typedSince) => draft + typedSince);
  else if (!folderCommand) leaveOutSnapshot(conversationId, false);
}

/** Scrolls the transcript for a page key, unless the box has pages of its own. Returns whether it did. */
function pagesTranscript(event: KeyboardEvent): boolean {
  const pages = { PageUp: -1, PageDown: 1 }[event.key];
  if (!pages || event.shiftKey || event.currentTarget.scrollHeight > event.currentTarget.clientHeight) return false;
  event.preventDefault();
  scrollTranscript(pages);
  return true;
}

export function Composer({ conversation }: { conversation: ConversationInfo }): ReactNode {
  const { id, working } = conversation;
  const draft = useDraft(id);
  const folder = useApp((app) => tildePath(conversation.folder ?? app.defaultFolder, app.home));
  const folders = useFolderSuggestions(id, draft);
  const commands = useCommandSuggestions(conversation, draft);
  const box = useRef<HTMLTextAreaElement>(null);
  const [caret, setCaret] = useState(0);
  const mayMention = !CHANGE_FOLDER.test(draft.trim());
  const typed = mayMention ? mentionAt(draft, caret) : undefined;
  const { suggestions, note } = useMentionSuggestions(id, draft, typed, box, setCaret);
  const offer = typed ? "Files and terminals" : commands.length > 0 ? "Commands" : "Folders";
  const recall = useRecall(id, draft);
  // A list would take the arrows from the earlier messages.
  const completion = useCompletion(
    id,
    draft,
    offer,
    recall.isBrowsing ? [] : [...suggestions, ...commands, ...folders],
    {
      picksFirst: typed !== undefined,
      note: recall.isBrowsing ? undefined : note,
    },
  );
  const attached = useDraftAttachments(id, mayMention ? draft : "", typed?.from);
  useEarlyStart(conversation, draft !== "" && !draft.startsWith("/cd"));
  const agentCommands = useApp((app) => app.agentControls[id]?.commands);
  const goesAlone =
    agentIn(useChoice(conversation)) === undefined
      ? compactFocus(draft) !== undefined
      : isSlashCommand(draft, agentCommands);
  useFocusRequest("message", () => box.current?.focus());
  const offered = useSnapshot(id);
  const snapshot = usePersisted((state) => state.withoutSnapshot[id]) || goesAlone ? undefined : offered;
  const removeSnapshot = (): void => {
    leaveOutSnapshot(id, true);
    box.current?.focus();
  };
  // A key in the terminal brings the chip, which would push a card's buttons, or a maximised dock's, out of place.
  const hasCard = useApp((app) => app.approvals.length > 0);
  const keepsRoom = usePersisted((state) => state.dockOpen && (hasCard || state.dockMaximised));
  const isEmpty = draft.trim() === "" && !attached.standAlone;
  const askingId = useApp((app) => askingForPassword(app)[0]);
  const warns = useMayHoldPassword(id) || askingId !== undefined;
  const [heldBack, setHeldBack] = useState<string>();
  const replacesAll = useRef(false);

  const send = (): void => {
    box.current?.focus();
    askToNotify();
    const holdsBack = warns && heldBack !== draft;
    setHeldBack(holdsBack ? draft : undefined);
    if (!holdsBack) void submit(conversation, draft, snapshot);
  };
  const stop = (): void => {
    box.current?.focus();
    void stopTurn(id);
  };
  useActions({ stopTurn: working && (() => stopTurn(id)) });
  const onChange = (text: string): void => {
    // Nothing is left then of what may have been a password.
    if (replacesAll.current && warns) editDraft(id, () => "");
    replacesAll.current = false;
    setHeldBack(undefined);
    editDraft(id, () => text);
  };
  const onKeyDown = (event: KeyboardEvent<HTMLTextAreaElement>): void => {
    // During composition, the keys belong to the input method.
    if (event.nativeEvent.isComposing || event.keyCode === 229) return;
    if (completion.onKeyDown(event) || recall.onKeyDown(event) || pagesTranscript(event)) return;
    // One that is still down has closed something else.
    if (event.key === "Escape" && working && !event.repeat) stop();
    if (event.key !== "Enter" || event.shiftKey) return;
    event.preventDefault();
    if (!isEmpty && !event.repeat) send();
  };
  return (
    <div className="composer" data-keeps-room={keepsRoom && !snapshot} data-dropping={attached.isDropping}>
      <Queue conversation={conversation} />
      {warns && <PasswordWarning terminalId={askingId} isHeldBack={heldBack === draft} />}
      {snapshot && <SnapshotChip snapshot={snapshot} onRemove={removeSnapshot} />}
      {attached.chips}
      {completion.list}
      <textarea
        {...completion.attributes}
        ref={box}
        aria-label="Message"
        placeholder={
          working ? "Tell the agent something while it works" : "Ask the agent, @ for a file, or /cd to change folder"
        }
        rows={1}
        value={draft}
        onBeforeInput={({ currentTarget: { selectionStart, selectionEnd, value } }) => {
          replacesAll.current = selectionEnd - selectionStart === value.length;
        }}
        onChange={({ target }) => {
          setCaret(target.selectionStart);
          onChange(target.value);
        }}
        onSelect={({ currentTarget }) => setCaret(currentTarget.selectionStart)}
        onPaste={(event) => pasteImages(id, event)}
        onKeyDown={onKeyDown}
      />
      <div className="composer-bar">
        <div className="composer-choices" data-working={working}>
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
          <ModelPicker conversation={conversation} />
          <AgentOptions conversationId={id} />
          <AttachButton conversationId={id} />
        </div>
        <ContextMeter conversation={conversation} />
        {/* Each has a place of its own: a turn can end just before a click on Stop. */}
        {working && <IconButton className="send stop" icon={Square} label="Stop" keys="Escape" onClick={stop} />}
        {working && isEmpty ? (
          <span className="send-place">
            <LoaderCircle className="spinner" />
          </span>
        ) : (
          <IconButton className="send" icon={ArrowUp} label="Send" keys="Enter" disabled={isEmpty} onClick={send} />
        )}
      </div>
    </div>
  );
}
