import { hasFiles } from "../../protocol/changes.ts";
import type { Settings } from "../../protocol/settings.ts";
import { artifactsInView, closePanel, openReview, reopenPanel } from "../artifacts/open-artifact.ts";
import { offerUndo } from "../changes/undo-offer.ts";
import { goToCard, nextCard } from "../chat/approvals/card-keys.tsx";
import { act } from "../host/connection.ts";
import { requestFocus } from "../keyboard.ts";
import { chooseFolder, conversationInView, openSettings, showConversation, useHost } from "../store.ts";
import { openPalette } from "./palette.tsx";
import { stepRegion } from "./regions.ts";
import { type Handlers, offerActions } from "./registry.ts";
import { scrollToStart, scrollTranscript, transcriptScroller } from "./scroll-transcript.ts";

function setTheme(value: Settings["appearance.theme"]): void {
  void act("changeSetting", { key: "appearance.theme", value });
}

function windowActions(): Handlers {
  const { front, file, diff, review } = artifactsInView();
  return {
    palette: () => openPalette("actions"),
    openFile: () => openPalette("files"),
    openInEditor: () => openPalette("editor"),
    togglePanel: front ? closePanel : Boolean(file || diff || review) && reopenPanel,
    focusMessage: () => requestFocus("message"),
    nextRegion: () => stepRegion(1),
    previousRegion: () => stepRegion(-1),
    settings: () => openSettings("Terminal"),
    shortcuts: () => openSettings("Keyboard"),
    lightTheme: () => setTheme("light"),
    darkTheme: () => setTheme("dark"),
    systemTheme: () => setTheme("system"),
  };
}

/** In the sidebar's order. It goes round at the ends. */
function stepConversation(by: number): void {
  const all = useHost.getState().app?.conversations ?? [];
  const here = all.findIndex(({ id }) => id === conversationInView()?.id);
  const next = all.at((here + by) % all.length);
  if (next) showConversation(next.id);
}

function chatActions(): Handlers {
  const { app, transcript } = useHost.getState();
  const shown = transcript?.conversationId === conversationInView()?.id ? transcript : undefined;
  const changes = (shown?.items ?? []).filter((item) => "changed" in item && hasFiles(item.changed));
  const turn = changes.findLast(({ kind }) => kind === "changes");
  const card = nextCard();
  const toCard = card && (() => goToCard(card));
  const canScroll = transcriptScroller() !== undefined;
  const hasOthers = (app?.conversations.length ?? 0) > 1;
  return {
    // Only a card that has the keyboard can be answered. It then offers those two actions itself.
    goToCard: toCard,
    approveCard: toCard,
    denyCard: toCard,
    goToConversation: () => openPalette("conversations"),
    nextConversation: hasOthers && (() => stepConversation(1)),
    previousConversation: hasOthers && (() => stepConversation(-1)),
    changeFolder: chooseFolder,
    reviewChanges: (changes.length > 0 || shown?.earlier?.hasChanges) && (() => openReview({ kind: "conversation" })),
    undoTurn: turn && (() => offerUndo({ title: "Undo turn", scope: { kind: "turn", id: turn.id } })),
    scrollUp: canScroll && (() => scrollTranscript(-1)),
    scrollDown: canScroll && (() => scrollTranscript(1)),
    scrollToStart: canScroll && scrollToStart,
    scrollToEnd: canScroll && (() => scrollTranscript(Number.POSITIVE_INFINITY)),
  };
}

/** The actions that need no component's state. */
export function offerWindowActions(): void {
  offerActions(windowActions);
  offerActions(chatActions);
}
