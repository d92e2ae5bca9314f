import { AGENT_PANE, type Layout, layoutWith, panesOf, type Split } from "../../common/pane-layout.ts";
import type { AgentShellInfo, BackgroundTabInfo, DockState, TabInfo } from "../../protocol/terminals.ts";
import { conversationInView, useApp, useHost, usePersisted } from "../store.ts";

/** The Agent tab is there before its shell is, so it has no terminal's id. */
export type DockTab = (
  | { kind: "agent"; id: null; terminal: AgentShellInfo | undefined }
  | { kind: "background"; id: string; terminal: BackgroundTabInfo }
  | { kind: "person"; id: string; terminal: TabInfo }
) & {
  /** Only while another tab has the same label. */
  number?: number;
};

/** What the dock shows. The strip and the panes are drawn from it, and the dock's actions find their way by it. */
export interface DockLayout {
  /** From left to right: the conversation's Agent tab and its background tabs, then the person's tabs. */
  tabs: DockTab[];
  /** The selected tab. In a split it is the pane that last had the keyboard. */
  inView: DockTab;
  /** That tab's split, or its pane alone. */
  layout: Layout;
  /** The tabs of that layout, in reading order. */
  shown: DockTab[];
  splits: Split[];
  /** The terminals that keep their emulator, in view or not. Dragging a tab does not reorder them. */
  panes: (AgentShellInfo | BackgroundTabInfo | TabInfo)[];
}

const EMPTY_DOCK: DockState = { tabs: [], agentShells: [], backgroundTabs: [], splits: [] };

/** As a layout knows it. */
export function paneOf(tab: DockTab): string {
  return tab.id ?? AGENT_PANE;
}

export function nameOf(tab: DockTab): string {
  if (tab.kind === "agent") return "Agent";
  return tab.kind === "person" ? tab.terminal.label : (tab.terminal.command ?? "Previous shell");
}

/** What a screen reader says for a label that may have a number. */
export function numbered(label: string, number: number | undefined): string {
  return number === undefined ? label : `${label} (${number})`;
}

function withNumbers(tabs: DockTab[]): DockTab[] {
  const counts = new Map<string, number>();
  for (const name of tabs.map(nameOf)) counts.set(name, (counts.get(name) ?? 0) + 1);
  return tabs.map((tab, index) =>
    counts.get(nameOf(tab)) === 1 ? tab : { ...tab, number: tab.kind === "person" ? tab.terminal.number : index + 1 },
  );
}

/** The Agent tab is in view if the chosen one has closed, or belongs to another conversation. */
export function layoutOf(dock: DockState, conversationId: string | undefined, chosenId: string | null): DockLayout {
  const isOfConversation = (shell: { conversationId: string }): boolean => shell.conversationId === conversationId;
  const agentTab: DockTab = { kind: "agent", id: null, terminal: dock.agentShells.find(isOfConversation) };
  const background = dock.backgroundTabs.filter(isOfConversation);
  const tabs = [
    agentTab,
    ...withNumbers(background.map((terminal) => ({ kind: "background", id: terminal.id, terminal }))),
    ...withNumbers(dock.tabs.map((terminal) => ({ kind: "person", id: terminal.id, terminal }))),
  ];
  const inView = tabs.find(({ id }) => id === chosenId) ?? agentTab;
  const layout = layoutWith(dock.splits, paneOf(inView)) ?? paneOf(inView);
  return {
    tabs,
    inView,
    layout,
    shown: panesOf(layout).flatMap((pane) => tabs.find((tab) => paneOf(tab) === pane) ?? []),
    splits: dock.splits,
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

/** The label, with the number that the person's tab has in the strip while another has the same label. */
export function useNumbered(label: string, terminalId: string | undefined): string {
  const number = useApp(({ dock }) => (terminalId ? layoutOf(dock, undefined, terminalId).inView.number : undefined));
  return numbered(label, number);
}

/** Puts the tab with this id in view, or else the Agent tab. */
export function selectTab(tabId: string | null | undefined): void {
  usePersisted.setState({ tabId: currentLayout().tabs.find(({ id }) => id === tabId)?.id ?? null });
}
