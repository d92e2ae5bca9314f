import { Tabs } from "radix-ui";
import type { ReactNode } from "react";
import { Modal } from "../kit/modal.tsx";
import { tildePath } from "../paths.ts";
import { openSettings, type SettingsPage, useApp, usePassing } from "../store.ts";
import { ModelForm } from "./model-form.tsx";
import { PAGES } from "./pages.ts";
import { SettingRow } from "./setting-row.tsx";
import { ShortcutRows } from "./shortcut-rows.tsx";

function close(): void {
  // A field saves when it loses focus, which being removed does not count as.
  if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
  usePassing.setState({ settingsPage: undefined });
}

export function SettingsDialog(): ReactNode {
  const page = usePassing((passing) => passing.settingsPage);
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
          {PAGES[page].map((entry) => (
            <SettingRow key={entry.key} entry={entry} />
          ))}
          {page === "Terminal" && <ShortcutRows />}
        </Tabs.Content>
      </Tabs.Root>
      <p className="settings-path">
        Saved in <code>{path}</code>, which you can also edit by hand.
      </p>
    </Modal>
  );
}
