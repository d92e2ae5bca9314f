import { currentRows } from "../../protocol/conversations.ts";
import { loadEarlier } from "../host/transcript-pages.ts";
import { useHost, useTransient } from "../store.ts";

/** Of the view's height, so that a line or two stay in sight. */
const PAGE = 0.85;

export function transcriptScroller(): HTMLElement | undefined {
  const scroller = document.querySelector<HTMLElement>(".transcript-scroll");
  return scroller?.checkVisibility() ? scroller : undefined;
}

/** Tells the transcript that the next move up is the person's. Else it would go on following a reply that grows. */
export function announceScroll(): void {
  transcriptScroller()?.dispatchEvent(new WheelEvent("wheel", { deltaY: -1 }));
}

/** Up if negative. An infinite number goes all the way. */
export function scrollTranscript(pages: number): void {
  const scroller = transcriptScroller();
  if (!scroller) return;
  if (pages < 0) announceScroll();
  const { scrollTop, scrollHeight, clientHeight } = scroller;
  scroller.scrollTop = Math.max(0, Math.min(scrollHeight, scrollTop + pages * PAGE * clientHeight));
}

export async function scrollToStart(): Promise<void> {
  const { conversationId, earlier } = useHost.getState().transcript ?? {};
  if (!earlier) return scrollTranscript(Number.NEGATIVE_INFINITY);
  while (await loadEarlier()) if (useHost.getState().transcript?.conversationId !== conversationId) return;
  // A jump to a message that an edit has replaced would unfold all that was set aside.
  const rows = currentRows(useHost.getState().transcript?.items ?? []);
  useTransient.setState({ itemWanted: rows.find(({ kind }) => kind === "user")?.id });
}
