import { lstatSync, mkdirSync, readFileSync, readlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { isAlive } from "../common/is-alive.ts";
import { attempt } from "../common/problem.ts";
import { poll } from "../common/waiting.ts";

/** The app window's browser profile. The process that Tandem starts may only be a launcher, so its lock is asked. */
export interface Profile {
  folder: string;
  /**
   * What shows that a browser has it. On Linux and macOS a link names the "process". From a Flatpak that number means
   * nothing outside, which leaves the "link" itself. Windows has a "file", which the system deletes with its process.
   */
  lock: "process" | "link" | "file";
}

/** Resolves to the system's way of reading a process's arguments. It is slow to load, and seldom needed at a start. */
export type LoadArgumentsOf = () => Promise<(pid: number) => string[] | undefined>;

const END_TIMEOUT_MS = 3000;
const LOOK_MS = 20;
/** As Chromium writes a site and its permission. */
const ANY_LOOPBACK_PORT = "http://127.0.0.1:*,*";
const ALLOW = 1;

function lockOf({ folder, lock }: Profile): string {
  return join(folder, lock === "file" ? "lockfile" : "SingletonLock");
}

function isLocked(profile: Profile): boolean {
  return attempt(() => lstatSync(lockOf(profile))) !== undefined;
}

/** The process that the lock names, if there is still one of that number. A browser that is ended leaves its lock. */
function namedProcess(profile: Profile): number | undefined {
  const pid = Number(attempt(() => readlinkSync(lockOf(profile)).split("-").at(-1)));
  return pid > 0 && isAlive(pid) ? pid : undefined;
}

/** The number may have gone to another program, so the arguments have to agree. */
async function holderFinder(profile: Profile, load: LoadArgumentsOf): Promise<() => number | undefined> {
  const argumentsOf = await load();
  return () => {
    const pid = namedProcess(profile);
    const words = pid ? `${argumentsOf(pid)?.join(" ")} ` : "";
    return words.includes(`--user-data-dir=${profile.folder} `) ? pid : undefined;
  };
}

export async function isInUse(profile: Profile, load: LoadArgumentsOf): Promise<boolean> {
  return isLocked(profile) && (profile.lock !== "process" || (await holderFinder(profile, load))() !== undefined);
}

/** Ends the browser that has the profile, where the lock names it. */
export async function endHolder(profile: Profile, load: LoadArgumentsOf): Promise<void> {
  if (profile.lock !== "process" || !namedProcess(profile)) return;
  const holder = await holderFinder(profile, load);
  for (const signal of ["SIGTERM", "SIGKILL"]) {
    const pid = holder();
    if (!pid || !attempt(() => process.kill(pid, signal))) return;
    await poll(() => !holder(), { timeoutMs: END_TIMEOUT_MS, intervalMs: LOOK_MS });
  }
}

/** Gives a browser that is ending by itself the time to save its profile. */
export async function awaitRelease(profile: Profile): Promise<void> {
  await poll(() => !isLocked(profile), { timeoutMs: END_TIMEOUT_MS, intervalMs: LOOK_MS });
}

/**
 * Lets Tandem's page show notifications. A browser keeps that leave by port, and each start has another, so it would
 * ask every time. Call while no browser has the profile. If this fails, the page asks.
 */
export function allowNotifications({ folder }: Profile): void {
  const path = join(folder, "Default", "Preferences");
  attempt(() => {
    const preferences = JSON.parse(attempt(() => readFileSync(path, "utf8")) ?? "{}");
    let sites = preferences;
    for (const key of ["profile", "content_settings", "exceptions", "notifications"]) sites = sites[key] ??= {};
    if (sites[ANY_LOOPBACK_PORT]) return;
    sites[ANY_LOOPBACK_PORT] = { setting: ALLOW };
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    writeFileSync(path, JSON.stringify(preferences), { mode: 0o600 });
  });
}
