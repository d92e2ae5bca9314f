import { useEffect } from "react";
import { type FocusTarget, usePersisted, useTransient } from "./store.ts";

/** They press whatever has the keyboard. */
const PRESSING_KEYS = ["Enter", " "];

let pressedIn: EventTarget | null = null;
let lastKeyAt = Number.NEGATIVE_INFINITY;

export function msSinceLastKey(): number {
  return performance.now() - lastKeyAt;
}

export function isKeyboardInDock(): boolean {
  return Boolean(document.activeElement?.closest(".dock"));
}

function onKeyDown(event: KeyboardEvent): void {
  lastKeyAt = performance.now();
  if (!PRESSING_KEYS.includes(event.key)) return;
  if (!event.repeat) pressedIn = event.target;
  if (event.target === pressedIn) return;
  // The key has moved the keyboard and is still down. It would go on to send a draft, or to answer a program.
  event.preventDefault();
  event.stopImmediatePropagation();
}

function rescue(holder: Element): void {
  const isLost = document.activeElement === document.body || holder.contains(document.activeElement);
  if (holder.checkVisibility() || !isLost) return;
  const { dockOpen, keyboardInDock } = usePersisted.getState();
  const part = dockOpen && keyboardInDock ? "terminal" : "message";
  useTransient.setState(({ focusWanted }) => ({ focusWanted: focusWanted ?? part }));
}

/** Remembers which part of the window has the keyboard, and gives it back when the element that had it goes. */
export function watchKeyboard(): void {
  // No event tells reliably of a focused element's removal, but its size becomes nothing.
  const observer = new ResizeObserver(([entry]) => entry && rescue(entry.target));
  let holder: Element | undefined;
  window.addEventListener("focusin", ({ target }) => {
    observer.disconnect();
    // Dialogs and menus put the keyboard back themselves.
    if (!(target instanceof Element && target.closest(".app"))) return;
    holder = target.closest(".xterm") ?? target;
    observer.observe(holder);
    const keyboardInDock = isKeyboardInDock();
    if (keyboardInDock !== usePersisted.getState().keyboardInDock) usePersisted.setState({ keyboardInDock });
  });
  // After a click on plain text the keyboard is nowhere, and rightly.
  window.addEventListener("focusout", () =>
    setTimeout(() => holder?.checkVisibility() && document.activeElement === document.body && observer.disconnect()),
  );
  window.addEventListener("keydown", onKeyDown, true);
}

export function requestFocus(part: FocusTarget): void {
  useTransient.setState({ focusWanted: part });
}

/** Calls `focus` when the keyboard is wanted in this part of the window, and `enabled` says that it can take it. */
export function useFocusRequest(part: FocusTarget, focus: () => void, enabled = true): void {
  const wanted = useTransient((state) => state.focusWanted === part);
  useEffect(() => {
    if (!wanted || !enabled) return;
    focus();
    useTransient.setState({ focusWanted: undefined });
  });
}
