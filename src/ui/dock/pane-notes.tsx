import { Bot } from "lucide-react";
import { type MouseEvent, type ReactNode, useRef, useState } from "react";
import { act } from "../host/connection.ts";
import { requestFocus, useFocusRequest } from "../keyboard.ts";
import { Button } from "../kit/buttons.tsx";
import { chooseFolder, openSettings, useSetting } from "../store.ts";
import type { DockTab } from "./layout.ts";
import { BlockedNote } from "./tabs/reach-popover.tsx";
import { lastFittedSize } from "./terminal/terminal-view.ts";

function StartShellButton({ conversationId }: { conversationId: string }): ReactNode {
  const [starting, setStarting] = useState(false);
  const start = async ({ currentTarget }: MouseEvent): Promise<void> => {
    const size = lastFittedSize(currentTarget.closest(".dock-pane")?.getBoundingClientRect());
    setStarting(true);
    const reply = await act("startAgentShell", { conversationId, size }, "Code Execution");
    setStarting(false);
    // After a slow start the person may be typing somewhere else.
    if (reply.ok && !document.activeElement?.matches("textarea, input")) requestFocus("terminal");
  };
  return (
    <Button tone="primary" aria-busy={starting} onClick={start}>
      {starting ? "Starting…" : "Start shell"}
    </Button>
  );
}

export function AgentPlaceholder({
  conversationId,
  selected,
}: {
  conversationId: string;
  selected: boolean;
}): ReactNode {
  const enabled = useSetting("codeExecution.enabled");
  const box = useRef<HTMLDivElement>(null);
  useFocusRequest("terminal", () => box.current?.querySelector("button")?.focus(), selected);
  return (
    <div className="placeholder" ref={box}>
      <Bot />
      {enabled ? (
        <>
          <h2>This conversation has no shell yet</h2>
          <p>
            The agent starts one with its first command. Start it now to cd, export or activate a virtualenv: the agent
            will use the same shell.
          </p>
          <StartShellButton conversationId={conversationId} />
        </>
      ) : (
        <>
          <h2>Code execution is disabled</h2>
          <p>The agent has no shell. To give it one, turn on “Enable Code Execution” in Settings.</p>
          <Button onClick={() => openSettings("Code Execution")}>Go to the setting</Button>
        </>
      )}
    </div>
  );
}

/** What is amiss with a tab in view, and the button that mends it. */
export function TabNote({ tab, conversationId }: { tab: DockTab; conversationId: string }): ReactNode {
  if (tab.kind === "person" && tab.terminal.problem) {
    return (
      <div className="dock-note bad" role="alert">
        {tab.terminal.problem} Choose another under “Shell”.
        <Button onClick={() => openSettings("Terminal")}>Open settings</Button>
      </div>
    );
  }
  if (tab.terminal?.isGateStuck) {
    return (
      <div className="dock-note bad" role="alert">
        The agent can type nothing here: Tandem's files for this shell are gone or cannot be written. Exit it and start
        another.
      </div>
    );
  }
  if (tab.kind !== "agent" || !tab.terminal) return null;
  const { activity, confinement, blocked } = tab.terminal;
  if (activity.kind === "exited") {
    return (
      <div className="dock-note">
        The shell has ended. A new one gets the same folder and exported variables.
        <StartShellButton conversationId={conversationId} />
      </div>
    );
  }
  if (!confinement.sandboxed || confinement.project) return blocked && <BlockedNote text={blocked} />;
  return (
    <div className="dock-note">
      The sandbox never makes this folder writable, so the agent cannot change files here.
      <Button onClick={chooseFolder}>Choose a project folder</Button>
    </div>
  );
}
