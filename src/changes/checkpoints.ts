import { createHash } from "node:crypto";
import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import which from "which";
import { attempt, Problem } from "../common/problem.ts";
import { isWithin, withHostPath } from "../sandbox/sandbox.ts";
import { causeOf } from "./faults.ts";
import { type Entry, Ledger } from "./ledger.ts";
import { Recorder } from "./recorder.ts";
import { LIMITS, type Limits } from "./scanner.ts";

/** After this long a folder's list of files and its watches are let go. */
const IDLE_MS = 30 * 60 * 1000;

/** What the sandbox's policy says of a folder. */
export interface Place {
  /** A real path. */
  folder: string;
  hidden: string[];
  /** Its PATH is where git is looked for. */
  env: Record<string, string>;
}

/** One that no agent could have left in these folders. */
export function findHostGit(env: Place["env"], writable: string[]): Promise<string | null> {
  return which("git", { path: withHostPath(env, writable).PATH, nothrow: true });
}

/** The checkpoints of every folder, each in a store of its own under `home`. */
export class Checkpoints {
  private readonly recorders = new Map<string, { recorder: Recorder; idleTimer: NodeJS.Timeout }>();

  constructor(
    private readonly home: string,
    private readonly limits: Limits = LIMITS,
  ) {}

  get stores(): string[] {
    return (attempt(() => readdirSync(this.home)) ?? []).map((name) => join(this.home, name));
  }

  /** If it is in use. */
  loaded(folder: string): Recorder | undefined {
    const known = this.recorders.get(this.storeOf(folder));
    known?.idleTimer.refresh();
    return known?.recorder;
  }

  open({ folder, hidden, env }: Place): Recorder {
    const known = this.loaded(folder);
    if (known) return known;
    let git: string | null = null;
    const findGit = async (): Promise<string> => {
      git ??= await findHostGit(env, [folder]);
      if (!git) throw new Problem("git is not installed, or not on the PATH");
      return git;
    };
    const home = this.storeOf(folder);
    const inside = [...hidden, this.home].filter((path) => isWithin(path, folder));
    const recorder = new Recorder({ folder, home, hidden: inside, findGit, limits: this.limits });
    const idleTimer = setTimeout(() => {
      if (recorder.spans.size > 0) idleTimer.refresh();
      else this.unload(home);
    }, IDLE_MS).unref();
    this.recorders.set(home, { recorder, idleTimer });
    return recorder;
  }

  /** In whichever folders the conversation has worked, oldest first. */
  entriesOf(conversationId: string): Entry[] {
    return this.stores.flatMap((home) => new Ledger(home).read(conversationId)).sort((a, b) => a.at - b.at);
  }

  /** Deletes a conversation's entries, and the contents that only they needed. It may have had only a first checkpoint. */
  async forget(
    conversationId: string,
    recorderFor: (folder: string) => Promise<Recorder>,
    lastFolder?: string,
  ): Promise<void> {
    const folders = new Set(this.entriesOf(conversationId).map((entry) => entry.folder));
    if (lastFolder !== undefined && this.loaded(lastFolder)) folders.add(lastFolder);
    for (const folder of folders) {
      const recorder = await recorderFor(folder);
      await recorder.exclusively(async () => {
        const hadEntries = recorder.ledger.has(conversationId);
        recorder.ledger.replace(conversationId, []);
        const isInUse = [...recorder.spans].some((span) => span.conversationId !== conversationId);
        if (isInUse || recorder.ledger.conversationIds.length > 0) {
          if (hadEntries) await recorder.collectGarbage().catch(causeOf);
          return;
        }
        recorder.spans.clear();
        recorder.scanner.reset();
        rmSync(recorder.home, { recursive: true, force: true });
      });
    }
  }

  /** Deletes each store that is not in use and in which no living conversation has an entry. */
  sweep(isAlive: (conversationId: string) => boolean = () => true): void {
    for (const home of this.stores)
      if (!this.recorders.has(home) && !new Ledger(home).conversationIds.some(isAlive))
        attempt(() => rmSync(home, { recursive: true, force: true }));
  }

  /** Ends a look at a folder, but lets a restore finish. */
  async close(): Promise<void> {
    for (const { recorder } of this.recorders.values()) recorder.scanner.close();
    for (const [home, { recorder }] of this.recorders) {
      await recorder.exclusively(async () => {});
      this.unload(home);
    }
  }

  private unload(home: string): void {
    const known = this.recorders.get(home);
    clearTimeout(known?.idleTimer);
    known?.recorder.scanner.close();
    this.recorders.delete(home);
    this.sweep();
  }

  private storeOf(folder: string): string {
    return join(this.home, createHash("sha256").update(folder).digest("hex").slice(0, 16));
  }
}
