import {
  AGENT_PANE,
  type Direction,
  isSplit,
  type Layout,
  layoutWith,
  MAX_PANES,
  panesOf,
  placePane,
} from "../../../common/pane-layout.ts";
import { ACTIONS, type ShortcutAction } from "../../../protocol/shortcuts.ts";
import type { Handlers } from "../../actions/registry.ts";
import { act } from "../../host/connection.ts";
import { isKeyboardInDock, requestFocus } from "../../keyboard.ts";
import type { MenuEntry } from "../../kit/context-menu.tsx";
import { conversationInView, tell, useHost, usePersisted } from "../../store.ts";
import { openDockNow, showTerminal } from "../dock-actions.ts";
import { currentLayout, type DockTab, paneOf, selectTab } from "../layout.ts";
import { keysFor } from "../shortcuts/chords.ts";
import { claimSizes, lastFittedSize } from "../terminal/terminal-view.ts";
import { holdKeys, takeHeldKeys } from "../type-ahead.ts";
import {
  type Arrangement,
  arrange,
  type Divider,
  directionOf,
  dividerOf,
  fits,
  isForward,
  neighboursOf,
  type Side,
  type Size,
  sizesAt,
} from "./geometry.ts";

const KEY_STEP_PX = 24;
/** Stands for a terminal that is yet to be opened. */
const NEW_PANE = "new";

const NO_ROOM: Record<Direction, string> = {
  right: "There is no room for another pane to the right. Widen the window, or close a pane.",
  down: "There is no room for another pane below. Make the dock taller, or close a pane.",
};

/** The panes that have had the keyboard, the latest first. */
let recent: string[] = [];

function latestOf(panes: string[]): string | undefined {
  return recent.find((pane) => panes.includes(pane)) ?? panes[0];
}

function room(): Size {
  const { width = 0, height = 0 } = document.querySelector(".dock-panel")?.getBoundingClientRect() ?? {};
  return { width, height };
}

/** The layout with `pane` beside this tab. If there can be none, the person is told why. */
function plan(pane: string, tab: DockTab, direction: Direction): Layout | undefined {
  if (tab.kind === "background") return void tell("A background tab cannot be split. Split one of your own tabs.");
  openDockNow();
  const beside = paneOf(tab);
  const { splits = [] } = useHost.getState().app?.dock ?? {};
  const layout = layoutWith(placePane([layoutWith(splits, beside) ?? beside], pane, beside, direction), pane) ?? pane;
  if (panesOf(layout).length > MAX_PANES) return void tell(`A split holds at most ${MAX_PANES} panes.`);
  return fits(layout, room(), direction) ? layout : void tell(NO_ROOM[direction]);
}

/** Opens a terminal beside this tab's. */
export async function splitTab(direction: Direction, tab = currentLayout().inView): Promise<void> {
  const conversationId = conversationInView()?.id;
  const layout = plan(NEW_PANE, tab, direction);
  if (!conversationId || !layout) return;
  const size = lastFittedSize(arrange(layout, room()).panes.get(NEW_PANE));
  holdKeys();
  claimSizes();
  const reply = await act("splitTab", { conversationId, beside: paneOf(tab), direction, size }, "Terminal");
  if (!reply.ok) return void takeHeldKeys();
  if (reply.value.notice) tell(reply.value.notice);
  showTerminal(reply.value.terminalId);
}

/** Brings a pane that exists to the right of this tab's, which keeps the keyboard. */
async function standBeside(pane: string, tab: DockTab): Promise<void> {
  if (!plan(pane, tab, "right")) return;
  claimSizes();
  const reply = await act("placePane", { pane, beside: paneOf(tab), direction: "right" });
  if (reply.ok) showTerminal(tab.id);
}

/** The keyboard goes along with a terminal of the person's. The Agent tab just leaves. */
export async function separate(tab: DockTab): Promise<void> {
  const others = currentLayout().shown.filter(({ id }) => id !== tab.id);
  const staysWith = tab.kind === "agent" ? latestOf(others.map(paneOf)) : undefined;
  claimSizes();
  const reply = await act("separatePane", { pane: paneOf(tab) });
  if (reply.ok) showTerminal(staysWith ?? tab.id);
}

export async function moveDivider(divider: Divider, offset: number): Promise<void> {
  claimSizes();
  await act("resizePanes", { pane: divider.pane, sizes: sizesAt(divider, offset) });
}

/** One at a time, since each step goes on from where the last has left the divider. */
let steps = Promise.resolve();

export function stepDivider(find: (arrangement: Arrangement) => Divider | undefined, side: Side): void {
  steps = steps.then(async () => {
    const divider = find(arrange(currentLayout().layout, room()));
    if (divider) await moveDivider(divider, divider.offset + (isForward(side) ? KEY_STEP_PX : -KEY_STEP_PX));
  });
}

function resize(side: Side): void {
  const pane = paneOf(currentLayout().inView);
  stepDivider((arrangement) => dividerOf(arrangement, pane, directionOf(side)), side);
}

/** Of several panes on that side, to the one that had the keyboard last. */
function focusPane(side: Side): void {
  const { layout, inView } = currentLayout();
  showTerminal(latestOf(neighboursOf(arrange(layout, room()), paneOf(inView), side)) ?? inView.id);
}

function toggleAgentPane(): Promise<void> {
  const { shown, inView } = currentLayout();
  const agentTab = shown.find(({ kind }) => kind === "agent");
  return agentTab ? separate(agentTab) : standBeside(AGENT_PANE, inView);
}

export function splitActions(): Handlers {
  const { layout, inView } = currentLayout();
  const inSplit = usePersisted.getState().dockOpen && isSplit(layout);
  const towards = (run: (side: Side) => void, side: Side): (() => void) | false => inSplit && (() => run(side));
  return {
    splitRight: () => splitTab("right"),
    splitDown: () => splitTab("down"),
    agentBeside: (inView.kind === "person" || isSplit(layout)) && toggleAgentPane,
    separatePane: inSplit && (() => separate(inView)),
    focusPaneLeft: towards(focusPane, "left"),
    focusPaneRight: towards(focusPane, "right"),
    focusPaneUp: towards(focusPane, "up"),
    focusPaneDown: towards(focusPane, "down"),
    resizePaneLeft: towards(resize, "left"),
    resizePaneRight: towards(resize, "right"),
    resizePaneUp: towards(resize, "up"),
    resizePaneDown: towards(resize, "down"),
  };
}

/** The group that a terminal's menu and its tab's have for splits. A background tab has none. */
export function splitMenu(terminalId: string | null): MenuEntry[][] {
  const { tabs, shown, inView, splits } = currentLayout();
  const tab = tabs.find(({ id, terminal }) => id === terminalId || terminal?.id === terminalId);
  if (!tab || tab.kind === "background") return [];
  const entry = (action: ShortcutAction, run: () => unknown): MenuEntry => ({
    label: ACTIONS[action].label,
    keys: keysFor(action),
    run,
  });
  const split = layoutWith(splits, paneOf(tab));
  const entries = [
    entry("splitRight", () => splitTab("right", tab)),
    entry("splitDown", () => splitTab("down", tab)),
    tab.kind === "person" &&
      !(split && panesOf(split).includes(AGENT_PANE)) && {
        ...entry("agentBeside", () => standBeside(AGENT_PANE, tab)),
        label: "Show the Agent tab beside",
      },
    !shown.includes(tab) &&
      inView.kind !== "background" && {
        label: "Show beside the tab in view",
        run: () => standBeside(paneOf(tab), inView),
      },
    split !== undefined && entry("separatePane", () => separate(tab)),
  ];
  return [entries.filter((one) => one !== false)];
}

/** Keeps a split in view when the pane that has the keyboard is closed, in any window, or its shell ends. */
export function followPanes(): void {
  usePersisted.subscribe(({ tabId }, earlier) => {
    if (tabId === earlier.tabId) return;
    const used = new Set([tabId ?? AGENT_PANE, earlier.tabId ?? AGENT_PANE, ...recent]);
    recent = [...used].slice(0, 2 * MAX_PANES);
  });
  useHost.subscribe(({ app }, earlier) => {
    const { tabId } = usePersisted.getState();
    if (!app || !earlier.app || app.dock === earlier.app.dock || tabId === null) return;
    const split = layoutWith(earlier.app.dock.splits, tabId);
    if (!split || layoutWith(app.dock.splits, tabId)) return;
    const [before, now] = [earlier.app, app].map(({ dock }) => dock.tabs.find(({ id }) => id === tabId));
    const hasEnded = now?.activity.kind === "exited" && before?.activity.kind !== "exited";
    // A shell that never started stays in view, with the reason.
    if (now && (!hasEnded || now.problem)) return;
    const open = currentLayout().tabs.map(paneOf);
    selectTab(latestOf(panesOf(split).filter((pane) => pane !== tabId && open.includes(pane))));
    if (isKeyboardInDock()) requestFocus("terminal");
  });
}
