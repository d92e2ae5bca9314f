import type { NoticeItem, SummaryItem, TextItem, Usage } from "../../protocol/conversations.ts";
import type { Transcript } from "../transcript.ts";

export function addUsage(sum: Usage | undefined, { input, output, context }: Usage): Usage {
  return { input: (sum?.input ?? 0) + input, output: (sum?.output ?? 0) + output, context: context ?? sum?.context };
}

/** Stores a turn's usage with the last of its words. The turn began at the row with the index `from`. */
export function recordUsage(transcript: Transcript, from: number, usage: Usage): void {
  const last = transcript.items
    .slice(from)
    .filter(
      (item): item is TextItem | SummaryItem | NoticeItem =>
        item.kind === "assistant" || item.kind === "summary" || item.kind === "notice",
    )
    .findLast((item) => item.text.trim() !== "" && !(item.kind === "notice" && item.cause === "retrying"));
  if (last) transcript.put({ ...last, usage });
}
