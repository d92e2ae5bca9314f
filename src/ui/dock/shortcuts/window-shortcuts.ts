import { ACTIONS } from "../../../protocol/shortcuts.ts";
import { type Handlers, handlerOf, offerActions } from "../../actions/registry.ts";
import { focusTabs, openDock, openTab, showTerminal, stepTab, toggleDock, toggleMaximised } from "../dock-actions.ts";
import { splitActions } from "../splits/split-actions.ts";
import { isHoldingKeys } from "../type-ahead.ts";
import { actionFor, isInTerminal } from "./chords.ts";

function dockActions(): Handlers {
  return {
    toggle: toggleDock,
    newTerminal: openTab,
    nextTab: () => stepTab(1),
    previousTab: () => stepTab(-1),
    focusTabs,
    focusTerminal: openDock,
    maximiseDock: toggleMaximised,
    agentTab: () => showTerminal(),
  };
}

function onKeyDown(event: KeyboardEvent): void {
  const action = actionFor(event, isHoldingKeys() || isInTerminal(event.target));
  // The terminal that has the keyboard acts on its own.
  if (!action || ACTIONS[action].scope === "terminal") return;
  // Also with nothing to do: once a card has gone, its Ctrl+Shift+Enter would be an Enter to the program.
  event.preventDefault();
  // A dialog may be recording a new shortcut, and the palette acts on its own.
  if (document.querySelector(".modal")) return;
  event.stopPropagation();
  if (!event.repeat || ACTIONS[action].repeats) handlerOf(action)?.();
}

export function listenForShortcuts(): void {
  offerActions(dockActions);
  offerActions(splitActions);
  // In the capture phase, before a terminal can turn the key into input.
  window.addEventListener("keydown", onKeyDown, true);
}
