import { randomUUID } from "node:crypto";
import { constants, lstatSync, type Stats } from "node:fs";
import {
  type FileHandle,
  lstat,
  mkdir,
  open,
  readdir,
  readFile,
  realpath,
  rename,
  rm,
  stat,
  writeFile,
} from "node:fs/promises";
import { basename, dirname, isAbsolute, join } from "node:path";
import { isAlive } from "../../common/is-alive.ts";
import { attempt, Problem } from "../../common/problem.ts";
import { MAX_FILE_BYTES } from "../../protocol/limits.ts";

const { O_RDONLY, O_DIRECTORY, O_NOFOLLOW, O_NONBLOCK } = constants;
const IS_LINUX = process.platform === "linux";

export function codeOf(error: unknown): string | undefined {
  return (error as NodeJS.ErrnoException).code;
}

/**
 * Runs `use` with a name for a folder that cannot be redirected. The host is not sandboxed, and a sandboxed program
 * could swap a folder for a symlink between the check of a path and its use. On Linux the name goes through an open
 * descriptor; elsewhere the path is only checked once more.
 */
async function inFolder<T>(folder: string, create: boolean, use: (pinned: string) => Promise<T>): Promise<T> {
  if (create && !(await lstat(folder).catch(() => undefined))) {
    await inFolder(dirname(folder), true, (parent) => mkdir(join(parent, basename(folder)), { recursive: true }));
  }
  const handle = IS_LINUX ? await open(folder, O_RDONLY | O_DIRECTORY) : undefined;
  try {
    const pinned = handle ? `/proc/self/fd/${handle.fd}` : folder;
    if ((await realpath(pinned)) !== folder) throw new Problem(`${folder} is a symlink or has just been moved.`);
    return await use(pinned);
  } finally {
    await handle?.close();
  }
}

export interface StoredFile {
  bytes: Buffer;
  mode: number;
  uid: number;
  gid: number;
  /** Changes when the file is written, and can be had without reading it. */
  stamp: string;
}

function stampOf({ ino, size, mtimeMs }: Stats): string {
  return `${ino} ${size} ${mtimeMs}`;
}

/** Empty if there is no such file. */
export function currentStamp(path: string): string {
  return attempt(() => stampOf(lstatSync(path))) ?? "";
}

async function readWhole(file: FileHandle, path: string, maxBytes: number): Promise<StoredFile> {
  const stats = await file.stat();
  if (stats.isDirectory()) throw new Problem(`${path} is a folder. List it with ls in the shell.`);
  if (!stats.isFile()) throw new Problem(`${path} is not a regular file.`);
  if (stats.size > maxBytes) {
    throw new Problem(
      `${path} is too large: ${stats.size} bytes, and the limit is ${maxBytes}. Use grep, head or sed in the shell.`,
    );
  }
  const { mode, uid, gid } = stats;
  return { bytes: await file.readFile(), mode: mode & 0o777, uid, gid, stamp: stampOf(stats) };
}

/** The file at a real path, or undefined if there is none. No symlink is followed. */
export async function readPinned(path: string, maxBytes = MAX_FILE_BYTES): Promise<StoredFile | undefined> {
  try {
    return await inFolder(dirname(path), false, async (folder) => {
      // Opening a pipe would otherwise wait for a writer.
      const file = await open(join(folder, basename(path)), O_RDONLY | O_NOFOLLOW | O_NONBLOCK);
      return readWhole(file, path, maxBytes).finally(() => file.close());
    });
  } catch (error) {
    if (codeOf(error) === "ENOENT") return undefined;
    throw codeOf(error) === "ELOOP" ? new Problem(`${path} is a symlink that leads to no file.`) : error;
  }
}

/** Puts the whole file in place or changes nothing, and gives its stamp. It keeps the permissions and the owner of `old`. */
export function writePinned(
  path: string,
  bytes: Buffer,
  old: StoredFile | undefined,
  temporaries: TemporaryFiles,
): Promise<string> {
  // write-file-atomic resolves the path again, which would undo the pinning.
  const write = async (folder: string, temporaryName: string): Promise<string> => {
    const temporary = join(folder, temporaryName);
    const file = await open(temporary, "wx", old?.mode);
    try {
      await file.writeFile(bytes);
      if (old) {
        // Only root can give a file away, and only root needs to.
        await file.chown(old.uid, old.gid).catch(() => undefined);
        await file.chmod(old.mode);
      }
      await file.sync();
      const stamp = stampOf(await file.stat());
      await file.close();
      await rename(temporary, join(folder, basename(path)));
      return stamp;
    } catch (error) {
      await file.close();
      await rm(temporary, { force: true });
      throw error;
    }
  };
  return inFolder(dirname(path), true, (folder) => temporaries.using(dirname(path), (name) => write(folder, name)));
}

/** No write takes this long. After a restart of the machine, the writer's process id may be another program's. */
const STALE_MS = 10 * 60_000;
const NOTE_NAME = /^(\d+)-([\da-f-]{36})$/;

function temporaryName(id: string): string {
  return `.tandem-${id}.tmp`;
}

/**
 * A write goes through a temporary file beside its target, which a kill would leave in the person's project.
 * So each is noted first in a folder of Tandem's own, and the next start removes those whose writer has died.
 */
export class TemporaryFiles {
  constructor(private readonly notes: string) {}

  /** Gives `use` the name for a temporary file in `folder`, which it has to rename or remove. */
  async using<T>(folder: string, use: (name: string) => Promise<T>): Promise<T> {
    const id = randomUUID();
    const note = join(this.notes, `${process.pid}-${id}`);
    // The project may be on another disk, and can be written even if Tandem's is full.
    await mkdir(this.notes, { recursive: true, mode: 0o700 })
      .then(() => writeFile(note, folder))
      .catch(() => undefined);
    try {
      return await use(temporaryName(id));
    } finally {
      await rm(note, { force: true }).catch(() => undefined);
    }
  }

  /** What cannot be removed now keeps its note, for the next start. */
  async removeAbandoned(): Promise<void> {
    const names = await readdir(this.notes).catch(() => []);
    await Promise.allSettled(names.map((name) => this.removeIfAbandoned(name)));
  }

  private async removeIfAbandoned(noteName: string): Promise<void> {
    const [, pid, id] = NOTE_NAME.exec(noteName) ?? [];
    const note = join(this.notes, noteName);
    if (!id || (isAlive(Number(pid)) && Date.now() - (await stat(note)).mtimeMs < STALE_MS)) return;
    const folder = await readFile(note, "utf8");
    if (isAbsolute(folder)) await rm(join(folder, temporaryName(id)), { force: true });
    await rm(note);
  }
}
