import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";
import { closeSync, mkdirSync, openSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { attempt } from "../../common/problem.ts";
import { SYSTEM_PATH } from "../host-path.ts";
import { entryAt, namesIn, readText, subfoldersOf } from "../paths.ts";
import { removeFolder } from "../remove-folder.ts";
import { tryLock } from "./file-lock.ts";

export const MAX_LAYER_GB = 10;
const MAX_UNUSED_MS = 30 * 24 * 60 * 60 * 1000;
const MEASURE_INTERVAL_MS = 10 * 60 * 1000;
const LOCK_TIMEOUT_MS = 30_000;
const POLL_MS = 10;
const [SUFFIX, DISCARDED] = [".layer", ".discarded"];

/** A project's layer on disk: what its sandboxes have written, and which of them, in any Tandem process, are using it. */
export class LayerStore {
  private measuredAt = Number.NEGATIVE_INFINITY;

  private constructor(readonly path: string) {}

  /** Beside the project's caches and not in them: a sandbox may write those. */
  static beside(caches: string): LayerStore {
    const store = new LayerStore(caches + SUFFIX);
    for (const name of ["holders", "live", "upper"]) mkdirSync(store.at(name), { recursive: true, mode: 0o700 });
    return store;
  }

  /** Two overlays on one upper folder would corrupt it, so mounting is done by one sandbox at a time. */
  async exclusively<T>(task: () => Promise<T>, timeoutMs = LOCK_TIMEOUT_MS): Promise<T> {
    const fd = openSync(this.at("lock"), "w");
    try {
      for (const deadline = performance.now() + timeoutMs; !tryLock(fd, "exclusive"); await delay(POLL_MS))
        if (performance.now() >= deadline) throw new Error("another shell keeps it locked");
      return await task();
    } finally {
      closeSync(fd);
    }
  }

  /** The process ids of the keepers whose sandboxes are running. */
  get holders(): number[] {
    return namesIn(this.at("holders")).flatMap((name) => {
      const path = join(this.at("holders"), name);
      const fd = openSync(path, "a");
      const isLeftOver = tryLock(fd, "shared");
      closeSync(fd);
      if (isLeftOver) rmSync(path, { force: true });
      return isLeftOver ? [] : Number(name);
    });
  }

  get foldersWritten(): string[] {
    const written = subfoldersOf(this.at("upper")).filter((folder) => namesIn(folder).length > 0);
    return written.flatMap((folder) => attempt(() => decodeURIComponent(basename(folder))) ?? []);
  }

  /** Counts a keeper among the holders, until the returned function is called or this process ends. */
  hold(keeperPid: number): () => void {
    const fd = openSync(join(this.at("holders"), String(keeperPid)), "w");
    tryLock(fd, "exclusive");
    return () => closeSync(fd);
  }

  /** As of the last measurement. Another is begun if one is due. */
  isOvergrown(): boolean {
    if (performance.now() > this.measuredAt + MEASURE_INTERVAL_MS) {
      this.measuredAt = performance.now();
      execFile("du", ["-sk", this.at("upper")], { env: { PATH: SYSTEM_PATH } }, (_error, output) =>
        attempt(() => writeFileSync(this.at("kilobytes"), output.split("\t", 1).join())),
      );
    }
    return Number(readText(this.at("kilobytes"))) > MAX_LAYER_GB * 1024 * 1024;
  }

  /** Call while it has no holders. Returns whether it had grown too large, and so starts empty. */
  emptyIfOvergrown(): boolean {
    if (Number(readText(this.at("kilobytes"))) <= MAX_LAYER_GB * 1024 * 1024) return false;
    this.empty();
    return true;
  }

  /** Empties the other projects' layers that no shell has used for long, and deletes what has been discarded. */
  async sweep(): Promise<void> {
    const folder = dirname(this.path);
    for (const store of subfoldersOf(folder).flatMap((path) => (path.endsWith(SUFFIX) ? new LayerStore(path) : []))) {
      const usedAt = entryAt(store.at("holders"))?.mtimeMs ?? Date.now();
      if (Date.now() - usedAt < MAX_UNUSED_MS || !entryAt(store.at("upper"))) continue;
      await store.exclusively(async () => store.holders.length === 0 && store.empty(), 0).catch(() => {});
    }
    for (const path of subfoldersOf(folder)) if (path.endsWith(DISCARDED)) await removeFolder(path);
  }

  private empty(): void {
    renameSync(this.at("upper"), join(dirname(this.path), randomUUID() + DISCARDED));
    rmSync(this.at("kilobytes"), { force: true });
  }

  at(name: string): string {
    return join(this.path, name);
  }
}
