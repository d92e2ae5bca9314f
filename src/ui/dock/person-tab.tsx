import { useSortable } from "@dnd-kit/sortable";
import { CSS } from "@dnd-kit/utilities";
import { Eye, EyeOff, Terminal, X } from "lucide-react";
import { memo, type ReactNode } from "react";
import type { TabInfo } from "../../protocol/terminals.ts";
import { ContextMenu, type MenuEntry } from "../kit/context-menu.tsx";
import { Tip } from "../kit/tip.tsx";
import { showTerminal } from "./dock-actions.ts";
import { INTEGRATE_LABEL, InnerShell, integrate } from "./inner-shell.tsx";
import { MIDDLE_BUTTON, TabButton } from "./tab-button.tsx";
import { HiddenInputLock, ReadFlash, spoken, statusOf, TabStatus, waitingStatus } from "./tab-status.tsx";

const SHARING = { none: "not shared", read: "shared: Read only", "read-run": "shared: Read + run" };

export type TabActions = Record<"toggleSharing" | "rename" | "close", (tab: TabInfo) => void>;

interface PersonTabProps {
  tab: TabInfo;
  selected: boolean;
  actions: TabActions;
}

export const PersonTab = memo(function PersonTab({ tab, selected, actions }: PersonTabProps): ReactNode {
  const onToggleSharing = (): void => actions.toggleSharing(tab);
  const onRename = (): void => actions.rename(tab);
  const onClose = (): void => actions.close(tab);
  const { setNodeRef, listeners, transform, transition, isDragging } = useSortable({ id: tab.id });
  const exited = tab.activity.kind === "exited";
  const waiting = tab.waitingCommand === null ? undefined : waitingStatus(tab.waitingCommand);
  const ending = exited ? statusOf(tab.activity) : undefined;
  const isShared = tab.shared !== "none";
  const shareLabel = isShared ? "Stop sharing" : "Share with agent";
  const menu = (): MenuEntry[][] => [
    [
      { label: "Rename", keys: "F2", run: onRename },
      { label: shareLabel, keys: "Alt+S", run: onToggleSharing },
      ...(tab.innerShell === null ? [] : [{ label: INTEGRATE_LABEL, keys: "Alt+I", run: () => integrate(tab) }]),
    ],
    [{ label: "Close terminal", keys: "Delete", run: onClose }],
  ];
  return (
    <ContextMenu groups={menu}>
      {/* biome-ignore lint/a11y/useKeyWithClickEvents: the strip handles the keys */}
      <div
        ref={setNodeRef}
        className="tab"
        role="tab"
        aria-label={[tab.label, tab.host, spoken(waiting ?? ending), SHARING[tab.shared]].filter(Boolean).join(", ")}
        aria-selected={selected}
        tabIndex={selected ? 0 : -1}
        data-id={tab.id}
        data-shared={tab.shared}
        data-waiting={tab.waitingCommand !== null}
        data-exited={exited}
        data-dragging={isDragging}
        style={{ transform: CSS.Translate.toString(transform), transition }}
        onClick={() => showTerminal(tab.id)}
        onDoubleClick={({ target }) => (target as Element).closest(".tab-button") || onRename()}
        onAuxClick={({ button }) => button === MIDDLE_BUTTON && onClose()}
        {...listeners}
      >
        <ReadFlash count={tab.readCount} />
        <span className="tab-main">
          <Terminal className="tab-icon" />
          <Tip text={tab.title || tab.cwd}>
            <span className="tab-label">{`${tab.label} `}</span>
          </Tip>
          <InnerShell tab={tab} />
          {tab.hiddenInput && <HiddenInputLock />}
          {ending && <TabStatus status={ending} />}
          {tab.shared === "read-run" && <span className="pill run-sign" data-tone="agent" />}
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
      </div>
    </ContextMenu>
  );
});
