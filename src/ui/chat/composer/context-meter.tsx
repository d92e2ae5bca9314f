import type { ReactNode } from "react";
import { type ConversationInfo, currentRows, lastContext } from "../../../protocol/conversations.ts";
import { Tip } from "../../kit/tip.tsx";
import { useHost } from "../../store.ts";

const NEARLY_FULL_PERCENT = 70;

/** How full the model's context is, once a turn has said. */
export function ContextMeter({ conversation: { id, turn } }: { conversation: ConversationInfo }): ReactNode {
  const context = useHost(({ transcript }) => {
    if (turn?.usage?.context || transcript?.conversationId !== id) return turn?.usage?.context;
    const { items, earlier } = transcript;
    return lastContext(currentRows(items, Boolean(earlier))) ?? earlier?.context;
  });
  if (!context) return null;
  const { used, size, isEstimate } = context;
  const percent = Math.min(used < size ? 99 : 100, Math.ceil((100 * used) / size));
  const tokens = `${isEstimate ? "about " : ""}${used.toLocaleString("en")} of ${size.toLocaleString("en")} tokens`;
  return (
    <Tip text={`Context: ${tokens}`}>
      <span
        className="context-meter row"
        role="img"
        aria-label={`Context ${percent}% full: ${tokens}`}
        data-nearly-full={percent >= NEARLY_FULL_PERCENT}
      >
        <svg viewBox="0 0 14 14" aria-hidden>
          <circle cx="7" cy="7" r="5.5" />
          <circle cx="7" cy="7" r="5.5" pathLength="100" strokeDasharray={`${percent} 100`} />
        </svg>
        {percent}%
      </span>
    </Tip>
  );
}
