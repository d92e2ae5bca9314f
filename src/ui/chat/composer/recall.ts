import { type KeyboardEvent, useEffect, useState } from "react";
import { useActions } from "../../actions/registry.ts";
import { loadEarlier } from "../../host/transcript-pages.ts";
import { useHost } from "../../store.ts";
import { appendToDraft, editDraft } from "./drafts.ts";

/** The latest first, each text once. */
function sentMessages(conversationId: string): string[] {
  const { transcript } = useHost.getState();
  const items = transcript?.conversationId === conversationId ? transcript.items : [];
  return [...new Set(items.flatMap((item) => (item.kind === "user" && item.text ? item.text : [])).reverse())];
}

/** The one that many before the latest. The window may have to fetch older rows for it. */
async function sentMessage(conversationId: string, index: number): Promise<string | undefined> {
  const isInView = (): boolean => useHost.getState().transcript?.conversationId === conversationId;
  let hasMore = true;
  while (hasMore && isInView() && index >= sentMessages(conversationId).length) hasMore = await loadEarlier();
  return sentMessages(conversationId)[index];
}

interface Recall {
  /** The box holds an earlier message, unchanged. */
  isBrowsing: boolean;
  /** Returns whether it has taken the key. */
  onKeyDown(event: KeyboardEvent<HTMLTextAreaElement>): boolean;
}

/** Up and Down go through earlier messages. They replace only an empty box or one of those, so never a draft. */
export function useRecall(conversationId: string, draft: string): Recall {
  const [recalled, setRecalled] = useState<{ conversationId: string; text: string }>();
  const isBrowsing = draft !== "" && recalled?.conversationId === conversationId && recalled.text === draft;
  // The same words typed afresh are a draft.
  useEffect(() => {
    if (draft === "") setRecalled(undefined);
  }, [draft]);
  const hasSent = useHost(
    ({ transcript }) => transcript?.conversationId === conversationId && transcript.items.length > 0,
  );
  useActions({ recallMessage: hasSent && (async () => appendToDraft((await sentMessage(conversationId, 0)) ?? "")) });

  const onKeyDown: Recall["onKeyDown"] = (event) => {
    const step = { ArrowUp: 1, ArrowDown: -1 }[event.key];
    if (!step || event.shiftKey || event.ctrlKey || event.altKey || event.metaKey) return false;
    // Once the caret has left the end, the arrows move it.
    if (draft !== "" && !(isBrowsing && event.currentTarget.selectionStart === draft.length)) return false;
    event.preventDefault();
    const show = (text = draft): void => {
      // What was typed while older rows were on their way stays.
      editDraft(conversationId, (now) => (now === draft ? text : now));
      setRecalled({ conversationId, text });
    };
    const sent = sentMessages(conversationId);
    const index = sent.indexOf(draft) + step;
    if (index < sent.length) show(sent[index] ?? "");
    else void sentMessage(conversationId, index).then(show);
    return true;
  };
  return { isBrowsing, onKeyDown };
}
