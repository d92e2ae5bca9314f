import { type KeyboardEvent, type ReactNode, useCallback, useEffect, useMemo, useRef, useState } from "react";
import { useActions } from "../../actions/registry.ts";
import { act } from "../../host/connection.ts";
import { usePersisted, useSetting } from "../../store.ts";
import { closeTab, showTerminal } from "../dock-actions.ts";
import { type DockLayout, selectTab } from "../layout.ts";
import { holdKeys } from "../type-ahead.ts";
import { AgentTab, BackgroundTab } from "./agent-tabs.tsx";
import { integrate, PersonTabs, type TabActions } from "./person-tabs.tsx";
import { ReachPopover } from "./reach-popover.tsx";
import { CloseQuestion, RenamePopover, SharePopover } from "./tab-popovers.tsx";

/** Through changes of the strip's width and the tab's, and clear of the pinned Agent tab. Returns what ends that. */
function keepInView(strip: HTMLElement, tab: HTMLElement): () => void {
  const pinned = strip.firstElementChild as HTMLElement;
  const observer = new ResizeObserver(() => {
    strip.style.scrollPaddingLeft = `${pinned.offsetWidth}px`;
    if (tab !== pinned) tab.scrollIntoView({ inline: "nearest", block: "nearest" });
  });
  for (const element of [strip, pinned, tab]) observer.observe(element);
  return () => observer.disconnect();
}

function isText({ key, ctrlKey, altKey, metaKey }: KeyboardEvent): boolean {
  return [...key].length === 1 && !ctrlKey && !altKey && !metaKey;
}

export function TabStrip({ tabs, inView, shown }: Pick<DockLayout, "tabs" | "inView" | "shown">): ReactNode {
  const strip = useRef<HTMLDivElement>(null);
  const [question, setQuestion] = useState<{ terminalId: string; program: string }>();
  const [offer, setOffer] = useState<string>();
  const [renamedId, setRenamedId] = useState<string>();
  const [reachOf, setReachOf] = useState<string>();
  const [agentShell] = tabs.flatMap((tab) => (tab.kind === "agent" ? (tab.terminal ?? []) : []));
  const whenSharing = useSetting("terminal.whenSharing");
  const personTabs = tabs.flatMap((tab) => (tab.kind === "person" ? tab.terminal : []));
  const offered = personTabs.find(({ id }) => id === offer);
  const renamed = personTabs.find(({ id }) => id === renamedId);
  const index = tabs.indexOf(inView);

  useEffect(() => {
    const selected = strip.current?.querySelectorAll<HTMLElement>("[role=tab]")[index];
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
      changeSharing: ({ id }) => setOffer(id),
      rename: ({ id }) => setRenamedId(id),
      close: ({ id }) => close(id, false),
    }),
    [whenSharing, close],
  );
  // Only on a tab that the person can see.
  const target = usePersisted((state) => state.dockOpen) ? inView : undefined;
  const own = target?.kind === "person" && target.terminal;
  useActions({
    toggleSharing: own && (() => actions.toggleSharing(own)),
    changeSharing: own && own.shared !== "none" && (() => actions.changeSharing(own)),
    renameTab: own && (() => actions.rename(own)),
    integrateTab: own && own.innerShell !== null && (() => integrate(own)),
    closeTab: target && target.kind !== "agent" && (() => close(target.id, false)),
    showReach: target && agentShell && (() => setReachOf(agentShell.conversationId)),
  });
  const onKeyDown = (event: KeyboardEvent): void => {
    // A tab's menu is drawn elsewhere, but its keys bubble here.
    if (!strip.current?.contains(event.target as Node)) return;
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    const ownIndex = personTabs.findIndex(({ id }) => id === inView.id);
    const ownTab = personTabs[ownIndex];
    if (step && event.shiftKey) {
      if (ownTab && personTabs[ownIndex + step]) void act("moveTab", { terminalId: ownTab.id, index: ownIndex + step });
    } else if (step) selectTab((tabs[index + step] ?? inView).id);
    else if (event.key === "Home") selectTab(tabs[0]?.id);
    else if (event.key === "End") selectTab(tabs.at(-1)?.id);
    else if (event.key === "F2") setRenamedId(ownTab?.id);
    else if (event.key === "Enter" || event.key === " ") showTerminal(inView.id);
    else if (event.key === "Delete" && inView.id) void close(inView.id, false);
    else if (event.code === "KeyS" && event.altKey && event.shiftKey && ownTab) actions.changeSharing(ownTab);
    else if (event.code === "KeyS" && event.altKey && ownTab) actions.toggleSharing(ownTab);
    else if (event.code === "KeyS" && event.altKey && inView.kind === "agent") setReachOf(agentShell?.conversationId);
    else if (event.code === "KeyI" && event.altKey && ownTab) integrate(ownTab);
    else if (isText(event) && inView.terminal) {
      holdKeys(event.key);
      showTerminal(inView.id);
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
        {tabs.map((tab) => {
          const selected = tab === inView;
          if (tab.kind === "agent")
            return (
              <AgentTab
                key="agent"
                shell={tab.terminal}
                selected={selected}
                isShown={shown.includes(tab)}
                onShowReach={() => setReachOf(tab.terminal?.conversationId)}
              />
            );
          if (tab.kind === "person") return null;
          return (
            <BackgroundTab
              key={tab.id}
              number={tab.number}
              tab={tab.terminal}
              selected={selected}
              onClose={() => close(tab.id, false)}
            />
          );
        })}
        {/* They come last, and lie inside what lets them be dragged. */}
        <PersonTabs actions={actions} />
      </div>
      {offered && <SharePopover tab={offered} onClose={() => setOffer(undefined)} />}
      {agentShell && agentShell.conversationId === reachOf && (
        <ReachPopover shell={agentShell} onClose={() => setReachOf(undefined)} />
      )}
      {renamed && <RenamePopover tab={renamed} onClose={() => setRenamedId(undefined)} />}
      {question && (
        <CloseQuestion
          {...question}
          onAnswer={(yes) => (yes ? close(question.terminalId, true) : setQuestion(undefined))}
        />
      )}
    </>
  );
}
