import { useEffect, useState } from "react";
import type { CallInput, CallName, CallOutput, Reply } from "../../protocol/calls.ts";
import { MAX_WATCHED_PATHS } from "../../protocol/limits.ts";
import { useIsConnected } from "../store.ts";
import { call } from "./connection.ts";

/**
 * The host's answer to a question, asked again whenever `input` or `revision` changes and after a lost connection.
 * The last answer stays until the next has come. With no input nothing is asked.
 */
export function useLatestReply<Name extends CallName>(
  name: Name,
  input: CallInput<Name> | undefined,
  revision = 0,
): { input: CallInput<Name>; reply: Reply<CallOutput<Name>> } | undefined {
  const connected = useIsConnected();
  const [answer, setAnswer] = useState<{ input: CallInput<Name>; reply: Reply<CallOutput<Name>> }>();
  const question = input && JSON.stringify([input, revision]);
  useEffect(() => {
    if (!question) return setAnswer(undefined);
    let current = true;
    const [asked] = JSON.parse(question);
    if (connected) void call(name, asked).then((reply) => current && setAnswer({ input: asked, reply }));
    return () => {
      current = false;
    };
  }, [name, question, connected]);
  return input && answer;
}

type Kind = "folders" | "files";

const watched: Record<Kind, string[]> = { folders: [], files: [] };

/** Has the host report changes to these paths, which raises their `pathRevisions`. One part of the window owns each kind. */
export function useWatchedPaths(kind: Kind, paths: string[]): void {
  const connected = useIsConnected();
  const wanted = JSON.stringify(paths.slice(0, MAX_WATCHED_PATHS));
  useEffect(() => {
    const watch = (next: string[]): void => {
      watched[kind] = next;
      if (connected) void call("watchPaths", watched);
    };
    watch(JSON.parse(wanted));
    return () => watch([]);
  }, [kind, wanted, connected]);
}
