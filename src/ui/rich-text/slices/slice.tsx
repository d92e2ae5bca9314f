import { type ReactNode, useEffect, useMemo, useRef, useState } from "react";
import { flushSync } from "react-dom";
import { fitsInTask, inOwnTask } from "./pacing.ts";

/** A text of up to this many slices is drawn whole. */
const DRAWN_WHOLE_SLICES = 4;
const USUAL_LINE_CHARS = 80;
const USUAL_LINE_PX = 22;
/** Chromium lays out nothing taller than 33 million. */
const MAX_TEXT_PX = 20_000_000;
const NEAR = "800px 0px";

const listeners = new WeakMap<Element, (isNear: boolean) => void>();
const observer = new IntersectionObserver(
  (entries) => {
    for (const { target, isIntersecting } of entries) listeners.get(target)?.(isIntersecting);
  },
  { rootMargin: NEAR, scrollMargin: NEAR } as IntersectionObserverInit,
);

function guessHeight(text: string): number {
  const rows = text.split("\n").reduce((sum, line) => sum + (Math.ceil(line.length / USUAL_LINE_CHARS) || 1), 0);
  return rows * USUAL_LINE_PX;
}

/** A slice's true height differs from the guess. Above the view, that would move what the person is reading. */
function keepingPlace(slice: HTMLElement, change: () => void): void {
  let scroller = slice.parentElement;
  while (scroller && scroller.scrollTop === 0) scroller = scroller.parentElement;
  if (!scroller || !slice.parentElement) return change();
  const viewTop = scroller.getBoundingClientRect().top;
  const { top, bottom } = slice.getBoundingClientRect();
  // The transcript itself makes up for a row that is wholly above the view.
  const isAbove = top < viewTop && slice.parentElement.getBoundingClientRect().bottom > viewTop;
  change();
  if (isAbove) scroller.scrollTop += slice.getBoundingClientRect().bottom - bottom;
}

function isInUse(slice: HTMLElement): boolean {
  return slice.contains(document.activeElement) || Boolean(getSelection()?.containsNode(slice, true));
}

export interface SlicePlace {
  index: number;
  /** Of the slices in its text. */
  count: number;
  /** It is to be scrolled to, and so is drawn wherever it lies. */
  isWanted?: boolean;
}

interface SliceProps extends SlicePlace {
  /** Stands in for the drawing, so that selecting, the browser's own find and a screen reader still reach all of it. */
  text: string;
  weight: number;
  draw(): ReactNode;
  /** A span may stand in a paragraph. */
  as?: "div" | "span";
}

/** A part of a text. In a long one it is drawn only while it is near the view. */
export function Slice({ index, count, isWanted = false, text, weight, draw, as: Tag = "div" }: SliceProps): ReactNode {
  const node = useRef<HTMLDivElement>(null);
  const isWhole = count <= DRAWN_WHOLE_SLICES;
  // A file opens at its start, and a reply grows at its end.
  const [isDrawn, setDrawn] = useState(() => (isWhole || index === 0 || index === count - 1) && fitsInTask(weight));
  const [heightPx, setHeightPx] = useState<number>();
  if (isWanted && !isDrawn) setDrawn(true);
  const needsWatching = !isWanted && !(isWhole && isDrawn);

  useEffect(() => {
    const slice = node.current;
    if (!slice || !needsWatching) return;
    const show = (): void => keepingPlace(slice, () => flushSync(() => setDrawn(true)));
    const hide = (): void => {
      if (isInUse(slice)) return;
      setHeightPx(slice.getBoundingClientRect().height || undefined);
      setDrawn(false);
    };
    if (isWhole) return inOwnTask(show);
    let cancel: (() => void) | undefined;
    listeners.set(slice, (isNear) => {
      cancel?.();
      if (isNear === slice.hasAttribute("data-undrawn")) cancel = inOwnTask(isNear ? show : hide);
    });
    observer.observe(slice);
    return () => {
      cancel?.();
      observer.unobserve(slice);
    };
  }, [needsWatching, isWhole]);

  const guessPx = useMemo(() => (isDrawn ? 0 : guessHeight(text)), [isDrawn, text]);
  const style = isDrawn ? undefined : { height: heightPx ?? Math.min(guessPx, MAX_TEXT_PX / count) };
  return (
    <Tag ref={node} className="slice" data-undrawn={isDrawn ? undefined : ""} style={style}>
      {isDrawn ? draw() : text}
    </Tag>
  );
}
