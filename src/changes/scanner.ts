import { lstatSync, readdirSync, type Stats } from "node:fs";
import { join, relative, sep } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { attempt, Problem } from "../common/problem.ts";
import { entryAt, realPath } from "../sandbox/sandbox.ts";
import { type Disk, Pace } from "./disk.ts";
import { codeOf } from "./faults.ts";
import { FolderWatch } from "./folder-watch.ts";
import { type GitObjects, oidOf } from "./git-objects.ts";
import { IgnoreRules } from "./ignore-rules.ts";
import { gitDirectoryAt, topAround } from "./repository.ts";
import {
  type Change,
  type Content,
  childOf,
  foldersAbove,
  hasContent,
  type Key,
  keyOf,
  type LeftOut,
  nameOf,
  nextMoment,
} from "./state.ts";
import { differences, type Node } from "./tree.ts";

export interface Limits {
  fileBytes: number;
  files: number;
  folderBytes: number;
  /** For all checkpoints of one folder, compressed. */
  storeBytes: number;
}

const MB = 1024 * 1024;
export const LIMITS: Limits = { fileBytes: 10 * MB, files: 100_000, folderBytes: 1024 * MB, storeBytes: 2048 * MB };
/** A file system's clock may tick this slowly, so a file written again within that time can keep its stamp. */
const CLOCK_TICK_MS = 2000;
/** Those of the file tools, and of an undo. */
const TEMPORARY = /^\.tandem-[\da-f-]{36}\.tmp$/;

export class PastLimits extends Problem {}

/** A file whose bytes are yet to be read into its node. */
interface Unread {
  key: Key;
  node: Node;
  content: Content;
  siblings: Map<Key, Node>;
  oldOid: string | undefined;
}

/** One look at the folder. */
interface Pass {
  /** The folders to list, or undefined for all. */
  stale: Set<Key> | undefined;
  device: number;
  pace: Pace;
  unread: Unread[];
  files: number;
  bytes: number;
}

/** What a folder gets from those above it. */
interface Surroundings {
  rules: IgnoreRules;
  isIgnored: boolean;
  /** Every folder below is listed, touched or not. */
  isDeep: boolean;
  /** The top of its repository. */
  top: string | undefined;
}

function leftOut(why: LeftOut["why"], stats?: Stats, stamp?: string): Node {
  return { state: { kind: "left-out", why, stamp }, stamp: "", identity: stats && identityOf(stats) };
}

/** Keeps the latest checkpoint of one folder, and takes the next. */
export class Scanner {
  root: Node | undefined;
  /** Before compression. */
  bytesAdded = 0;
  /** A look that is under way does no more until then, on `performance.now()`'s clock. */
  restsUntil = 0;
  private readonly watch = new FolderWatch();
  private readonly hidden: Set<Key>;
  /** With the folders above them. */
  private readonly wanted = new Set<Key>();
  /** By a repository's top: what it tracks here, with the folders above. */
  private readonly tracked = new Map<string, { stamp: string; keys: Set<Key> }>();
  private isClosed = false;

  constructor(
    private readonly disk: Disk,
    private readonly objects: GitObjects,
    hidden: string[],
    private readonly limits: Limits,
  ) {
    this.hidden = new Set(hidden.map((path) => disk.keyFor(path)));
  }

  /** From the next whole look on, these are covered even if they are ignored. */
  cover(keys: Iterable<Key>): void {
    for (const key of keys) for (const one of [key, ...foldersAbove(key)]) this.wanted.add(one);
  }

  /** Takes a checkpoint, and returns what differs from the last. If it fails, the last one stands. */
  async scan(isWhole: boolean): Promise<Change[]> {
    if (this.isClosed) throw new Problem("Tandem is quitting");
    const { disk, root: old } = this;
    const touched = await this.watch.takeStale();
    try {
      const stats = lstatSync(disk.root, { throwIfNoEntry: false });
      const stale = isWhole || !stats || old?.stamp !== identityOf(stats) ? undefined : touched;
      if (stale?.size === 0) return [];
      if (realPath(disk.root) !== disk.root) throw new Problem(`${disk.root} now leads elsewhere through a symlink`);
      if (!stale) this.watch.restart(disk.root);
      const pass: Pass = { stale, device: stats?.dev ?? 0, pace: new Pace(), unread: [], files: 0, bytes: 0 };
      const around = {
        rules: IgnoreRules.above(disk.root),
        isIgnored: false,
        isDeep: !stale,
        top: topAround(disk.root),
      };
      const root = stats && (await this.scanFolder("", stats, old, around, pass));
      if (root?.state.kind === "left-out") throw new Problem(`${disk.root} cannot be read`);
      await this.store(pass);
      this.root = root ?? { state: { kind: "absent" }, stamp: "" };
    } catch (error) {
      this.watch.stop();
      throw error;
    }
    const changes = old ? differences(old, this.root, nextMoment()) : [];
    for (const { key, before, after } of changes)
      if (before.kind === "folder" && after.kind !== "folder") this.watch.remove(key);
    return changes;
  }

  /** For when the store is deleted: the next checkpoint is a first one. */
  reset(): void {
    this.root = undefined;
    this.watch.stop();
  }

  close(): void {
    this.isClosed = true;
    this.watch.stop();
  }

  private async rest({ pace }: Pass): Promise<void> {
    while (this.restsUntil > performance.now()) await delay(this.restsUntil - performance.now());
    await pace.rest();
    if (this.isClosed) throw new Problem("Tandem is quitting");
  }

  private async scanFolder(
    key: Key,
    stats: Stats,
    old: Node | undefined,
    outer: Surroundings,
    pass: Pass,
  ): Promise<Node | undefined> {
    const stamp = identityOf(stats);
    if (old?.stamp === stamp && !outer.isDeep && !pass.stale?.has(key)) {
      this.count(pass, old.files ?? 0, old.bytes ?? 0);
      return old;
    }
    const path = this.disk.pathOf(key);
    let names: Key[];
    try {
      this.watch.add(key, path, stats.dev === pass.device);
      // It may be a symlink by now, and the names behind that would be told to the agent.
      names = this.disk.inFolder(key, (at) => readdirSync(at("."), "latin1"));
    } catch (error) {
      return codeOf(error) === "ENOENT" ? undefined : leftOut("unreadable", stats);
    }
    const folder = this.disk.readablePathOf(key);
    const isRepository = names.includes(".git");
    const rules = outer.rules.entering(folder, isRepository, names.includes(".gitignore"));
    const { source } = rules;
    const isDeep = outer.isDeep || old?.stamp !== stamp || old.rules !== source;
    const around = { ...outer, rules, isDeep, top: isRepository ? folder : outer.top };
    const { files, bytes } = pass;
    const children = new Map<Key, Node>();
    for (const name of names) {
      if (pass.pace.isDue) await this.rest(pass);
      if (TEMPORARY.test(name)) continue;
      const child = await this.scanEntry(childOf(key, name), old?.children?.get(name), children, around, pass);
      if (child) children.set(name, child);
    }
    const state = { kind: "folder", mode: stats.mode & 0o7777 } as const;
    return {
      state,
      stamp,
      identity: stamp,
      children,
      rules: source,
      files: pass.files - files,
      bytes: pass.bytes - bytes,
    };
  }

  private async scanEntry(
    key: Key,
    old: Node | undefined,
    siblings: Map<Key, Node>,
    around: Surroundings,
    pass: Pass,
  ): Promise<Node | undefined> {
    let stats: Stats | undefined;
    try {
      stats = lstatSync(this.disk.pathOf(key), { throwIfNoEntry: false });
    } catch {
      return leftOut("unreadable");
    }
    if (!stats) return undefined;
    if (nameOf(key).toLowerCase() === ".git") return leftOut("repository", stats);
    if (this.hidden.has(key)) return leftOut("private", stats);
    const isFolder = stats.isDirectory();
    if (!isFolder && !stats.isFile() && !stats.isSymbolicLink()) return leftOut("special");
    const stamp = `${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs} ${stats.mode}`;
    // What was covered stays so, or a line added to .gitignore would take a file out of the undo's reach.
    const wasCovered = old !== undefined && old.state.kind !== "left-out";
    const isIgnored =
      (isFolder || !wasCovered) && (around.isIgnored || around.rules.ignores(this.disk.readablePathOf(key), isFolder));
    if (isIgnored && !wasCovered && !this.wanted.has(key) && !(await this.isTracked(key, around)))
      return leftOut("ignored", stats, isFolder ? undefined : stamp);
    if (isFolder) return this.scanFolder(key, stats, old, { ...around, isIgnored }, pass);
    if (stats.size > this.limits.fileBytes) return leftOut("large", stats, stamp);
    this.count(pass, 1, stats.size);
    if (old?.stamp === stamp) return old;
    const kind = stats.isFile() ? "file" : "link";
    const content: Content = { kind, oid: "", size: 0, mode: kind === "file" ? stats.mode & 0o7777 : 0 };
    const isSettled = Date.now() - stats.ctimeMs >= CLOCK_TICK_MS;
    const node = { state: content, stamp: isSettled ? stamp : "", identity: identityOf(stats) };
    pass.unread.push({
      key,
      node,
      content,
      siblings,
      oldOid: old && hasContent(old.state) ? old.state.oid : undefined,
    });
    return node;
  }

  private count(pass: Pass, files: number, bytes: number): void {
    pass.files += files;
    pass.bytes += bytes;
    const { limits } = this;
    const excess =
      (pass.files > limits.files && `${limits.files.toLocaleString("en")} files`) ||
      (pass.bytes > limits.folderBytes && `${(limits.folderBytes / MB).toLocaleString("en")} MB of files`);
    if (excess) throw new PastLimits(`the folder has over ${excess} that no .gitignore leaves out`);
  }

  /** Git ignores no file that it tracks. An index is read again only in a deep look, since git rewrites it often. */
  private async isTracked(key: Key, { top, isDeep }: Surroundings): Promise<boolean> {
    if (top === undefined) return false;
    let known = this.tracked.get(top);
    if (!known || isDeep) {
      const index = join(gitDirectoryAt(top) ?? top, "index");
      const stats = entryAt(index);
      const stamp = stats?.isFile() ? `${stats.ino} ${stats.mtimeMs}` : "";
      if (known?.stamp !== stamp) {
        // Git cannot read a split or a sparse index apart from its repository. Then the ignore files alone decide.
        const listed = stamp ? await this.objects.listIndex(index).catch(() => []) : [];
        const keys = new Set(listed);
        for (const one of listed) for (const folder of foldersAbove(one)) keys.add(folder);
        known = { stamp, keys };
        this.tracked.set(top, known);
      }
    }
    return known.keys.has(keyOf(relative(top, this.disk.readablePathOf(key)).replaceAll(sep, "/")));
  }

  /** Git is started only if some bytes are new. */
  private async store(pass: Pass): Promise<void> {
    const fresh = this.readUnread(pass);
    const first = await fresh.next();
    if (first.done) return;
    await this.objects.add(
      (async function* () {
        yield first.value;
        yield* fresh;
      })(),
    );
  }

  private async *readUnread(pass: Pass): AsyncGenerator<Buffer, undefined> {
    for (const { key, node, content, siblings, oldOid } of pass.unread) {
      if (pass.pace.isDue) await this.rest(pass);
      const bytes = attempt(() => this.disk.read(key, content.kind, this.limits.fileBytes));
      if (!bytes) {
        if (isGone(this.disk.pathOf(key))) siblings.delete(nameOf(key));
        else Object.assign(node, leftOut("unreadable"), { identity: node.identity });
        continue;
      }
      Object.assign(content, { oid: oidOf(bytes), size: bytes.length });
      if (content.oid === oldOid) continue;
      this.bytesAdded += bytes.length;
      yield bytes;
    }
  }
}

/** The number of a deleted file or folder may go to the next one made. */
function identityOf({ ino, birthtimeMs }: Stats): string {
  return `${ino} ${birthtimeMs}`;
}

function isGone(path: Buffer): boolean {
  return attempt(() => lstatSync(path, { throwIfNoEntry: false }) === undefined) ?? false;
}
