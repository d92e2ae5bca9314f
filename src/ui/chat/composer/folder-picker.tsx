import { CornerLeftUp, Folder } from "lucide-react";
import { type AriaAttributes, type FormEvent, type KeyboardEvent, type ReactNode, useId, useState } from "react";
import type { FolderListing } from "../../../protocol/calls.ts";
import { call } from "../../host/connection.ts";
import { useLatestReply } from "../../host/queries.ts";
import { Button } from "../../kit/buttons.tsx";
import { Modal } from "../../kit/modal.tsx";
import { tildePath } from "../../paths.ts";
import { useApp, useFolderInView, useTransient } from "../../store.ts";
import { editDraft } from "./drafts.ts";
import { Option, useListChoice } from "./option-list.tsx";

interface FolderMatches {
  /** What was typed, up to its last slash. */
  parentPart: string;
  prefix: string;
  listing: FolderListing | undefined;
  names: string[];
}

/** The folders whose names begin with the last part of a typed path. Hidden ones need their dot. */
function useFolderMatches(conversationId: string, typed: string | undefined): FolderMatches {
  const [, parentPart = "", prefix = ""] = /^(.*[/\\])?(.*)$/.exec(typed === "~" ? "~/" : (typed ?? "")) ?? [];
  // A relative path means something else once the folder has changed.
  const question = { conversationId, path: parentPart, from: useFolderInView() };
  const answer = useLatestReply("listFolders", typed === undefined ? undefined : question);
  const listing = answer?.input.path === parentPart && answer.reply.ok ? answer.reply.value : undefined;
  const names = (listing?.folders ?? []).filter((name) =>
    prefix ? name.toLowerCase().startsWith(prefix.toLowerCase()) : !name.startsWith("."),
  );
  return { parentPart, prefix, listing, names };
}

const TYPED_PATH = /^\/cd[ \t]+(.*)$/;
const MAX_SHOWN = 100;

interface FolderCompletion {
  list: ReactNode;
  /** For the message box. */
  attributes: AriaAttributes;
  /** Returns whether the list has taken the key. */
  onKeyDown(event: KeyboardEvent): boolean;
}

/** Completes the path after /cd. Enter sends what is typed, unless an arrow key has picked a folder. */
export function useFolderCompletion(conversationId: string, draft: string): FolderCompletion {
  const [dismissedAt, setDismissedAt] = useState<string>();
  const matches = useFolderMatches(conversationId, TYPED_PATH.exec(draft)?.[1]);
  const names = dismissedAt === draft ? [] : matches.names.slice(0, MAX_SHOWN);
  const { index, move } = useListChoice(names.length, draft, -1);
  const id = useId();
  const complete = (name: string): void => editDraft(conversationId, () => `/cd ${matches.parentPart}${name}/`);
  const onKeyDown = (event: KeyboardEvent): boolean => {
    const name = names[Math.max(0, index)];
    if (name === undefined || event.shiftKey) return false;
    if (event.key === "Escape") setDismissedAt(draft);
    else if (event.key === "Tab" || (event.key === "Enter" && index >= 0)) complete(name);
    else return move(event);
    event.preventDefault();
    return true;
  };
  if (names.length === 0) return { list: null, attributes: {}, onKeyDown };
  const list = (
    <div id={id} className="popover options completion" role="listbox" aria-label="Folders">
      {names.map((name, position) => (
        <Option key={name} id={`${id}-${position}`} highlighted={position === index} onChoose={() => complete(name)}>
          <Folder />
          <span>{name}</span>
          {position === Math.max(0, index) && <kbd aria-hidden>Tab</kbd>}
        </Option>
      ))}
    </div>
  );
  const attributes: AriaAttributes = {
    "aria-autocomplete": "list",
    "aria-controls": id,
    "aria-activedescendant": index < 0 ? undefined : `${id}-${index}`,
  };
  return { list, attributes, onKeyDown };
}

function close(): void {
  useTransient.setState({ choosingFolder: false });
}

function asFolder(path: string): string {
  return /[/\\]$/.test(path) ? path : `${path}/`;
}

/** A page cannot learn a path from the system's picker, and over ssh that would be the wrong machine's. */
export function FolderDialog({ conversationId }: { conversationId: string }): ReactNode {
  const home = useApp((app) => app.home);
  const start = useFolderInView();
  const [typed, setTyped] = useState(asFolder(tildePath(start, home)));
  const [problem, setProblem] = useState<string>();
  const { listing, prefix, names } = useFolderMatches(conversationId, typed);

  const edit = (path: string): void => {
    setTyped(path);
    setProblem(undefined);
  };
  const choose = async (event: FormEvent): Promise<void> => {
    event.preventDefault();
    const reply = await call("setFolder", { conversationId, path: typed });
    if (reply.ok) close();
    else setProblem(reply.message);
  };
  const enter = (path: string): void => edit(asFolder(tildePath(path, home)));
  const parent = listing?.parent;
  return (
    <Modal title="Choose the working folder" onClose={close}>
      <form onSubmit={choose}>
        <input
          className="field mono"
          aria-label="Folder"
          spellCheck={false}
          value={typed}
          onChange={({ target }) => edit(target.value)}
        />
        <div className="folder-list">
          {parent && !prefix && (
            <button type="button" className="quiet-button" data-repeats onClick={() => enter(parent)}>
              <CornerLeftUp />
              <span>Parent folder</span>
            </button>
          )}
          {names.map((name) => (
            <button
              key={name}
              type="button"
              className="quiet-button"
              onClick={() => enter(asFolder(listing?.path ?? "") + name)}
            >
              <Folder />
              <span>{name}</span>
            </button>
          ))}
          {names.length === 0 && <p>{prefix || !listing ? "No folder matches." : "No folders inside."}</p>}
        </div>
        <div className="modal-actions row">
          <span className="problem" role="alert">
            {problem}
          </span>
          <Button type="submit" tone="primary">
            Use this folder
          </Button>
        </div>
      </form>
    </Modal>
  );
}
