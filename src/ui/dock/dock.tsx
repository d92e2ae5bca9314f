import { ChevronDown, Columns2, Copy, PanelBottom, Plus, Rows2, Square } from "lucide-react";
import { type MouseEvent, type ReactNode, useState } from "react";
import { isSplit } from "../../common/pane-layout.ts";
import { MIN_DOCK_HEIGHT_PX } from "../../protocol/limits.ts";
import { act } from "../host/connection.ts";
import { IconButton } from "../kit/buttons.tsx";
import { Edge } from "../kit/edge.tsx";
import { usePersisted, useSetting } from "../store.ts";
import { hideDock, openTab, toggleDock, toggleMaximised } from "./dock-actions.ts";
import { useDockLayout } from "./layout.ts";
import { useKeys } from "./shortcuts/chords.ts";
import { DockPanel } from "./splits/dock-panel.tsx";
import { splitTab } from "./splits/split-actions.ts";
import { keepTabsSteady } from "./tabs/steady-tabs.ts";
import { TabStrip } from "./tabs/tab-strip.tsx";
import { FileChoice } from "./terminal/links.tsx";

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

/** The keyboard stays where it was, usually in the terminal. The bar's popovers lie elsewhere, but bubble here. */
function leaveKeyboard(event: MouseEvent): void {
  if (event.currentTarget.contains(event.target as Node)) event.preventDefault();
}

export function Dock({ conversationId }: { conversationId: string }): ReactNode {
  const dock = useDockLayout();
  const open = usePersisted((state) => state.dockOpen);
  const maximised = usePersisted((state) => state.dockMaximised);
  const storedHeight = useSetting("terminal.dockHeight");
  const [draggedHeight, setDraggedHeight] = useState<number>();
  const newTabKeys = useKeys("newTerminal");
  const toggleKeys = useKeys("toggle");
  const splitKeys = { right: useKeys("splitRight"), down: useKeys("splitDown") };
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
      <div className="dock-bar" data-split={isSplit(dock.layout)} ref={keepTabsSteady} onMouseDown={leaveKeyboard}>
        <TabStrip tabs={dock.tabs} inView={dock.inView} shown={dock.shown} />
        <IconButton
          className="new-tab"
          icon={Plus}
          label="New terminal"
          keys={newTabKeys}
          data-repeats="follows"
          onClick={openTab}
        />
        <span className="dock-bar-space" />
        <IconButton
          className="split-button"
          icon={Columns2}
          label="Split right"
          keys={splitKeys.right}
          onClick={() => splitTab("right")}
        />
        <IconButton
          className="split-button"
          icon={Rows2}
          label="Split down"
          keys={splitKeys.down}
          onClick={() => splitTab("down")}
        />
        <IconButton
          className="small-glyph"
          icon={maximised ? Copy : Square}
          label={maximised ? "Restore dock" : "Maximise dock"}
          onClick={toggleMaximised}
        />
        <IconButton icon={ChevronDown} label="Hide dock" keys={toggleKeys} onClick={hideDock} />
      </div>
      <DockPanel dock={dock} conversationId={conversationId} open={open} />
      <FileChoice />
    </section>
  );
}

export function DockToggle(): ReactNode {
  const open = usePersisted((state) => state.dockOpen);
  const keys = useKeys("toggle");
  return <IconButton icon={PanelBottom} label="Toggle dock" keys={keys} aria-pressed={open} onClick={toggleDock} />;
}
