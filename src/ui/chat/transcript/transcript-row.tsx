import { CircleAlert, CircleStop, Hourglass, TriangleAlert } from "lucide-react";
import { memo, type ReactNode } from "react";
import { type Item, isAside, type NoticeItem } from "../../../protocol/conversations.ts";
import { TurnChangesRow, UndoRow } from "../../changes/change-rows.tsx";
import { applyRemedy } from "../../dock/dock-actions.ts";
import { act } from "../../host/connection.ts";
import { Button } from "../../kit/buttons.tsx";
import { Markdown } from "../../rich-text/lazy.tsx";
import { openSettings, useFold } from "../../store.ts";
import { SentAttachments } from "../attachments/chips.tsx";
import { SnapshotChip } from "../snapshot-chip.tsx";
import { ActionRow, PlanRow } from "../tool-rows/agent-rows.tsx";
import { NewsRow, ToolRow } from "../tool-rows/tool-rows.tsx";
import { EditMark, SummaryRow } from "./history-rows.tsx";
import { UserMessage } from "./user-message.tsx";

const PAUSES = new Set<NoticeItem["cause"]>([
  "stopped",
  "interrupted",
  "step-limit",
  "wake-limit",
  "repeating",
  "length",
]);
const MENDED_IN_SETTINGS = new Set<NoticeItem["cause"]>(["no-model", "key", "unreachable", "context", "provider"]);

interface NoticeProps {
  notice: NoticeItem;
  conversationId: string;
  canResume: boolean;
}

function Notice({ notice, conversationId, canResume }: NoticeProps): ReactNode {
  const { cause, text, remedies = [] } = notice;
  if (isAside(notice)) {
    return (
      <div className="notice row" role="status">
        {cause === "retrying" ? <Hourglass /> : <TriangleAlert />}
        <span>{text}</span>
      </div>
    );
  }
  const isPause = PAUSES.has(cause);
  return (
    <div className="notice row" data-fault={!isPause} role={isPause ? "status" : "alert"}>
      {isPause ? <CircleStop /> : <CircleAlert />}
      <span>{text}</span>
      {canResume && MENDED_IN_SETTINGS.has(cause) && (
        <Button onClick={() => openSettings("Models")}>
          {cause === "no-model" ? "Connect a model" : "Check the model"}
        </Button>
      )}
      {canResume &&
        remedies.map(({ id, label }) => (
          <Button key={id} onClick={() => applyRemedy(conversationId, id)}>
            {label}
          </Button>
        ))}
      {canResume && (
        <Button onClick={() => act("resumeTurn", { conversationId })}>{isPause ? "Continue" : "Retry"}</Button>
      )}
    </div>
  );
}

interface RowProps {
  item: Item;
  conversationId: string;
  folder: string;
  /** The last item of a conversation that is not working. */
  canResume: boolean;
  isReplaced: boolean;
}

function Reasoning({ id, text }: { id: string; text: string }): ReactNode {
  const [open, setOpen] = useFold(id, false);
  return (
    <details className="reasoning" open={open} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>Reasoning</summary>
      {text}
    </details>
  );
}

export const TranscriptRow = memo(function TranscriptRow({
  item,
  conversationId,
  folder,
  canResume,
  isReplaced,
}: RowProps): ReactNode {
  switch (item.kind) {
    case "user":
      return (
        <div className="user-turn">
          {item.replaces && <EditMark messageId={item.id} />}
          {item.snapshot && <SnapshotChip snapshot={item.snapshot} />}
          <SentAttachments attachments={item.attachments} />
          <UserMessage item={item} conversationId={conversationId} isReplaced={isReplaced} />
        </div>
      );
    case "assistant":
      return <Markdown text={item.text} folder={folder} />;
    case "reasoning":
      return <Reasoning id={item.id} text={item.text} />;
    case "tool":
      return <ToolRow item={item} folder={folder} />;
    case "action":
      return <ActionRow item={item} folder={folder} />;
    case "plan":
      return <PlanRow item={item} />;
    case "summary":
      return <SummaryRow item={item} folder={folder} />;
    case "notice":
      return <Notice notice={item} conversationId={conversationId} canResume={canResume} />;
    case "news":
      return <NewsRow item={item} />;
    case "changes":
      return <TurnChangesRow item={item} />;
    case "undo":
      return <UndoRow item={item} />;
    case "note":
      return null;
  }
});
