import { Settings, SquarePen } from "lucide-react";
import { type ReactNode, useState } from "react";
import { act } from "../host/connection.ts";
import { IconButton } from "../kit/buttons.tsx";
import { openSettings, showConversation } from "../store.ts";
import { ConversationList } from "./conversation-list.tsx";
import { Explorer } from "./explorer.tsx";

export function Sidebar({ currentId }: { currentId: string }): ReactNode {
  const [query, setQuery] = useState("");
  const create = async (): Promise<void> => {
    const reply = await act("createConversation", { likeConversationId: currentId });
    if (!reply.ok) return;
    // A search would keep the new one out of the list.
    setQuery("");
    showConversation(reply.value);
  };
  return (
    <nav className="sidebar" aria-label="Conversations">
      <div className="sidebar-head row">
        <img src="/icon.svg" alt="" width={18} height={18} />
        <span className="sidebar-name">Tandem</span>
        <IconButton icon={SquarePen} label="New conversation" onClick={create} />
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
    </nav>
  );
}
