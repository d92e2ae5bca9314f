import { Plus, RotateCcw, X } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useState } from "react";
import { DEFAULT_SHORTCUTS, normaliseChord, SHORTCUT_ACTIONS, type ShortcutAction } from "../../protocol/shortcuts.ts";
import { call } from "../connection.ts";
import { actionFor, chordOf, chordsFor, FIXED_KEYS, localChord } from "../dock/chords.ts";
import { IconButton } from "../kit/icon-button.tsx";
import { useSetting } from "../store.ts";

const LABELS: Record<ShortcutAction, string> = {
  toggle: "Toggle dock",
  newTerminal: "New terminal",
  nextTab: "Next tab",
  previousTab: "Previous tab",
  focusTabs: "Go to the tab strip",
  find: "Find",
  previousCommand: "Previous command",
  nextCommand: "Next command",
  copyOutput: "Copy command output",
  sendSelection: "Send selection to chat",
  selectAll: "Select all",
  clear: "Clear",
};

function takenBy(action: ShortcutAction, chord: string): string {
  return `${chord} is taken by “${LABELS[action]}”.`;
}

function ShortcutRow({ action }: { action: ShortcutAction }): ReactNode {
  const key = `terminal.shortcuts.${action}` as const;
  const chords = useSetting(key);
  const label = LABELS[action];
  const [recording, setRecording] = useState(false);
  const [problem, setProblem] = useState<string>();
  const save = async (value: string[]): Promise<void> => {
    if (action === "toggle" && value.length === 0) return setProblem("The dock needs one toggle. Add another first.");
    const reply = await call("changeSetting", { key, value });
    setProblem(reply.ok ? undefined : reply.message);
  };
  const reset = (): void => {
    for (const chord of DEFAULT_SHORTCUTS[action].map(localChord)) {
      const taken = SHORTCUT_ACTIONS.find((other) => other !== action && chordsFor(other).includes(chord));
      if (taken) return setProblem(`${takenBy(taken, chord)} Remove it there first.`);
    }
    void save(DEFAULT_SHORTCUTS[action]);
  };
  const record = (event: KeyboardEvent): void => {
    if (event.key === "Escape") setRecording(false);
    const chord = recording ? chordOf(event.nativeEvent, action) : undefined;
    if (!chord || chord === "Tab" || chord === "Shift+Tab") return;
    event.preventDefault();
    const taken = actionFor(event.nativeEvent);
    if (!normaliseChord(chord)) return setProblem("A shortcut needs Ctrl, Alt, Cmd or an F key.");
    if (taken) return setProblem(takenBy(taken, chord));
    if (Object.values(FIXED_KEYS).includes(chord)) return setProblem(`${chord} is one of the terminal's fixed keys.`);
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
      {chords.join() !== DEFAULT_SHORTCUTS[action].join() && (
        <IconButton icon={RotateCcw} label="Reset" onClick={reset} />
      )}
      <IconButton
        icon={Plus}
        label="Add shortcut"
        aria-pressed={recording}
        data-takes-escape={recording}
        onClick={() => setRecording(!recording)}
        onBlur={() => setRecording(false)}
        onKeyDown={record}
      />
      {problem && (
        <p className="problem" role="alert">
          {problem}
        </p>
      )}
    </fieldset>
  );
}

export function ShortcutRows(): ReactNode {
  return (
    <section className="shortcuts">
      <h3>Shortcuts</h3>
      <p>Remove one to let programs have it.</p>
      {SHORTCUT_ACTIONS.map((action) => (
        <ShortcutRow key={action} action={action} />
      ))}
    </section>
  );
}
