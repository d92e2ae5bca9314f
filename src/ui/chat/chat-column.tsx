import { Command, TriangleAlert } from "lucide-react";
import { type ReactNode, useMemo } from "react";
import type { ConversationInfo } from "../../protocol/conversations.ts";
import { openPalette } from "../actions/palette.tsx";
import { ReopenPanel } from "../artifacts/artifact-panel.tsx";
import { ReviewButton } from "../changes/change-rows.tsx";
import { UndoDialog } from "../changes/undo-dialog.tsx";
import { Dock, DockToggle } from "../dock/dock.tsx";
import { useKeys } from "../dock/shortcuts/chords.ts";
import { shortcutProblems } from "../dock/shortcuts/conflicts.ts";
import { IconButton } from "../kit/buttons.tsx";
import { SidebarToggle } from "../sidebar/sidebar.tsx";
import { useApp, useHost, usePersisted, useTransient } from "../store.ts";
import { OtherCards } from "./approvals/approval-card.tsx";
import { Composer } from "./composer/composer.tsx";
import { FolderDialog } from "./composer/folder-picker.tsx";
import { Transcript } from "./transcript/transcript.tsx";
import { WatchChips } from "./watches.tsx";

function Banners(): ReactNode {
  const settings = useApp((app) => app.settings);
  const problems = useMemo(() => [...settings.problems, ...new Set(shortcutProblems())], [settings]);
  const storageProblem = useApp((app) => app.storageProblem);
  const offline = useHost((host) => host.link === "reconnecting");
  const texts = offline
    ? ["The connection to Tandem is lost. Trying again… If it has quit, start it with “tandem”."]
    : [...(storageProblem ? [`Conversations are not being saved. ${storageProblem}`] : []), ...problems];
  return texts.map((text) => (
    <div key={text} className="banner row" role="alert">
      <TriangleAlert />
      {text}
    </div>
  ));
}

export function ChatColumn({ conversation }: { conversation: ConversationInfo }): ReactNode {
  const maximised = usePersisted((state) => state.dockOpen && state.dockMaximised);
  const choosingFolder = useTransient((state) => state.choosingFolder);
  const paletteKeys = useKeys("palette");
  return (
    <main className="chat" data-maximised={maximised}>
      <header className="chat-head row">
        <SidebarToggle conversationId={conversation.id} />
        <h1 className="truncated">{conversation.title}</h1>
        <ReviewButton conversationId={conversation.id} />
        <IconButton
          icon={Command}
          label="Command palette"
          keys={paletteKeys}
          // So that its actions work on what has the keyboard.
          onMouseDown={(event) => event.preventDefault()}
          onClick={() => openPalette("actions")}
        />
        <DockToggle />
        <ReopenPanel conversationId={conversation.id} />
      </header>
      <Banners />
      <Transcript key={conversation.id} conversation={conversation} />
      <OtherCards shownId={maximised ? undefined : conversation.id} />
      <WatchChips conversationId={conversation.id} />
      <Composer conversation={conversation} />
      <Dock conversationId={conversation.id} />
      {choosingFolder && <FolderDialog conversationId={conversation.id} />}
      <UndoDialog conversationId={conversation.id} />
    </main>
  );
}
