import { Ellipsis, LoaderCircle, Search } from "lucide-react";
import { DropdownMenu } from "radix-ui";
import { type KeyboardEvent, type ReactNode, useEffect, useMemo, useRef, useState } from "react";
import type { ConversationInfo, SearchHit } from "../../protocol/conversations.ts";
import { call } from "../host/connection.ts";
import { ContextMenu } from "../kit/context-menu.tsx";
import { useVirtualRows } from "../kit/virtual-rows.ts";
import { lastSegment, tildePath } from "../paths.ts";
import { showConversation, useApp } from "../store.ts";
import { DeleteDialog, RenameDialog } from "./conversation-dialog.tsx";
import { useSearch } from "./search.ts";

interface RowProps {
  conversation: ConversationInfo;
  /** Why it is among the results of a search. */
  hit: SearchHit | undefined;
  current: boolean;
}

function ConversationRow({ conversation, hit, current }: RowProps): ReactNode {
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
          <span className="truncated">{title}</span>
          <span className="conversation-detail">
            {working && !needsPerson && <LoaderCircle className="spinner" aria-label="Working" />}
            {needsPerson && <span className="needs-person truncated">Needs you ·</span>}
            <span className="truncated">{hit?.excerpt && hit.excerpt !== title ? hit.excerpt : folder}</span>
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
      {dialog === "delete" && <DeleteDialog conversation={conversation} onClose={() => setDialog(undefined)} />}
    </li>
  );
}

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
  const search = useSearch(query);
  const found = search?.reply;
  const rows = useMemo(() => rowsFor(conversations, found && (found.ok ? found.value : [])), [conversations, found]);
  const { scroller, list, drawn, space } = useVirtualRows(rows.length, ROW_HEIGHT_PX);
  const currentIndex = rows.findIndex(({ conversation }) => conversation.id === currentId);
  const searched = search?.input.query;
  // A conversation that is new, or has just been used, goes to the top. Results that are only refreshed stay in place.
  useEffect(() => {
    if (searched || currentIndex === 0) list.scrollToOffset(0);
  }, [searched, currentIndex === 0, list]);

  const onKeyDown = async (event: KeyboardEvent): Promise<void> => {
    if (event.key !== "Enter" || event.nativeEvent.isComposing || !query.trim()) return;
    // The key would go on to the message box.
    event.preventDefault();
    // The list may still be that of fewer letters.
    const reply = search?.input.query === query ? search.reply : await call("searchConversations", { query });
    const first = reply.ok ? reply.value[0] : undefined;
    if (first) showConversation(first.conversationId, first.itemId);
  };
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
          <p className="hint" role="status">
            {found.ok ? "No title, message or command has those words." : found.message}
          </p>
        )}
        <ul style={space}>
          {drawn.map((index) => {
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
