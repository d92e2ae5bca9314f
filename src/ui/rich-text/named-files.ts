import { useEffect, useState } from "react";
import { MAX_LINKS_PER_LINE } from "../../protocol/limits.ts";
import { call } from "../host/connection.ts";
import { conversationInView, useApp, useIsConnected } from "../store.ts";

type Question = { name: string; answer(path: string | null): void };

const MAX_REMEMBERED = 2000;

/** By folder, the questions of this moment. They go to the host together. */
const gathered = new Map<string, Question[]>();
/** The files that were found, so that a row which scrolls back into view has its links at once. */
const found = new Map<string, string>();

async function askHost(folder: string): Promise<void> {
  const questions = gathered.get(folder) ?? [];
  gathered.delete(folder);
  while (questions.length > 0) {
    const some = questions.splice(0, MAX_LINKS_PER_LINE);
    const reply = await call("findNamedFiles", { folder, names: some.map(({ name }) => name) });
    if (reply.ok) for (const [index, { answer }] of some.entries()) answer(reply.value[index] ?? null);
  }
}

function ask(folder: string, question: Question): void {
  if (!gathered.has(folder)) {
    gathered.set(folder, []);
    queueMicrotask(() => void askHost(folder));
  }
  gathered.get(folder)?.push(question);
}

/** The path of the file that `name` means in `folder`, if there is one. */
export function useNamedFile(folder: string, name: string): string | undefined {
  const key = `${folder}\0${name}`;
  const [answer, setAnswer] = useState<{ key: string; path: string | null }>();
  const isConnected = useIsConnected();
  // A reply may name a file that its turn has yet to write.
  const isWorking = useApp((app) => conversationInView(app)?.working);
  useEffect(() => {
    const onAnswer = (path: string | null): void => {
      if (found.size >= MAX_REMEMBERED) found.clear();
      if (path) found.set(key, path);
      else found.delete(key);
      setAnswer({ key, path });
    };
    if (isConnected) ask(folder, { name, answer: onAnswer });
  }, [folder, name, key, isConnected, isWorking]);
  return answer?.key === key ? (answer.path ?? undefined) : found.get(key);
}
