import { TriangleAlert } from "lucide-react";
import { type ReactNode, useMemo } from "react";
import type { ConversationInfo } from "../../protocol/conversations.ts";
import { ReopenPanel } from "../artifacts/artifact-panel.tsx";
import { Dock } from "../dock/dock.tsx";
import { DockToggle } from "../dock/dock-toggle.tsx";
import { shortcutProblems } from "../dock/shortcut-conflicts.ts";
import { useApp, useHost, useLayout, usePassing } from "../store.ts";
import { Composer } from "./composer.tsx";
import { FolderDialog } from "./folder-dialog.tsx";
import { OtherCards } from "./other-cards.tsx";
import { Transcript } from "./transcript.tsx";

function Banners(): ReactNode {
  const settings = useApp((app) => app.settings);
  const problems = useMemo(() => [...settings.problems, ...new Set(shortcutProblems())], [settings]);
  const storageProblem = useApp((app) => app.storageProblem);
  const offline = useHost((host) => host.link === "reconnecting");
  const texts = offline
    ? ["The connection to Tandem is lost. Trying again… If it has quit, start it with “tandem”."]
    : [...(storageProblem ? [`Conversations are not being saved. ${storageProblem}`] : []), ...problems];
  return texts.map((text) => (
    <div key={text} className="banner" role="alert">
      <TriangleAlert />
      {text}
    </div>
  ));
}

export function ChatColumn({ conversation }: { conversation: ConversationInfo }): ReactNode {
  const maximised = useLayout((layout) => layout.dockOpen && layout.dockMaximised);
  const choosingFolder = usePassing((passing) => passing.choosingFolder);
  return (
    <main className="chat" data-maximised={maximised}>
      <header className="chat-head">
        <h1>{conversation.title}</h1>
        <DockToggle />
        <ReopenPanel conversationId={conversation.id} />
      </header>
      <Banners />
      <Transcript key={conversation.id} conversation={conversation} />
      <OtherCards shownId={maximised ? undefined : conversation.id} />
      <Composer conversation={conversation} />
      <Dock conversationId={conversation.id} />
      {choosingFolder && <FolderDialog conversationId={conversation.id} />}
    </main>
  );
}
