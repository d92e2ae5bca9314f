import { useEffect, useState } from "react";
import { useLatestReply } from "../host/queries.ts";
import { useHost } from "../store.ts";

/** Longer than a streaming reply waits to be stored, so that the last look sees its end. */
const REFRESH_MS = 1000;

/** Rises at once when a conversation is sent to, renamed or deleted, and then each second until no agent is working. */
function useRevision(isWanted: boolean): number {
  const [revision, setRevision] = useState(0);
  useEffect(() => {
    if (!isWanted) return;
    let timer: number | undefined;
    const isWorking = (): boolean => useHost.getState().app?.conversations.some(({ working }) => working) ?? false;
    const refresh = (goesOn: boolean): void => {
      setRevision((last) => last + 1);
      clearTimeout(timer);
      if (goesOn) timer = window.setTimeout(() => refresh(isWorking()), REFRESH_MS);
    };
    timer = window.setTimeout(() => refresh(isWorking()), REFRESH_MS);
    const stop = useHost.subscribe(({ app }, earlier) => {
      if (app?.conversations !== earlier.app?.conversations && stampOf(app) !== stampOf(earlier.app)) refresh(true);
    });
    return () => {
      stop();
      clearTimeout(timer);
    };
  }, [isWanted]);
  return revision;
}

/** Without the counts of tokens, which change at each of a turn's steps. */
function stampOf(app: ReturnType<typeof useHost.getState>["app"]): string {
  return JSON.stringify(app?.conversations.map(({ title, updatedAt, working }) => [title, updatedAt, working]));
}

/** The results for this query, kept current while it stands. */
export function useSearch(query: string): ReturnType<typeof useLatestReply<"searchConversations">> {
  const isWanted = query.trim() !== "";
  return useLatestReply("searchConversations", isWanted ? { query } : undefined, useRevision(isWanted));
}
