import { CircleAlert, CircleStop, Hourglass, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import type { NoticeItem } from "../../protocol/conversations.ts";
import { act } from "../connection.ts";
import { openSettings } from "../store.ts";

const PAUSES = new Set<NoticeItem["cause"]>(["stopped", "interrupted", "step-limit", "length"]);
const MENDED_IN_SETTINGS = new Set<NoticeItem["cause"]>(["no-model", "key", "unreachable", "context", "provider"]);

interface NoticeProps {
  notice: NoticeItem;
  conversationId: string;
  canResume: boolean;
}

export function Notice({ notice: { cause, text }, conversationId, canResume }: NoticeProps): ReactNode {
  if (cause === "retrying" || cause === "small-context") {
    return (
      <div className="notice" role="status">
        {cause === "retrying" ? <Hourglass /> : <TriangleAlert />}
        <span>{text}</span>
      </div>
    );
  }
  const isPause = PAUSES.has(cause);
  return (
    <div className="notice" data-fault={!isPause} role={isPause ? "status" : "alert"}>
      {isPause ? <CircleStop /> : <CircleAlert />}
      <span>{text}</span>
      {canResume && MENDED_IN_SETTINGS.has(cause) && (
        <button type="button" className="button" onClick={() => openSettings("Models")}>
          {cause === "no-model" ? "Connect a model" : "Check the model"}
        </button>
      )}
      {canResume && (
        <button type="button" className="button" onClick={() => act("resumeTurn", { conversationId })}>
          {isPause ? "Continue" : "Retry"}
        </button>
      )}
    </div>
  );
}
