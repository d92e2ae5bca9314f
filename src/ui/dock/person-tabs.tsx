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
import { horizontalListSortingStrategy, SortableContext } from "@dnd-kit/sortable";
import { memo, type ReactNode, useState } from "react";
import { act } from "../connection.ts";
import { useApp, useLayout } from "../store.ts";
import { showTerminal } from "./dock-actions.ts";
import { PersonTab, type TabActions } from "./person-tab.tsx";

const DRAG = { activationConstraint: { distance: 5 } };
const MODIFIERS = [restrictToHorizontalAxis];
/** Its announcements go outside the strip, which may hold only tabs. */
const ACCESSIBILITY = { container: document.body };
const NO_TABS: string[] = [];

function Tabs({ actions }: { actions: TabActions }): ReactNode {
  const tabs = useApp((app) => app.dock.tabs);
  const tabId = useLayout((layout) => layout.tabId);
  return tabs.map((tab) => <PersonTab key={tab.id} tab={tab} selected={tab.id === tabId} actions={actions} />);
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
