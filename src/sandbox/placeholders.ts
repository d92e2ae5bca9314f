import { closeSync, constants, fstatSync, mkdirSync, openSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import koffi from "koffi";
import type { Guarded } from "./guards.ts";
import { entryAt } from "./paths.ts";

/** Tells git that the directory is its own common directory, as it is without the file. */
const SELF = "./\n";
const [LOCK_SHARED, LOCK_EXCLUSIVE, NO_WAIT] = [1, 2, 4];

let flock: ((fd: number, operation: number) => number) | undefined;
function lock(fd: number, operation: number): boolean {
  flock ??= koffi.load("libc.so.6").func("int flock(int, int)");
  return flock(fd, operation | NO_WAIT) === 0;
}

/** Removes what must not exist and could not be given a placeholder. */
export function sweep(guarded: Guarded[]): void {
  for (const { path, missing } of guarded) {
    try {
      if (missing === "swept") rmSync(path, { force: true });
    } catch {
      // It is a folder, which git does not follow.
    }
  }
}

/**
 * A mount can protect only what exists, so this makes the guarded paths that do not. Returns the function that takes
 * the `commondir` files away again. Each goes with its last user: removing it would undo another sandbox's mount.
 */
export function holdPlaces(guarded: Guarded[]): () => void {
  const held = new Map<number, string>();
  for (const { path, missing } of guarded) {
    if (missing === "swept") continue;
    try {
      if (missing === "folder" && !entryAt(path)) mkdirSync(path);
      else if (missing && !entryAt(path)) writeFileSync(path, missing === "commondir" ? SELF : "", { flag: "wx" });
      if (missing !== "commondir") continue;
      const fd = openSync(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
      lock(fd, LOCK_SHARED);
      held.set(fd, path);
    } catch {
      // The mount plan then makes the whole directory read-only.
    }
  }
  return () => {
    for (const [fd, path] of held) {
      const { ino, size } = fstatSync(fd);
      const isOurs = size === SELF.length && entryAt(path)?.ino === ino && readFileSync(fd, "utf8") === SELF;
      try {
        if (isOurs && lock(fd, LOCK_EXCLUSIVE)) rmSync(path);
      } catch {
        // It is harmless where it is.
      }
      closeSync(fd);
    }
    held.clear();
    sweep(guarded);
  };
}
