import { FileText, Undo2 } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useState } from "react";
import type { ChangedFile, ChangeScope } from "../../protocol/changes.ts";
import { DiffCount } from "../artifacts/diff-count.tsx";
import { openFile } from "../artifacts/open-artifact.ts";
import { useLatestReply } from "../host/queries.ts";
import { IconButton } from "../kit/buttons.tsx";
import { DiffView } from "../rich-text/lazy.tsx";
import { useHost } from "../store.ts";
import { ChangeNotes } from "./change-rows.tsx";
import { FileName, LongList } from "./long-list.tsx";
import { offerUndo } from "./undo-offer.ts";

const WHOLE: ChangeScope = { kind: "conversation" };
const STATUSES = { created: "new", changed: "", deleted: "deleted" };

const idOf = ({ key, isDoubtful }: ChangedFile): string => `${isDoubtful} ${key}`;

/** Grows whenever a row has changed more files. */
function useRevision(): number {
  return useHost(({ transcript }) =>
    (transcript?.items ?? []).reduce((sum, item) => {
      const changed = "changed" in item ? item.changed : undefined;
      return changed ? sum + 1 + changed.files + (changed.doubtful ?? 0) : sum;
    }, transcript?.earlierChanges ?? 0),
  );
}

function stepThrough(event: KeyboardEvent<HTMLElement>): void {
  const row = event.currentTarget.closest("li");
  const next = { ArrowDown: row?.nextElementSibling, ArrowUp: row?.previousElementSibling }[event.key];
  if (!next) return;
  event.preventDefault();
  next.querySelector("button")?.focus();
}

interface FileProps {
  conversationId: string;
  scope: ChangeScope;
  folder: string;
  file: ChangedFile;
}

function FileDiff({ conversationId, scope, folder, file }: FileProps): ReactNode {
  const { key, isDoubtful, path, status } = file;
  const reply = useLatestReply("viewChange", { conversationId, scope, key, isDoubtful }, useRevision())?.reply;
  const { change, note } = reply?.ok ? reply.value : { change: undefined, note: reply?.message };
  return (
    <>
      <div className="artifact-path">
        <FileName path={path} />
        {status !== "deleted" && !path.endsWith("/") && (
          <IconButton icon={FileText} label="Open file" onClick={() => openFile(`${folder}/${path}`)} />
        )}
        <IconButton icon={Undo2} label="Revert file" onClick={() => offerUndo({ title: "Revert file", scope, key })} />
      </div>
      <div className="artifact-body">
        {note && <p className="artifact-note">{note}</p>}
        {change && <DiffView change={change} />}
      </div>
    </>
  );
}

/** A step's, a turn's or the conversation's changes, file by file. */
export function ReviewPage({ conversationId, opened }: { conversationId: string; opened: ChangeScope }): ReactNode {
  const [isWhole, setIsWhole] = useState(opened.kind === "conversation");
  const answer = useLatestReply("reviewChanges", { conversationId, scope: isWhole ? WHOLE : opened }, useRevision());
  const [chosenId, setChosenId] = useState<string>();
  const { folder = "", files = [], notes } = answer?.reply.ok ? answer.reply.value : {};
  const chosen = files.find((file) => idOf(file) === chosenId) ?? files[0];
  const undoAll = (): void => offerUndo({ title: "Undo these changes", scope: isWhole ? WHOLE : opened });
  return (
    <>
      <div className="review-scopes row">
        {opened.kind !== "conversation" && (
          <button type="button" aria-pressed={!isWhole} onClick={() => setIsWhole(false)}>
            {opened.kind === "turn" ? "This turn" : "This step"}
          </button>
        )}
        <button type="button" aria-pressed={isWhole} onClick={() => setIsWhole(true)}>
          Whole conversation
        </button>
        {files.length > 0 && <IconButton icon={Undo2} label="Undo these changes" onClick={undoAll} />}
      </div>
      {answer?.reply.ok === false && <p className="artifact-note">{answer.reply.message}</p>}
      {answer?.reply.ok && files.length === 0 && <p className="artifact-note">No file is left changed.</p>}
      <div className="review-files">
        <ChangeNotes notes={notes} />
        <LongList
          label="Changed files"
          all={files}
          draw={(file) => (
            <li key={idOf(file)}>
              <button
                type="button"
                aria-current={file === chosen}
                tabIndex={file === chosen ? 0 : -1}
                onClick={() => setChosenId(idOf(file))}
                onFocus={() => setChosenId(idOf(file))}
                onKeyDown={stepThrough}
              >
                <FileName path={file.path} />
                <small>{[STATUSES[file.status], file.isDoubtful && "between calls"].filter(Boolean).join(", ")}</small>
                <DiffCount change={file} />
              </button>
            </li>
          )}
        />
      </div>
      {answer && chosen && (
        <FileDiff
          key={idOf(chosen)}
          conversationId={conversationId}
          scope={answer.input.scope}
          folder={folder}
          file={chosen}
        />
      )}
    </>
  );
}
