// What an agent is told of changes and undos. A file's name is quoted, since anybody may have chosen it.

import { firstFew } from "../../changes/review.ts";
import { cut, spellOut } from "../../common/text.ts";
import type { ChangedFile, UndoItem } from "../../protocol/changes.ts";
import type { Item } from "../../protocol/conversations.ts";
import type { ToolOutcome, ToolResult } from "../../protocol/results.ts";
import { resultText } from "../../tools/tool.ts";
import type { Recorded } from "./recording.ts";

/** A client's limit on a result leaves little room beside the output. */
const RESULT_BYTES = 400;
const UNDO_BYTES = 4000;
const NAME_CHARS = 100;
const MARKS = { created: " (new)", changed: "", deleted: " (deleted)" };

function nameFiles(files: ChangedFile[], maxBytes: number): string {
  const names = files.map(({ path, status }) => JSON.stringify(spellOut(cut(path, NAME_CHARS))) + MARKS[status]);
  let room = maxBytes;
  const firstLeftOut = names.findIndex((name) => {
    room -= Buffer.byteLength(name) + 2;
    return room < 0;
  });
  return firstFew(names, firstLeftOut < 0 ? names.length : Math.max(1, firstLeftOut));
}

function withResult(outcome: ToolOutcome, result: ToolResult): ToolOutcome {
  return { ...outcome, result, text: resultText(result) };
}

/** A file tool's result names its file already. */
export function withChangedFiles(outcome: ToolOutcome, recorded: Recorded | undefined): ToolOutcome {
  if (!recorded?.changed.files || !("exit_code" in outcome.result)) return outcome;
  const { files, added, removed } = recorded.changed;
  const count = `${files} ${files === 1 ? "file" : "files"}, +${added} -${removed}`;
  return withResult(outcome, { ...outcome.result, changed: `${count}: ${nameFiles(recorded.files, RESULT_BYTES)}` });
}

export function undoText(files: ChangedFile[], isWhole: boolean): string {
  if (files.length === 0) return "";
  const how = isWhole ? "" : " It was not finished, so other files are still as they were.";
  return `[From Tandem, not the person] The person used Undo, which changed these files: ${nameFiles(files, UNDO_BYTES)}.${how} Commits and branches were not moved. Read a file again before you rely on it, and do not make the changes again unless asked.`;
}

/** For an MCP client, which hears only results: the undos since its last call. */
export function unheardUndos(items: readonly Item[]): string {
  const since = items.slice(items.findLastIndex(({ kind }) => kind === "tool") + 1);
  return since
    .filter((item): item is UndoItem => item.kind === "undo" && item.text !== "")
    .map(({ text }) => text)
    .join(" ");
}

export function withMessage(outcome: ToolOutcome, text: string): ToolOutcome {
  const { result } = outcome;
  if (!text || result.status === "interrupted") return outcome;
  // A list's message takes the place of the list.
  if ("terminals" in result) return { result: { ...result, message: text }, text: `${outcome.text}\n${text}` };
  return withResult(outcome, { ...result, message: [text, result.message].filter(Boolean).join(" ") });
}
