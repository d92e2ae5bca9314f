import { spellOut } from "../common/text.ts";
import type { ChangedFile, ChangeSummary } from "../protocol/changes.ts";
import type { Entry } from "./ledger.ts";
import type { Recorder } from "./recorder.ts";
import { historiesOf, impliedAmong, labelOf, rewind } from "./rewind.ts";
import { type Change, foldersAbove, isCovered, isSame, type Key, type LeftOut, textOf } from "./state.ts";

const NAMED_FILES = 5;
const MOVED_HEAD =
  "The agent made a commit or moved a branch. An undo restores files only, and leaves commits and branches as they are.";
const UNREPORTED =
  "Some of these changes came during the turn with no report from the agent. Tandem cannot tell them from your own.";

type Move = Omit<Change, "at">;
export type NetChange = Move & { isDoubtful: boolean };

/** What these entries come to for each path, without what others did in between. */
export async function netChanges({ objects }: Recorder, entries: Entry[]): Promise<NetChange[]> {
  const all: NetChange[] = [];
  for (const isDoubtful of [false, true]) {
    const moves: NetChange[] = [];
    for (const [key, history] of historiesOf(entries.filter(({ by }) => (by === "doubtful") === isDoubtful))) {
      const after = history.at(-1)?.after;
      if (!after || after.kind === "left-out") continue;
      const { state: before } = await rewind(history, after, objects);
      if (!isSame(before, after)) moves.push({ key, before, after, isDoubtful });
    }
    const isImplied = impliedAmong(moves);
    for (const move of moves.sort((a, b) => (a.key < b.key ? -1 : 1))) if (!isImplied(move)) all.push(move);
  }
  return all;
}

export async function listFiles(recorder: Recorder, entries: Entry[]): Promise<ChangedFile[]> {
  const changes = await netChanges(recorder, entries);
  const counts = await recorder.objects.countLines(changes);
  return changes.map((change, index) => ({
    key: change.key,
    path: labelOf(change),
    status: change.before.kind === "absent" ? "created" : change.after.kind === "absent" ? "deleted" : "changed",
    added: counts[index]?.added ?? 0,
    removed: counts[index]?.removed ?? 0,
    isDoubtful: change.isDoubtful,
  }));
}

export function summarise(files: ChangedFile[], notes: string[]): ChangeSummary {
  const sure = files.filter(({ isDoubtful }) => !isDoubtful);
  const sum = (field: "added" | "removed"): number => sure.reduce((total, file) => total + file[field], 0);
  return {
    files: sure.length,
    added: sum("added"),
    removed: sum("removed"),
    ...(files.length > sure.length && { doubtful: files.length - sure.length }),
    ...(notes.length > 0 && { notes }),
  };
}

export function firstFew(names: string[], count = NAMED_FILES): string {
  const more = names.length > count ? ` and ${(names.length - count).toLocaleString("en")} more` : "";
  return names.slice(0, count).join(", ") + more;
}

/** What an undo of these entries would not cover. */
export function notesOn({ limits }: Recorder, entries: Entry[], untouchable: Move[] = []): string[] {
  const reasons: Record<LeftOut["why"], string> = {
    ignored: "ignored",
    large: `over ${limits.fileBytes / 1024 / 1024} MB`,
    unreadable: "cannot be read",
    repository: "a repository's own data",
    private: "private",
    special: "not a regular file",
  };
  const uncovered = new Map<Key, string>();
  const sure = entries.filter(({ by }) => by !== "doubtful");
  for (const move of [...sure.flatMap(({ changes }) => changes), ...untouchable]) {
    if (isCovered(move) || foldersAbove(move.key).some((folder) => uncovered.has(folder))) continue;
    const state = move.before.kind === "left-out" ? move.before : move.after;
    if (state.kind === "left-out") uncovered.set(move.key, `${spellOut(textOf(move.key))} (${reasons[state.why]})`);
  }
  return [
    ...(uncovered.size > 0
      ? [`Left out of the checkpoints, so not undone: ${firstFew([...uncovered.values()])}.`]
      : []),
    ...(entries.some(({ movedHead }) => movedHead) ? [MOVED_HEAD] : []),
    ...(entries.some(({ by, changes }) => by === "unreported" && changes.length > 0) ? [UNREPORTED] : []),
  ];
}
