import { existsSync, rmSync } from "node:fs";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { CLI_PROGRAM } from "../../common/own-files.ts";
import { messageOf, Problem } from "../../common/problem.ts";
import type { Desktop } from "../desktop.ts";
import { desktopEntry } from "./desktop-entry.ts";
import type { Launcher } from "./launcher.ts";
import { macApplet } from "./mac-applet.ts";
import { startMenuShortcut } from "./start-menu.ts";

function launcherOf({ platform, env }: Desktop): Launcher {
  const launcher = (platform === "darwin" ? macApplet : platform === "win32" ? startMenuShortcut : desktopEntry)(env);
  if (launcher.proof && existsSync(launcher.path) && !existsSync(launcher.proof))
    throw new Problem(`${launcher.path} is another program's, so it is left as it is.`);
  return launcher;
}

/** Returns what to tell the person. */
export function installLauncher(desktop: Desktop): string {
  const launcher = launcherOf(desktop);
  const { TANDEM_HOME: home } = desktop.env;
  launcher.install({ node: process.execPath, cli: fileURLToPath(CLI_PROGRAM), home: home ? resolve(home) : undefined });
  return `Added ${launcher.path}. Run this again if Node or Tandem moves.`;
}

export function removeLauncher(desktop: Desktop): string {
  const { path, ownFiles } = launcherOf(desktop);
  const wasThere = existsSync(path);
  try {
    for (const one of [path, ...ownFiles]) rmSync(one, { recursive: true, force: true });
  } catch (error) {
    throw new Problem(`The launcher cannot be removed (${messageOf(error)}).`);
  }
  return wasThere ? `Removed ${path}.` : `There is no launcher at ${path}.`;
}
