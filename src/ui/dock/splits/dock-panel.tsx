import {
  type CSSProperties,
  type KeyboardEvent,
  type ReactNode,
  type RefObject,
  useLayoutEffect,
  useRef,
  useState,
} from "react";
import { flushSync } from "react-dom";
import { AGENT_PANE, isSplit, withSizes } from "../../../common/pane-layout.ts";
import { showTerminal } from "../dock-actions.ts";
import { type DockLayout, type DockTab, nameOf, numbered, paneOf, selectTab } from "../layout.ts";
import { AgentPlaceholder, TabNote } from "../pane-notes.tsx";
import { actionFor } from "../shortcuts/chords.ts";
import { TerminalPane } from "../terminal/terminal-pane.tsx";
import { PaneDivider } from "./divider.tsx";
import { arrange, type Box, type Size } from "./geometry.ts";
import { PaneCaption } from "./pane-caption.tsx";
import { splitActions } from "./split-actions.ts";

/** The element's size, kept current only while it is `needed`. */
function useRoom(element: RefObject<HTMLElement | null>, needed: boolean): Size | undefined {
  const [room, setRoom] = useState<Size>();
  useLayoutEffect(() => {
    const panel = element.current;
    if (!panel || !needed) return;
    const measure = (): void => {
      const { width, height } = panel.getBoundingClientRect();
      if (width > 0 && height > 0) setRoom({ width, height });
    };
    measure();
    // In the same frame, so that no terminal is fitted to a size that is already past.
    const observer = new ResizeObserver(() => flushSync(measure));
    observer.observe(panel);
    return () => observer.disconnect();
  }, [element, needed]);
  return needed ? room : undefined;
}

/** On whole pixels, where text is sharp. */
function placed({ left, top, width, height }: Box): CSSProperties {
  const [x, y] = [Math.round(left), Math.round(top)];
  return { left: x, top: y, width: Math.round(left + width) - x, height: Math.round(top + height) - y };
}

/** A terminal acts on the pane keys itself, and a field keeps them. This is for the buttons and dividers. */
function onKeyDown(event: KeyboardEvent): void {
  const target = event.target as Element;
  if (!event.currentTarget.contains(target) || target.matches("input, textarea")) return;
  const action = actionFor(event.nativeEvent);
  const handler = action && splitActions()[action];
  if (!handler) return;
  event.preventDefault();
  event.stopPropagation();
  handler();
}

interface DockPanelProps {
  dock: DockLayout;
  conversationId: string;
  open: boolean;
}

/** The panes in view. All are children of one element, so that a terminal keeps its emulator wherever it is moved. */
export function DockPanel({ dock, conversationId, open }: DockPanelProps): ReactNode {
  const { inView, layout, shown, panes } = dock;
  const panel = useRef<HTMLDivElement>(null);
  const room = useRoom(panel, open && isSplit(layout));
  const [dragged, setDragged] = useState<{ pane: string; sizes: number[] }>();
  const arrangement = room && arrange(dragged ? withSizes(layout, dragged.pane, dragged.sizes) : layout, room);

  const draw = (terminal: DockLayout["panes"][number] | undefined, tab?: DockTab): ReactNode => {
    const selected = tab === inView;
    const box = tab && arrangement?.panes.get(paneOf(tab));
    const asPartOfSplit = box && {
      role: "group",
      "aria-label": numbered(nameOf(tab), tab.number),
      "aria-current": selected,
      style: placed(box),
      onFocus: () => selectTab(tab.id),
      // The Agent tab without a shell has little that could take the keyboard.
      onClick: terminal ? undefined : () => showTerminal(),
    };
    return (
      <div key={terminal?.id ?? AGENT_PANE} className="dock-pane" hidden={!tab} {...asPartOfSplit}>
        {box && <PaneCaption tab={tab} />}
        {terminal ? (
          <TerminalPane
            terminal={terminal}
            visible={tab !== undefined}
            selected={selected}
            hasMargin={"conversationId" in terminal || terminal.hasAgentCommands}
          />
        ) : (
          <AgentPlaceholder conversationId={conversationId} selected={selected} />
        )}
        {tab && <TabNote tab={tab} conversationId={conversationId} />}
      </div>
    );
  };
  const visible = open ? shown : [];
  const hidden = panes.filter((terminal) => !visible.some((tab) => tab.terminal === terminal));
  return (
    <div ref={panel} className="dock-panel" role="tabpanel" aria-label={nameOf(inView)} onKeyDownCapture={onKeyDown}>
      {/* They lie above the panes, but come first: Tab does not lead out of a terminal. */}
      {arrangement?.dividers.map((divider) => (
        <PaneDivider
          key={divider.pane}
          divider={divider}
          onDrag={(sizes) => setDragged(sizes && { pane: divider.pane, sizes })}
        />
      ))}
      {[...hidden.map((terminal) => draw(terminal)), ...visible.map((tab) => draw(tab.terminal, tab))]}
    </div>
  );
}
