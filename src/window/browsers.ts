import { execFile } from "node:child_process";
import { homedir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import which from "which";
import { runsMissingSnap } from "./confinement.ts";
import type { Desktop } from "./desktop.ts";

const LINUX = [
  "google-chrome",
  "google-chrome-stable",
  "chromium",
  "chromium-browser",
  "microsoft-edge",
  "brave-browser",
  "brave",
];
const FLATPAKS = ["com.google.Chrome", "org.chromium.Chromium", "com.microsoft.Edge", "com.brave.Browser"];
const MAC = ["Google Chrome", "Microsoft Edge", "Chromium", "Brave Browser"];
const WINDOWS = [
  "Google/Chrome/Application/chrome.exe",
  "Microsoft/Edge/Application/msedge.exe",
  "BraveSoftware/Brave-Browser/Application/brave.exe",
];
/** The variables that name the folders in which Windows has its programs. */
export const WINDOWS_ROOTS = ["ProgramFiles", "ProgramFiles(x86)", "LOCALAPPDATA"];
const QUERY_TIMEOUT_MS = 5000;

/** Where snapd and Flatpak put a program's launcher. Neither place has to be on PATH. */
function packagedPlaces(name: string, env: NodeJS.ProcessEnv): string[] {
  const data = env.XDG_DATA_HOME || join(homedir(), ".local/share");
  return [join(data, "flatpak/exports/bin"), "/var/lib/flatpak/exports/bin", "/snap/bin"].map((at) => join(at, name));
}

function candidates({ platform, env }: Desktop): string[] {
  if (platform === "darwin") {
    const folders = ["/Applications", join(homedir(), "Applications")];
    return MAC.flatMap((name) => folders.map((folder) => join(folder, `${name}.app/Contents/MacOS/${name}`)));
  }
  if (platform !== "win32") return [...LINUX, ...[...LINUX, ...FLATPAKS].flatMap((name) => packagedPlaces(name, env))];
  const roots = WINDOWS_ROOTS.flatMap((name) => env[name] ?? []);
  return WINDOWS.flatMap((path) => roots.map((root) => join(root, path)));
}

function firstInstalled(programs: string[], env: NodeJS.ProcessEnv): string | undefined {
  for (const program of programs) {
    const found = which.sync(program, { nothrow: true, path: env.PATH });
    if (found && !runsMissingSnap(found)) return found;
  }
  return undefined;
}

/** A Chromium-family browser, which can show a page as an app window. */
export function findAppBrowser(env: NodeJS.ProcessEnv, platform = process.platform): string | undefined {
  return firstInstalled(candidates({ platform, env }), env);
}

/** The program of a Linux desktop's default browser, if its entry is named after it, as a snap's or a Flatpak's is. */
export async function findDefaultBrowser(env: NodeJS.ProcessEnv): Promise<string | undefined> {
  const query = ["query", "default", "x-scheme-handler/http"];
  const answer = await promisify(execFile)("xdg-mime", query, { env, timeout: QUERY_TIMEOUT_MS }).catch(() => {});
  // A snap's entry is SNAP_APP.desktop. Where no default is set, Firefox is the one that came with the system.
  const name = answer?.stdout.trim().replace(/^([^._]+)_.*|\.desktop$/, "$1") || "firefox";
  return firstInstalled([name, ...packagedPlaces(name, env)], env);
}
