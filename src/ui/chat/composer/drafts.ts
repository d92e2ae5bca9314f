import { useEffect } from "react";
import { create } from "zustand";
import { cut } from "../../../common/text.ts";
import { MAX_MESSAGE_CHARS } from "../../../protocol/limits.ts";
import { askingForPassword } from "../../dock/password-prompts.ts";
import { call } from "../../host/connection.ts";
import { requestFocus } from "../../keyboard.ts";
import { conversationInView, useIsConnected, usePersisted } from "../../store.ts";

/** The conversations whose draft the host does not have yet. */
const unsaved = new Set<string>();
let isSaving = false;

/**
 * By conversation, the drafts that were edited while a password was wanted. They are in this page's memory alone,
 * also after the prompt has gone, until the box has been emptied.
 */
const useSecretDrafts = create<Record<string, string | undefined>>(() => ({}));

export function useMayHoldPassword(conversationId: string): boolean {
  return useSecretDrafts((drafts) => drafts[conversationId] !== undefined);
}

/** One call at a time and no delay: closing the window quits, and leaves no time to save. */
async function saveDrafts(): Promise<void> {
  if (isSaving) return;
  isSaving = true;
  for (const conversationId of unsaved) {
    unsaved.delete(conversationId);
    const text = cut(usePersisted.getState().drafts[conversationId] ?? "", MAX_MESSAGE_CHARS);
    if ((await call("saveDraft", { conversationId, text })).ok) continue;
    unsaved.add(conversationId);
    break;
  }
  isSaving = false;
}

async function loadDraft(conversationId: string): Promise<void> {
  const isKnown = (): boolean => conversationId in usePersisted.getState().drafts;
  if (isKnown()) return;
  const reply = await call("readDraft", { conversationId });
  if (reply.ok && reply.value && !isKnown())
    usePersisted.setState(({ drafts }) => ({ drafts: { ...drafts, [conversationId]: reply.value } }));
}

/** What this window has typed, or else what the host has kept. */
export function useDraft(conversationId: string): string {
  const isConnected = useIsConnected();
  useEffect(() => {
    if (isConnected) void Promise.all([loadDraft(conversationId), saveDrafts()]);
  }, [conversationId, isConnected]);
  const saved = usePersisted((state) => state.drafts[conversationId] ?? "");
  return useSecretDrafts((drafts) => drafts[conversationId]) ?? saved;
}

export function editDraft(conversationId: string, edit: (draft: string) => string): void {
  const secret = useSecretDrafts.getState()[conversationId];
  const text = edit(secret ?? usePersisted.getState().drafts[conversationId] ?? "");
  const isSecret = text !== "" && (secret !== undefined || askingForPassword().length > 0);
  useSecretDrafts.setState({ [conversationId]: isSecret ? text : undefined });
  if (isSecret) return;
  usePersisted.setState(({ drafts }) => ({ drafts: { ...drafts, [conversationId]: text } }));
  unsaved.add(conversationId);
  void saveDrafts();
}

/** Adds to the draft of the conversation in view, on a line of its own, and focuses the message box. */
export function appendToDraft(text: string): void {
  const id = conversationInView()?.id;
  if (!id) return;
  editDraft(id, (draft) => (draft === "" || draft.endsWith("\n") ? draft + text : `${draft}\n${text}`));
  requestFocus("message");
}
