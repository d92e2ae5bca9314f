import type { Reply } from "../../protocol/calls.ts";
import type { ConversationInfo, Snapshot } from "../../protocol/conversations.ts";
import { MAX_MESSAGE_CHARS } from "../../protocol/limits.ts";
import { act } from "../connection.ts";
import { useLayout, usePassing } from "../store.ts";
import { editDraft } from "./drafts.ts";

const CHANGE_FOLDER = /^\/cd(?:[ \t]+(.*))?$/;

/** By conversation. The host may have stored a message whose answer was lost, and passes over an id that it has. */
const failedSends = new Map<string, { text: string; messageId: string }>();

async function send(conversationId: string, text: string, snapshot: Snapshot | undefined): Promise<Reply<void>> {
  const failed = failedSends.get(conversationId);
  failedSends.delete(conversationId);
  const messageId = failed?.text === text ? failed.messageId : crypto.randomUUID();
  const reply = await act("sendMessage", {
    conversationId,
    messageId,
    text,
    snapshotFingerprint: snapshot?.fingerprint,
  });
  if (!reply.ok) failedSends.set(conversationId, { text, messageId });
  return reply;
}

export function leaveOutSnapshot(conversationId: string, leftOut: boolean): void {
  useLayout.setState(({ withoutSnapshot }) => ({ withoutSnapshot: { ...withoutSnapshot, [conversationId]: leftOut } }));
}

export function chooseFolder(): void {
  usePassing.setState({ choosingFolder: true });
}

/** Sends the draft, or carries out its `/cd`. What fails goes back into the box. */
export async function submit(
  { id: conversationId, working }: ConversationInfo,
  draft: string,
  snapshot: Snapshot | undefined,
): Promise<void> {
  const folderCommand = CHANGE_FOLDER.exec(draft.trim());
  const objection =
    draft.length > MAX_MESSAGE_CHARS
      ? `A message can have at most ${MAX_MESSAGE_CHARS.toLocaleString("en")} characters.`
      : working && !folderCommand && "The agent is still working. Stop it, or wait for it to finish.";
  if (objection) return usePassing.setState({ toast: { text: objection } });
  editDraft(conversationId, () => "");
  if (folderCommand && !folderCommand[1]) return chooseFolder();
  const reply = folderCommand?.[1]
    ? await act("setFolder", { conversationId, path: folderCommand[1] })
    : await send(conversationId, draft, snapshot);
  if (!reply.ok) editDraft(conversationId, (typedSince) => draft + typedSince);
  else if (!folderCommand) leaveOutSnapshot(conversationId, false);
}
