import { readFileSync, readlinkSync } from "node:fs";
import { join } from "node:path";
import { poll } from "../common/waiting.ts";

const END_TIMEOUT_MS = 3000;
const LOOK_MS = 20;

/** The browser's lock names its process. A lock can be stale, so the process's own arguments have to agree. */
function browserUsing(profile: string): number | undefined {
  try {
    const pid = Number(readlinkSync(join(profile, "SingletonLock")).split("-").at(-1));
    const words = `${readFileSync(`/proc/${pid}/cmdline`, "utf8").replaceAll("\0", " ")} `;
    return words.includes(`--user-data-dir=${profile} `) ? pid : undefined;
  } catch {
    return undefined;
  }
}

/** Ends the window that a killed Tandem left. A new browser would hand over to it, and its closing would go unseen. */
export async function endStrayBrowser(profile: string): Promise<void> {
  for (const signal of ["SIGTERM", "SIGKILL"]) {
    const pid = browserUsing(profile);
    if (!pid) return;
    try {
      process.kill(pid, signal);
    } catch {
      return;
    }
    await poll(() => !browserUsing(profile), { timeoutMs: END_TIMEOUT_MS, intervalMs: LOOK_MS });
  }
}
