import type { CallRecord } from "../../access/caller.ts";
import { causeOf } from "../../changes/faults.ts";
import type { Entry } from "../../changes/ledger.ts";
import type { Recorder, Span } from "../../changes/recorder.ts";
import { headOf } from "../../changes/repository.ts";
import { listFiles, notesOn, summarise } from "../../changes/review.ts";
import { type Change, type Key, nextMoment } from "../../changes/state.ts";
import { unlessAborted } from "../../common/waiting.ts";
import type { AgentOffer } from "../../protocol/agents.ts";
import type { ChangedFile, ChangeSummary } from "../../protocol/changes.ts";
import type { ActionReport } from "../../protocol/conversations.ts";

/** The agent waits no longer than this for a checkpoint. */
const PATIENCE_MS = 15_000;
const TOO_SLOW = "the folder is still being read";
/** The protocol's kinds of tool that write nothing, and those that write only the files that they name. */
const HARMLESS = ["read", "search", "think", "fetch", "switch_mode"];
const NAMING = ["edit", "delete", "move"];

export interface RecordingDeps {
  conversationId: string;
  /** False once the conversation has been deleted. */
  isAlive(): boolean;
  /** Undefined in a folder that the agent cannot write. */
  recorder(): Promise<Recorder | undefined>;
  /** Puts a summary on a row that has already ended. */
  amendRow(rowId: string, changed: ChangeSummary): void;
  addSum(turnId: string, changed: ChangeSummary): void;
  /** False if the person has just been told this. */
  isNews(note: string): boolean;
}

export interface Recorded {
  changed: ChangeSummary;
  files: ChangedFile[];
}

/** Gives up waiting, not the work. */
async function patiently<T>(work: Promise<T>, signal?: AbortSignal): Promise<T | undefined> {
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<undefined>((resolve) => {
    timer = setTimeout(resolve, PATIENCE_MS, undefined);
  });
  const first = Promise.race([work, late]);
  return (signal ? unlessAborted(signal, () => first).catch(() => undefined) : first).finally(() =>
    clearTimeout(timer),
  );
}

function holding(fields: Omit<Span, "take" | "held">): Span & { held: Change[] } {
  const held: Change[] = [];
  const take = (changes: Change[]): void => {
    for (const change of changes) held.push(change);
  };
  return { ...fields, held, take };
}

/** Records what one turn's calls and actions change. Nothing in here fails: a fault becomes a note for the person. */
export class Recording {
  /** Of a turn in which the agent may write by itself. */
  private whole: { recorder: Recorder; span: Span & { held: Change[] }; head: string; by: Entry["by"] } | undefined;
  private readonly entries: Entry[] = [];
  /** The actions that have been allowed, and have not ended. */
  private readonly allowed = new Set<string>();
  private lastRecorder: Recorder | undefined;
  private firstHead: string | undefined;
  private fault: string | undefined;

  /** An MCP client's calls, and what an agent does between turns, belong to no turn. */
  constructor(
    readonly deps: RecordingDeps,
    private readonly turn?: string,
  ) {}

  /** Looks at the whole folder while the model thinks. An agent with a `reach` of its own has to wait for that. */
  async start(reach: AgentOffer["reach"] | undefined, signal: AbortSignal): Promise<void> {
    let isLate = false;
    const { conversationId } = this.deps;
    const look = async (): Promise<true> => {
      const recorder = await this.deps.recorder();
      await recorder?.exclusively(async () => {
        this.firstHead = headOf(recorder.folder);
        await recorder.checkpoint(true);
        if (!reach || isLate) return;
        const span = holding({ conversationId, kind: "turn" });
        const { take } = span;
        span.take = (changes, isContested) =>
          isContested
            ? this.tryToRecord(recorder, { row: this.turn ?? "", by: "doubtful", changes })
            : take(changes, false);
        // An agent that is known to report its writes did not make the rest: the person did.
        this.whole = {
          recorder,
          span,
          head: headOf(recorder.folder),
          by: reach === "unknown" ? "unreported" : "doubtful",
        };
        recorder.spans.add(span);
      });
      return true;
    };
    const looked = look().catch(causeOf);
    if (!reach) return;
    const outcome = await patiently(looked, signal);
    isLate = true;
    if (outcome !== true && !signal.aborted) this.fault = outcome ?? TOO_SLOW;
  }

  forCall(row: string, signal: AbortSignal): CallRecording {
    return new CallRecording(this, row, signal);
  }

  /** Before an action is allowed. What has changed so far is not its work, even in the file that it will edit. */
  async beforeAction({ id, category }: ActionReport, signal: AbortSignal): Promise<void> {
    const { whole, allowed } = this;
    if (!whole || HARMLESS.includes(category)) return;
    const look = async (): Promise<void> => {
      await whole.recorder.checkpoint();
      // Otherwise it may be the work of one that is under way.
      if (allowed.size === 0) this.recordUnclaimed();
    };
    await patiently(whole.recorder.exclusively(look).catch(causeOf), signal);
    allowed.add(id);
  }

  /** For an action that has ended. Its report may come after its writes, so it takes what has changed unclaimed. */
  async claim({ id, category, paths, edits }: ActionReport): Promise<ChangeSummary | undefined> {
    if (HARMLESS.includes(category)) return undefined;
    const wasAllowed = this.allowed.has(id);
    // Such an agent's other tools, a to-do list or a subagent, write nothing by themselves.
    if (this.whole?.by === "doubtful" && category === "other" && !wasAllowed) return undefined;
    const work = async (): Promise<ChangeSummary | undefined> => {
      const recorder = this.whole?.recorder ?? (await this.deps.recorder());
      return recorder?.exclusively(async () => {
        const span = this.whole?.span ?? holding({ conversationId: this.deps.conversationId, kind: "turn" });
        recorder.spans.add(span);
        await recorder.checkpoint().finally(() => span === this.whole?.span || recorder.spans.delete(span));
        const named = [...paths, ...edits.map(({ path }) => path)].map((path) => recorder.disk.keyFor(path));
        const isExact = NAMING.includes(category) && named.length > 0;
        const isIts = ({ key }: Change): boolean =>
          !isExact || named.some((name) => key === name || name.startsWith(`${key}/`) || key.startsWith(`${name}/`));
        const held = span.held.splice(0);
        for (const change of held) if (!isIts(change)) span.held.push(change);
        const changes = [...held.filter(isIts), ...(isExact ? leftOutAmong(recorder, named) : [])];
        // Between turns the last checkpoint may be old, and what has changed since then the person's.
        const entry = this.record(recorder, { row: id, by: this.whole || isExact ? "call" : "doubtful", changes });
        return entry && (await describe(recorder, [entry])).changed;
      });
    };
    return patiently(
      work()
        .catch((error: unknown) => this.noteOf(causeOf(error)))
        .finally(() => this.allowed.delete(id)),
    );
  }

  /** Adds the turn's sum to the transcript, if it changed anything. */
  async end(): Promise<void> {
    const { whole, turn = "" } = this;
    const recorder = whole?.recorder ?? this.lastRecorder;
    const sumUp = async (): Promise<ChangeSummary | undefined> => {
      if (!recorder) return undefined;
      if (whole) {
        await recorder.checkpoint().catch((error: unknown) => {
          this.fault = causeOf(error);
        });
        recorder.spans.delete(whole.span);
        this.recordUnclaimed(headOf(recorder.folder) !== whole.head);
        this.whole = undefined;
      } else if (this.firstHead !== undefined && !this.entries.some(({ movedHead }) => movedHead)) {
        // A commit may end after its call has returned, as behind a slow hook.
        const movedHead = headOf(recorder.folder) !== this.firstHead;
        this.tryToRecord(recorder, { row: turn, by: "call", changes: [], movedHead });
      }
      const { changed } = await describe(recorder, this.entries);
      // Its rows have said the rest.
      const hasOwnNotes = changed.notes && this.entries.some(({ row }) => row === turn);
      return changed.files > 0 || changed.doubtful || hasOwnNotes ? changed : undefined;
    };
    const finish = async (): Promise<void> => {
      const sum = await recorder?.exclusively(sumUp).catch((error: unknown) => {
        this.fault = causeOf(error);
      });
      const warning = this.fault === undefined ? undefined : this.noteOf(this.fault);
      const changed =
        sum && warning ? { ...sum, notes: [...(sum.notes ?? []), ...(warning.notes ?? [])] } : sum || warning;
      if (changed) this.deps.addSum(turn, changed);
    };
    await patiently(finish());
  }

  /** What no action has claimed by now is the turn's. */
  recordUnclaimed(movedHead = false): void {
    if (!this.whole) return;
    const { recorder, span, by } = this.whole;
    this.tryToRecord(recorder, { row: this.turn ?? "", by, changes: span.held.splice(0), movedHead });
  }

  record(recorder: Recorder, fields: Pick<Entry, "row" | "by" | "changes" | "movedHead">): Entry | undefined {
    if ((fields.changes.length === 0 && !fields.movedHead) || !this.deps.isAlive()) return undefined;
    const entry = recorder.record(this.deps.conversationId, { ...fields, turn: this.turn });
    this.entries.push(entry);
    this.lastRecorder = recorder;
    return entry;
  }

  /** For where there is no row to say that it failed. */
  tryToRecord(recorder: Recorder, fields: Pick<Entry, "row" | "by" | "changes" | "movedHead">): void {
    try {
      this.record(recorder, fields);
    } catch (error) {
      this.fault = causeOf(error);
    }
  }

  entriesOf(row: string): Entry[] {
    return this.entries.filter((entry) => entry.row === row);
  }

  noteOf(cause: string): ChangeSummary | undefined {
    const note = `Changes are not being recorded, and cannot be undone: ${cause}.`;
    return this.deps.isNews(note) ? summarise([], [note]) : undefined;
  }
}

async function describe(recorder: Recorder, entries: Entry[]): Promise<Recorded> {
  const files = await listFiles(recorder, entries);
  return { files, changed: summarise(files, notesOn(recorder, entries)) };
}

/** A write in an ignored folder is seen by no checkpoint, yet the person should know that it cannot be undone. */
function leftOutAmong(recorder: Recorder, keys: Key[]): Change[] {
  return keys.flatMap((key) => {
    const state = recorder.stateAt(key);
    return state.kind === "left-out" ? { key, before: state, after: state, at: nextMoment() } : [];
  });
}

type RunningCommand = Parameters<CallRecord["runsOn"]>[0];

/** One listener for a command, however many calls wait on it. */
const ends = new WeakMap<RunningCommand, Promise<void>>();

function endOf(command: RunningCommand): Promise<void> {
  const end = ends.get(command) ?? new Promise((resolve) => command.once("ended", () => resolve()));
  ends.set(command, end);
  return end;
}

/** The checkpoints around one tool call. */
export class CallRecording implements CallRecord {
  private open: { recorder: Recorder; span: Span & { held: Change[] }; head: string } | undefined;
  private commandEnd: Promise<void> | undefined;
  private fault: string | undefined;

  constructor(
    private readonly recording: Recording,
    private readonly row: string,
    private readonly signal: AbortSignal,
  ) {}

  async begin(path?: string): Promise<undefined> {
    const { recording } = this;
    let isLate = false;
    const look = async (): Promise<true> => {
      const recorder = await recording.deps.recorder();
      await recorder?.exclusively(async () => {
        // A card may be shown a second time, and then nothing was typed after the first.
        if (this.open) recorder.spans.delete(this.open.span);
        this.open = undefined;
        await recorder.checkpoint();
        if (isLate) return;
        recording.recordUnclaimed();
        const only = path && recorder.disk.keyFor(path);
        const span = holding({ conversationId: recording.deps.conversationId, kind: "call", only });
        this.open = { recorder, span, head: headOf(recorder.folder) };
        recorder.spans.add(span);
      });
      return true;
    };
    const outcome = await patiently(look().catch(causeOf), this.signal);
    isLate = true;
    this.fault = outcome === true || this.signal.aborted ? undefined : (outcome ?? TOO_SLOW);
  }

  runsOn(command: RunningCommand): void {
    if (this.open) this.commandEnd = endOf(command);
  }

  /** As the call returns. If it typed and wrote nothing after all, what has changed is somebody else's. */
  async finish(hasActed: boolean): Promise<Recorded | undefined> {
    const { open, recording } = this;
    const warning = (cause: string): Recorded | undefined => {
      const changed = recording.noteOf(cause);
      return changed && { changed, files: [] };
    };
    if (!open) return this.fault !== undefined && hasActed ? warning(this.fault) : undefined;
    if (!hasActed) return void open.recorder.spans.delete(open.span);
    const closed = open.recorder.exclusively(() => this.close(open)).catch((error: unknown) => warning(causeOf(error)));
    const inTime = await patiently(closed.then((recorded) => ({ recorded })));
    if (!inTime) void closed.then((recorded) => recorded && recording.deps.amendRow(this.row, recorded.changed));
    return inTime?.recorded;
  }

  private async close({ recorder, span, head }: NonNullable<CallRecording["open"]>): Promise<Recorded | undefined> {
    let end = this.commandEnd;
    try {
      await recorder.checkpoint();
    } catch (error) {
      // The next checkpoint that succeeds still shows what it did, though no longer apart from what others did.
      end ??= new Promise(() => {});
      this.fault = causeOf(error);
      throw error;
    } finally {
      recorder.spans.delete(span);
      if (end) this.follow(recorder, end);
    }
    const changes = [...span.held, ...leftOutAmong(recorder, span.only === undefined ? [] : [span.only])];
    const movedHead = span.only === undefined && headOf(recorder.folder) !== head;
    const entry = this.recording.record(recorder, { row: this.row, by: "call", changes, movedHead });
    return entry && describe(recorder, [entry]);
  }

  /** What changes from now until `end` is listed with the row, as doubtful. */
  private follow(recorder: Recorder, end: Promise<void>): void {
    const { recording, row } = this;
    const amend = async (): Promise<void> =>
      recording.deps.amendRow(row, (await describe(recorder, recording.entriesOf(row))).changed);
    const span: Span = {
      conversationId: recording.deps.conversationId,
      kind: "running-on",
      take: (changes) => {
        if (this.fault !== undefined && !this.commandEnd) recorder.spans.delete(span);
        recording.tryToRecord(recorder, { row, by: "doubtful", changes });
        recorder.exclusively(amend).catch(causeOf);
      },
    };
    recorder.spans.add(span);
    const last = async (): Promise<void> => {
      if (recorder.spans.has(span)) await recorder.checkpoint().finally(() => recorder.spans.delete(span));
    };
    end.then(() => recorder.exclusively(last)).catch(causeOf);
  }
}
