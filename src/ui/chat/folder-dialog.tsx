import { CornerLeftUp, Folder } from "lucide-react";
import { type FormEvent, type ReactNode, useState } from "react";
import { call } from "../connection.ts";
import { Modal } from "../kit/modal.tsx";
import { tildePath } from "../paths.ts";
import { useApp, useFolderInView, usePassing } from "../store.ts";
import { useFolderMatches } from "./use-folder-matches.ts";

function close(): void {
  usePassing.setState({ choosingFolder: false });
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
        <div className="modal-actions">
          <span className="problem" role="alert">
            {problem}
          </span>
          <button type="submit" className="button primary">
            Use this folder
          </button>
        </div>
      </form>
    </Modal>
  );
}
