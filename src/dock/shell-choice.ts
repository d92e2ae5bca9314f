import { execFile } from "node:child_process";
import { userInfo } from "node:os";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import which from "which";
import { Problem } from "../common/problem.ts";
import { dialectOf } from "../terminal/terminal.ts";
import { expandHome } from "./folders.ts";

type Environment = Record<string, string>;

const VERSION_TIMEOUT_MS = 3000;

function findProgram(program: string, env: Environment): string | undefined {
  return which.sync(expandHome(program), { path: env.PATH ?? env.Path, nothrow: true }) ?? undefined;
}

export function describeMissingShell(program: string): string {
  return `The shell ${program} does not exist or cannot be run.`;
}

function requireAgentShell(program: string, env: Environment): string {
  const path = findProgram(program, env);
  if (!path) throw new Problem(`${describeMissingShell(program)} Change "Agent's Shell" in Settings.`);
  if (dialectOf(path)?.name === "powershell")
    throw new Problem(
      "PowerShell works in your own tabs, but not as the agent's shell. Change \"Agent's Shell\" in Settings.",
    );
  return path;
}

/** On Windows a variable's name has no fixed case. */
function windowsVariable(env: Environment, name: string): string | undefined {
  return Object.entries(env).find(([key]) => key.toLowerCase() === name.toLowerCase())?.[1];
}

/** The first that exists of some programs, each a name or a folder from the environment with a path below it. */
function findOnWindows(
  env: Environment,
  candidates: (string | [variable: string, path: string])[],
): string | undefined {
  for (const candidate of candidates) {
    const folder = typeof candidate === "string" ? undefined : windowsVariable(env, candidate[0]);
    const program = typeof candidate === "string" ? candidate : folder && join(folder, candidate[1]);
    const path = program && findProgram(program, env);
    if (path) return path;
  }
  return undefined;
}

function findPowerShell(env: Environment): string | undefined {
  return findOnWindows(env, [
    "pwsh.exe",
    ["ProgramFiles", "PowerShell/7/pwsh.exe"],
    "powershell.exe",
    ["SystemRoot", "System32/WindowsPowerShell/v1.0/powershell.exe"],
  ]);
}

/** The bash on Windows' PATH is WSL's. Git's is found from its git, which is in `cmd` or in `mingw64/bin`. */
function findGitBash(env: Environment): string | undefined {
  const git = findProgram("git.exe", env);
  return findOnWindows(env, [
    ...(git ? ["..", "../.."].map((up) => join(dirname(git), up, "bin/bash.exe")) : []),
    ["ProgramFiles", "Git/bin/bash.exe"],
    ["LOCALAPPDATA", "Programs/Git/bin/bash.exe"],
  ]);
}

export function loginShell(env: Environment, system = process.platform): string {
  if (system === "win32") return findPowerShell(env) ?? "powershell.exe";
  return (env.SHELL && findProgram(env.SHELL, env)) || userInfo().shell || "/bin/sh";
}

/** One that is not found is still given back, so that its failure has a tab to show in. */
export function personShell(
  configured: string,
  env: Environment,
  system = process.platform,
): { program: string; found: boolean } {
  const name = configured || loginShell(env, system);
  const path = findProgram(name, env);
  return { program: path ?? name, found: path !== undefined };
}

async function isRecentBash(path: string): Promise<boolean> {
  const version = await promisify(execFile)(path, ["--version"], { timeout: VERSION_TIMEOUT_MS }).catch(
    () => undefined,
  );
  const [, major, minor] = /(\d+)\.(\d+)\./.exec(version?.stdout ?? "") ?? [];
  return Number(major) * 100 + Number(minor) >= 501;
}

/** Models write bash. macOS ships one that is too old for the marks, so there zsh stands in. */
export async function agentShell(configured: string, env: Environment, system = process.platform): Promise<string> {
  if (configured) return requireAgentShell(configured, env);
  const bash = system === "win32" ? findGitBash(env) : findProgram("bash", env);
  const shell = bash && (await isRecentBash(bash)) ? bash : findProgram("zsh", env);
  if (!shell) throw new Problem("The agent needs bash 5.1 or newer, or zsh (on Windows, Git Bash). Install one.");
  return shell;
}
