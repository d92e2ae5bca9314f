import { createHash } from "node:crypto";
import type { UndoStep } from "../protocol/changes.ts";
import type { GitObjects } from "./git-objects.ts";
import type { Entry } from "./ledger.ts";
import { type Change, foldersAbove, isSame, type Key, type State, textOf } from "./state.ts";

/** By path, oldest first. Changes with nothing between them are joined, so each gap is somebody else's work. */
export function historiesOf(entries: Entry[]): Map<Key, Change[]> {
  const histories = new Map<Key, Change[]>();
  for (const change of entries.flatMap(({ changes }) => changes).sort((a, b) => a.at - b.at)) {
    // Nothing is known of what was there, so there is no way back.
    if (change.before.kind === "left-out") {
      const last = histories.get(change.key)?.at(-1);
      if (last?.after.kind === "left-out") last.after = change.after;
      continue;
    }
    const history = histories.get(change.key) ?? [];
    const last = history.at(-1);
    if (last && isSame(last.after, change.before)) last.after = change.after;
    else history.push({ ...change });
    histories.set(change.key, history);
  }
  return histories;
}

/** `now` without one change, or undefined if a later one stands in the way. */
async function without({ before, after }: Change, now: State, objects: GitObjects): Promise<State | undefined> {
  if (isSame(now, after)) return before;
  if (isSame(now, before) || isSame(before, after)) return now;
  // Somebody has set its mode since, or has made it again.
  if (now.kind === "folder" && (before.kind === "folder" || before.kind === "absent")) return now;
  if (now.kind !== "file" || before.kind !== "file" || after.kind !== "file") return undefined;
  const mode = now.mode === after.mode ? before.mode : now.mode;
  if (now.oid === after.oid) return { ...before, mode };
  if (now.oid === before.oid || before.oid === after.oid) return { ...now, mode };
  const merged = await objects.merge(now, after, before);
  return merged && { kind: "file", ...merged, mode };
}

/** `now` without a history's changes and with everybody else's. If they clash, it is the state before the first. */
export async function rewind(
  history: Change[],
  now: State,
  objects: GitObjects,
): Promise<{ state: State; clashes: boolean }> {
  let state = now;
  for (const change of history.toReversed()) {
    const earlier = await without(change, state, objects);
    if (!earlier) return { state: history[0]?.before ?? now, clashes: true };
    state = earlier;
  }
  return { state, clashes: false };
}

type Move = Omit<Change, "at">;

/** Whether it is a folder that comes or goes with the files in it, and so needs no mention of its own. */
export function impliedAmong(moves: Move[]): (move: Move) => boolean {
  const holders = new Set(moves.flatMap(({ key }) => foldersAbove(key)));
  return ({ key, before, after }) => holders.has(key) && [before.kind, after.kind].sort().join() === "absent,folder";
}

export function labelOf({ key, before, after }: Move): string {
  const isFolder = [before, after].every(({ kind }) => kind === "folder" || kind === "absent");
  return textOf(key) + (isFolder ? "/" : "");
}

/** `before` is the present, and `after` what the undo would leave. */
export type PlannedStep = UndoStep & Move;

export interface Plan {
  steps: PlannedStep[];
  /** Done along with any chosen step below them. */
  folders: PlannedStep[];
  /** No checkpoint holds what they are now, so they are not touched. */
  untouchable: Move[];
}

function effectOf(now: State, target: State, first: State | undefined, clashes: boolean): UndoStep["effect"] {
  if (clashes) return "overwrite";
  if (target.kind === "absent") return "delete";
  if (now.kind === "absent") return "recreate";
  return first && isSame(first, target) ? "restore" : "merge";
}

/** What it takes to undo these entries. A file with doubtful changes has a second step, which takes those back too. */
export async function planUndo(entries: Entry[], stateAt: (key: Key) => State, objects: GitObjects): Promise<Plan> {
  const sure = historiesOf(entries.filter(({ by }) => by !== "doubtful"));
  const keysBy = (who: Entry["by"]): Set<Key> =>
    new Set(entries.flatMap(({ by, changes }) => (by === who ? changes.map(({ key }) => key) : [])));
  const [doubted, unreported] = [keysBy("doubtful"), keysBy("unreported")];
  const all: PlannedStep[] = [];
  const untouchable: Move[] = [];
  for (const [key, whole] of historiesOf(entries)) {
    const now = stateAt(key);
    if (now.kind === "left-out") {
      untouchable.push({ key, before: now, after: now });
      continue;
    }
    let reached: State = now;
    for (const isDoubtful of doubted.has(key) ? [false, true] : [false]) {
      const history = isDoubtful ? whole : (sure.get(key) ?? []);
      const { state, clashes } = await rewind(history, now, objects);
      if (isSame(state, now) || isSame(state, reached)) continue;
      reached = state;
      const move = { key, before: now, after: state };
      const id = createHash("sha256").update(JSON.stringify([key, isDoubtful, versionOf(now), versionOf(state)]));
      const effect = effectOf(now, state, history[0]?.before, clashes);
      all.push({
        ...move,
        id: id.digest("base64url").slice(0, 16),
        path: labelOf(move),
        effect,
        isDoubtful,
        isUnreported: unreported.has(key),
      });
    }
  }
  const isImplied = impliedAmong(all);
  const steps = all.filter((step) => !isImplied(step)).sort((a, b) => (a.key < b.key ? -1 : Number(a.key > b.key)));
  return { steps, folders: all.filter(isImplied), untouchable };
}

function versionOf(state: State): string {
  return [state.kind, "oid" in state && state.oid, "mode" in state && state.mode].join();
}

/** The moves for the chosen steps, one for each path. */
export function movesFor({ folders }: Plan, chosen: PlannedStep[]): Move[] {
  const holders = new Set(chosen.flatMap(({ key }) => foldersAbove(key)));
  // A doubtful step comes after the other one of its path, and includes it.
  const steps = [...folders.filter(({ key }) => holders.has(key)), ...chosen];
  return [...new Map(steps.map(({ key, before, after }) => [key, { key, before, after }])).values()];
}
