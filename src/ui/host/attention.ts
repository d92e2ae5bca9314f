import type { AppState } from "../../protocol/calls.ts";
import { allTerminals } from "../../protocol/terminals.ts";
import { conversationOf } from "../dock/dock-actions.ts";
import { askingForPassword } from "../dock/password-prompts.ts";
import { showConversation, useHost } from "../store.ts";

const TITLE = "Tandem";
const HEADINGS = { needs: "The agent needs you", finished: "The agent has finished" };

/** Something that a person who is elsewhere would want to know. */
interface Alert {
  /** The same for as long as it holds. */
  key: string;
  kind: keyof typeof HEADINGS;
  conversationId: string | undefined;
  /** No command or output goes here: a notification may show on a locked screen. */
  detail?: string;
}

/** Those that hold until the person deals with them. */
function waitsIn(app: AppState): Alert[] {
  const passwords = askingForPassword(app);
  const cards = app.approvals.map(
    ({ id, conversationId }): Alert => ({
      key: id,
      kind: "needs",
      conversationId,
      detail: "A card waits for your answer.",
    }),
  );
  const prompts = allTerminals(app.dock)
    .filter(({ id, isAsking }) => isAsking || passwords.includes(id))
    .map(
      ({ id }): Alert => ({
        key: id,
        kind: "needs",
        conversationId: conversationOf(id),
        detail: "A command waits for input.",
      }),
    );
  return [...cards, ...prompts];
}

function endsIn({ conversations }: AppState): Alert[] {
  return conversations.flatMap(({ id: conversationId, turn }): Alert[] => {
    if (turn?.end === "finished") return [{ key: turn.id, kind: "finished", conversationId }];
    if (turn?.end !== "unfinished") return [];
    return [{ key: turn.id, kind: "needs", conversationId, detail: "Its turn ended early." }];
  });
}

const mayNotify = (): boolean =>
  "Notification" in window && useHost.getState().app?.settings.values["appearance.notifications"] === true;

/** Call on a key or a click, which browsers want before they ask. */
export function askToNotify(): void {
  if (mayNotify() && Notification.permission === "default") void Notification.requestPermission();
}

function notify({ key, kind, conversationId, detail }: Alert, app: AppState): Notification | undefined {
  if (!mayNotify() || Notification.permission !== "granted") return undefined;
  const title = app.conversations.find(({ id }) => id === conversationId)?.title;
  // With one tag, two windows show it once.
  const options = { body: [title, detail].filter(Boolean).join("\n"), tag: key, icon: "/icon.png" };
  const notification = new Notification(HEADINGS[kind], options);
  notification.onclick = () => {
    window.focus();
    if (conversationId) showConversation(conversationId);
  };
  return notification;
}

/** While the window is not in front, its title and a notification say that the agent needs the person or has finished. */
export function callForAttention(): void {
  /** Undefined until the first state, whose ended turns are no news. */
  let known: Set<string> | undefined;
  /** By key, what has come about while the person was away. */
  const unseen = new Map<string, Notification | undefined>();
  const look = (): void => {
    const { app } = useHost.getState();
    if (!app) return;
    const isAway = !document.hasFocus();
    const waits = waitsIn(app);
    const alerts = [...waits, ...endsIn(app)];
    const keys = new Set(alerts.map(({ key }) => key));
    for (const [key, notification] of unseen) {
      if (isAway && keys.has(key)) continue;
      notification?.close();
      unseen.delete(key);
    }
    for (const alert of alerts) if (isAway && known && !known.has(alert.key)) unseen.set(alert.key, notify(alert, app));
    known = keys;
    const shown = isAway ? alerts.filter((alert) => waits.includes(alert) || unseen.has(alert.key)) : [];
    const first = shown.find(({ kind }) => kind === "needs") ?? shown[0];
    const title = first ? `${HEADINGS[first.kind]} · ${TITLE}` : TITLE;
    if (document.title !== title) document.title = title;
  };
  useHost.subscribe(({ app }, earlier) => app !== earlier.app && look());
  window.addEventListener("focus", look);
  window.addEventListener("blur", look);
}
