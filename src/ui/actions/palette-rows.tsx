import fuzzysort, { type Result } from "fuzzysort";
import { LoaderCircle } from "lucide-react";
import { type ReactNode, useMemo, useState } from "react";
import { ACTION_GROUPS, ACTIONS, type ShortcutAction } from "../../protocol/shortcuts.ts";
import { openFile } from "../artifacts/open-artifact.ts";
import { openInEditor } from "../artifacts/open-in-editor.tsx";
import { PathRow, useListing } from "../chat/attachments/mention-picker.tsx";
import { currentLayout } from "../dock/layout.ts";
import { chordsFor, isKeptByBrowser } from "../dock/shortcuts/chords.ts";
import { joinPath, lastSegment, tildePath } from "../paths.ts";
import { showConversation, tell, useApp, useFolderInView } from "../store.ts";
import { handlerOf } from "./registry.ts";

const MAX_SHOWN = 50;

export interface PaletteRow {
  key: string;
  content: ReactNode;
  /** Called once the palette has closed. `withMod` if Ctrl or Cmd was held. */
  run(withMod: boolean): unknown;
}

export interface Found {
  rows: PaletteRow[];
  /** Below the rows, or in their place. */
  note?: string;
  /** The rows have yet to come. */
  isWaiting?: boolean;
}

function marked(text: string, match: Result | undefined): ReactNode {
  return match?.indexes.length ? match.highlight((letters, index) => <mark key={index}>{letters}</mark>) : text;
}

/** The latest first. */
let recent: ShortcutAction[] = [];

/** The tab in view can change behind the palette: a shell ends, or a password prompt comes up. */
function runAction({ action, group, tabId }: ListedAction): unknown {
  if (group === "Terminal" && currentLayout().inView.id !== tabId)
    return tell("Another tab has come into view meanwhile, so nothing was done.");
  recent = [action, ...recent.filter((other) => other !== action)];
  const handler = handlerOf(action);
  return handler ? handler() : tell(`“${ACTIONS[action].label}” can no longer be done.`);
}

interface ListedAction {
  action: ShortcutAction;
  group: string;
  label: string;
  /** All that it can be found by. */
  words: string;
  /** The tab that was in view when it was listed. */
  tabId: string | null;
}

function possibleActions(): ListedAction[] {
  const tabId = currentLayout().inView.id;
  const age = ({ action }: ListedAction): number => (recent.includes(action) ? recent.indexOf(action) : recent.length);
  return Object.entries(ACTION_GROUPS)
    .flatMap(([group, actions]) =>
      actions
        .filter((action) => action !== "palette" && handlerOf(action))
        .map((action) => {
          const { label, aliases = "" } = ACTIONS[action];
          return { action, group, label, words: `${group} ${aliases}`, tabId };
        }),
    )
    .sort((a, b) => age(a) - age(b));
}

function actionRow(listed: ListedAction, match?: Result): PaletteRow {
  const { action, group, label } = listed;
  const keys = [ACTIONS[action].fixedKey ?? [], chordsFor(action).filter((chord) => !isKeptByBrowser(chord))].flat();
  const content = (
    <>
      <span>{marked(label, match)}</span> <span className="option-note">{group}</span>{" "}
      <span className="palette-keys">
        {keys.map((chord) => (
          <kbd key={chord}>{chord}</kbd>
        ))}
      </span>
    </>
  );
  return { key: action, content, run: () => runAction(listed) };
}

export function useActionRows(query: string): Found {
  // As they were at the start: a row that came or went would put another under Enter.
  const [actions] = useState(possibleActions);
  const rows = query
    ? fuzzysort
        .go(query, actions, {
          keys: ["label", "words"],
          threshold: 0,
          limit: 0,
          // A match in the name, which the person sees, goes first.
          scoreFn: (found) => found.score * (found[0]?.score ? 1 : 0.7),
        })
        .map((found) => actionRow(found.obj, found[0]))
    : actions.map((action) => actionRow(action));
  return { rows, note: rows.length === 0 ? "No action that can be done now has that name." : undefined };
}

export function useConversationRows(query: string, currentId: string): Found {
  const app = useApp((state) => state);
  // In the order at the start, which a turn elsewhere would change. The one in view is the least likely to be meant.
  const [all] = useState(() =>
    app.conversations.toSorted((a, b) => Number(a.id === currentId) - Number(b.id === currentId)),
  );
  const found = query
    ? fuzzysort
        .go(query, all, { key: "title", threshold: 0, limit: MAX_SHOWN })
        .map((match) => ({ ...match.obj, match }))
    : all.slice(0, MAX_SHOWN).map((conversation) => ({ ...conversation, match: undefined }));
  const rows = found.map(({ id, title, folder, working, match }) => ({
    key: id,
    content: (
      <>
        <span>{marked(title, match)}</span> {working && <LoaderCircle className="spinner" aria-label="Working" />}
        <small>{lastSegment(tildePath(folder ?? app.defaultFolder, app.home))}</small>
      </>
    ),
    run: () => showConversation(id),
  }));
  return { rows, note: rows.length === 0 ? "No conversation has that title." : undefined };
}

/** As compilers print it: a name, then perhaps a line and a column. */
const NAME_AND_LINE = /^(?:\.\/)?(.*?)(?::(\d{0,9})(?::\d*)?)?$/s;

export function useFileRows(query: string, conversationId: string, prefersEditor: boolean): Found {
  const folder = useFolderInView();
  const home = useApp((app) => app.home);
  const listing = useListing(conversationId, true);
  const index = typeof listing === "object" ? listing.index : undefined;
  const [, name = "", digits] = NAME_AND_LINE.exec(query) ?? [];
  const line = Number(digits) || undefined;
  const listed = useMemo(() => index?.find(name, 2 * MAX_SHOWN).filter((path) => !path.endsWith("/")), [index, name]);
  const rowFor = (shown: string, path: string): PaletteRow => ({
    key: path,
    content: (
      <>
        <PathRow path={shown} />
        {line && <small>line {line}</small>}
      </>
    ),
    run: (withMod) => (withMod === prefersEditor ? openFile(path, line) : openInEditor(path, line)),
  });
  if (/^(?:~?\/|[a-z]:[/\\])/i.test(name))
    return {
      rows: [
        rowFor(
          name,
          name.replace(/^~/, () => home),
        ),
      ],
    };
  if (typeof listing !== "object") return { rows: [], note: listing ?? "Listing the files…", isWaiting: !listing };
  const rows = (listed ?? []).slice(0, MAX_SHOWN).map((path) => rowFor(path, joinPath(folder, path)));
  // The list leaves out what git ignores.
  if (rows.length === 0 && name)
    return { rows: [rowFor(name, joinPath(folder, name))], note: "No listed file matches. Enter tries it as a path." };
  return { rows, note: listing.isWhole ? undefined : "Not all files are listed. Any path can be typed in full." };
}
