import type { AgentShellInfo, BackgroundTabInfo, DockState, TabInfo } from "../../protocol/terminals.ts";
import { conversationInView, useApp, useHost, usePersisted } from "../store.ts";

/** The Agent tab is there before its shell is, so it has no terminal's id. */
export type DockTab =
  | { kind: "agent"; id: null; terminal: AgentShellInfo | undefined }
  | { kind: "background"; id: string; terminal: BackgroundTabInfo }
  | { kind: "person"; id: string; terminal: TabInfo };

/** What the dock shows. The strip and the panes are drawn from it, and the dock's actions find their way by it. */
export interface DockLayout {
  /** From left to right: the conversation's Agent tab and its background tabs, then the person's tabs. */
  tabs: DockTab[];
  inView: DockTab;
  /** The terminals that keep their emulator, in view or not. Dragging a tab does not reorder them. */
  panes: (AgentShellInfo | BackgroundTabInfo | TabInfo)[];
}

const EMPTY_DOCK: DockState = { tabs: [], agentShells: [], backgroundTabs: [] };

/** The Agent tab is in view if the chosen one has closed, or belongs to another conversation. */
export function layoutOf(dock: DockState, conversationId: string | undefined, chosenId: string | null): DockLayout {
  const isOfConversation = (shell: { conversationId: string }): boolean => shell.conversationId === conversationId;
  const agentTab: DockTab = { kind: "agent", id: null, terminal: dock.agentShells.find(isOfConversation) };
  const background = dock.backgroundTabs.filter(isOfConversation);
  const tabs = [
    agentTab,
    ...background.map((terminal): DockTab => ({ kind: "background", id: terminal.id, terminal })),
    ...dock.tabs.map((terminal): DockTab => ({ kind: "person", id: terminal.id, terminal })),
  ];
  return {
    tabs,
    inView: tabs.find(({ id }) => id === chosenId) ?? agentTab,
    panes: [...dock.agentShells, ...background, ...dock.tabs.toSorted((a, b) => a.id.localeCompare(b.id))],
  };
}

export function currentLayout(): DockLayout {
  return layoutOf(useHost.getState().app?.dock ?? EMPTY_DOCK, conversationInView()?.id, usePersisted.getState().tabId);
}

export function useDockLayout(): DockLayout {
  const dock = useApp((app) => app.dock);
  const chosenConversationId = usePersisted((state) => state.conversationId);
  const conversationId = useApp((app) => conversationInView(app, chosenConversationId)?.id);
  const tabId = usePersisted((state) => state.tabId);
  return layoutOf(dock, conversationId, tabId);
}

/** Puts the tab with this id in view, or else the Agent tab. */
export function selectTab(tabId: string | null | undefined): void {
  usePersisted.setState({ tabId: currentLayout().tabs.find(({ id }) => id === tabId)?.id ?? null });
}
