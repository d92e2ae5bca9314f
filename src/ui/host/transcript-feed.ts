import type { Item, TranscriptChange } from "../../protocol/conversations.ts";
import type { FileChange } from "../../protocol/files.ts";
import { offerDiff } from "../artifacts/open-artifact.ts";
import { conversationInView, useHost } from "../store.ts";

/** A fast model sends many pieces in a frame, and a quick command changes its row three times. Each would lay it out again. */
const GATHER_MS = 30;

let gathered: TranscriptChange[] = [];
let timer: number | undefined;

function applyChange(items: Item[], change: TranscriptChange): Item[] {
  const id = change.type === "put" ? change.item.id : change.itemId;
  const index = items.findLastIndex((item) => item.id === id);
  const old = items[index];
  if (change.type === "put") return old ? items.with(index, change.item) : [...items, change.item];
  return old && "text" in old ? items.with(index, { ...old, text: old.text + change.text }) : items;
}

/** The first edit that this row has made. */
function editIn(item: Item): FileChange | undefined {
  if (item.kind === "action") return item.status === "done" ? item.changes[0] : undefined;
  const result = item.kind === "tool" ? item.outcome?.result : undefined;
  return result && "change" in result ? result.change : undefined;
}

function flush(): void {
  const { transcript } = useHost.getState();
  if (transcript) receiveTranscript(transcript.conversationId, gathered.reduce(applyChange, transcript.items));
}

export function receiveTranscript(conversationId: string, items: Item[]): void {
  clearTimeout(timer);
  timer = undefined;
  gathered = [];
  useHost.setState({ transcript: { conversationId, items } });
}

export function receiveTranscriptChange(conversationId: string, change: TranscriptChange): void {
  if (useHost.getState().transcript?.conversationId !== conversationId) return;
  gathered.push(change);
  if (change.type === "append" || change.item.kind === "tool") timer ??= window.setTimeout(flush, GATHER_MS);
  else flush();
  if (change.type === "append") return;
  const made = editIn(change.item);
  if (made && conversationInView()?.id === conversationId) offerDiff(change.item.id, made);
}
