import { allTerminals } from "../../protocol/terminals.ts";
import { isAppWindow } from "../host/connection.ts";
import { tell, useHost } from "../store.ts";
import { chordOf, localChord } from "./shortcuts/chords.ts";

const RELOAD_KEYS = ["F5", localChord("Mod+R"), localChord("Mod+Shift+R")];

function busyTabs(): string[] {
  const { app, link } = useHost.getState();
  if (!app || link !== "connected") return [];
  return allTerminals(app.dock)
    .filter(({ occupied }) => occupied)
    .map(({ label }) => label);
}

/** Closing the app window quits, so the browser is made to ask while a program runs. A reload loses nothing. */
export function askBeforeQuitting(): void {
  let lastKey: KeyboardEvent | undefined;
  const noteKey = (event: KeyboardEvent): void => {
    lastKey = event;
  };
  window.addEventListener("keydown", noteKey, true);
  window.addEventListener("beforeunload", (event) => {
    const busy = busyTabs();
    // In a terminal those keys go to the program.
    const isReload = lastKey?.defaultPrevented === false && RELOAD_KEYS.includes(chordOf(lastKey) ?? "");
    if (!isAppWindow() || busy.length === 0 || isReload) return;
    event.preventDefault();
    // The browser words the question itself, and does not say why it asks.
    tell(`Quitting ends what is still running: ${busy.join(", ")}.`);
  });
}
