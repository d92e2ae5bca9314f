import { flushSync } from "react-dom";
import type { TerminalInfo } from "../../protocol/terminals.ts";
import { act } from "../host/connection.ts";
import { isKeyboardInDock, requestFocus } from "../keyboard.ts";
import { conversationInView, tell, useHost, usePersisted } from "../store.ts";
import { currentLayout, selectTab } from "./layout.ts";
import { claimSizes, lastFittedSize } from "./terminal/terminal-view.ts";
import { holdKeys, takeHeldKeys } from "./type-ahead.ts";

export function hideDock(): void {
  takeHeldKeys();
  usePersisted.setState({ dockOpen: false });
  requestFocus("message");
}

export function openDock(): void {
  usePersisted.setState({ dockOpen: true });
  requestFocus("terminal");
}

export function toggleMaximised(): void {
  usePersisted.setState(({ dockOpen, dockMaximised }) => ({ dockMaximised: !(dockOpen && dockMaximised) }));
  openDock();
}

export function toggleDock(): void {
  if (usePersisted.getState().dockOpen) hideDock();
  else openDock();
}

/** Brings up the tab with this id, or else the Agent tab. */
export function showTerminal(terminalId?: string | null): void {
  selectTab(terminalId);
  openDock();
}

/** Shows a tab that will close by itself. The dock then goes back to how it was, and not to the Agent tab. */
export function visitTerminal(terminalId: string): void {
  const earlier = usePersisted.getState();
  showTerminal(terminalId);
  const stop = useHost.subscribe(({ app }) => {
    if (app?.dock.tabs.some(({ id }) => id === terminalId)) return;
    stop();
    if (usePersisted.getState().tabId !== terminalId) return;
    selectTab(earlier.tabId);
    if (isKeyboardInDock()) (earlier.dockOpen ? openDock : hideDock)();
  });
}

/** The terminal that the dock shows, or would show. Of a split, the one that last had the keyboard. */
export function terminalInView(): TerminalInfo | undefined {
  return currentLayout().inView.terminal;
}

/** Undefined for a tab of the person's. */
export function conversationOf(terminalId: string): string | undefined {
  const { agentShells = [], backgroundTabs = [] } = useHost.getState().app?.dock ?? {};
  return [...agentShells, ...backgroundTabs].find(({ id }) => id === terminalId)?.conversationId;
}

/** Shows any terminal, with its conversation if it has one, and leaves the keyboard alone. */
export function bringUp(terminalId: string): void {
  const conversationId = conversationOf(terminalId);
  if (conversationId) usePersisted.setState({ conversationId });
  selectTab(terminalId);
  usePersisted.setState({ dockOpen: true });
}

export function goToTerminal(terminalId: string): void {
  bringUp(terminalId);
  requestFocus("terminal");
}

/** It goes round at the ends. */
export function stepTab(by: number): void {
  const { tabs, inView } = currentLayout();
  showTerminal(tabs.at((tabs.indexOf(inView) + by) % tabs.length)?.id);
}

/** For what has to measure the dock, or find something in it, straight away. */
export function openDockNow(): void {
  flushSync(() => usePersisted.setState({ dockOpen: true }));
}

/** The way out of a terminal for the keyboard, since Tab and Escape belong to the program. */
export function focusTabs(): void {
  openDockNow();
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

/** Carries out what a notice offers, and shows the tab that this opens. */
export async function applyRemedy(conversationId: string, remedyId: string): Promise<void> {
  const reply = await act("applyRemedy", { conversationId, remedyId, size: lastFittedSize() });
  if (reply.ok && reply.value) showTerminal(reply.value.terminalId);
}

/** Resolves to the running program's name if the person has to confirm first. */
export async function closeTab(terminalId: string, confirmed: boolean): Promise<string | undefined> {
  const { tabs, shown } = currentLayout();
  const index = tabs.findIndex(({ id }) => id === terminalId);
  const neighbour = tabs[index + 1] ?? tabs[index - 1];
  const own = tabs.filter(({ kind }) => kind === "person");
  // Beside the Agent tab, it only gives its room back.
  const isPersonsLast = own.length === 1 && own[0]?.id === terminalId && shown.length === 1;
  if (shown.length > 1) claimSizes();
  const reply = await act("closeTab", { terminalId, confirmed });
  if (!reply.ok) return undefined;
  if (reply.value) return reply.value.running;
  const { tabId } = usePersisted.getState();
  if (isPersonsLast) hideDock();
  else showTerminal(tabId === terminalId ? neighbour?.id : tabId);
  return undefined;
}
