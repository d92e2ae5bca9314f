import { Problem } from "./common/problem.ts";
import { poll } from "./common/waiting.ts";
import { claimInstance, type InstanceLock } from "./store/instance.ts";
import type { Paths } from "./store/paths.ts";

const ANSWER_TIMEOUT_MS = 10_000;
const QUIT_TIMEOUT_MS = 4000;
const LOOK_MS = 50;
const NO_ANSWER = "Tandem is already running, but does not answer. End that process and start again.";

/** Has the running app do it, and prints the link if that is the answer. False if it does not answer. */
async function askRunningApp(paths: Paths, folder: string | undefined, window: boolean): Promise<boolean> {
  // Only here, since it brings zod, and a first start opens its window before loading that.
  const { readInstanceAddress } = await import("./store/instance-address.ts");
  const signal = AbortSignal.timeout(ANSWER_TIMEOUT_MS);
  // The app may still be starting.
  const address = await poll(() => readInstanceAddress(paths), { timeoutMs: ANSWER_TIMEOUT_MS, intervalMs: LOOK_MS });
  if (!address) return false;
  const query = new URLSearchParams({ ...(folder && { folder }), ...(window && { window: "" }) });
  const request = { method: "POST", headers: { authorization: `Bearer ${address.controlSecret}` }, signal };
  const response = await fetch(`http://127.0.0.1:${address.port}/api/open?${query}`, request).catch(() => undefined);
  if (!response) return false;
  const text = await response.text();
  if (!response.ok) throw new Problem(text);
  if (text) console.log(text);
  return true;
}

/** The right to be the app, or undefined if one that was running has taken over this start. */
export async function claimOrHandOver(
  paths: Paths,
  folder: string | undefined,
  window: boolean,
): Promise<InstanceLock | undefined> {
  const lock = claimInstance(paths);
  if (lock) return lock;
  console.error("Tandem is already running, so that one is used.");
  if (await askRunningApp(paths, folder, window)) return undefined;
  // An app that does not answer may be quitting: its port closes before its shells have ended.
  const freed = await poll(() => claimInstance(paths), { timeoutMs: QUIT_TIMEOUT_MS, intervalMs: LOOK_MS });
  if (!freed) throw new Problem(NO_ANSWER);
  return freed;
}

export async function printLink(paths: Paths): Promise<void> {
  const lock = claimInstance(paths);
  lock?.release();
  if (lock) throw new Problem('Tandem is not running. Start it with "tandem" or "tandem --no-open".');
  if (!(await askRunningApp(paths, undefined, false))) throw new Problem(NO_ANSWER);
}
