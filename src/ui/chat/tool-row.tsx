import { ChevronRight, LoaderCircle, SquareTerminal } from "lucide-react";
import { type ReactNode, useRef } from "react";
import type { ToolItem } from "../../protocol/conversations.ts";
import { IconButton } from "../kit/icon-button.tsx";
import { useApp } from "../store.ts";
import { ApprovalCard } from "./approval-card.tsx";
import { FILE_VERBS, FileRow } from "./file-row.tsx";
import { ToolEnding } from "./tool-ending.tsx";
import { formatDuration, summarise } from "./tool-summary.ts";
import { useFold } from "./use-fold.ts";
import { useIsClipped } from "./use-is-clipped.ts";
import { useShowInTerminal } from "./use-show-in-terminal.ts";

/** The head always has room for a command of this length. */
const SHORT_COMMAND_CHARS = 6;

export function ToolRow({ item, folder }: { item: ToolItem; folder: string }): ReactNode {
  const { title, code, status, output, message, isShellRow } = summarise(item);
  const [open, setOpen] = useFold(item.id, isShellRow);
  const approval = useApp((app) => app.approvals.find(({ itemId }) => itemId === item.id));
  const { outcome, durationMs } = item;
  const meantTerminalId = outcome && "terminal" in outcome.result ? outcome.result.terminal : undefined;
  const { show, note, offersThisRun } = useShowInTerminal(item.progress, meantTerminalId);
  const inHead = useRef<HTMLElement>(null);
  const isClipped = useIsClipped(inHead, open && !approval && code.length > SHORT_COMMAND_CHARS ? code : "");
  if (approval) return <ApprovalCard approval={approval} />;
  if (FILE_VERBS.has(item.name)) return <FileRow item={item} folder={folder} />;

  return (
    <div className="tool" data-shell={isShellRow}>
      <div className="tool-head">
        <button type="button" className="tool-toggle" aria-expanded={open} onClick={() => setOpen(!open)}>
          <ChevronRight />
          {title && <span className="tool-title">{title}</span>}
          {code && <code ref={inHead}>{code}</code>}
        </button>
        {!outcome && <LoaderCircle className="spinner" aria-label="In progress" />}
        {durationMs !== undefined && <span className="tool-duration">{formatDuration(durationMs)}</span>}
        <ToolEnding outcome={outcome} status={status} />
        {isShellRow && <IconButton icon={SquareTerminal} label="Show in terminal" onClick={show} />}
      </div>
      {open && (code.includes("\n") || isClipped) && <pre className="tool-command">{code}</pre>}
      {open && output && (
        <div className="tool-output">
          <pre>{output}</pre>
        </div>
      )}
      {message && <p className="tool-note">{message}</p>}
      {note && (
        <p className="tool-note" role="status">
          {note}
          {offersThisRun && (
            <button type="button" className="link-button" onClick={show}>
              Go to this run
            </button>
          )}
        </p>
      )}
    </div>
  );
}
