import { randomUUID } from "node:crypto";
import type { Launcher } from "../../dock/launcher.ts";
import type { Item, NoteItem } from "../../protocol/conversations.ts";
import { FROM_TANDEM } from "./news-text.ts";

const TEXT = `${FROM_TANDEM} Tandem has been restarted. Every terminal from before that is gone, with its id, its sharing and your watches, and the commands that were left running there have ended. Your shell starts anew, without its earlier variables. terminal_list gives the present terminals.`;

function terminalIdsIn(item: Item): string[] {
  if (item.kind === "news") return [item.terminalId];
  if (item.kind === "user") return item.snapshot ? [item.snapshot.terminalId] : [];
  if (item.kind !== "tool") return [];
  const result = item.outcome?.result;
  const listed = result && "terminals" in result ? result.terminals.map(({ id }) => id) : [];
  return item.progress ? [item.progress.terminalId] : listed.filter((id) => id.startsWith("t-"));
}

/** For a model that knows of a terminal from an earlier run of Tandem, and has not been told that it is gone. */
export function restartNote(items: readonly Item[], launcher: Launcher): NoteItem | undefined {
  const since = items.slice(items.findLastIndex((item) => item.kind === "note" && item.tellsOfRestart) + 1);
  if (since.flatMap(terminalIdsIn).every((id) => launcher.hasOpened(id))) return undefined;
  return { kind: "note", id: randomUUID(), text: TEXT, tellsOfRestart: true };
}
