import { useEffect, useRef } from "react";
import type { ShortcutAction } from "../../protocol/shortcuts.ts";

/** What each action does. One that is absent or false cannot be done now: the palette leaves it out, and its keys pass. */
export type Handlers = Partial<Record<ShortcutAction, (() => unknown) | false>>;

const offers = new Set<() => Handlers>();

/** `handlers` is asked whenever a shortcut is pressed or the palette is drawn. Returns what withdraws the offer. */
export function offerActions(handlers: () => Handlers): () => void {
  offers.add(handlers);
  return () => void offers.delete(handlers);
}

/** Offers actions for as long as the component is drawn. */
export function useActions(handlers: Handlers): void {
  const latest = useRef(handlers);
  useEffect(() => {
    latest.current = handlers;
  });
  useEffect(() => offerActions(() => latest.current), []);
}

export function handlerOf(action: ShortcutAction): (() => unknown) | undefined {
  for (const handlers of offers) {
    const handler = handlers()[action];
    if (handler) return handler;
  }
  return undefined;
}
