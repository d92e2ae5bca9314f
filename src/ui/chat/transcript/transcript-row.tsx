import { ChevronRight, CircleAlert, CircleStop, Hourglass, TriangleAlert } from "lucide-react";
import { memo, type ReactNode } from "react";
import { type Item, isAside, type NoticeItem, type TextItem } from "../../../protocol/conversations.ts";
import { TurnChangesRow, UndoRow } from "../../changes/change-rows.tsx";
import { applyRemedy } from "../../dock/dock-actions.ts";
import { act } from "../../host/connection.ts";
import { Button } from "../../kit/buttons.tsx";
import { CopyButton } from "../../kit/clipboard.tsx";
import { Markdown } from "../../rich-text/lazy.tsx";
import { PlainText } from "../../rich-text/slices/plain-text.tsx";
import { openSettings } from "../../store.ts";
import { SentAttachments } from "../attachments/chips.tsx";
import { SnapshotChip } from "../snapshot-chip.tsx";
import { ActionRow, PlanRow } from "../tool-rows/agent-rows.tsx";
import { InGroup, type StepGroup, useFold } from "../tool-rows/folds.ts";
import { GroupHead } from "../tool-rows/group-head.tsx";
import { NewsRow, ToolRow } from "../tool-rows/tool-rows.tsx";
import { EditMark, SummaryRow, TurnUsage } from "./history-rows.tsx";
import { MessageTime } from "./message-time.tsx";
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
  /** No step follows it in its turn, which is over. */
  isClosing: boolean;
}

function Reasoning({ id, text }: { id: string; text: string }): ReactNode {
  const [open, setOpen] = useFold(id, false);
  return (
    <details className="reasoning" open={open} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>
        <ChevronRight />
        Reasoning
      </summary>
      <p>
        <PlainText text={text} />
      </p>
    </details>
  );
}

/** The reply that closes a turn has a foot. For the words between steps, that shows only under the pointer or the keyboard. */
function Reply({ item, folder, isClosing }: { item: TextItem } & Pick<RowProps, "folder" | "isClosing">): ReactNode {
  const { text, at, usage } = item;
  return (
    <div className="reply">
      <Markdown text={text} folder={folder} />
      <div className="reply-foot" data-floats={!isClosing && !usage}>
        <CopyButton label="Copy reply" text={() => text} />
        <MessageTime at={at} />
        {usage && <TurnUsage usage={usage} />}
      </div>
    </div>
  );
}

const Row = memo(function Row({ item, conversationId, folder, canResume, isReplaced, isClosing }: RowProps): ReactNode {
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
      return <Reply item={item} folder={folder} isClosing={isClosing} />;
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

/** The first row of a group also draws the group's head. */
export function TranscriptRow({ group, ...row }: RowProps & { group: StepGroup | undefined }): ReactNode {
  const { item } = row;
  return (
    <InGroup value={group !== undefined}>
      {group?.members[0] === item && <GroupHead {...group} />}
      {group?.isOpen !== false && (
        <div className={group && "group-member"}>
          <Row {...row} />
        </div>
      )}
      {item.kind !== "assistant" && "usage" in item && item.usage && <TurnUsage usage={item.usage} />}
    </InGroup>
  );
}
