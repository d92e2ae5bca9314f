import { createHash } from "node:crypto";
import { appendFileSync, mkdirSync, readFileSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { z } from "zod";
import { attempt } from "../../common/problem.ts";
import type { Approval } from "../../protocol/conversations.ts";
import type { Command } from "../../terminal/terminal.ts";
import type { Caller } from "../caller.ts";
import type { AccessDeps } from "../deps.ts";
import { currentStamp, type StoredFile } from "./pinned-file.ts";

const seenFile = z.object({
  path: z.string(),
  /** Of the bytes that the agent last read or wrote. */
  digest: z.string(),
  /** The encoding that the agent named for those bytes. */
  encoding: z.string().optional(),
  /** Of the file when it was last looked at. */
  stamp: z.string(),
  /** Who has changed it since the agent saw it. "other" stands until the agent has read it again. */
  changedBy: z.enum(["agent", "other"]).optional(),
  /** After a change of somebody else's, how many lines from the top the agent has read again. */
  linesReadAgain: z.number().optional(),
});

/** What one conversation knows of one file. */
type SeenFile = z.infer<typeof seenFile>;

/** Keeps each conversation's seen files across a restart, since its model still remembers the files then. */
export class SeenLog {
  constructor(private readonly folder: string) {}

  /** Oldest first. A line that a kill cut short is passed over. */
  load(conversationId: string): SeenFile[] {
    const lines = attempt(() => readFileSync(this.pathOf(conversationId), "utf8").split("\n")) ?? [];
    return lines.flatMap((line) => attempt(() => seenFile.parse(JSON.parse(line))) ?? []);
  }

  add(conversationId: string, entry: SeenFile): void {
    try {
      mkdirSync(this.folder, { recursive: true, mode: 0o700 });
      appendFileSync(this.pathOf(conversationId), `\n${JSON.stringify(entry)}`);
    } catch {
      // A full disk must not stop a read. The entry holds until Tandem quits.
    }
  }

  delete(conversationId: string): void {
    rmSync(this.pathOf(conversationId), { force: true });
  }

  private pathOf(conversationId: string): string {
    return join(this.folder, `${encodeURIComponent(conversationId)}.jsonl`);
  }
}

/**
 * The system does not say who wrote a file, so a change is the agent's if it falls within a command of the agent's.
 * During a longer command than this, such as a test run or a server, the person may well have saved a file.
 */
export const OWN_CHANGE_MS = 20_000;
/** Each is looked at before and after every command of its conversation. */
const MAX_SEEN_FILES = 1000;
const MAX_LOADED_CONVERSATIONS = 50;

type Version = Pick<StoredFile, "bytes" | "stamp">;

/** Which lines of a file a read has shown. */
interface LinesShown {
  first: number;
  last: number;
  total: number;
}

/** What one conversation has seen. */
interface Memory {
  /** By path, the longest unused first. */
  files: Map<string, SeenFile>;
  /** When they were last looked at before something was typed. */
  lookedAt: number;
}

function digestOf(bytes: Buffer): string {
  return createHash("sha256").update(bytes).digest("base64");
}

function putLast<T>(map: Map<string, T>, key: string, value: T, limit: number): void {
  map.delete(key);
  map.set(key, value);
  if (map.size > limit) map.delete(map.keys().next().value as string);
}

/** The files that each conversation's agent has read or written, and whose work any later change to them is. */
export class SeenFiles {
  private readonly memories = new Map<string, Memory>();
  private readonly typingCalls = new WeakSet<Caller>();

  constructor(
    private log: SeenLog | undefined,
    private readonly deps: Pick<AccessDeps, "approvals" | "tabs">,
  ) {
    const { approvals } = deps;
    let cards: Approval[] = [];
    // Whatever changed while a card waited is not the work of the command on it.
    approvals.on("change", () => {
      const waiting = approvals.all;
      const answered = cards.filter(({ id, action }) => action !== "write" && !waiting.some((card) => card.id === id));
      cards = waiting;
      for (const { conversationId } of answered) this.lookBeforeTyping(conversationId);
    });
  }

  /** Whether the file holds a change that the agent has neither made nor read. */
  hasUnseenChange(conversationId: string, path: string, now: Version): boolean {
    const seen = this.memoryOf(conversationId).files.get(path);
    if (!seen || seen.digest === digestOf(now.bytes)) return false;
    return seen.changedBy !== "agent" || seen.stamp !== now.stamp;
  }

  /** The encoding that the agent named for these very bytes. */
  namedEncoding(conversationId: string, path: string, bytes: Buffer): string | undefined {
    const seen = this.memoryOf(conversationId).files.get(path);
    return seen?.encoding && seen.digest === digestOf(bytes) ? seen.encoding : undefined;
  }

  noteRead(conversationId: string, path: string, file: Version, shown: LinesShown, encoding?: string): void {
    const seen = this.memoryOf(conversationId).files.get(path);
    const { stamp } = file;
    if (seen && this.hasUnseenChange(conversationId, path, file)) {
      // The change may be on a page that the agent has not read again.
      const known = seen.stamp === stamp ? (seen.linesReadAgain ?? 0) : 0;
      const linesReadAgain = shown.first <= known + 1 ? Math.max(known, shown.last) : known;
      if (linesReadAgain < shown.total) {
        this.keep(conversationId, { ...seen, stamp, changedBy: "other", linesReadAgain });
        return;
      }
    }
    this.noteWhole(conversationId, path, file, encoding);
  }

  /** The agent knows all that is in the file now. */
  noteWhole(conversationId: string, path: string, { bytes, stamp }: Version, encoding?: string): void {
    this.keep(conversationId, { path, digest: digestOf(bytes), stamp, encoding });
  }

  /** An edit shows the agent nothing else of the file, so it does not make up for a read. */
  noteEdit(conversationId: string, path: string, old: Version, now: Version, encoding?: string): void {
    const isKnown = this.memoryOf(conversationId).files.has(path) && !this.hasUnseenChange(conversationId, path, old);
    if (isKnown) this.noteWhole(conversationId, path, now, encoding);
  }

  /** For each call that may type a command, or input for one. */
  beforeTyping(caller: Caller): void {
    this.typingCalls.add(caller);
    this.lookBeforeTyping(caller.conversation.id);
  }

  /** For each call that has followed a command, as it returns. */
  afterFollowing(caller: Caller, command: Command): void {
    if (!this.typingCalls.delete(caller)) return;
    const { id } = caller.conversation;
    const credit = (): void => {
      if (performance.now() - this.memoryOf(id).lookedAt <= OWN_CHANGE_MS) this.attributeChanges(id, "agent");
    };
    credit();
    if (!command.hasEnded) command.once("ended", credit);
  }

  /** For a process whose one conversation ends with it. */
  keepInMemoryOnly(): void {
    this.log = undefined;
  }

  forget(conversationId: string): void {
    this.memories.delete(conversationId);
    this.log?.delete(conversationId);
  }

  private lookBeforeTyping(conversationId: string): void {
    this.attributeChanges(conversationId, "other");
    this.memoryOf(conversationId).lookedAt = performance.now();
  }

  /** Puts every change since the last look down to `author`. Synchronous, so that no command can start meanwhile. */
  private attributeChanges(conversationId: string, author: "agent" | "other"): void {
    for (const seen of [...this.memoryOf(conversationId).files.values()]) {
      const stamp = currentStamp(seen.path);
      if (stamp === seen.stamp) continue;
      const changedBy = seen.changedBy === "other" || this.isOpenInTab(seen.path) ? "other" : author;
      this.keep(conversationId, { ...seen, stamp, changedBy, linesReadAgain: undefined });
    }
  }

  /** Whether the person is running something on the file, such as an editor. */
  private isOpenInTab(path: string): boolean {
    const namesIt = (command: string): boolean => command.split(/[\s/"'<>]/).includes(basename(path));
    return this.deps.tabs.all.some(
      ({ activity }) => activity.kind === "running" && activity.owner === "person" && namesIt(activity.command),
    );
  }

  private keep(conversationId: string, seen: SeenFile): void {
    const { files } = this.memoryOf(conversationId);
    if (JSON.stringify(files.get(seen.path)) !== JSON.stringify(seen)) this.log?.add(conversationId, seen);
    putLast(files, seen.path, seen, MAX_SEEN_FILES);
  }

  private memoryOf(conversationId: string): Memory {
    let memory = this.memories.get(conversationId);
    if (!memory) {
      memory = { files: new Map(), lookedAt: Number.NEGATIVE_INFINITY };
      for (const seen of this.log?.load(conversationId) ?? []) putLast(memory.files, seen.path, seen, MAX_SEEN_FILES);
    }
    putLast(this.memories, conversationId, memory, MAX_LOADED_CONVERSATIONS);
    return memory;
  }
}
