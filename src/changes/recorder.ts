import { Queues } from "../common/queues.ts";
import { Disk } from "./disk.ts";
import { causeOf } from "./faults.ts";
import { GitObjects } from "./git-objects.ts";
import { type Entry, Ledger } from "./ledger.ts";
import { type Limits, PastLimits, Scanner } from "./scanner.ts";
import { ABSENT, type Change, hasContent, type Key, nextMoment, type State } from "./state.ts";
import { addOids, stateAt } from "./tree.ts";

/** A folder past the limits is not counted again for every command. */
const RECOUNT_MS = 60_000;
/** The store is measured each time that this share of its cap may have been added. */
const MEASURED_SHARE = 1 / 16;
/** Trimming goes this far below the cap, so that it is seldom needed. */
const TRIMMED_SHARE = 3 / 4;

/** Where there are no turns, the whole folder is looked at again this often, for the writes that no watch reports. */
const WHOLE_LOOK_MS = 5 * 60 * 1000;
/** Long enough for the window to draw its answer to a key, and about half the time until a quick typist's next. */
const KEY_REST_MS = 60;

/** A stretch of time in which changes are put down to a conversation. */
export interface Span {
  conversationId: string;
  /** A tool call; the whole turn of an agent that acts by itself; or a command that runs on after its call. */
  kind: "call" | "turn" | "running-on";
  /** The one file that the call writes. */
  only?: Key;
  /** What it has taken and not yet recorded. */
  held?: Change[];
  /** `isContested` if another conversation's call was under way. */
  take(changes: Change[], isContested: boolean): void;
}

export interface RecorderOptions {
  /** A real path. */
  folder: string;
  /** Where its checkpoints are kept. */
  home: string;
  /** Paths that are never read. */
  hidden: string[];
  findGit(): Promise<string>;
  limits: Limits;
}

/** Something new that is ignored, or a socket, costs nobody any work. */
function matters({ before, after }: Change): boolean {
  const isNoise = (state: State): boolean => state.kind === "left-out" && ["special", "private"].includes(state.why);
  if (before.kind !== "absent") return !isNoise(before) || after.kind === "file";
  return after.kind !== "left-out" || after.why === "large" || after.why === "unreadable";
}

/** The checkpoints of one folder, which its conversations share, and the decision on whose each change is. */
export class Recorder {
  readonly folder: string;
  readonly home: string;
  readonly disk: Disk;
  readonly objects: GitObjects;
  readonly ledger: Ledger;
  readonly limits: Limits;
  readonly scanner: Scanner;
  /** Oldest first. */
  readonly spans = new Set<Span>();
  /** When every folder was last looked at, on `performance.now()`'s clock. */
  private wholeLookAt = Number.NEGATIVE_INFINITY;
  /** Tasks that somebody waits for. */
  private neededTasks = 0;
  private readonly queue = new Queues();
  private readonly findGit: RecorderOptions["findGit"];
  private pastLimits: PastLimits | undefined;
  private measuredAtBytes = Number.NEGATIVE_INFINITY;

  constructor({ folder, home, hidden, findGit, limits }: RecorderOptions) {
    this.folder = folder;
    this.home = home;
    this.limits = limits;
    this.findGit = findGit;
    this.disk = new Disk(folder);
    this.objects = new GitObjects(home, findGit);
    this.ledger = new Ledger(home);
    this.scanner = new Scanner(this.disk, this.objects, hidden, limits);
  }

  /** Whatever takes a checkpoint or uses the store runs in here, one task at a time. */
  exclusively<T>(task: () => Promise<T>): Promise<T> {
    this.neededTasks++;
    this.scanner.restsUntil = 0;
    return this.queue.add("", task).finally(() => this.neededTasks--);
  }

  /** Looks at the whole folder ahead of need, unless that was done lately. */
  lookAhead(): Promise<void> {
    return this.queue.add("", async () => {
      if (performance.now() - this.wholeLookAt > WHOLE_LOOK_MS) await this.checkpoint(true);
    });
  }

  /** While nobody waits for it, a look leaves the processor to the key that the person has just typed. */
  giveWay(): void {
    if (this.neededTasks === 0) this.scanner.restsUntil = performance.now() + KEY_REST_MS;
  }

  /** Hands what has changed to the open spans, apart from the paths in `own`. */
  async checkpoint(isWhole = false, own?: Set<Key>): Promise<void> {
    if (this.pastLimits && !isWhole && performance.now() - this.wholeLookAt < RECOUNT_MS) throw this.pastLimits;
    if (isWhole || this.pastLimits || !this.scanner.root) this.wholeLookAt = performance.now();
    this.pastLimits = undefined;
    await this.findGit();
    const changes = await this.scanner.scan(isWhole).catch((error: unknown) => {
      if (error instanceof PastLimits) this.pastLimits = error;
      throw error;
    });
    this.handOut(changes.filter((change) => matters(change) && !own?.has(change.key)));
  }

  /** In the latest checkpoint. */
  stateAt(key: Key): State {
    return this.scanner.root ? stateAt(this.scanner.root, key) : ABSENT;
  }

  record(conversationId: string, fields: Omit<Entry, "folder" | "at">): Entry {
    const entry = { folder: this.folder, at: nextMoment(), ...fields };
    this.ledger.add(conversationId, entry);
    if (this.scanner.bytesAdded - this.measuredAtBytes > this.limits.storeBytes * MEASURED_SHARE) {
      this.measuredAtBytes = this.scanner.bytesAdded;
      // On a full disk it is tried again later, and the checkpoints say what is wrong.
      this.exclusively(() => this.keepToCap()).catch(causeOf);
    }
    return entry;
  }

  /** Deletes the contents that no entry names and that the folder no longer has. */
  async collectGarbage(): Promise<void> {
    const oids = new Set<string>();
    if (this.scanner.root) addOids(this.scanner.root, oids);
    const recorded = this.ledger.conversationIds.flatMap((id) =>
      this.ledger.read(id).flatMap(({ changes }) => changes),
    );
    const held = [...this.spans].flatMap((span) => span.held ?? []);
    for (const { before, after } of [...recorded, ...held])
      for (const state of [before, after]) if (hasContent(state)) oids.add(state.oid);
    await this.objects.keepOnly(oids);
  }

  /** The oldest turns go first, each one whole. */
  private async keepToCap(): Promise<void> {
    const { ledger, objects, limits } = this;
    if ((await objects.sizeInBytes()) <= limits.storeBytes) return;
    for (;;) {
      await this.collectGarbage();
      if ((await objects.sizeInBytes()) <= limits.storeBytes * TRIMMED_SHARE) return;
      const ledgers = ledger.conversationIds.map((id) => [id, ledger.read(id)] as const);
      const groupOf = ({ turn, row }: Entry): string => turn ?? row;
      const byAge = ledgers.flatMap(([, entries]) => entries).sort((a, b) => a.at - b.at);
      const groups = [...new Set(byAge.map(groupOf))];
      if (groups.length === 0) return;
      const dropped = new Set(groups.slice(0, Math.ceil(groups.length / 4)));
      for (const [id, entries] of ledgers)
        ledger.replace(
          id,
          entries.filter((entry) => !dropped.has(groupOf(entry))),
        );
    }
  }

  /** A write gets its own file. The rest goes to one span of each conversation: the latest of the surest kind. */
  private handOut(changes: Change[]): void {
    const spans = [...this.spans].reverse();
    let rest = changes;
    for (const { only, take } of spans) {
      if (only === undefined) continue;
      const isWritten = ({ key }: Change): boolean => key === only || only.startsWith(`${key}/`);
      take(rest.filter(isWritten), false);
      rest = rest.filter((change) => !isWritten(change));
    }
    if (rest.length === 0) return;
    const general = spans.filter(({ only }) => only === undefined);
    const hasCall = general.some(({ kind }) => kind === "call");
    const served = new Set<string>();
    for (const kind of hasCall ? ["call", "turn"] : ["turn", "running-on"]) {
      for (const span of general) {
        if (span.kind !== kind || served.has(span.conversationId)) continue;
        served.add(span.conversationId);
        span.take(rest, hasCall && kind !== "call");
      }
    }
  }
}
