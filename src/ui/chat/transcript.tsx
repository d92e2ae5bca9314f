import { type ReactNode, useMemo } from "react";
import type { ConversationInfo, Item } from "../../protocol/conversations.ts";
import { useLatestReply } from "../kit/use-latest-reply.ts";
import { useRichText } from "../rich-text.tsx";
import { useHost } from "../store.ts";
import { TranscriptList } from "./transcript-list.tsx";
import { Welcome } from "./welcome.tsx";

function isDrawn(item: Item): boolean {
  return item.kind === "tool" || (item.kind !== "note" && item.text !== "");
}

/** By item: the conversation's folder at the time, where its links start. */
function foldersOf(items: Item[]): Map<string, string | undefined> {
  let folder: string | undefined;
  return new Map(
    items.map((item) => {
      if ("folder" in item) folder = item.folder ?? folder;
      return [item.id, folder];
    }),
  );
}

export function Transcript({ conversation }: { conversation: ConversationInfo }): ReactNode {
  const { id } = conversation;
  const reply = useLatestReply("watchTranscript", { conversationId: id })?.reply;
  const items = useHost(({ transcript }) => (transcript?.conversationId === id ? transcript.items : undefined));
  const rows = useMemo(() => items?.filter(isDrawn), [items]);
  const folders = useMemo(() => foldersOf(items ?? []), [items]);
  // Rows drawn without it would have the wrong heights.
  const canDraw = useRichText(Boolean(rows?.length));
  return (
    <div className="transcript">
      {!rows && reply?.ok === false && <p className="welcome problem">{reply.message}</p>}
      {rows?.length === 0 && <Welcome conversation={conversation} />}
      {canDraw && rows?.[0] && <TranscriptList conversation={conversation} rows={rows} folders={folders} />}
    </div>
  );
}
