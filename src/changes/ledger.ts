import { appendFileSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { attempt } from "../common/problem.ts";
import type { Change } from "./state.ts";

/** Some changes, and whose they are. */
export interface Entry {
  folder: string;
  at: number;
  /** The transcript row. What an agent never reported has its turn's id. */
  row: string;
  turn?: string;
  /**
   * "doubtful" changes came while no call was under way, and may be anybody's.
   * A "plan" is what an undo is about to do, and an "undo" what it did.
   */
  by: "call" | "unreported" | "doubtful" | "plan" | "undo";
  changes: Change[];
  /** The repository got a commit, or went to another. */
  movedHead?: boolean;
}

const SUFFIX = ".jsonl";

/** Which change of one folder belongs to which row, in a file for each conversation. */
export class Ledger {
  constructor(private readonly home: string) {}

  get conversationIds(): string[] {
    const names = attempt(() => readdirSync(this.home)) ?? [];
    return names
      .filter((name) => name.endsWith(SUFFIX))
      .map((name) => decodeURIComponent(name.slice(0, -SUFFIX.length)));
  }

  has(conversationId: string): boolean {
    return existsSync(this.pathOf(conversationId));
  }

  /** Oldest first. A line that a kill or a full disk cut short is passed over. */
  read(conversationId: string): Entry[] {
    if (!this.has(conversationId)) return [];
    const lines = readFileSync(this.pathOf(conversationId), "utf8").split("\n");
    return lines.flatMap((line) => (line && attempt((): Entry => JSON.parse(line))) || []);
  }

  add(conversationId: string, entry: Entry): void {
    mkdirSync(this.home, { recursive: true, mode: 0o700 });
    appendFileSync(this.pathOf(conversationId), `\n${JSON.stringify(entry)}`);
  }

  replace(conversationId: string, entries: Entry[]): void {
    if (entries.length === 0) rmSync(this.pathOf(conversationId), { force: true });
    else writeFileAtomic.sync(this.pathOf(conversationId), entries.map((entry) => JSON.stringify(entry)).join("\n"));
  }

  private pathOf(conversationId: string): string {
    return join(this.home, encodeURIComponent(conversationId) + SUFFIX);
  }
}
