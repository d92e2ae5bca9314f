import { useEffect } from "react";
import { create } from "zustand";
import type { MentionPreview } from "../../../protocol/attachments.ts";
import { call } from "../../host/connection.ts";
import { useFolderInView, useIsConnected } from "../../store.ts";
import { looksLikePath, mentionsIn } from "./mention-syntax.ts";

interface Known {
  preview?: MentionPreview;
  /** It was picked or has named something, so if it names nothing now, that is a fault. */
  isMeant?: boolean;
  /** The person has removed its chip, and it goes as plain text. */
  isLeftOut?: boolean;
}

/** By conversation and mention. The draft's text alone says which there are. */
const useKnown = create<Record<string, Record<string, Known>>>(() => ({}));

function knownOf(conversationId: string, mention: string): Known {
  return useKnown.getState()[conversationId]?.[`@${mention}`] ?? {};
}

export function noteMention(conversationId: string, mention: string, changes: Known): void {
  const known = { ...knownOf(conversationId, mention), ...changes };
  useKnown.setState((all) => ({ [conversationId]: { ...all[conversationId], [`@${mention}`]: known } }));
}

export async function lookUpMention(conversationId: string, mention: string): Promise<void> {
  const reply = await call("previewMention", { conversationId, mention });
  const preview = reply.ok ? reply.value : { problem: reply.message, isMissing: true };
  noteMention(conversationId, mention, { preview, ...("attachment" in preview && { isMeant: true }) });
}

/** Undefined for an `@` that is only text. */
function previewOf(conversationId: string, mention: string): MentionPreview | undefined {
  const { preview, isMeant, isLeftOut } = knownOf(conversationId, mention);
  const isProse = preview && "problem" in preview && preview.isMissing && !isMeant && !looksLikePath(mention);
  return isLeftOut || isProse ? undefined : preview;
}

/** The draft's mentions, apart from the one that is being typed at `typedAt`. */
export function useDraftMentions(
  conversationId: string,
  draft: string,
  typedAt: number | undefined,
): { mention: string; preview: MentionPreview }[] {
  const mentions = mentionsIn(draft, typedAt);
  const wanted = JSON.stringify([useFolderInView(), ...mentions]);
  const isConnected = useIsConnected();
  useEffect(() => {
    const [_folder, ...all]: string[] = JSON.parse(wanted);
    if (isConnected) for (const mention of all) void lookUpMention(conversationId, mention);
  }, [conversationId, wanted, isConnected]);
  useKnown((all) => all[conversationId]);
  return mentions.flatMap((mention) => {
    const preview = previewOf(conversationId, mention);
    return preview ? [{ mention, preview }] : [];
  });
}

/** Those that the host is to attach. It reads each again, and refuses the message if one cannot be had. */
export async function mentionsToSend(conversationId: string, text: string): Promise<string[]> {
  const mentions = mentionsIn(text);
  await Promise.all(mentions.map((mention) => lookUpMention(conversationId, mention)));
  return mentions.filter((mention) => previewOf(conversationId, mention));
}

export function forgetMentions(conversationId: string, text: string): void {
  for (const mention of mentionsIn(text)) noteMention(conversationId, mention, { isMeant: false, isLeftOut: false });
}
