import { ChevronDown, Copy, Plus, Square } from "lucide-react";
import { type MouseEvent, type ReactNode, useState } from "react";
import { IconButton } from "../kit/icon-button.tsx";
import { openSettings, useApp, useLayout, usePassing, useSetting } from "../store.ts";
import { AgentPlaceholder, StartShellButton } from "./agent-placeholder.tsx";
import { useKeys } from "./chords.ts";
import { hideDock, openTab } from "./dock-actions.ts";
import { FileChoice } from "./file-choice.tsx";
import { ResizeHandle } from "./resize-handle.tsx";
import { keepTabsSteady } from "./steady-tabs.ts";
import { TabStrip } from "./tab-strip.tsx";
import { TerminalPane } from "./terminal-pane.tsx";

function toggleMaximised(): void {
  useLayout.setState(({ dockMaximised }) => ({ dockMaximised: !dockMaximised }));
  usePassing.setState({ focusWanted: "terminal" });
}

/** The keyboard stays where it was, usually in the terminal. The bar's popovers lie elsewhere, but bubble here. */
function leaveKeyboard(event: MouseEvent): void {
  if (event.currentTarget.contains(event.target as Node)) event.preventDefault();
}

export function Dock({ conversationId }: { conversationId: string }): ReactNode {
  const { tabs, agentShells, backgroundTabs } = useApp((app) => app.dock);
  const open = useLayout((layout) => layout.dockOpen);
  const maximised = useLayout((layout) => layout.dockMaximised);
  const tabId = useLayout((layout) => layout.tabId);
  const storedHeight = useSetting("terminal.dockHeight");
  const [draggedHeight, setDraggedHeight] = useState<number>();
  const newTabKeys = useKeys("newTerminal");
  const toggleKeys = useKeys("toggle");
  const shell = agentShells.find((candidate) => candidate.conversationId === conversationId);
  const background = backgroundTabs.filter((candidate) => candidate.conversationId === conversationId);
  const tab = [...background, ...tabs].find(({ id }) => id === tabId);
  const problem = tab && "problem" in tab && tab.problem;
  const shown = tab ?? shell;
  const height = draggedHeight ?? storedHeight;

  return (
    <section
      className="dock"
      aria-label="Terminal dock"
      hidden={!open}
      style={maximised ? undefined : { flexBasis: height }}
    >
      {!maximised && <ResizeHandle height={height} onDrag={setDraggedHeight} />}
      {/* biome-ignore lint/a11y/noStaticElementInteractions: it only keeps a press from moving the keyboard */}
      <div className="dock-bar" ref={keepTabsSteady} onMouseDown={leaveKeyboard}>
        <TabStrip shell={shell} background={background} tabs={tabs} selectedId={tab?.id} />
        <IconButton className="new-tab" icon={Plus} label="New terminal" keys={newTabKeys} onClick={openTab} />
        <span className="dock-bar-space" />
        <IconButton
          className="small-glyph"
          icon={maximised ? Copy : Square}
          label={maximised ? "Restore dock" : "Maximise dock"}
          onClick={toggleMaximised}
        />
        <IconButton icon={ChevronDown} label="Hide dock" keys={toggleKeys} onClick={hideDock} />
      </div>
      <div className="dock-panel" role="tabpanel" aria-label={tab?.label ?? "Agent"}>
        {[...agentShells, ...background, ...tabs.toSorted((a, b) => a.id.localeCompare(b.id))].map((terminal) => (
          <TerminalPane
            key={terminal.id}
            terminal={terminal}
            visible={open && terminal === shown}
            hasMargin={"conversationId" in terminal || terminal.hasAgentCommands}
          />
        ))}
        {problem && (
          <div className="dock-note bad" role="alert">
            {problem} Choose another under “Shell”.
            <button type="button" className="button" onClick={() => openSettings("Terminal")}>
              Open settings
            </button>
          </div>
        )}
        {open && !shown && <AgentPlaceholder conversationId={conversationId} />}
        {!tab && shell?.confinement.sandboxed && !shell.confinement.project && shell.activity.kind !== "exited" && (
          <div className="dock-note">
            The sandbox never makes this folder writable, so the agent cannot change files here.
            <button type="button" className="button" onClick={() => usePassing.setState({ choosingFolder: true })}>
              Choose a project folder
            </button>
          </div>
        )}
        {!tab && shell?.activity.kind === "exited" && (
          <div className="dock-note">
            The shell has ended. A new one gets the same folder and exported variables.
            <StartShellButton conversationId={conversationId} />
          </div>
        )}
      </div>
      <FileChoice />
    </section>
  );
}
