import { z } from "zod";
import type { FileChange } from "./files.ts";

/** What a row or a turn did to the conversation's folder. */
export interface ChangeSummary {
  files: number;
  added: number;
  removed: number;
  /** How many files changed meanwhile that may not be the agent's work. */
  doubtful?: number;
  /** What an undo would not cover, each as a sentence. */
  notes?: string[];
}

export function hasFiles(changed: ChangeSummary | undefined): changed is ChangeSummary {
  return Boolean(changed?.files || changed?.doubtful);
}

/** The sum at the end of a turn. Its id is the turn's. */
export interface TurnChangesItem {
  kind: "changes";
  id: string;
  /** Empty: the model has had it with each result. */
  text: string;
  changed: ChangeSummary;
}

export interface UndoItem {
  kind: "undo";
  id: string;
  title: string;
  /** "partial" can be finished, or taken back. Once the rest has had an undo of its own, it is "continued". */
  status: "running" | "done" | "partial" | "continued";
  changed: ChangeSummary;
  /** Exactly what the model gets. */
  text: string;
}

const id = z.string().max(100);
const scope = z.discriminatedUnion("kind", [
  /** "since" is all after a message, and "rest" is what a partial undo has left to do. */
  z.object({ kind: z.enum(["row", "turn", "since", "rest"]), id }),
  z.object({ kind: z.literal("conversation") }),
]);
export type ChangeScope = z.output<typeof scope>;

const inScope = z.object({ conversationId: id, scope });
const key = z.string().max(16_384);

export const CHANGE_INPUTS = {
  reviewChanges: inScope,
  viewChange: inScope.extend({ key, isDoubtful: z.boolean() }),
  /** With a key, only that file. */
  previewUndo: inScope.extend({ key: key.optional() }),
  /** `stepIds` are from the preview. One is void if its file has changed since. */
  undoChanges: inScope.extend({ key: key.optional(), stepIds: z.array(id).min(1) }),
};

export interface ChangedFile {
  /** Names it exactly, whatever bytes its name has. */
  key: string;
  /** Within the folder, for reading. A folder's ends in a slash. */
  path: string;
  status: "created" | "changed" | "deleted";
  added: number;
  removed: number;
  /** It changed while no call of the agent's was under way. */
  isDoubtful: boolean;
}

export interface Review {
  folder: string;
  files: ChangedFile[];
  notes: string[];
}

/** One thing that an undo can do to one file. */
export interface UndoStep {
  id: string;
  path: string;
  /** "merge" keeps a later change. "overwrite" cannot, so the person has to choose it. */
  effect: "restore" | "recreate" | "delete" | "merge" | "overwrite";
  isDoubtful: boolean;
  /** It changed during the turn of an agent that writes by itself, with no report from that agent. */
  isUnreported: boolean;
}

export interface UndoPreview {
  steps: UndoStep[];
  notes: string[];
}

export interface ChangeOutputs {
  reviewChanges: Review;
  /** The note says what lines cannot, such as a change of mode. */
  viewChange: { change?: FileChange; note?: string };
  previewUndo: UndoPreview;
  undoChanges: { isWhole: boolean };
}
