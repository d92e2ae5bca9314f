import { KEY_NAMES, normaliseChord, SHORTCUT_ACTIONS, type ShortcutAction } from "../../protocol/shortcuts.ts";
import { useHost } from "../store.ts";

export const IS_MAC = navigator.userAgent.includes("Mac OS");

/** These go by the physical key, so that layouts with a dead backtick work. */
const PHYSICAL_ACTIONS: ShortcutAction[] = ["toggle", "newTerminal"];

/** A terminal's keys that cannot be rebound. */
export const FIXED_KEYS = {
  copy: IS_MAC ? "Cmd+C" : "Ctrl+Shift+C",
  paste: IS_MAC ? "Cmd+V" : "Ctrl+Shift+V",
  menu: "Shift+F10",
  top: localChord("Mod+Home"),
  bottom: localChord("Mod+End"),
};

/** A stored chord as it is pressed on this platform. */
export function localChord(chord: string): string {
  return normaliseChord(chord.replace("Mod", IS_MAC ? "Cmd" : "Ctrl")) ?? chord;
}

/** A letter is the one that the layout has there, if it is Latin: on Dvorak, the key of Ctrl+U is where F would be. */
export function chordOf(event: KeyboardEvent, action?: ShortcutAction): string | undefined {
  const followsLayout = (event.code.startsWith("Key") ? /^[!-~]$/ : /^[a-z]$/i).test(event.key);
  const isPhysical = action !== undefined && PHYSICAL_ACTIONS.includes(action);
  const key = followsLayout && !isPhysical ? event.key.toUpperCase() : KEY_NAMES.get(event.code);
  // Windows reports AltGr as Ctrl+Alt.
  if (!key || (!IS_MAC && event.getModifierState("AltGraph"))) return undefined;
  const held = [event.ctrlKey && "Ctrl", event.metaKey && "Cmd", event.altKey && "Alt", event.shiftKey && "Shift"];
  return [...held.filter(Boolean), key].join("+");
}

export function chordsFor(action: ShortcutAction): string[] {
  return useHost.getState().app?.settings.values[`terminal.shortcuts.${action}`].map(localChord) ?? [];
}

export function actionFor(event: KeyboardEvent): ShortcutAction | undefined {
  if (!event.ctrlKey && !event.metaKey && !event.altKey && !/^F\d/.test(event.code)) return undefined;
  return SHORTCUT_ACTIONS.find((action) => chordsFor(action).some((bound) => bound === chordOf(event, action)));
}

/** The keys to show for an action, if it has any. */
export function keysFor(action: ShortcutAction): string | undefined {
  return chordsFor(action)[0];
}

export function useKeys(action: ShortcutAction): string | undefined {
  return useHost(() => keysFor(action));
}
