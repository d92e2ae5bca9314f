import { type KeyboardEvent, type ReactNode, useCallback, useEffect, useMemo, useRef, useState } from "react";
import type { AgentShellInfo, BackgroundTabInfo, TabInfo } from "../../protocol/terminals.ts";
import { act } from "../connection.ts";
import { Confirm } from "../kit/confirm.tsx";
import { useLayout, useSetting } from "../store.ts";
import { AgentTab } from "./agent-tab.tsx";
import { BackgroundTab } from "./background-tab.tsx";
import { closeTab, showTerminal } from "./dock-actions.ts";
import { integrate } from "./inner-shell.tsx";
import type { TabActions } from "./person-tab.tsx";
import { PersonTabs } from "./person-tabs.tsx";
import { RenamePopover } from "./rename-popover.tsx";
import { SharePopover } from "./share-popover.tsx";
import { holdKeys } from "./type-ahead.ts";

/** Through changes of the strip's width and the tab's, and clear of the pinned Agent tab. Returns what ends that. */
function keepInView(strip: HTMLElement, tab: HTMLElement): () => void {
  const observer = new ResizeObserver(() => {
    const pinned = strip.firstElementChild as HTMLElement;
    strip.style.scrollPaddingLeft = getComputedStyle(pinned).position === "sticky" ? `${pinned.offsetWidth}px` : "";
    tab.scrollIntoView({ inline: "nearest", block: "nearest" });
  });
  observer.observe(strip);
  observer.observe(tab);
  return () => observer.disconnect();
}

function isText({ key, ctrlKey, altKey, metaKey }: KeyboardEvent): boolean {
  return [...key].length === 1 && !ctrlKey && !altKey && !metaKey;
}

interface TabStripProps {
  shell: AgentShellInfo | undefined;
  background: BackgroundTabInfo[];
  tabs: TabInfo[];
  /** Undefined for the Agent tab. */
  selectedId: string | undefined;
}

export function TabStrip({ shell, background, tabs, selectedId }: TabStripProps): ReactNode {
  const strip = useRef<HTMLDivElement>(null);
  const [question, setQuestion] = useState<{ terminalId: string; program: string }>();
  const [offer, setOffer] = useState<string>();
  const [renamedId, setRenamedId] = useState<string>();
  const renamed = tabs.find(({ id }) => id === renamedId);
  const whenSharing = useSetting("terminal.whenSharing");
  const all = [...background, ...tabs];
  const index = all.findIndex(({ id }) => id === selectedId);
  const ownIndex = index - background.length;
  const ownTab = tabs[ownIndex];

  useEffect(() => {
    const selected = strip.current?.querySelectorAll<HTMLElement>("[role=tab]")[index + 1];
    if (!strip.current || !selected) return;
    if (strip.current.contains(document.activeElement)) selected.focus();
    return keepInView(strip.current, selected);
  }, [index]);

  const close = useCallback(async (terminalId: string, confirmed: boolean): Promise<void> => {
    // First, since an open dialog would keep the keyboard from the next tab.
    setQuestion(undefined);
    const program = await closeTab(terminalId, confirmed);
    if (program !== undefined) setQuestion({ terminalId, program });
  }, []);
  // The same object each time, so that a new or changed tab does not draw the others again.
  const actions = useMemo(
    (): TabActions => ({
      toggleSharing: ({ id: terminalId, shared }) => {
        const level = shared === "none" ? whenSharing : "none";
        if (level !== "ask") void act("shareTab", { terminalId, level });
        else setOffer(terminalId);
      },
      rename: ({ id }) => setRenamedId(id),
      close: ({ id }) => close(id, false),
    }),
    [whenSharing, close],
  );
  const onKeyDown = (event: KeyboardEvent): void => {
    // A tab's menu is drawn elsewhere, but its keys bubble here.
    if (!strip.current?.contains(event.target as Node)) return;
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (step && event.shiftKey) {
      if (ownTab && tabs[ownIndex + step]) void act("moveTab", { terminalId: ownTab.id, index: ownIndex + step });
    } else if (step) useLayout.setState({ tabId: all[Math.min(index + step, all.length - 1)]?.id ?? null });
    else if (event.key === "Home") useLayout.setState({ tabId: null });
    else if (event.key === "End") useLayout.setState({ tabId: all.at(-1)?.id ?? null });
    else if (event.key === "F2") setRenamedId(selectedId);
    else if (event.key === "Enter" || event.key === " ") showTerminal(selectedId);
    else if (event.key === "Delete" && selectedId) void close(selectedId, false);
    else if (event.code === "KeyS" && event.altKey && ownTab) actions.toggleSharing(ownTab);
    else if (event.code === "KeyI" && event.altKey && ownTab) integrate(ownTab);
    else if (isText(event) && (selectedId ?? shell)) {
      holdKeys(event.key);
      showTerminal(selectedId);
    } else return;
    event.preventDefault();
  };

  return (
    <>
      <div
        ref={strip}
        className="tab-strip"
        role="tablist"
        aria-label="Terminals"
        onKeyDown={onKeyDown}
        onWheel={({ currentTarget, deltaY }) => currentTarget.scrollBy(deltaY, 0)}
      >
        <AgentTab shell={shell} selected={index < 0} />
        {background.map((tab) => (
          <BackgroundTab key={tab.id} tab={tab} selected={tab.id === selectedId} onClose={() => close(tab.id, false)} />
        ))}
        <PersonTabs actions={actions} />
      </div>
      {offer && <SharePopover terminalId={offer} onClose={() => setOffer(undefined)} />}
      {renamed && <RenamePopover tab={renamed} onClose={() => setRenamedId(undefined)} />}
      {question && (
        <Confirm
          title="Close this terminal?"
          action="Close anyway"
          onAnswer={(yes) => (yes ? close(question.terminalId, true) : setQuestion(undefined))}
        >
          <code>{question.program}</code> is still running in it, and will be ended.
        </Confirm>
      )}
    </>
  );
}
