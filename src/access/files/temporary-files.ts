import { randomUUID } from "node:crypto";
import { mkdir, readdir, readFile, rm, stat, writeFile } from "node:fs/promises";
import { isAbsolute, join } from "node:path";
import { isAlive } from "../../common/is-alive.ts";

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
