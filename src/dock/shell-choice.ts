import { execFile } from "node:child_process";
import { userInfo } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import which from "which";
import { Problem } from "../common/problem.ts";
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
  return path;
}

export function loginShell(env: Environment): string {
  if (process.platform === "win32") return findProgram("pwsh.exe", env) ?? "powershell.exe";
  return (env.SHELL && findProgram(env.SHELL, env)) || userInfo().shell || "/bin/sh";
}

/** One that is not found is still given back, so that its failure has a tab to show in. */
export function personShell(configured: string, env: Environment): { program: string; found: boolean } {
  const name = configured || loginShell(env);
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
export async function agentShell(configured: string, env: Environment): Promise<string> {
  if (configured) return requireAgentShell(configured, env);
  // The bash on Windows' PATH is WSL's.
  const gitBash = join(env.ProgramFiles ?? "C:\\Program Files", "Git", "bin", "bash.exe");
  const bash = findProgram(process.platform === "win32" ? gitBash : "bash", env);
  const shell = bash && (await isRecentBash(bash)) ? bash : findProgram("zsh", env);
  if (!shell) throw new Problem("The agent needs bash 5.1 or newer, or zsh (on Windows, Git Bash). Install one.");
  return shell;
}
