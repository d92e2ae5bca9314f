import { spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, readdir, rename, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { Problem } from "../common/problem.ts";
import { type Content, hasContent, type Key, type State } from "./state.ts";

/** How much is held in memory at once. */
const BATCH_BYTES = 32 * 1024 * 1024;
/** An index may have been swapped for a pipe. */
const INDEX_TIMEOUT_MS = 5000;
/** `git merge-file` exits with the number of conflicts, up to this, and with 255 for a binary file. */
const MAX_CONFLICTS = 127;

export interface LineCount {
  added: number;
  removed: number;
}

interface Run {
  input?: Iterable<Buffer | string> | AsyncIterable<Buffer | string>;
  env?: Record<string, string>;
  timeout?: number;
}

class GitFailed extends Problem {
  constructor(
    readonly status: number | null,
    said: string,
  ) {
    super(
      /No space left on device|Out of diskspace/.test(said)
        ? "the disk is full"
        : `git failed: ${said.trim().split("\n")[0]}`,
    );
  }
}

export function oidOf(bytes: Buffer): string {
  return createHash("sha1").update(`blob ${bytes.length}\0`).update(bytes).digest("hex");
}

/**
 * Files' contents, in a bare repository of Tandem's own. Git gets bytes through a pipe, and is told of no working tree
 * and no config. So no hook, filter, attribute or setting of the project's or the person's can come into play.
 */
export class GitObjects {
  private readonly directory: string;

  constructor(
    private readonly home: string,
    private readonly findGit: () => Promise<string>,
  ) {
    this.directory = join(home, "git");
  }

  async add(contents: Iterable<Buffer> | AsyncIterable<Buffer>): Promise<void> {
    async function* commands(): AsyncIterable<Buffer> {
      for await (const bytes of contents) yield Buffer.concat([Buffer.from(`blob\ndata ${bytes.length}\n`), bytes]);
    }
    try {
      await this.git(["-c", "core.compression=1", "fast-import", "--quiet", "--depth=0"], { input: commands() });
    } catch (error) {
      // On a full disk, half a pack would take the last of the room.
      await this.removeFrom("objects/pack", (name) => name.startsWith("tmp_"));
      await this.removeFrom("", (name) => name.startsWith("fast_import_crash"));
      throw error;
    }
  }

  /** The bytes of each, in order. */
  async *readEach(contents: Content[]): AsyncGenerator<Buffer, undefined> {
    for (let start = 0; start < contents.length; ) {
      let end = start;
      for (let bytes = 0; end < contents.length && bytes < BATCH_BYTES; end++) bytes += contents[end]?.size ?? 0;
      const batch = contents.slice(start, end);
      const output = await this.git(["cat-file", "--batch"], { input: [batch.map(({ oid }) => `${oid}\n`).join("")] });
      let offset = 0;
      for (const { oid, size } of batch) {
        const header = `${oid} blob ${size}\n`;
        if (output.toString("latin1", offset, offset + header.length) !== header)
          throw new Problem("a file's earlier content is missing from Tandem's folder");
        offset += header.length + size + 1;
        yield output.subarray(offset - size - 1, offset - 1);
      }
      start = end;
    }
  }

  async read(...contents: Content[]): Promise<Buffer[]> {
    const all: Buffer[] = [];
    for await (const bytes of this.readEach(contents)) all.push(bytes);
    return all;
  }

  /** For each pair, in order. A binary file has no lines. */
  async countLines(pairs: { before: State; after: State }[]): Promise<LineCount[]> {
    const counts = pairs.map(() => ({ added: 0, removed: 0 }));
    if (!pairs.some(({ before, after }) => hasContent(before) || hasContent(after))) return counts;
    // Two trees whose files are named by their place in the list.
    const listing = (side: "before" | "after"): string =>
      pairs
        .map(({ [side]: state }, index) => (hasContent(state) ? `100644 blob ${state.oid}\t${index}\n` : ""))
        .join("");
    const trees = await this.git(["mktree", "--batch"], { input: [`${listing("before")}\n${listing("after")}\n`] });
    const table = await this.git(["diff-tree", "--numstat", "--no-renames", ...trees.toString().trim().split("\n")]);
    for (const [, added, removed, index] of table.toString().matchAll(/^(\d+)\t(\d+)\t(\d+)$/gm))
      counts[Number(index)] = { added: Number(added), removed: Number(removed) };
    return counts;
  }

  /** `ours` with the change from `base` to `theirs` made in it. Undefined if they clash, or are binary. */
  async merge(ours: Content, base: Content, theirs: Content): Promise<Pick<Content, "oid" | "size"> | undefined> {
    const sides = await this.read(ours, base, theirs);
    const paths = sides.map((_, index) => join(this.home, `merging-${index}`));
    try {
      await Promise.all(paths.map((path, index) => writeFile(path, sides[index] ?? "")));
      const merged = await this.git(["merge-file", "--stdout", "--quiet", ...paths]);
      await this.add([merged]);
      return { oid: oidOf(merged), size: merged.length };
    } catch (error) {
      const status = error instanceof GitFailed ? error.status : null;
      if (status !== null && (status <= MAX_CONFLICTS || status === 255)) return undefined;
      throw error;
    } finally {
      await Promise.all(paths.map((path) => rm(path, { force: true })));
    }
  }

  /** The paths that another repository's index lists. That file is only read, and nothing else of the repository is. */
  async listIndex(index: string): Promise<Key[]> {
    const run = { env: { GIT_INDEX_FILE: index }, timeout: INDEX_TIMEOUT_MS };
    return (await this.git(["ls-files", "-z"], run)).toString("latin1").split("\0").slice(0, -1);
  }

  async sizeInBytes(): Promise<number> {
    const sizes = (await this.git(["count-objects", "-v"])).toString().matchAll(/^size(?:-pack)?: (\d+)$/gm);
    return [...sizes].reduce((sum, [, kibibytes]) => sum + Number(kibibytes) * 1024, 0);
  }

  /** Deletes all else, once these are safe in a new pack. */
  async keepOnly(oids: Set<string>): Promise<void> {
    const input = [[...oids].map((oid) => `${oid}\n`).join("")];
    const base = join(this.directory, "objects", "pack", "pack");
    const pack = (await this.git(["pack-objects", "--quiet", "--window=0", base], { input })).toString().trim();
    await this.removeFrom("objects/pack", (name) => !name.includes(pack));
    await this.removeFrom("objects", (name) => /^[\da-f]{2}$/.test(name));
  }

  private async removeFrom(folder: string, isUnwanted: (name: string) => boolean): Promise<void> {
    const names = await readdir(join(this.directory, folder)).catch(() => []);
    for (const name of names.filter(isUnwanted)) await rm(join(this.directory, folder, name), { recursive: true });
  }

  private async git(args: string[], run: Run = {}): Promise<Buffer> {
    if (!existsSync(this.directory)) {
      // Made aside, so that a kill or a full disk leaves no half of one.
      const unfinished = `${this.directory}.new`;
      await rm(unfinished, { recursive: true, force: true });
      await mkdir(unfinished, { recursive: true, mode: 0o700 });
      await this.spawn(["init", "--quiet", "--bare", "--template="], { env: { GIT_DIR: unfinished } });
      await rename(unfinished, this.directory);
    }
    return this.spawn(args, run);
  }

  private async spawn(args: string[], { input = [], env, timeout }: Run): Promise<Buffer> {
    const program = await this.findGit();
    const child = spawn(program, args, {
      cwd: this.home,
      timeout,
      windowsHide: true,
      env: {
        PATH: dirname(program),
        HOME: this.home,
        LC_ALL: "C",
        GIT_DIR: this.directory,
        GIT_CONFIG_NOSYSTEM: "1",
        GIT_ATTR_NOSYSTEM: "1",
        GIT_DEFAULT_HASH: "sha1",
        ...env,
      },
    });
    const ended = new Promise<number | null>((resolve, reject) => child.on("error", reject).on("close", resolve));
    const output: Buffer[] = [];
    let said = "";
    child.stdout?.on("data", (chunk: Buffer) => output.push(chunk));
    child.stderr?.on("data", (chunk: Buffer) => {
      said += chunk;
    });
    const source = Readable.from(input, { objectMode: false });
    const [exit, fed] = await Promise.allSettled([ended, pipeline(source, child.stdin)]);
    if (exit.status === "rejected") throw exit.reason;
    if (exit.value !== 0) throw new GitFailed(exit.value, said || `it ended with ${child.signalCode ?? exit.value}`);
    // A git that takes no input may have gone before its pipe was closed.
    if (fed.status === "rejected" && !(Array.isArray(input) && input.length === 0)) throw fed.reason;
    return Buffer.concat(output);
  }
}
