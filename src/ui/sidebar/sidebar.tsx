import { PanelLeft, Settings, SquarePen } from "lucide-react";
import { type ReactNode, useState } from "react";
import { flushSync } from "react-dom";
import type { ConversationInfo } from "../../protocol/conversations.ts";
import { useActions } from "../actions/registry.ts";
import { useKeys } from "../dock/shortcuts/chords.ts";
import { act } from "../host/connection.ts";
import { IconButton } from "../kit/buttons.tsx";
import { showSidebar, useIsSidebarShown } from "../room.ts";
import { openSettings, showConversation, usePersisted } from "../store.ts";
import { DeleteDialog, RenameDialog } from "./conversation-dialog.tsx";
import { ConversationList } from "./conversation-list.tsx";
import { Explorer } from "./explorer.tsx";

export function SidebarToggle({ conversationId }: { conversationId: string }): ReactNode {
  const isShown = useIsSidebarShown(conversationId);
  const toggle = isShown ? () => usePersisted.setState({ sidebarOpen: false }) : showSidebar;
  const keys = useKeys("toggleSidebar");
  useActions({ toggleSidebar: toggle });
  return <IconButton icon={PanelLeft} label="Toggle sidebar" keys={keys} aria-expanded={isShown} onClick={toggle} />;
}

/** Shows the sidebar, and gives the keyboard to that part of it. */
function goTo(selector: string): void {
  flushSync(showSidebar);
  document.querySelector<HTMLElement>(selector)?.focus();
}

export function Sidebar({ current }: { current: ConversationInfo }): ReactNode {
  const currentId = current.id;
  const isShown = useIsSidebarShown(currentId);
  const newKeys = useKeys("newConversation");
  // With its conversation, since another may come into view meanwhile.
  const [dialog, setDialog] = useState<{ Dialog: typeof RenameDialog; conversation: ConversationInfo }>();
  const [query, setQuery] = useState("");
  const create = async (): Promise<void> => {
    const reply = await act("createConversation", { likeConversationId: currentId });
    if (!reply.ok) return;
    // A search would keep the new one out of the list.
    setQuery("");
    showConversation(reply.value);
  };
  useActions({
    newConversation: create,
    renameConversation: () => setDialog({ Dialog: RenameDialog, conversation: current }),
    deleteConversation: () => setDialog({ Dialog: DeleteDialog, conversation: current }),
    searchConversations: () => goTo(".sidebar-search input"),
    toggleExplorer: () => {
      const explorerOpen = !(isShown && usePersisted.getState().explorerOpen);
      usePersisted.setState({ explorerOpen });
      if (explorerOpen) goTo(".file-tree");
    },
  });
  return (
    <nav className="sidebar" aria-label="Conversations" hidden={!isShown}>
      <div className="sidebar-head row">
        <img src="/icon.svg" alt="" width={18} height={18} />
        <span className="sidebar-name">Tandem</span>
        <IconButton icon={SquarePen} label="New conversation" keys={newKeys} onClick={create} />
      </div>
      <ConversationList currentId={currentId} query={query} onSearch={setQuery} />
      <Explorer />
      <div className="sidebar-foot">
        <button
          type="button"
          className="quiet-button"
          // So that the keyboard goes back to the terminal or the message box, whichever had it.
          onMouseDown={(event) => event.preventDefault()}
          onClick={() => openSettings("Terminal")}
        >
          <Settings />
          Settings
        </button>
      </div>
      {dialog && <dialog.Dialog conversation={dialog.conversation} onClose={() => setDialog(undefined)} />}
    </nav>
  );
}
