import { useEffect, useState } from "react";
import { PAGE_ROWS } from "../../protocol/limits.ts";
import { tell, useHost, useIsConnected } from "../store.ts";
import { call } from "./connection.ts";

/** On the way to a row that is far up. The host and the page do other work between two such pages. */
const JUMP_ROWS = 5 * PAGE_ROWS;

let underWay: { before: string; arrival: Promise<boolean> } | undefined;

/** Has the host send this conversation's newest rows, and then its changes. Gives the reason if it cannot. */
export function useWatchedTranscript(conversationId: string): string | undefined {
  const connected = useIsConnected();
  const [problem, setProblem] = useState<string>();
  useEffect(() => {
    if (!connected) return;
    let isCurrent = true;
    const { transcript } = useHost.getState();
    // After a lost connection the same rows come again, so that the view stays where it is.
    const from = transcript?.conversationId === conversationId ? transcript.items[0]?.id : undefined;
    void call("watchPages", { conversationId, from }).then(
      (reply) => isCurrent && setProblem(reply.ok ? undefined : reply.message),
    );
    return () => {
      isCurrent = false;
    };
  }, [conversationId, connected]);
  return problem;
}

/** Puts a page more before the transcript's rows: with `from`, a larger one that stops at that row. False if none came. */
export async function loadEarlier(from?: string): Promise<boolean> {
  const { transcript, link } = useHost.getState();
  if (!transcript?.earlier || link !== "connected") return false;
  const { conversationId } = transcript;
  const { before } = transcript.earlier;
  if (underWay?.before !== before) {
    const rows = from ? JUMP_ROWS : PAGE_ROWS;
    const arrival = call("sendEarlierPage", { conversationId, before, from, rows }).then((reply) => {
      if (underWay?.before === before) underWay = undefined;
      if (!reply.ok) tell(reply.message);
      return reply.ok;
    });
    underWay = { before, arrival };
  }
  return underWay.arrival;
}
