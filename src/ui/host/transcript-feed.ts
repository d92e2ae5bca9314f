import { hasFiles } from "../../protocol/changes.ts";
import { type Item, isPrinting, type TranscriptChange, type TranscriptPage } from "../../protocol/conversations.ts";
import type { FileChange } from "../../protocol/files.ts";
import { offerDiff } from "../artifacts/open-artifact.ts";
import { conversationInView, type LoadedTranscript, useHost } from "../store.ts";

/** A fast model sends many pieces in a frame, and a quick command changes its row three times. Each would lay it out again. */
const GATHER_MS = 30;

const gathered: TranscriptChange[] = [];
let timer: number | undefined;

function applyChange(transcript: LoadedTranscript, change: TranscriptChange): LoadedTranscript {
  const { items, earlier, sentId, earlierChanges = 0 } = transcript;
  const id = change.type === "put" ? change.item.id : change.itemId;
  const index = items.findLastIndex((item) => item.id === id);
  const old = items[index];
  if (change.type === "append") {
    if (!old || !("text" in old)) return transcript;
    return { ...transcript, items: items.with(index, { ...old, text: old.text + change.text }) };
  }
  const { item, isUpdate } = change;
  if (old) return { ...transcript, items: items.with(index, item) };
  if (!isUpdate) return { ...transcript, items: [...items, item], sentId: item.kind === "user" ? id : sentId };
  if (!earlier || !("changed" in item) || !hasFiles(item.changed)) return transcript;
  return { ...transcript, earlier: { ...earlier, hasChanges: true }, earlierChanges: earlierChanges + 1 };
}

/** The first edit that this row has made. */
function editIn(item: Item): FileChange | undefined {
  if (item.kind === "action") return item.status === "done" ? item.changes[0] : undefined;
  const result = item.kind === "tool" ? item.outcome?.result : undefined;
  return result && "change" in result ? result.change : undefined;
}

function flush(): void {
  clearTimeout(timer);
  timer = undefined;
  const changes = gathered.splice(0);
  const { transcript } = useHost.getState();
  if (transcript && changes.length > 0) useHost.setState({ transcript: changes.reduce(applyChange, transcript) });
}

export function receiveTranscriptPage(conversationId: string, { items, before, earlier }: TranscriptPage): void {
  flush();
  const { transcript } = useHost.getState();
  if (before === undefined) useHost.setState({ transcript: { conversationId, items, earlier } });
  else if (transcript?.earlier?.before === before)
    useHost.setState({ transcript: { ...transcript, items: [...items, ...transcript.items], earlier } });
}

export function receiveTranscriptChange(conversationId: string, change: TranscriptChange): void {
  if (useHost.getState().transcript?.conversationId !== conversationId) return;
  gathered.push(change);
  // A command's output shows in the next frame. A hidden page has no frames, and goes by the timer.
  if (change.type === "put" && isPrinting(change.item)) requestAnimationFrame(flush);
  if (change.type === "append" || change.item.kind === "tool") timer ??= window.setTimeout(flush, GATHER_MS);
  else flush();
  if (change.type === "append") return;
  const made = editIn(change.item);
  if (made && conversationInView()?.id === conversationId) offerDiff(change.item.id, made);
}
