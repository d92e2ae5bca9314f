import {
  ACTIONS,
  KEY_NAMES,
  normaliseChord,
  SHORTCUT_ACTIONS,
  type ShortcutAction,
} from "../../../protocol/shortcuts.ts";
import { useHost } from "../../store.ts";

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

/** Without these a program could not be got out of. */
const CONTROL_KEYS: Record<string, string> = {
  "Ctrl+C": "stops the running program",
  "Ctrl+D": "ends a program's input",
  "Ctrl+Z": "suspends the running program",
  "Ctrl+\\": "makes the running program quit",
};

/** Why these keys can be no shortcut. */
export function objectionTo(chord = ""): string | undefined {
  if (CONTROL_KEYS[chord]) return `${chord} ${CONTROL_KEYS[chord]}, so the terminal keeps it.`;
  return Object.values(FIXED_KEYS).includes(chord) ? `${chord} is one of the terminal's fixed keys.` : undefined;
}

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

export function storedChordsFor(action: ShortcutAction): string[] {
  return useHost.getState().app?.settings.values[`terminal.shortcuts.${action}`].map(localChord) ?? [];
}

/** Those that work. The dock always has a toggle. */
export function chordsFor(action: ShortcutAction): string[] {
  const chords = storedChordsFor(action).filter((chord) => !objectionTo(chord));
  return chords.length === 0 && action === "toggle" ? ACTIONS.toggle.keys.map(localChord) : chords;
}

export function actionFor(event: KeyboardEvent): ShortcutAction | undefined {
  if (!event.ctrlKey && !event.metaKey && !event.altKey && !/^F\d/.test(event.code)) return undefined;
  // A shortcut that goes by the physical key may be where this layout has its C.
  if (objectionTo(chordOf(event))) return undefined;
  return SHORTCUT_ACTIONS.find((action) => chordsFor(action).some((bound) => bound === chordOf(event, action)));
}

/** The keys to show for an action, if it has any. */
export function keysFor(action: ShortcutAction): string | undefined {
  return chordsFor(action)[0];
}

export function useKeys(action: ShortcutAction): string | undefined {
  return useHost(() => keysFor(action));
}
