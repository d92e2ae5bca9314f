import { Switch, Tabs } from "radix-ui";
import { type ReactNode, useId, useState } from "react";
import { ACTION_GROUPS } from "../../protocol/shortcuts.ts";
import { call } from "../host/connection.ts";
import { Modal } from "../kit/modal.tsx";
import { tildePath } from "../paths.ts";
import {
  conversationInView,
  openSettings,
  type SettingsPage,
  tell,
  useApp,
  useSetting,
  useTransient,
} from "../store.ts";
import { AgentList } from "./agent-list.tsx";
import { ModelForm } from "./model-form.tsx";
import { PAGES, type SettingEntry } from "./pages.ts";
import { KeyboardPage, ShortcutRows } from "./shortcut-rows.tsx";

function SettingRow({ entry: { key, label, help, placeholder, choices } }: { entry: SettingEntry }): ReactNode {
  const value = useSetting(key);
  const [problem, setProblem] = useState<string>();
  const [typed, setTyped] = useState<string>();
  const id = useId();
  const save = async (changed: unknown): Promise<void> => {
    const reply = await call("changeSetting", { key, value: changed });
    if (reply.ok) setTyped((current) => (current === changed ? undefined : current));
    const refusal = reply.ok ? undefined : reply.message.replace(key, label);
    setProblem(refusal);
    // Leaving the page saves too, and then the row is no longer there to say it.
    if (refusal && !document.getElementById(id)) tell(refusal);
  };
  const saveText = (): void => {
    if (typed === undefined || typed === String(value)) setProblem(undefined);
    else void save(typed);
  };

  let control: ReactNode;
  if (typeof value === "boolean") {
    control = (
      <Switch.Root id={id} className="switch" checked={value} onCheckedChange={save}>
        <Switch.Thumb />
      </Switch.Root>
    );
  } else if (Array.isArray(value)) {
    const lines = value.join("\n");
    control = (
      <textarea
        key={lines}
        id={id}
        className="field"
        rows={2}
        defaultValue={lines}
        placeholder={placeholder}
        spellCheck={false}
        onBlur={({ target }) => target.value !== lines && save(target.value.split("\n"))}
      />
    );
  } else if (choices) {
    control = (
      <select id={id} className="field" value={value} onChange={({ target }) => save(target.value)}>
        {Object.entries(choices).map(([choice, name]) => (
          <option key={choice} value={choice}>
            {name}
          </option>
        ))}
      </select>
    );
  } else {
    control = (
      <input
        id={id}
        className="field"
        value={typed ?? value}
        onChange={({ target }) => setTyped(target.value)}
        placeholder={placeholder}
        spellCheck={false}
        onBlur={saveText}
        onKeyDown={({ key: pressed }) => pressed === "Enter" && saveText()}
      />
    );
  }
  return (
    <div className="setting">
      <div>
        <label htmlFor={id}>{label}</label>
        <p className={problem ? "problem" : "hint"} role={problem && "alert"}>
          {problem ?? help}
        </p>
      </div>
      {control}
    </div>
  );
}

function close(): void {
  // A field saves when it loses focus, which being removed does not count as.
  if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
  useTransient.setState({ settingsPage: undefined });
}

export function SettingsDialog(): ReactNode {
  const page = useTransient((state) => state.settingsPage);
  const path = useApp((app) => tildePath(app.settings.path, app.home));
  if (!page) return null;
  return (
    <Modal title="Settings" className="settings" onClose={close}>
      <Tabs.Root
        className="settings-body"
        orientation="vertical"
        value={page}
        onValueChange={(name) => openSettings(name as SettingsPage)}
      >
        <Tabs.List className="settings-pages" aria-label="Pages">
          {Object.keys(PAGES).map((name) => (
            <Tabs.Trigger key={name} className="quiet-button" value={name}>
              {name}
            </Tabs.Trigger>
          ))}
        </Tabs.List>
        <Tabs.Content key={page} className="settings-page" value={page} tabIndex={-1}>
          {page === "Models" && <ModelForm onConnected={close} />}
          {page === "Models" && <AgentList conversationId={conversationInView()?.id ?? ""} onPicked={close} />}
          {PAGES[page].map((entry) => (
            <SettingRow key={entry.key} entry={entry} />
          ))}
          {page === "Terminal" && (
            <ShortcutRows
              title="Shortcuts"
              hint="Remove one to let programs have it."
              actions={ACTION_GROUPS.Terminal}
            />
          )}
          {page === "Keyboard" && <KeyboardPage />}
        </Tabs.Content>
      </Tabs.Root>
      <p className="settings-path hint">
        Saved in <code>{path}</code>, which you can also edit by hand.
      </p>
    </Modal>
  );
}
