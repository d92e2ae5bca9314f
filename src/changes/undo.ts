import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { attempt, Problem } from "../common/problem.ts";
import { causeOf } from "./faults.ts";
import type { Entry } from "./ledger.ts";
import type { Recorder } from "./recorder.ts";
import { Restore } from "./restore.ts";
import { movesFor, type Plan, planUndo } from "./rewind.ts";
import { type Change, isCovered, isSame, type Key, nextMoment } from "./state.ts";

// All of these are called within `recorder.exclusively`.

/** Is there while files are being restored, so the next start knows of a kill. */
const MARKER = "restoring.json";

export interface UndoName {
  conversationId: string;
  undoId: string;
}

export interface UndoOutcome {
  done: Entry;
  /** By path, why it was not restored. */
  failures: Map<Key, string>;
}

async function lookAtAll(recorder: Recorder, entries: Entry[]): Promise<void> {
  // They may have been ignored since, and a restart forgets that they were covered.
  recorder.scanner.cover(entries.flatMap(({ changes }) => changes.filter(isCovered).map(({ key }) => key)));
  await recorder.checkpoint(true);
}

/** `read` gives the entries, which the checkpoint may add to. */
export async function prepareUndo(recorder: Recorder, read: () => Entry[]): Promise<Plan & { entries: Entry[] }> {
  await lookAtAll(recorder, read());
  const entries = read();
  return { ...(await planUndo(entries, (key) => recorder.stateAt(key), recorder.objects)), entries };
}

/** What it will do is recorded before any file is touched, so that it can be finished or taken back from any point. */
export async function carryOut(
  recorder: Recorder,
  plan: Plan,
  stepIds: string[],
  name: UndoName,
  onStart: () => void,
): Promise<UndoOutcome> {
  const wanted = new Set(stepIds);
  const chosen = plan.steps.filter(({ id }) => wanted.has(id));
  if (chosen.length < wanted.size) throw new Problem("a file has changed since the preview. Look at it again");
  const at = nextMoment();
  const changes = movesFor(plan, chosen).map((move) => ({ ...move, at }));
  recorder.record(name.conversationId, { row: name.undoId, by: "plan", changes });
  writeFileSync(join(recorder.home, MARKER), JSON.stringify(name));
  onStart();
  const restore = new Restore(recorder.disk, recorder.objects, name.undoId);
  await restore.run(changes);
  const { failures, kept } = restore;
  // Otherwise a conversation that is at work in this folder would take them for its own.
  await recorder.checkpoint(false, new Set(changes.map(({ key }) => key))).catch(causeOf);
  const made = changes.filter(({ key }) => !failures.has(key) && !kept.has(key));
  return { done: conclude(recorder, name, made), failures };
}

function conclude(recorder: Recorder, { conversationId, undoId }: UndoName, changes: Change[]): Entry {
  const fields = { row: undoId, by: "undo" as const, changes };
  // On a full disk the plan is enough to take it back by.
  const entry = attempt(() => recorder.record(conversationId, fields));
  rmSync(join(recorder.home, MARKER), { force: true });
  return entry ?? { ...fields, folder: recorder.folder, at: nextMoment() };
}

export function interruptedUndoIn(home: string): UndoName | undefined {
  return attempt(() => JSON.parse(readFileSync(join(home, MARKER), "utf8")));
}

/** Finds out how far an undo got before a kill. */
export async function recover(recorder: Recorder, name: UndoName): Promise<Entry> {
  const plans = recorder.ledger.read(name.conversationId).filter(({ row, by }) => row === name.undoId && by === "plan");
  const planned = plans.flatMap(({ changes }) => changes);
  new Restore(recorder.disk, recorder.objects, name.undoId).removeTemporaries(planned);
  await lookAtAll(recorder, plans);
  const made = planned.filter(({ key, after }) => isSame(recorder.stateAt(key), after));
  return conclude(recorder, name, made);
}

/** An undo's plan the other way round. To undo that is to finish it. */
export function reversed(plan: Entry): Entry {
  return {
    ...plan,
    changes: plan.changes.map((change) => ({ ...change, before: change.after, after: change.before })),
  };
}
