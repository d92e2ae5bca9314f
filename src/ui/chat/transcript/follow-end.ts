import { type RefObject, useCallback, useLayoutEffect, useRef, useState } from "react";

const NEAR_END_PX = 24;
/** How long after a wheel, a key or a drag a scroll still counts as the person's. */
const GESTURE_MS = 400;
const FOLDED = ':is(.tool-toggle, .group-head)[aria-expanded="false"], details:not([open]) > summary';

interface FollowEnd {
  following: boolean;
  /** The same, for a callback that runs before the next render. */
  isFollowing: RefObject<boolean>;
  follow(wanted: boolean): void;
}

/** Keeps the end of a scroller in view as it and its content change size, until the person scrolls up. */
export function useFollowEnd(scroller: RefObject<HTMLElement | null>): FollowEnd {
  const [following, setFollowing] = useState(true);
  const isFollowing = useRef(true);
  const follow = useCallback(
    (wanted: boolean): void => {
      isFollowing.current = wanted;
      setFollowing(wanted);
      if (wanted && scroller.current) scroller.current.scrollTop = scroller.current.scrollHeight;
    },
    [scroller],
  );
  useLayoutEffect(() => {
    const element = scroller.current;
    if (!element?.firstElementChild) return;
    let [top, range, gestureAt] = [0, 0, Number.NEGATIVE_INFINITY];
    let isUnfolding = false;
    const update = (): void => {
      const newRange = element.scrollHeight - element.clientHeight;
      const distance = newRange - element.scrollTop;
      // A row that goes moves the position up too, so while the content changes it takes a gesture to leave the end.
      const isMeant = newRange === range || performance.now() - gestureAt < GESTURE_MS;
      // What the person unfolds grows downwards, and its head stays under the pointer.
      if (distance > 1 && (isUnfolding || (element.scrollTop < top && isMeant))) follow(false);
      else if (isFollowing.current ? distance > 1 : element.scrollTop > top && distance < NEAR_END_PX) follow(true);
      [top, range] = [element.scrollTop, newRange];
    };
    const noteGesture = (event: Event): void => {
      if (!(event instanceof WheelEvent) || event.deltaY < 0) gestureAt = performance.now();
    };
    const noteUnfolding = ({ target }: Event): void => {
      if (!(target instanceof Element && target.closest(FOLDED))) return;
      isUnfolding = true;
      // The frame that lays it out comes between these two.
      requestAnimationFrame(() =>
        requestAnimationFrame(() => {
          isUnfolding = false;
        }),
      );
    };
    const observer = new ResizeObserver(update);
    observer.observe(element);
    observer.observe(element.firstElementChild);
    const listening = new AbortController();
    const options = { passive: true, signal: listening.signal };
    element.addEventListener("scroll", update, options);
    element.addEventListener("click", noteUnfolding, options);
    for (const name of ["wheel", "keydown", "pointerdown", "touchmove"])
      element.addEventListener(name, noteGesture, options);
    return () => {
      observer.disconnect();
      listening.abort();
    };
  }, [scroller, follow]);
  return { following, isFollowing, follow };
}
