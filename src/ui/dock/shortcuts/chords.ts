import {
  ACTIONS,
  KEY_NAMES,
  normaliseChord,
  SHORTCUT_ACTIONS,
  type ShortcutAction,
} from "../../../protocol/shortcuts.ts";
import { isAppWindow } from "../../host/connection.ts";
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

/** A program is sent nothing for these, or nothing that a simpler key would not send. */
const NOT_FOR_PROGRAMS = /Cmd|^Ctrl\+(?:Shift\+(?:.|Enter)|[,.])$/;
/** A page in a browser's tab never hears of these. An app window does. */
const KEPT_BY_TABS = /^(?:Ctrl|Cmd)\+(?:(?:Shift\+)?(?:[NTW]|Tab|PageUp|PageDown)|Q)$/;

export function canReachPrograms(chord: string): boolean {
  return !NOT_FOR_PROGRAMS.test(chord);
}

export function isKeptByBrowser(chord: string): boolean {
  return !isAppWindow() && KEPT_BY_TABS.test(chord);
}

export function isDefault(action: ShortcutAction, chord: string): boolean {
  return ACTIONS[action].keys.map(localChord).includes(chord);
}

export function storedChordsFor(action: ShortcutAction): string[] {
  return useHost.getState().app?.settings.values[`terminal.shortcuts.${action}`].map(localChord) ?? [];
}

/** A default gives way to the same key where the person has bound it. The dock always has a toggle. */
function workOutBindings(): Map<ShortcutAction, string[]> {
  const chosen = new Set(
    SHORTCUT_ACTIONS.flatMap((action) => storedChordsFor(action).filter((chord) => !isDefault(action, chord))),
  );
  return new Map(
    SHORTCUT_ACTIONS.map((action) => {
      const givesWay = (chord: string): boolean => action !== "toggle" && chosen.has(chord) && isDefault(action, chord);
      const chords = storedChordsFor(action).filter((chord) => !objectionTo(chord) && !givesWay(chord));
      return [action, chords.length === 0 && action === "toggle" ? ACTIONS.toggle.keys.map(localChord) : chords];
    }),
  );
}

let bindings: { settings: unknown; chords: Map<ShortcutAction, string[]> } | undefined;

/** Those that work. */
export function chordsFor(action: ShortcutAction): string[] {
  const settings = useHost.getState().app?.settings;
  if (!bindings || bindings.settings !== settings) bindings = { settings, chords: workOutBindings() };
  return bindings.chords.get(action) ?? [];
}

/** Whether a terminal that has the keyboard keeps this key of the action's for its program. */
function isLeftToPrograms(action: ShortcutAction, chord: string): boolean {
  return ACTIONS[action].scope === "window" && isDefault(action, chord) && canReachPrograms(chord);
}

export function isInTerminal(target: EventTarget | null): boolean {
  return target instanceof Element && target.closest(".xterm") !== null;
}

export function actionFor(event: KeyboardEvent, inTerminal = isInTerminal(event.target)): ShortcutAction | undefined {
  if (!event.ctrlKey && !event.metaKey && !event.altKey && !/^F\d/.test(event.code)) return undefined;
  // A shortcut that goes by the physical key may be where this layout has its C.
  if (objectionTo(chordOf(event))) return undefined;
  return SHORTCUT_ACTIONS.find((action) => {
    const chord = chordOf(event, action) ?? "";
    return chordsFor(action).includes(chord) && !(inTerminal && isLeftToPrograms(action, chord));
  });
}

/** The keys to show for an action, if it has any. */
export function keysFor(action: ShortcutAction): string | undefined {
  return chordsFor(action).find((chord) => !isKeptByBrowser(chord));
}

export function useKeys(action: ShortcutAction): string | undefined {
  return useHost(() => keysFor(action));
}
