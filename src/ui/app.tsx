import { Tooltip } from "radix-ui";
import { type ReactNode, useEffect } from "react";
import { Palette } from "./actions/palette.tsx";
import { ArtifactPanel } from "./artifacts/artifact-panel.tsx";
import { ChatColumn } from "./chat/chat-column.tsx";
import { Toast } from "./kit/toast.tsx";
import { SettingsDialog } from "./settings/settings-dialog.tsx";
import { Sidebar } from "./sidebar/sidebar.tsx";
import { conversationInView, useHost, usePersisted } from "./store.ts";

function PageMessage({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <main className="page-message">
      <img src="/icon.svg" alt="" width={40} height={40} />
      <h1>{title}</h1>
      <p>{children}</p>
    </main>
  );
}

export function App(): ReactNode {
  const link = useHost((host) => host.link);
  const chosenId = usePersisted((state) => state.conversationId);
  const conversation = useHost(({ app }) => conversationInView(app, chosenId));
  const shownId = conversation?.id;
  // Pinned, so that activity in another conversation does not change what is in view.
  useEffect(() => {
    if (shownId) usePersisted.setState({ conversationId: shownId });
  }, [shownId]);

  if (link === "refused") {
    return (
      <PageMessage title="This link does not open Tandem">
        Each link works once, within an hour. Run <code>tandem link</code> for a new one.
      </PageMessage>
    );
  }
  if (!conversation) {
    return link === "connecting" ? null : (
      <PageMessage title="Tandem is not running">
        Start it with <code>tandem</code>.
      </PageMessage>
    );
  }
  return (
    <Tooltip.Provider delayDuration={400}>
      <div className="app">
        <Sidebar current={conversation} />
        <ChatColumn conversation={conversation} />
        <ArtifactPanel conversationId={conversation.id} />
      </div>
      <SettingsDialog />
      <Palette conversationId={conversation.id} />
      <Toast />
    </Tooltip.Provider>
  );
}
