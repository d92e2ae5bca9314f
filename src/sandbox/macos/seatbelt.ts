import { execFile } from "node:child_process";
import { isAbsolute } from "node:path";
import { promisify } from "node:util";
import { realPath } from "../paths.ts";
import type { PlatformMaker } from "../platform.ts";
import { PROBE_TIMEOUT_MS } from "../probe.ts";
import { MacSandbox } from "./mac-sandbox.ts";
import { TemporaryFolders } from "./temporary-folders.ts";

/** All that the macOS sandbox takes from the system, so that it can be run against stand-ins. */
export interface MacSystem {
  sandboxExec: string;
  getconf: string;
  ps: string;
  sharedTemporary: string;
}

export const MAC_SYSTEM: MacSystem = {
  sandboxExec: "/usr/bin/sandbox-exec",
  getconf: "/usr/bin/getconf",
  ps: "/bin/ps",
  sharedTemporary: "/tmp",
};

const PER_USER_FOLDERS = ["DARWIN_USER_TEMP_DIR", "DARWIN_USER_CACHE_DIR", "DARWIN_USER_DIR"];

export interface Seatbelt {
  make: PlatformMaker;
  folders: TemporaryFolders;
}

/** An account may have none, as over some remote logins. Programs then follow TMPDIR. */
async function findPerUserFolders(getconf: string): Promise<string[]> {
  const find = (name: string): Promise<string> =>
    promisify(execFile)(getconf, [name], { env: {}, timeout: PROBE_TIMEOUT_MS }).then(
      ({ stdout }) => stdout.trim(),
      () => "",
    );
  return (await Promise.all(PER_USER_FOLDERS.map(find))).filter((folder) => isAbsolute(folder));
}

export async function openSeatbelt(system: MacSystem): Promise<Seatbelt> {
  // Rules match real paths, and /tmp and /var are symlinks.
  const perUser = (await findPerUserFolders(system.getconf)).map(realPath);
  const folders = new TemporaryFolders(realPath(system.sharedTemporary), perUser);
  return {
    folders,
    make: (policy, scratch) => new MacSandbox(system, policy, folders.of(scratch.temporary), folders.prefixes),
  };
}
