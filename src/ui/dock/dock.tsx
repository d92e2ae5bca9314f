import { Bot, ChevronDown, Copy, PanelBottom, Plus, Square } from "lucide-react";
import { type MouseEvent, type ReactNode, useRef, useState } from "react";
import { MIN_DOCK_HEIGHT_PX } from "../../protocol/limits.ts";
import { act } from "../host/connection.ts";
import { requestFocus, useFocusRequest } from "../keyboard.ts";
import { Button, IconButton } from "../kit/buttons.tsx";
import { Edge } from "../kit/edge.tsx";
import { chooseFolder, openSettings, usePersisted, useSetting } from "../store.ts";
import { hideDock, openTab, toggleDock } from "./dock-actions.ts";
import { type DockTab, useDockLayout } from "./layout.ts";
import { useKeys } from "./shortcuts/chords.ts";
import { BlockedNote } from "./tabs/reach-popover.tsx";
import { keepTabsSteady } from "./tabs/steady-tabs.ts";
import { TabStrip } from "./tabs/tab-strip.tsx";
import { FileChoice } from "./terminal/links.tsx";
import { TerminalPane } from "./terminal/terminal-pane.tsx";
import { lastFittedSize } from "./terminal/terminal-view.ts";

/** What the header and the message box need. */
const RESERVED_PX = 160;

interface ResizeHandleProps {
  height: number;
  /** Gets the passing height, and undefined once the setting holds it. */
  onDrag(height: number | undefined): void;
}

function ResizeHandle({ height, onDrag }: ResizeHandleProps): ReactNode {
  const resize = async (value: number, isFinal: boolean): Promise<void> => {
    onDrag(value);
    if (!isFinal) return;
    await act("changeSetting", { key: "terminal.dockHeight", value });
    onDrag(undefined);
  };
  return (
    <Edge
      label="Resize dock"
      side="top"
      sizePx={height}
      minPx={MIN_DOCK_HEIGHT_PX}
      maxPx={() => window.innerHeight - RESERVED_PX}
      onResize={resize}
    />
  );
}

function StartShellButton({ conversationId }: { conversationId: string }): ReactNode {
  const [starting, setStarting] = useState(false);
  const start = async (): Promise<void> => {
    setStarting(true);
    const reply = await act("startAgentShell", { conversationId, size: lastFittedSize() }, "Code Execution");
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

function AgentPlaceholder({ conversationId }: { conversationId: string }): ReactNode {
  const enabled = useSetting("codeExecution.enabled");
  const box = useRef<HTMLDivElement>(null);
  useFocusRequest("terminal", () => box.current?.querySelector("button")?.focus());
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

/** What is amiss with the tab in view, and the button that mends it. */
function TabNote({ tab, conversationId }: { tab: DockTab; conversationId: string }): ReactNode {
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

function toggleMaximised(): void {
  usePersisted.setState(({ dockMaximised }) => ({ dockMaximised: !dockMaximised }));
  requestFocus("terminal");
}

/** The keyboard stays where it was, usually in the terminal. The bar's popovers lie elsewhere, but bubble here. */
function leaveKeyboard(event: MouseEvent): void {
  if (event.currentTarget.contains(event.target as Node)) event.preventDefault();
}

export function Dock({ conversationId }: { conversationId: string }): ReactNode {
  const { tabs, inView, panes } = useDockLayout();
  const open = usePersisted((state) => state.dockOpen);
  const maximised = usePersisted((state) => state.dockMaximised);
  const storedHeight = useSetting("terminal.dockHeight");
  const [draggedHeight, setDraggedHeight] = useState<number>();
  const newTabKeys = useKeys("newTerminal");
  const toggleKeys = useKeys("toggle");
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
        <TabStrip tabs={tabs} inView={inView} />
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
      <div
        className="dock-panel"
        role="tabpanel"
        aria-label={inView.kind === "agent" ? "Agent" : inView.terminal.label}
      >
        {panes.map((terminal) => (
          <TerminalPane
            key={terminal.id}
            terminal={terminal}
            visible={open && terminal === inView.terminal}
            hasMargin={"conversationId" in terminal || terminal.hasAgentCommands}
          />
        ))}
        {open && !inView.terminal && <AgentPlaceholder conversationId={conversationId} />}
        <TabNote key={inView.id} tab={inView} conversationId={conversationId} />
      </div>
      <FileChoice />
    </section>
  );
}

export function DockToggle(): ReactNode {
  const open = usePersisted((state) => state.dockOpen);
  const keys = useKeys("toggle");
  return <IconButton icon={PanelBottom} label="Toggle dock" keys={keys} aria-pressed={open} onClick={toggleDock} />;
}
