import { useEffect, useRef } from "react";
import type { ShortcutAction } from "../../protocol/shortcuts.ts";

/** What each action does. One that is absent or false cannot be done now, and the palette leaves it out. */
export type Handlers = Partial<Record<ShortcutAction, (() => unknown) | false>>;

/** Of two offers of one action, the earlier in this list is taken. */
const RANKS = ["focused", "preferred", "usual"] as const;
type Rank = (typeof RANKS)[number];

const offers = new Map<() => Handlers, Rank>();

/** `handlers` is asked whenever a shortcut is pressed or the palette opens. Returns what withdraws the offer. */
export function offerActions(handlers: () => Handlers, rank: Rank = "usual"): () => void {
  offers.set(handlers, rank);
  return () => void offers.delete(handlers);
}

/** Offers actions for as long as the component is drawn. */
export function useActions(handlers: Handlers, rank?: Rank): void {
  const latest = useRef(handlers);
  useEffect(() => {
    latest.current = handlers;
  });
  useEffect(() => offerActions(() => latest.current, rank), [rank]);
}

export function handlerOf(action: ShortcutAction): (() => unknown) | undefined {
  for (const wanted of RANKS) {
    for (const [handlers, rank] of offers) {
      const handler = rank === wanted && handlers()[action];
      if (handler) return handler;
    }
  }
  return undefined;
}
