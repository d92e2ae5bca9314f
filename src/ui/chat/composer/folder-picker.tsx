import { CornerLeftUp, Folder } from "lucide-react";
import { type FormEvent, type ReactNode, useState } from "react";
import type { FolderListing } from "../../../protocol/calls.ts";
import { call } from "../../host/connection.ts";
import { useLatestReply } from "../../host/queries.ts";
import { Button } from "../../kit/buttons.tsx";
import { Modal } from "../../kit/modal.tsx";
import { asFolder, tildePath } from "../../paths.ts";
import { useApp, useFolderInView, useTransient } from "../../store.ts";
import type { Suggestion } from "./completion.tsx";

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

/** The folders that fit the path after /cd. */
export function useFolderSuggestions(conversationId: string, draft: string): Suggestion[] {
  const { names, parentPart } = useFolderMatches(conversationId, TYPED_PATH.exec(draft)?.[1]);
  return names.map((name) => ({
    draft: `/cd ${parentPart}${name}/`,
    row: (
      <>
        <Folder />
        <span>{name}</span>
      </>
    ),
  }));
}

function close(): void {
  useTransient.setState({ choosingFolder: false });
}

/** A page cannot learn a path from the system's picker, and over ssh that would be the wrong machine's. */
export function FolderDialog({ conversationId }: { conversationId: string }): ReactNode {
  const home = useApp((app) => app.home);
  const start = useFolderInView();
  const [typed, setTyped] = useState(tildePath(asFolder(start), home));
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
  const enter = (path: string): void => edit(tildePath(asFolder(path), home));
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
