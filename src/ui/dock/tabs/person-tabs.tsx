import {
  closestCenter,
  DndContext,
  type DragEndEvent,
  type DragStartEvent,
  PointerSensor,
  useSensor,
  useSensors,
} from "@dnd-kit/core";
import { restrictToHorizontalAxis } from "@dnd-kit/modifiers";
import { horizontalListSortingStrategy, SortableContext, useSortable } from "@dnd-kit/sortable";
import { CSS } from "@dnd-kit/utilities";
import { Columns2, Eye, EyeOff, Plug, Terminal, X } from "lucide-react";
import { memo, type ReactNode, useState } from "react";
import { AGENT_PANE, panesOf } from "../../../common/pane-layout.ts";
import type { TabInfo } from "../../../protocol/terminals.ts";
import { WatchBell } from "../../chat/watches.tsx";
import { act } from "../../host/connection.ts";
import { ContextMenu, type MenuEntry } from "../../kit/context-menu.tsx";
import { Tip } from "../../kit/tip.tsx";
import { useApp } from "../../store.ts";
import { showTerminal } from "../dock-actions.ts";
import { numbered, useDockLayout } from "../layout.ts";
import { splitMenu } from "../splits/split-actions.ts";
import {
  HiddenInputLock,
  SHARING,
  spoken,
  statusOf,
  Tab,
  TabButton,
  TabLabel,
  TabStatus,
  waitingStatus,
} from "./tab.tsx";

const INTEGRATE_LABEL = "Turn on integration";

/** Brings the tab up first, so that the person sees what is typed. */
export function integrate({ id, innerShell }: TabInfo): void {
  if (innerShell === null) return;
  showTerminal(id);
  void act("integrateTab", { terminalId: id });
}

/** The host that a tab has been followed to, and the button that follows it further. */
function InnerShell({ tab }: { tab: TabInfo }): ReactNode {
  const { host, innerShell } = tab;
  const where = innerShell === "ssh" ? "this ssh session" : `this ${innerShell}`;
  return (
    <>
      {host !== null && (
        <Tip text={`This shell is on ${host}.`}>
          <span className="pill tab-host">{`${host} `}</span>
        </Tip>
      )}
      {innerShell !== null && (
        <TabButton
          icon={Plug}
          label={INTEGRATE_LABEL}
          tip={`${INTEGRATE_LABEL} in ${where}. Types one line at its prompt, and installs nothing.`}
          onPress={() => integrate(tab)}
        />
      )}
    </>
  );
}

const CHANGE_LABEL = "Change sharing";

/** Like a tab's other buttons, it is for the pointer. */
function LevelPill({ onPress }: { onPress(): void }): ReactNode {
  return (
    <Tip text={CHANGE_LABEL}>
      {/* biome-ignore lint/a11y/useSemanticElements lint/a11y/useFocusableInteractive lint/a11y/useKeyWithClickEvents: see above */}
      <span
        role="button"
        className="pill level-sign"
        data-tone="agent"
        aria-label={CHANGE_LABEL}
        onClick={(event) => {
          event.stopPropagation();
          onPress();
        }}
      />
    </Tip>
  );
}

export type TabActions = Record<"toggleSharing" | "changeSharing" | "rename" | "close", (tab: TabInfo) => void>;

type Joint = "joined" | "last";

interface PersonTabProps {
  tab: TabInfo;
  number: number | undefined;
  selected: boolean;
  /** Its place among the tabs of a split. */
  joined: Joint | undefined;
  isShown: boolean;
  actions: TabActions;
}

const PersonTab = memo(function PersonTab({
  tab,
  number,
  selected,
  joined,
  isShown,
  actions,
}: PersonTabProps): ReactNode {
  const onToggleSharing = (): void => actions.toggleSharing(tab);
  const onChangeSharing = (): void => actions.changeSharing(tab);
  const onRename = (): void => actions.rename(tab);
  const onClose = (): void => actions.close(tab);
  const { setNodeRef, listeners, transform, transition, isDragging } = useSortable({ id: tab.id });
  const waiting = tab.waitingCommand === null ? undefined : waitingStatus(tab.waitingCommand);
  const exited = tab.activity.kind === "exited" ? statusOf(tab.activity) : undefined;
  const isShared = tab.shared !== "none";
  const shareLabel = isShared ? "Stop sharing" : "Share with agent";
  const menu = (): MenuEntry[][] => [
    [
      { label: "Rename", keys: "F2", run: onRename },
      { label: shareLabel, keys: "Alt+S", run: onToggleSharing },
      ...(isShared ? [{ label: CHANGE_LABEL, keys: "Alt+Shift+S", run: onChangeSharing }] : []),
      ...(tab.innerShell === null ? [] : [{ label: INTEGRATE_LABEL, keys: "Alt+I", run: () => integrate(tab) }]),
    ],
    ...splitMenu(tab.id),
    [{ label: "Close terminal", keys: "Delete", run: onClose }],
  ];
  return (
    <ContextMenu groups={menu}>
      <Tab
        ref={setNodeRef}
        className="tab"
        tabId={tab.id}
        terminal={tab}
        phrases={[
          numbered(tab.label, number),
          tab.host,
          spoken(waiting ?? exited),
          SHARING[tab.shared],
          joined && "in a split",
        ]}
        selected={selected}
        data-joined={joined}
        data-shown={isShown}
        data-shared={tab.shared}
        data-waiting={tab.waitingCommand !== null}
        data-dragging={isDragging}
        style={{ transform: CSS.Translate.toString(transform), transition }}
        onDoubleClick={({ target }) => (target as Element).closest("[role=button]") || onRename()}
        onMiddleClick={onClose}
        {...listeners}
      >
        <span className="tab-main">
          {joined ? <Columns2 className="tab-icon" /> : <Terminal className="tab-icon" />}
          <TabLabel label={tab.label} number={number} tip={tab.title || tab.cwd} />
          <InnerShell tab={tab} />
          {tab.hiddenInput && <HiddenInputLock />}
          {exited && <TabStatus status={exited} />}
          <WatchBell terminalId={tab.id} />
          {isShared && <LevelPill onPress={onChangeSharing} />}
          <TabButton
            className="share-button"
            icon={isShared ? Eye : EyeOff}
            label={shareLabel}
            tip={isShared ? `Stop sharing (${SHARING[tab.shared]})` : undefined}
            onPress={onToggleSharing}
          />
          <TabButton icon={X} label="Close terminal" onPress={onClose} />
        </span>
        {/* After the buttons, which it would push away just when the person may want to stop sharing. */}
        {waiting && <TabStatus status={waiting} />}
      </Tab>
    </ContextMenu>
  );
});

const DRAG = { activationConstraint: { distance: 5 } };
const MODIFIERS = [restrictToHorizontalAxis];
/** Its announcements go outside the strip, which may hold only tabs. */
const ACCESSIBILITY = { container: document.body };
const NO_TABS: string[] = [];

/** It reads the layout itself, so that a change does not come down through dnd-kit's contexts. */
function Tabs({ actions }: { actions: TabActions }): ReactNode {
  const { tabs, inView, shown, splits } = useDockLayout();
  const joints = new Map<string, Joint>();
  for (const split of splits) {
    const own = panesOf(split).filter((pane) => pane !== AGENT_PANE);
    for (const pane of own) joints.set(pane, pane === own.at(-1) ? "last" : "joined");
  }
  return tabs.map(
    (tab) =>
      tab.kind === "person" && (
        <PersonTab
          key={tab.id}
          tab={tab.terminal}
          number={tab.number}
          selected={tab === inView}
          joined={joints.get(tab.id)}
          isShown={shown.includes(tab)}
          actions={actions}
        />
      ),
  );
}

/**
 * The person's tabs, which a drag reorders. Whenever dnd-kit's contexts are drawn, React walks through every tab
 * below them. So outside a drag they depend on nothing that changes.
 */
export const PersonTabs = memo(function PersonTabs({ actions }: { actions: TabActions }): ReactNode {
  const sensors = useSensors(useSensor(PointerSensor, DRAG));
  const [isDragging, setDragging] = useState(false);
  const sortable = useApp((app) => (isDragging ? app.dock.tabs : undefined));
  const onDragStart = ({ active }: DragStartEvent): void => {
    setDragging(true);
    // A terminal would take the Escape that cancels the drag.
    document.querySelector<HTMLElement>(`.tab[data-id="${active.id}"]`)?.focus();
  };
  const letGo = ({ active }: DragStartEvent): void => {
    setDragging(false);
    showTerminal(String(active.id));
  };
  const onDragEnd = (event: DragEndEvent): void => {
    const { active, over } = event;
    letGo(event);
    const index = sortable?.findIndex(({ id }) => id === over?.id) ?? -1;
    if (index >= 0) void act("moveTab", { terminalId: String(active.id), index });
  };
  return (
    <DndContext
      sensors={sensors}
      collisionDetection={closestCenter}
      modifiers={MODIFIERS}
      accessibility={ACCESSIBILITY}
      onDragStart={onDragStart}
      onDragCancel={letGo}
      onDragEnd={onDragEnd}
    >
      <SortableContext items={sortable ?? NO_TABS} strategy={horizontalListSortingStrategy}>
        <Tabs actions={actions} />
      </SortableContext>
    </DndContext>
  );
});
