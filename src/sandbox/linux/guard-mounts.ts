import { closeSync, constants, fstatSync, mkdirSync, openSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { MOUNT_PROGRAM } from "../../common/own-files.ts";
import { attempt } from "../../common/problem.ts";
import type { Guard } from "../git/guards.ts";
import { entryAt } from "../paths.ts";
import { tryLock } from "./file-lock.ts";
import type { Mount, MountPlan } from "./mounts.ts";
import { childOf, readMountTable, runInMountNamespace } from "./namespaces.ts";

/** Tells git that the directory is its own common directory, as it is without the file. */
const SELF = "./\n";

/** Removes what must not exist and could not be given a placeholder. */
export function removeForbidden(guarded: Guard[]): void {
  // This fails for a folder, which git does not follow.
  for (const { path, missing } of guarded) if (missing === "forbidden") attempt(() => rmSync(path, { force: true }));
}

/**
 * A mount can protect only what exists, so this makes the guarded paths that do not. Returns the function that takes
 * the `commondir` files away again. Each goes with its last user: removing it would undo another sandbox's mount.
 */
export function holdPlaces(guarded: Guard[]): () => void {
  const held = new Map<number, string>();
  for (const { path, missing } of guarded) {
    if (missing === "forbidden") continue;
    try {
      if (missing === "folder" && !entryAt(path)) mkdirSync(path);
      else if (missing && !entryAt(path)) writeFileSync(path, missing === "commondir" ? SELF : "", { flag: "wx" });
      if (missing !== "commondir") continue;
      const fd = openSync(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
      tryLock(fd, "shared");
      held.set(fd, path);
    } catch {
      // The mount plan then makes the whole directory read-only.
    }
  }
  return () => {
    for (const [fd, path] of held) {
      const { ino, size } = fstatSync(fd);
      const isOurs = size === SELF.length && entryAt(path)?.ino === ino && readFileSync(fd, "utf8") === SELF;
      // One that cannot be removed is harmless where it is.
      attempt(() => isOurs && tryLock(fd, "exclusive") && rmSync(path));
      closeSync(fd);
    }
    held.clear();
    removeForbidden(guarded);
  };
}

export const MOUNT_SCRIPT = fileURLToPath(MOUNT_PROGRAM);
/**
 * About eighty repositories. bubblewrap reads the whole mount table for each mount, and takes 3,000 at most: 300
 * repositories would cost it six seconds. So the rest are mounted from outside, while the sandbox waits to start its shell.
 */
export const MAX_EARLY_GUARD_MOUNTS = 400;
const POLL_MS = 10;

/** Adds the mounts that make a guarded path read-only, and returns them, parents first. */
export function addGuard(plan: MountPlan, { path, missing }: Guard): Mount[] {
  const entry = entryAt(path);
  const present = entry ? path : missing && missing !== "forbidden" && dirname(path);
  if (!present || (entry ?? entryAt(present))?.isSymbolicLink() || !plan.isWritable(present)) return [];
  return plan.hold({ kind: "read", path: present });
}

/** bubblewrap's own process in there starts the first program once its mounts are in place. */
async function awaitSetUp(bubblewrapPid: number, signal: AbortSignal): Promise<number | undefined> {
  while (!signal.aborted) {
    const inside = childOf(bubblewrapPid);
    if (inside && childOf(inside)) return inside;
    await delay(POLL_MS);
  }
  return undefined;
}

/** Resolves to the mounts that did not hold. `signal` says that the sandbox has ended. */
export async function mountLate(bubblewrapPid: number, mounts: Mount[], signal: AbortSignal): Promise<Mount[]> {
  const pid = await awaitSetUp(bubblewrapPid, signal);
  if (pid === undefined) return mounts;
  await runInMountNamespace(pid, [process.execPath, MOUNT_SCRIPT], JSON.stringify(mounts));
  const table = readMountTable(pid);
  return mounts.filter(({ kind, path }) => !(kind === "read" ? table.get(path) : table.has(path)) && entryAt(path));
}
