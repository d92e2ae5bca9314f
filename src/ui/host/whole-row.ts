import { useEffect, useState } from "react";
import type { Reply } from "../../protocol/calls.ts";
import type { ToolItem } from "../../protocol/conversations.ts";
import { tell, useHost, useIsConnected } from "../store.ts";
import { call } from "./connection.ts";

/** More than fill a view, so that an open row that scrolls back in has its height at once. */
const KEPT_ROWS = 40;

/** The rows fetched last, the oldest first. A call's output never changes once it has returned. */
const fetched = new Map<string, ToolItem>();

async function fetchRow(itemId: string): Promise<Reply<ToolItem>> {
  const known = fetched.get(itemId);
  if (known) return { ok: true, value: known };
  const conversationId = useHost.getState().transcript?.conversationId ?? "";
  const reply = await call("readToolRow", { conversationId, itemId });
  if (reply.ok) fetched.set(itemId, reply.value);
  for (const id of [...fetched.keys()].slice(0, -KEPT_ROWS)) fetched.delete(id);
  return reply;
}

/** The rest of the row may have changed since its output was fetched. */
function joined(item: ToolItem, whole: ToolItem): ToolItem {
  return { ...whole, ...item, outcome: whole.outcome, withheld: undefined };
}

/**
 * The row with its output, which is fetched while it `isWanted` if the row came without. Until then `row.withheld` is
 * set, and `problem` says why if the output cannot be had.
 */
export function useWholeRow(item: ToolItem, isWanted: boolean): { row: ToolItem; problem?: string } {
  const connected = useIsConnected();
  const [answer, setAnswer] = useState<{ id: string; reply: Reply<ToolItem> }>();
  const id = isWanted && item.withheld ? item.id : undefined;
  useEffect(() => {
    if (!id || !connected) return;
    let isCurrent = true;
    void fetchRow(id).then((reply) => isCurrent && setAnswer({ id, reply }));
    return () => {
      isCurrent = false;
    };
  }, [id, connected]);
  if (!id) return { row: item };
  const reply = answer?.id === id ? answer.reply : undefined;
  const whole = reply?.ok ? reply.value : fetched.get(id);
  return whole ? { row: joined(item, whole) } : { row: item, problem: reply?.ok === false ? reply.message : undefined };
}

/** The same for a click, such as on Copy. Undefined if the output cannot be had, and the person has then been told. */
export async function wholeRow(item: ToolItem): Promise<ToolItem | undefined> {
  if (!item.withheld) return item;
  const reply = await fetchRow(item.id);
  return reply.ok ? joined(item, reply.value) : void tell(reply.message);
}
