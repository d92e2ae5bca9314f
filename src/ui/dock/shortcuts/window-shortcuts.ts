import type { ShortcutAction } from "../../../protocol/shortcuts.ts";
import { focusTabs, openTab, stepTab, toggleDock } from "../dock-actions.ts";
import { actionFor } from "./chords.ts";

/** These work wherever the keyboard is. The rest belong to the terminal that has it. */
const WINDOW_ACTIONS: Partial<Record<ShortcutAction, () => unknown>> = {
  toggle: toggleDock,
  newTerminal: openTab,
  nextTab: () => stepTab(1),
  previousTab: () => stepTab(-1),
  focusTabs,
};

export function listenForShortcuts(): void {
  const onKeyDown = (event: KeyboardEvent): void => {
    const name = actionFor(event);
    const action = name && WINDOW_ACTIONS[name];
    if (!action) return;
    event.preventDefault();
    // A dialog may be recording a new shortcut.
    if (document.querySelector(".modal")) return;
    event.stopPropagation();
    if (!event.repeat || name === "nextTab" || name === "previousTab") action();
  };
  // In the capture phase, before a terminal can turn the key into input.
  window.addEventListener("keydown", onKeyDown, true);
}
