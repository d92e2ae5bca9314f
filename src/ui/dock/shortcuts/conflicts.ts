import { ACTIONS, SHORTCUT_ACTIONS, type ShortcutAction } from "../../../protocol/shortcuts.ts";
import { canReachPrograms, chordsFor, isDefault, isKeptByBrowser, objectionTo, storedChordsFor } from "./chords.ts";

/** What a shell's line editor or a text field does with these. */
const USUAL_MEANINGS: Record<string, string> = {
  "Ctrl+A": "goes to the start of the line",
  "Ctrl+E": "goes to the end of the line",
  "Ctrl+K": "deletes the rest of the line",
  "Ctrl+L": "clears the screen",
  "Ctrl+Q": "resumes paused output",
  "Ctrl+R": "searches the history",
  "Ctrl+U": "clears the line",
  "Ctrl+W": "deletes a word",
  "Ctrl+[": "is Escape",
};
const EDITING = /^(?:Ctrl|Cmd)\+(?:[AVXYZ]|Shift\+Z|Backspace|Delete|(?:Shift\+)?(?:Left|Right))$/;

export function takenBy(action: ShortcutAction, chord: string): string {
  return `${chord} is taken by “${ACTIONS[action].label}”.`;
}

/** What the person gives up by a shortcut that is allowed. */
export function costOf(action: ShortcutAction, chord: string): string | undefined {
  const use = USUAL_MEANINGS[chord] ? `, which ${USUAL_MEANINGS[chord]}` : "";
  const costs = [
    isKeptByBrowser(chord) && `The browser keeps ${chord} while Tandem is in one of its tabs.`,
    canReachPrograms(chord) && `Programs in the terminal no longer get ${chord}${use}.`,
    ACTIONS[action].scope !== "terminal" && EDITING.test(chord) && `${chord} no longer edits in the message box.`,
  ];
  return costs.filter(Boolean).join(" ") || undefined;
}

/** Why a stored shortcut does nothing. Settings refuses such a one, but settings.json can be written by hand. */
export function faultOf(action: ShortcutAction, chord: string): string | undefined {
  const first = SHORTCUT_ACTIONS.find((other) => chordsFor(other).includes(chord));
  return objectionTo(chord) ?? (first && first !== action ? takenBy(first, chord) : undefined);
}

export function shortcutProblems(): string[] {
  return SHORTCUT_ACTIONS.flatMap((action) =>
    storedChordsFor(action).flatMap((chord) => {
      const fault = faultOf(action, chord);
      // A default that has given way is no mistake of the person's.
      return fault && !isDefault(action, chord)
        ? `${fault} It is ignored as a shortcut for “${ACTIONS[action].label}” in settings.json.`
        : [];
    }),
  );
}
