import { readFileSync, readlinkSync } from "node:fs";
import { join } from "node:path";
import which from "which";
import { attempt } from "../common/problem.ts";
import { poll } from "../common/waiting.ts";

const LINUX = [
  "google-chrome",
  "google-chrome-stable",
  "chromium",
  "chromium-browser",
  "microsoft-edge",
  "brave-browser",
  "brave",
];
const MAC = ["Google Chrome", "Microsoft Edge", "Chromium", "Brave Browser"];
const WINDOWS = [
  "Google/Chrome/Application/chrome.exe",
  "Microsoft/Edge/Application/msedge.exe",
  "BraveSoftware/Brave-Browser/Application/brave.exe",
];

function candidates(env: NodeJS.ProcessEnv): string[] {
  if (process.platform === "darwin") return MAC.map((name) => `/Applications/${name}.app/Contents/MacOS/${name}`);
  if (process.platform !== "win32") return LINUX;
  const roots = [env.ProgramFiles, env["ProgramFiles(x86)"], env.LOCALAPPDATA].flatMap((root) => root ?? []);
  return WINDOWS.flatMap((path) => roots.map((root) => join(root, path)));
}

/** A Chromium-family browser, which can show a page as an app window. */
export function findAppBrowser(env: NodeJS.ProcessEnv): string | undefined {
  return candidates(env)
    .map((program) => which.sync(program, { nothrow: true }) ?? undefined)
    .find(Boolean);
}

export function hasDisplay(env: NodeJS.ProcessEnv): boolean {
  return process.platform === "linux" ? Boolean(env.DISPLAY || env.WAYLAND_DISPLAY) : !env.SSH_CONNECTION;
}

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
    if (!pid || !attempt(() => process.kill(pid, signal))) return;
    await poll(() => !browserUsing(profile), { timeoutMs: END_TIMEOUT_MS, intervalMs: LOOK_MS });
  }
}
