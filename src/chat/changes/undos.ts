import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { describeChange } from "../../access/access.ts";
import type { Checkpoints } from "../../changes/checkpoints.ts";
import { causeOf } from "../../changes/faults.ts";
import type { Entry } from "../../changes/ledger.ts";
import type { Recorder } from "../../changes/recorder.ts";
import { firstFew, listFiles, netChanges, notesOn, summarise } from "../../changes/review.ts";
import { historiesOf, labelOf } from "../../changes/rewind.ts";
import { foldersAbove, hasContent, isSame, type State, textOf } from "../../changes/state.ts";
import { carryOut, interruptedUndoIn, prepareUndo, recover, reversed, type UndoName } from "../../changes/undo.ts";
import { Problem } from "../../common/problem.ts";
import { spellOut } from "../../common/text.ts";
import { decodeText } from "../../encodings/text-encoding.ts";
import type { CallInput } from "../../protocol/calls.ts";
import type { ChangedFile, ChangeOutputs, ChangeScope, Review, UndoItem, UndoPreview } from "../../protocol/changes.ts";
import { MAX_FILE_BYTES } from "../../protocol/limits.ts";
import type { Conversations } from "../conversations.ts";
import type { Changes } from "./changes.ts";
import { undoText } from "./wording.ts";

const EXPIRED = "These changes are no longer kept: the oldest give way when a folder's checkpoints reach their cap.";
const KILLED = "Tandem quit before it had restored every file.";

interface UndoDeps {
  checkpoints: Checkpoints;
  changes: Changes;
  conversations: Conversations;
  isWorking(conversationId: string): boolean;
}

interface Request {
  conversationId: string;
  scope: ChangeScope;
  key?: string;
}

/** The person's review of an agent's changes, and their undo. */
export class Undos {
  constructor(private readonly deps: UndoDeps) {}

  async review(request: Request): Promise<Review> {
    const review = await this.using(request, "The changes cannot be shown", async (recorder, read) => {
      const entries = read();
      return {
        folder: recorder.folder,
        files: await listFiles(recorder, entries),
        notes: [...notesOn(recorder, entries), ...this.otherFolders(request, recorder)],
      };
    });
    return review ?? { folder: "", files: [], notes: [] };
  }

  async view({ isDoubtful, ...request }: CallInput<"viewChange">): Promise<ChangeOutputs["viewChange"]> {
    const found = await this.using(request, "The change cannot be shown", async (recorder, read) => {
      const changes = await netChanges(recorder, read());
      const change = changes.find((one) => one.key === request.key && one.isDoubtful === isDoubtful);
      if (!change) return undefined;
      const sides: (Buffer | undefined)[] = [];
      for (const state of [change.before, change.after])
        sides.push(hasContent(state) ? (await recorder.objects.read(state))[0] : undefined);
      return { ...change, sides, path: join(recorder.folder, textOf(change.key)) };
    });
    return found ? viewOf(found.path, found.before, found.after, found.sides) : { note: "It is as it was before." };
  }

  async preview(request: Request): Promise<UndoPreview> {
    const preview = await this.using(request, "Nothing can be restored", async (recorder, read) => {
      const { steps, untouchable, entries } = await prepareUndo(recorder, read);
      return {
        steps: steps.map(({ key: _key, before: _before, after: _after, ...step }) => step),
        notes: [...notesOn(recorder, entries, untouchable), ...this.otherFolders(request, recorder)],
      };
    });
    return preview ?? { steps: [], notes: [] };
  }

  async undo({ stepIds, ...request }: CallInput<"undoChanges">): Promise<ChangeOutputs["undoChanges"]> {
    const { conversations, isWorking } = this.deps;
    const { conversationId, scope } = request;
    const item = { kind: "undo", id: randomUUID(), title: this.titleOf(request), text: "" } as const;
    const isWhole = await this.using(request, "Nothing was restored", async (recorder, read) => {
      const plan = await prepareUndo(recorder, read);
      if (isWorking(conversationId)) throw new Problem("the agent is working. Stop it, or wait for it to finish");
      const start = (): void => {
        const transcript = conversations.transcript(conversationId);
        const earlier = scope.kind === "conversation" ? undefined : this.undoItem(conversationId, scope.id);
        if (earlier?.status === "partial" && !request.key) transcript.put({ ...earlier, status: "continued" });
        transcript.put({ ...item, status: "running", changed: summarise([], []) });
      };
      const { done, failures } = await carryOut(recorder, plan, stepIds, { conversationId, undoId: item.id }, start);
      const named = [...failures].map(([key, cause]) => `${spellOut(textOf(key))} (${cause})`);
      await this.conclude(
        conversationId,
        recorder,
        done,
        named.length > 0 ? `Not restored: ${firstFew(named)}.` : undefined,
      );
      return failures.size === 0;
    });
    return { isWhole: isWhole ?? false };
  }

  /**
   * At the start: settles each undo that a kill cut short, and sums up each turn that it did.
   * Their rows are in place when this returns, ahead of any new turn, and are filled in later.
   */
  recover(interruptedIds: string[]): void {
    const { checkpoints, conversations } = this.deps;
    for (const name of checkpoints.stores.flatMap((home) => interruptedUndoIn(home) ?? []))
      if (conversations.canLoad(name.conversationId)) this.settleUndo(name).catch(causeOf);
    for (const id of interruptedIds) if (conversations.canLoad(id)) this.sumUpLastTurn(id).catch(causeOf);
  }

  private async settleUndo(name: UndoName): Promise<void> {
    const { conversationId, undoId } = name;
    const item = this.undoItem(conversationId, undoId);
    if (item?.status !== "running") return;
    const transcript = this.deps.conversations.transcript(conversationId);
    transcript.put({ ...item, status: "partial", changed: summarise([], [KILLED]) });
    await this.using({ conversationId, scope: { kind: "row", id: undoId } }, KILLED, async (recorder) =>
      this.conclude(conversationId, recorder, await recover(recorder, name), KILLED),
    );
  }

  private async sumUpLastTurn(conversationId: string): Promise<void> {
    const { checkpoints, changes, conversations } = this.deps;
    const { items } = conversations.transcript(conversationId);
    const entries = checkpoints.entriesOf(conversationId).filter(({ by }) => by === "call" || by === "unreported");
    const id = entries.at(-1)?.turn;
    if (!id || items.some((item) => item.id === id)) return;
    const histories = [...historiesOf(entries.filter(({ turn }) => turn === id)).values()];
    const files = histories.filter((history) => history.some(({ before, after }) => !isSame(before, after))).length;
    if (files === 0) return;
    changes.addSum(conversationId, id, { files, added: 0, removed: 0 });
    const review = await this.review({ conversationId, scope: { kind: "turn", id } });
    changes.addSum(conversationId, id, summarise(review.files, review.notes));
  }

  private async conclude(conversationId: string, recorder: Recorder, done: Entry, fault?: string): Promise<void> {
    // Counting lines takes room on the disk.
    const files = await listFiles(recorder, [done]).catch(() =>
      done.changes.map((change): ChangedFile => {
        return { key: change.key, path: labelOf(change), status: "changed", added: 0, removed: 0, isDoubtful: false };
      }),
    );
    const item = this.undoItem(conversationId, done.row);
    if (!item) return;
    this.deps.conversations.transcript(conversationId).put({
      ...item,
      status: fault ? "partial" : "done",
      changed: summarise(files, fault ? [fault] : []),
      text: undoText(files, !fault),
    });
  }

  private undoItem(conversationId: string, id: string): UndoItem | undefined {
    const item = this.deps.conversations.transcript(conversationId).items.findLast((one) => one.id === id);
    return item?.kind === "undo" ? item : undefined;
  }

  private titleOf({ conversationId, scope, key }: Request): string {
    if (key !== undefined) return `Reverted ${spellOut(textOf(key))}`;
    if (scope.kind === "row") return this.undoItem(conversationId, scope.id) ? "Took back an undo" : "Undid a step";
    return {
      turn: "Undid a turn",
      since: "Undid the changes since a message",
      rest: "Finished an undo",
      conversation: "Undid the conversation's changes",
    }[scope.kind];
  }

  /** Runs `task` on the folder that the scope was last at work in. Undefined if nothing is recorded for it. */
  private async using<T>(
    request: Request,
    failure: string,
    task: (recorder: Recorder, read: () => Entry[]) => Promise<T>,
  ): Promise<T | undefined> {
    const { checkpoints, changes } = this.deps;
    const { conversationId, scope, key } = request;
    const select = this.selector(request);
    const folder = select(checkpoints.entriesOf(conversationId)).at(-1)?.folder;
    if (folder === undefined && "id" in scope && scope.kind !== "since") throw new Problem(EXPIRED);
    if (folder === undefined) return undefined;
    const wanted = new Set(key === undefined ? [] : [key, ...foldersAbove(key)]);
    const narrow = (entry: Entry): Entry =>
      key === undefined ? entry : { ...entry, changes: entry.changes.filter((change) => wanted.has(change.key)) };
    try {
      const recorder = await changes.recorderFor(conversationId, folder);
      return await recorder.exclusively(() =>
        task(recorder, () => select(recorder.ledger.read(conversationId)).map(narrow)),
      );
    } catch (error) {
      throw new Problem(`${failure}: ${causeOf(error)}.`);
    }
  }

  /** After a change of folder a scope can span several, and only one is dealt with at a time. */
  private otherFolders(request: Request, { folder }: Recorder): string[] {
    const entries = this.selector(request)(this.deps.checkpoints.entriesOf(request.conversationId));
    const others = [...new Set(entries.map((entry) => entry.folder))].filter((one) => one !== folder);
    return others.map((one) => `The changes in ${spellOut(one)} are not included. Their own turns show and undo them.`);
  }

  private selector({ conversationId, scope }: Request): (entries: Entry[]) => Entry[] {
    const { items } = this.deps.conversations.transcript(conversationId);
    const happened = (entries: Entry[]): Entry[] => {
      // An undo's plan stands in if what it did could not be recorded.
      const concluded = new Set(entries.filter(({ by }) => by === "undo").map(({ row }) => row));
      return entries.filter(({ by, row }) => by !== "plan" || !concluded.has(row));
    };
    switch (scope.kind) {
      case "conversation":
        return happened;
      case "turn":
        return (entries) => entries.filter(({ turn }) => turn === scope.id);
      case "row":
        return (entries) => entries.filter(({ row, by }) => row === scope.id && by !== "undo");
      case "rest":
        return (entries) => entries.filter(({ row, by }) => row === scope.id && by === "plan").map(reversed);
      case "since": {
        const start = items.findIndex(({ id }) => id === scope.id);
        const later = new Set(start < 0 ? [] : items.slice(start).map(({ id }) => id));
        return (entries) => happened(entries).filter(({ row }) => later.has(row));
      }
    }
  }
}

function describeKind(state: State): string {
  return state.kind === "link" ? "symlink" : state.kind;
}

async function viewOf(
  path: string,
  before: State,
  after: State,
  sides: (Buffer | undefined)[],
): Promise<ChangeOutputs["viewChange"]> {
  const notes: string[] = [];
  if (before.kind === "absent" || after.kind === "absent" || before.kind === after.kind) {
    if ([before.kind, after.kind].includes("link")) notes.push("A symlink. The line is its target.");
    if ([before.kind, after.kind].includes("folder")) notes.push("A folder.");
    if ("mode" in before && "mode" in after && before.mode !== after.mode)
      notes.push(`Its mode went from ${before.mode.toString(8)} to ${after.mode.toString(8)}.`);
  } else notes.push(`It was a ${describeKind(before)}, and became a ${describeKind(after)}.`);
  if (!sides.some(Boolean)) return { note: notes.join(" ") };
  const isLarge = sides.some((bytes) => bytes && bytes.length > MAX_FILE_BYTES);
  const texts = isLarge ? [] : await Promise.all(sides.map(async (bytes) => bytes && (await decodeText(bytes))?.text));
  if (sides.some((bytes, index) => bytes && texts[index] === undefined)) {
    const sizes = sides.map((bytes) => (bytes ? `${bytes.length.toLocaleString("en")} bytes` : "none"));
    notes.push(`${isLarge ? "Too large to show" : "A binary file"}. Before: ${sizes[0]}. After: ${sizes[1]}.`);
    return { note: notes.join(" ") };
  }
  const change = await describeChange(path, texts[0], texts[1] ?? "");
  const [old, fresh] = sides;
  if (old && fresh && !old.equals(fresh) && change.added + change.removed === 0)
    notes.push("Only its line endings or its encoding changed.");
  return { change, ...(notes.length > 0 && { note: notes.join(" ") }) };
}
