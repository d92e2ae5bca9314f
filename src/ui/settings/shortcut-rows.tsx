import { Plus, RotateCcw, X } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useState } from "react";
import {
  ACTION_GROUPS,
  ACTIONS,
  normaliseChord,
  SHORTCUT_ACTIONS,
  type ShortcutAction,
} from "../../protocol/shortcuts.ts";
import { actionFor, chordOf, chordsFor, isDefault, localChord, objectionTo } from "../dock/shortcuts/chords.ts";
import { costOf, faultOf, takenBy } from "../dock/shortcuts/conflicts.ts";
import { call } from "../host/connection.ts";
import { IconButton } from "../kit/buttons.tsx";
import { useHost, useSetting } from "../store.ts";

/** What a shortcut that the person has added takes away, or why it does nothing. */
function remarksOn(action: ShortcutAction, chords: string[]): string[] {
  return chords.map(localChord).flatMap((chord) => {
    const fault = faultOf(action, chord);
    return (fault ? `${fault} It does nothing here.` : !isDefault(action, chord) && costOf(action, chord)) || [];
  });
}

function ShortcutRow({ action }: { action: ShortcutAction }): ReactNode {
  const key = `terminal.shortcuts.${action}` as const;
  const chords = useSetting(key);
  const label = ACTIONS[action].label;
  const remarks = useHost(() => remarksOn(action, chords).join(" "));
  const [recording, setRecording] = useState(false);
  const [problem, setProblem] = useState<string>();
  const save = async (value: string[]): Promise<void> => {
    if (action === "toggle" && value.length === 0) return setProblem("The dock needs one toggle. Add another first.");
    const reply = await call("changeSetting", { key, value });
    setProblem(reply.ok ? undefined : reply.message);
  };
  const reset = (): void => {
    for (const chord of ACTIONS[action].keys.map(localChord)) {
      const taken = SHORTCUT_ACTIONS.find((other) => other !== action && chordsFor(other).includes(chord));
      if (taken) return setProblem(`${takenBy(taken, chord)} Remove it there first.`);
    }
    void save(ACTIONS[action].keys);
  };
  const record = (event: KeyboardEvent): void => {
    if (event.key === "Escape") setRecording(false);
    const chord = recording ? chordOf(event.nativeEvent, action) : undefined;
    if (!chord || chord === "Tab" || chord === "Shift+Tab") return;
    event.preventDefault();
    const taken = actionFor(event.nativeEvent);
    if (!normaliseChord(chord)) return setProblem("A shortcut needs Ctrl, Alt, Cmd or an F key.");
    if (taken) return setProblem(takenBy(taken, chord));
    const objection = objectionTo(chordOf(event.nativeEvent)) ?? objectionTo(chord);
    if (objection) return setProblem(objection);
    setRecording(false);
    void save([...chords, chord]);
  };
  return (
    <fieldset className="shortcut" aria-label={label}>
      <span>{label}</span>
      {chords.map((chord) => (
        <span key={chord} className="chord">
          {localChord(chord)}
          <IconButton
            icon={X}
            label={`Remove ${localChord(chord)}`}
            onClick={() => save(chords.filter((one) => one !== chord))}
          />
        </span>
      ))}
      {recording && <output className="chord recording">Press the keys…</output>}
      {chords.join() !== ACTIONS[action].keys.join() && <IconButton icon={RotateCcw} label="Reset" onClick={reset} />}
      <IconButton
        icon={Plus}
        label="Add shortcut"
        aria-pressed={recording}
        data-takes-escape={recording}
        onClick={() => setRecording(!recording)}
        onBlur={() => setRecording(false)}
        onKeyDown={record}
      />
      {remarks && (
        <p className="hint" role="status">
          {remarks}
        </p>
      )}
      {problem && (
        <p className="problem" role="alert">
          {problem}
        </p>
      )}
    </fieldset>
  );
}

interface ShortcutRowsProps {
  title: string;
  hint?: string;
  actions: ShortcutAction[];
}

export function ShortcutRows({ title, hint, actions }: ShortcutRowsProps): ReactNode {
  return (
    <section className="shortcuts">
      <h3>{title}</h3>
      {hint && <p className="hint">{hint}</p>}
      {actions.map((action) => (
        <ShortcutRow key={action} action={action} />
      ))}
    </section>
  );
}

/** Every action, by group. */
export function KeyboardPage(): ReactNode {
  return (
    <>
      <p className="hint keyboard-hint">
        In a terminal, programs keep the default keys that they can use, such as Ctrl+P and F1. A key that you add works
        there too.
      </p>
      {Object.entries(ACTION_GROUPS).map(([title, actions]) => (
        <ShortcutRows key={title} title={title} actions={actions} />
      ))}
    </>
  );
}
