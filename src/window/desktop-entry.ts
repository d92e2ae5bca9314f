import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, isAbsolute, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { messageOf, Problem } from "../common/problem.ts";

const CLI = fileURLToPath(new URL("../cli.js", import.meta.url));
const ICON = new URL("../ui/icon.svg", import.meta.url);
const ESCAPES: Record<string, string> = { "\\": "\\\\", "\n": "\\n", "\r": "\\r", "\t": "\\t" };

function places({ XDG_DATA_HOME: chosen }: NodeJS.ProcessEnv): { entry: string; icon: string } {
  if (process.platform !== "linux") throw new Problem("A launcher can be installed on Linux only.");
  const data = chosen && isAbsolute(chosen) ? chosen : join(homedir(), ".local/share");
  return {
    entry: join(data, "applications/tandem.desktop"),
    icon: join(data, "icons/hicolor/scalable/apps/tandem.svg"),
  };
}

/** The Desktop Entry Specification's quoting for `Exec`, which comes before the escaping of every value. */
function quoteArgument(argument: string): string {
  return `"${argument.replace(/["`$\\]/g, "\\$&").replaceAll("%", "%%")}"`;
}

function describeEntry(icon: string, { TANDEM_HOME: home }: NodeJS.ProcessEnv): string {
  // Whole paths, since a desktop's PATH often lacks the Node that nvm and the like set up.
  const command = [...(home ? ["env", `TANDEM_HOME=${resolve(home)}`] : []), process.execPath, CLI];
  const fields = {
    Type: "Application",
    Name: "Tandem",
    Comment: "Share a shell with an AI agent",
    Exec: `${command.map(quoteArgument).join(" ")} %f`,
    // A path works at once. A name would wait for the icon cache.
    Icon: icon,
    Terminal: "false",
    Categories: "Development;",
    Keywords: "terminal;shell;agent;chat;",
    StartupWMClass: "Tandem",
  };
  const lines = Object.entries(fields).map(
    ([key, value]) => `${key}=${value.replace(/[\\\n\r\t]/g, (character) => ESCAPES[character] ?? character)}\n`,
  );
  return `[Desktop Entry]\n${lines.join("")}`;
}

function write(path: string, contents: string | Buffer): void {
  try {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, contents);
  } catch (error) {
    throw new Problem(`${path} cannot be written (${messageOf(error)}).`);
  }
}

/** Returns what to tell the person. */
export function installLauncher(env: NodeJS.ProcessEnv): string {
  const { entry, icon } = places(env);
  write(icon, readFileSync(ICON));
  write(entry, describeEntry(icon, env));
  return `Added ${entry}. Run this again if Node or Tandem moves.`;
}

export function removeLauncher(env: NodeJS.ProcessEnv): string {
  const { entry, icon } = places(env);
  const wasThere = existsSync(entry);
  try {
    for (const path of [entry, icon]) rmSync(path, { force: true });
  } catch (error) {
    throw new Problem(`The launcher cannot be removed (${messageOf(error)}).`);
  }
  return wasThere ? `Removed ${entry}.` : `There is no launcher at ${entry}.`;
}
