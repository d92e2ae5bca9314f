import type { AppState } from "../../protocol/calls.ts";
import { allTerminals } from "../../protocol/terminals.ts";
import { isKeyboardInDock, msSinceLastKey, requestFocus } from "../keyboard.ts";
import { conversationInView, useHost } from "../store.ts";
import { bringUp, conversationOf, terminalInView } from "./dock-actions.ts";

const TYPING_PAUSE_MS = 1000;
const RETRY_MS = 200;

/** The terminals, of any conversation, in which an agent's command is at a password prompt. */
export function askingForPassword(app: AppState | undefined = useHost.getState().app): string[] {
  return (app ? allTerminals(app.dock) : [])
    .filter(({ hiddenInput, activity }) => hiddenInput && activity.kind === "running" && activity.owner === "agent")
    .map(({ id }) => id);
}

/** Whether showing it now would send the rest of a line, or of another password, somewhere new. */
function wouldDivertKeys(terminalId: string): boolean {
  const isTyping = msSinceLastKey() < TYPING_PAUSE_MS;
  if (!isKeyboardInDock()) {
    const owner = conversationOf(terminalId);
    return isTyping && owner !== undefined && owner !== conversationInView()?.id;
  }
  const inView = terminalInView();
  return inView !== undefined && inView.id !== terminalId && (isTyping || inView.hiddenInput);
}

function show(terminalId: string): void {
  // Someone who is writing a message would otherwise finish it at the prompt.
  const isWriting = !isKeyboardInDock() && document.activeElement?.closest("textarea, input, [role=dialog]");
  bringUp(terminalId);
  if (!isWriting) requestFocus("terminal");
}

/** Brings up each such terminal once, so that the person can still hide the dock or go to another tab. */
export function showPasswordPrompts(): void {
  let shown: string[] = [];
  let retry: number | undefined;
  const look = (): void => {
    clearTimeout(retry);
    const asking = askingForPassword();
    // When one has been answered, those that it covered have their turn again.
    if (shown.some((id) => !asking.includes(id))) shown = [];
    const next = asking.find((id) => !shown.includes(id));
    if (!next) return;
    if (wouldDivertKeys(next)) retry = window.setTimeout(look, RETRY_MS);
    else {
      shown = asking;
      show(next);
    }
  };
  useHost.subscribe(({ app }, earlier) => app?.dock !== earlier.app?.dock && look());
}
