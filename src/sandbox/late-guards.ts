// bubblewrap reads the whole mount table for each mount, and takes 3,000 at most: 300 repositories would cost it six
// seconds. So the guards beyond its share are mounted from outside, while the sandbox waits to start its shell.

import { execFile } from "node:child_process";
import { setTimeout as delay } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { MOUNT_PROGRAM } from "../common/own-files.ts";
import type { Mount } from "./mounts.ts";
import { childOf, Namespaces, SYSTEM_PATH } from "./namespaces.ts";
import { entryAt, readText } from "./paths.ts";

/** Under `dist/` also when the source is run directly, as in the tests. */
export const MOUNT_SCRIPT = fileURLToPath(MOUNT_PROGRAM);
/** About eighty repositories. */
export const BUBBLEWRAPS_SHARE_MOUNTS = 400;
const MOUNT_TIMEOUT_MS = 15_000;
const POLL_MS = 10;

/** By mount point, whether the uppermost mount there is read-only. Empty if the process has gone. */
export function readMountTable(pid: number): Map<string, boolean> {
  const table = readText(`/proc/${pid}/mountinfo`);
  const unescaped = (path: string): string =>
    path.replace(/\\([0-7]{3})/g, (_all, octal: string) => String.fromCharCode(Number.parseInt(octal, 8)));
  const rows = [...table.matchAll(/^(?:[^ ]+ ){4}([^ ]+) (r[ow])/gm)];
  return new Map(rows.map(([, path = "", mode]) => [unescaped(path), mode === "ro"]));
}

/** Resolves to false if it could not be run to its end. `pid` is a process inside. */
export async function runInMountNamespace(pid: number, command: string[], input = ""): Promise<boolean> {
  let namespaces: Namespaces | undefined;
  try {
    namespaces = new Namespaces(pid);
    const options = { env: { PATH: SYSTEM_PATH }, timeout: MOUNT_TIMEOUT_MS };
    const running = promisify(execFile)("nsenter", [...namespaces.options("mount"), ...command], options);
    running.child.stdin?.on("error", () => {}).end(input);
    await running;
    return true;
  } catch {
    return false;
  } finally {
    namespaces?.close();
  }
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
