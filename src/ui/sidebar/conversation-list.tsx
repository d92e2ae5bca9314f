import { useVirtualizer } from "@tanstack/react-virtual";
import { Search } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useEffect, useMemo, useRef } from "react";
import type { ConversationInfo, SearchHit } from "../../protocol/conversations.ts";
import { call } from "../connection.ts";
import { useLatestReply } from "../kit/use-latest-reply.ts";
import { showConversation, useApp } from "../store.ts";
import { ConversationRow } from "./conversation-row.tsx";

const ROW_HEIGHT_PX = 50;

interface Row {
  conversation: ConversationInfo;
  hit?: SearchHit;
}

function rowsFor(conversations: ConversationInfo[], hits: SearchHit[] | undefined): Row[] {
  if (!hits) return conversations.map((conversation) => ({ conversation }));
  const byId = new Map(conversations.map((conversation) => [conversation.id, conversation]));
  return hits.flatMap((hit) => {
    const conversation = byId.get(hit.conversationId);
    return conversation ? [{ conversation, hit }] : [];
  });
}

interface ListProps {
  currentId: string;
  query: string;
  onSearch(query: string): void;
}

/** All the conversations, or those that match the search. */
export function ConversationList({ currentId, query, onSearch }: ListProps): ReactNode {
  const conversations = useApp((app) => app.conversations);
  const search = useLatestReply("searchConversations", query.trim() ? { query } : undefined);
  const found = search?.reply;
  const rows = useMemo(() => rowsFor(conversations, found && (found.ok ? found.value : [])), [conversations, found]);
  const scroller = useRef<HTMLDivElement>(null);
  const list = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT_PX,
    overscan: 10,
  });
  const currentIndex = rows.findIndex(({ conversation }) => conversation.id === currentId);
  // A conversation that is new, or has just been used, goes to the top.
  useEffect(() => {
    if (found || currentIndex === 0) list.scrollToOffset(0);
  }, [found, currentIndex === 0, list]);

  const onKeyDown = async (event: KeyboardEvent): Promise<void> => {
    if (event.key !== "Enter" || event.nativeEvent.isComposing || !query.trim()) return;
    // The key would go on to the message box.
    event.preventDefault();
    // The list may still be that of fewer letters.
    const reply = search?.input.query === query ? search.reply : await call("searchConversations", { query });
    const first = reply.ok ? reply.value[0] : undefined;
    if (first) showConversation(first.conversationId, first.itemId);
  };
  const drawn = list.getVirtualItems();
  return (
    <>
      <label className="sidebar-search">
        <Search />
        <input
          type="search"
          aria-label="Search conversations"
          placeholder="Search"
          maxLength={200}
          spellCheck={false}
          value={query}
          onChange={({ target }) => onSearch(target.value)}
          onKeyDown={onKeyDown}
        />
      </label>
      <div className="sidebar-list" ref={scroller}>
        {found && rows.length === 0 && (
          <p role="status">{found.ok ? "No title, message or command has those words." : found.message}</p>
        )}
        <ul style={{ height: list.getTotalSize(), paddingTop: drawn[0]?.start }}>
          {drawn.map(({ index }) => {
            const { conversation, hit } = rows[index] as Row;
            return (
              <ConversationRow
                key={conversation.id}
                conversation={conversation}
                hit={hit}
                current={index === currentIndex}
              />
            );
          })}
        </ul>
      </div>
    </>
  );
}
