import { FolderOpen, SquareTerminal } from "lucide-react";
import type { ReactNode } from "react";
import type { ConversationInfo } from "../../../protocol/conversations.ts";
import { showTerminal } from "../../dock/dock-actions.ts";
import { useKeys } from "../../dock/shortcuts/chords.ts";
import { isKeyboardInDock, requestFocus } from "../../keyboard.ts";
import { Button } from "../../kit/buttons.tsx";
import { tildePath } from "../../paths.ts";
import { AgentList } from "../../settings/agent-list.tsx";
import { ModelForm } from "../../settings/model-form.tsx";
import { chooseFolder, useApp, usePersisted } from "../../store.ts";
import { useChoice } from "../composer/agent-controls.tsx";

/** Checking a key takes a moment, in which the person may have moved on to the terminal. */
function focusMessageUnlessElsewhere(): void {
  if (!isKeyboardInDock()) requestFocus("message");
}

/** An empty conversation: says what to do next. */
export function Welcome({ conversation }: { conversation: ConversationInfo }): ReactNode {
  const { id, folder } = conversation;
  const hasModel = useChoice(conversation) !== null;
  const home = useApp((app) => app.home);
  const dockOpen = usePersisted((state) => state.dockOpen);
  const asksInDock = useApp(({ dock }) => dock.agentShells.some((shell) => shell.conversationId === id)) && dockOpen;
  const toggleKeys = useKeys("toggle");
  if (!hasModel) {
    return (
      <div className="welcome">
        <div className="welcome-card">
          <h2>Connect a model</h2>
          <p>
            Tandem contacts only the provider that you set up. The terminal works without one: press{" "}
            <kbd>{toggleKeys}</kbd>.
          </p>
          <ModelForm onConnected={focusMessageUnlessElsewhere} />
          <AgentList conversationId={id} onPicked={focusMessageUnlessElsewhere} />
        </div>
      </div>
    );
  }
  return (
    <div className="welcome">
      <div className="welcome-card centred">
        <h2>{folder ? `Working in ${tildePath(folder, home)}` : "What are we working on?"}</h2>
        <p>You and the agent share one real shell. You see every command that it runs, and you can type there too.</p>
        <div className="welcome-actions">
          {!folder && !asksInDock && (
            <Button tone="primary" onClick={chooseFolder}>
              <FolderOpen />
              Choose a project folder
            </Button>
          )}
          {!dockOpen && (
            <Button onClick={() => showTerminal()}>
              <SquareTerminal />
              Open the terminal <kbd>{toggleKeys}</kbd>
            </Button>
          )}
        </div>
      </div>
    </div>
  );
}
