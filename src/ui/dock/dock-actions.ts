import { flushSync } from "react-dom";
import type { TerminalInfo } from "../../protocol/terminals.ts";
import { act } from "../connection.ts";
import { tell } from "../kit/toast.tsx";
import { conversationInView, useHost, useLayout, usePassing } from "../store.ts";
import { lastFittedSize } from "./terminal-view.ts";
import { holdKeys, takeHeldKeys } from "./type-ahead.ts";

export function hideDock(): void {
  takeHeldKeys();
  useLayout.setState({ dockOpen: false });
  usePassing.setState({ focusWanted: "message" });
}

function openDock(): void {
  useLayout.setState({ dockOpen: true });
  usePassing.setState({ focusWanted: "terminal" });
}

export function toggleDock(): void {
  if (useLayout.getState().dockOpen) hideDock();
  else openDock();
}

/** The tabs after the Agent tab, in the strip's order. */
function tabsInStrip(): TerminalInfo[] {
  const { backgroundTabs = [], tabs = [] } = useHost.getState().app?.dock ?? {};
  const inView = conversationInView()?.id;
  return [...backgroundTabs.filter(({ conversationId }) => conversationId === inView), ...tabs];
}

/** Brings up the tab with this id, or else the Agent tab. */
export function showTerminal(terminalId?: string): void {
  const tab = tabsInStrip().find(({ id }) => id === terminalId);
  useLayout.setState({ tabId: tab?.id ?? null });
  openDock();
}

/** The terminal that the dock shows, or would show. */
export function terminalInView(): TerminalInfo | undefined {
  const inView = conversationInView()?.id;
  return (
    tabsInStrip().find(({ id }) => id === useLayout.getState().tabId) ??
    useHost.getState().app?.dock.agentShells.find(({ conversationId }) => conversationId === inView)
  );
}

/** Undefined for a tab of the person's. */
export function conversationOf(terminalId: string): string | undefined {
  const { agentShells = [], backgroundTabs = [] } = useHost.getState().app?.dock ?? {};
  return [...agentShells, ...backgroundTabs].find(({ id }) => id === terminalId)?.conversationId;
}

/** Shows any terminal, with its conversation if it has one, and leaves the keyboard alone. */
export function bringUp(terminalId: string): void {
  const conversationId = conversationOf(terminalId);
  if (conversationId) useLayout.setState({ conversationId });
  useLayout.setState({ dockOpen: true, tabId: tabsInStrip().find(({ id }) => id === terminalId)?.id ?? null });
}

export function goToTerminal(terminalId: string): void {
  bringUp(terminalId);
  usePassing.setState({ focusWanted: "terminal" });
}

/** It goes round at the ends. */
export function stepTab(by: number): void {
  const tabs = tabsInStrip();
  const position = tabs.findIndex(({ id }) => id === useLayout.getState().tabId) + 1;
  const withAgentTab = [undefined, ...tabs];
  showTerminal(withAgentTab.at((position + by) % withAgentTab.length)?.id);
}

/** The way out of a terminal for the keyboard, since Tab and Escape belong to the program. */
export function focusTabs(): void {
  flushSync(() => useLayout.setState({ dockOpen: true }));
  document.querySelector<HTMLElement>(".tab-strip [aria-selected=true]")?.focus();
}

export async function openTab(): Promise<void> {
  const conversationId = conversationInView()?.id;
  if (!conversationId) return;
  holdKeys();
  const reply = await act("openTab", { conversationId, size: lastFittedSize() }, "Terminal");
  if (!reply.ok) return void takeHeldKeys();
  const { terminalId, notice } = reply.value;
  if (notice) tell(notice);
  showTerminal(terminalId);
}

/** Resolves to the running program's name if the person has to confirm first. */
export async function closeTab(terminalId: string, confirmed: boolean): Promise<string | undefined> {
  const tabs = tabsInStrip();
  const index = tabs.findIndex(({ id }) => id === terminalId);
  const neighbour = tabs[index + 1] ?? tabs[index - 1];
  const own = tabs.filter((tab) => !("conversationId" in tab));
  const isPersonsLast = own.length === 1 && own[0]?.id === terminalId;
  const reply = await act("closeTab", { terminalId, confirmed });
  if (!reply.ok) return undefined;
  if (reply.value) return reply.value.running;
  const { tabId } = useLayout.getState();
  if (isPersonsLast) hideDock();
  else showTerminal(tabId === terminalId ? neighbour?.id : (tabId ?? undefined));
  return undefined;
}
