import { GitCompareArrows, LoaderCircle, TriangleAlert, Undo2 } from "lucide-react";
import type { ReactNode } from "react";
import {
  type ChangeScope,
  type ChangeSummary,
  hasFiles,
  type TurnChangesItem,
  type UndoItem,
} from "../../protocol/changes.ts";
import type { ActionItem, ToolItem } from "../../protocol/conversations.ts";
import { DiffCount } from "../artifacts/diff-count.tsx";
import { openReview } from "../artifacts/open-artifact.ts";
import { countOf } from "../chat/tool-rows/tool-summary.ts";
import { Button, IconButton } from "../kit/buttons.tsx";
import { useHost } from "../store.ts";
import { offerUndo } from "./undo-offer.ts";

export function ChangeNotes({ notes = [] }: { notes: string[] | undefined }): ReactNode {
  return notes.map((note) => (
    <p key={note} className="change-note hint">
      <TriangleAlert />
      {note}
    </p>
  ));
}

/** "3 files, +12 −4", which opens their diff. */
function Sum({ changed, scope, title }: { changed: ChangeSummary; scope: ChangeScope; title?: string }): ReactNode {
  const { files, doubtful } = changed;
  return (
    <button type="button" className="tool-toggle change-sum" onClick={() => openReview(scope)}>
      {title ? <Undo2 /> : <GitCompareArrows />}
      {title && <span className="tool-title">{title}</span>}
      {files > 0 && (
        <span className="change-count">
          {scope.kind === "turn" && "This turn changed "}
          {countOf(files, "file")}, <DiffCount change={changed} />
        </span>
      )}
      {doubtful && (
        <span className="tool-title">
          {countOf(doubtful, files > 0 ? "other" : "file")} changed between the agent's calls
        </span>
      )}
    </button>
  );
}

export function UndoStepButton({ item: { id, changed } }: { item: ToolItem | ActionItem }): ReactNode {
  if (!hasFiles(changed)) return null;
  const onClick = (): void => offerUndo({ title: "Undo this step", scope: { kind: "row", id } });
  return <IconButton icon={Undo2} label="Undo this step" onClick={onClick} />;
}

/** In the head of a folded row, which has no foot. */
export function FoldedChanges({ item: { id, changed } }: { item: ToolItem | ActionItem }): ReactNode {
  return hasFiles(changed) && <Sum changed={changed} scope={{ kind: "row", id }} />;
}

/** The foot of a command's or an action's row. */
export function RowChanges({ item, isFolded }: { item: ToolItem | ActionItem; isFolded: boolean }): ReactNode {
  const { id, changed } = item;
  return (
    <>
      {hasFiles(changed) && !isFolded && (
        <div className="tool-head row-changes">
          <Sum changed={changed} scope={{ kind: "row", id }} />
          <UndoStepButton item={item} />
        </div>
      )}
      <ChangeNotes notes={changed?.notes} />
    </>
  );
}

export function TurnChangesRow({ item: { id, changed } }: { item: TurnChangesItem }): ReactNode {
  const scope = { kind: "turn", id } as const;
  return (
    <div className="tool turn-changes">
      {hasFiles(changed) && (
        <div className="tool-head">
          <Sum changed={changed} scope={scope} />
          <Button onClick={() => offerUndo({ title: "Undo turn", scope })}>Undo turn</Button>
        </div>
      )}
      <ChangeNotes notes={changed.notes} />
    </div>
  );
}

export function UndoRow({ item: { id, title, status, changed } }: { item: UndoItem }): ReactNode {
  const scope = { kind: "row", id } as const;
  return (
    <div className="tool turn-changes" role="status">
      <div className="tool-head">
        <Sum changed={changed} scope={scope} title={title} />
        {status !== "running" && status !== "done" && (
          <span className="pill" data-tone={status === "partial" ? "bad" : "plain"}>
            in part
          </span>
        )}
        {status === "partial" && (
          <Button onClick={() => offerUndo({ title: "Finish the undo", scope: { kind: "rest", id } })}>Finish</Button>
        )}
        {status === "running" ? (
          <LoaderCircle className="spinner" aria-label="In progress" />
        ) : (
          <Button onClick={() => offerUndo({ title: "Take back the undo", scope })}>Take back</Button>
        )}
      </div>
      <ChangeNotes notes={changed.notes} />
    </div>
  );
}

/** Whether the rows after a message have changed files. */
export function useHasChangesSince(messageId: string): boolean {
  return useHost(({ transcript }) => {
    const items = transcript?.items ?? [];
    const later = items.slice(items.findLastIndex(({ id }) => id === messageId) + 1);
    return later.some((item) => "changed" in item && hasFiles(item.changed));
  });
}

/** In the chat's head, once the conversation has changed something. */
export function ReviewButton({ conversationId }: { conversationId: string }): ReactNode {
  const hasChanges = useHost(
    ({ transcript }) =>
      transcript?.conversationId === conversationId &&
      (transcript.earlier?.hasChanges || transcript.items.some((item) => "changed" in item && hasFiles(item.changed))),
  );
  if (!hasChanges) return null;
  return (
    <IconButton icon={GitCompareArrows} label="Review changes" onClick={() => openReview({ kind: "conversation" })} />
  );
}
