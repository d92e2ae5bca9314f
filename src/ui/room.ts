import { useSyncExternalStore } from "react";
import { artifactsInView, closePanel, isPanelOpen, usePanel } from "./artifacts/open-artifact.ts";
import { currentLayout } from "./dock/layout.ts";
import { usePersisted } from "./store.ts";

/** Too narrow for the sidebar, the chat and the panel side by side. */
const NARROW = matchMedia("(width < 1040px)");
/** A laptop's screen, where an open dock leaves the transcript little height. */
const SHORT = matchMedia("(height < 760px)");

function onNarrowChange(listener: () => void): () => void {
  NARROW.addEventListener("change", listener);
  return () => NARROW.removeEventListener("change", listener);
}

/** In a narrow window it gives way to the panel, and comes back when that closes. */
export function useIsSidebarShown(conversationId: string): boolean {
  const isWanted = usePersisted((state) => state.sidebarOpen);
  const isNarrow = useSyncExternalStore(onNarrowChange, () => NARROW.matches);
  const hasPanel = usePanel((panel) => panel.byConversation[conversationId]?.front !== undefined);
  return isWanted && !(isNarrow && hasPanel);
}

export function showSidebar(): void {
  if (NARROW.matches && isPanelOpen()) closePanel();
  usePersisted.setState({ sidebarOpen: true });
}

/** A panel that an agent's edit has opened takes only room that the chat can spare. */
function closeUnaskedPanel(): void {
  // It would also narrow the person's own terminal, and wrap its lines anew while they work there.
  const dockNeedsRoom = usePersisted.getState().dockOpen && (SHORT.matches || currentLayout().inView.kind === "person");
  const isCramped = NARROW.matches || dockNeedsRoom;
  if (!isCramped || document.querySelector(".artifacts:is(:hover, :focus-within)")) return;
  if (artifactsInView().isUnasked) closePanel();
}

export function shareOutRoom(): void {
  for (const query of [NARROW, SHORT]) query.addEventListener("change", closeUnaskedPanel);
  usePersisted.subscribe(closeUnaskedPanel);
  usePanel.subscribe(closeUnaskedPanel);
}
