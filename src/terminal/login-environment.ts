import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { signal } from "./processes.ts";
import { shellKind } from "./shell-kind.ts";
import { keepStartedEnvironment } from "./started-environment.ts";

const PROBE_TIMEOUT_MS = 8000;
const MAX_PROBE_CHARS = 4 * 1024 * 1024;
const PROBE_LEFTOVERS = /^(_|SHLVL|PWD|OLDPWD|HISTFILE|PS[0-4]|PROMPT_COMMAND)$/;

/** bash reads the files here, after the attribute is set that keeps them from cutting the history file. */
const BASH_PROFILES = `HISTFILE=/dev/null; declare -u HISTFILE; [ -r /etc/profile ] && . /etc/profile
for profile in ~/.bash_profile ~/.bash_login ~/.profile; do [ -r "$profile" ] && { . "$profile"; break; }; done`;

function probeArguments(shell: string, boundary: string): string[] {
  const print = `printf ${boundary}; /usr/bin/env -0; printf ${boundary}`;
  switch (shellKind(shell)) {
    case "bash":
      return ["--noprofile", "-l", "-i", "-c", `${BASH_PROFILES}\n${print}`];
    case "zsh":
      return ["-l", "-i", "-c", `unset HISTFILE; ${print}`];
    default:
      return ["-l", "-i", "-c", print];
  }
}

function parseEnvironment(text: string): Record<string, string> {
  const pairs = text.split("\0").map((entry) => /^([^=]+)=(.*)$/s.exec(entry));
  return Object.fromEntries(
    pairs.flatMap((pair) => (pair?.[1] && !PROBE_LEFTOVERS.test(pair[1]) ? [[pair[1], pair[2] ?? ""]] : [])),
  );
}

/**
 * The environment of an interactive login run of the person's shell, where nvm and pyenv
 * set themselves up. If that run fails or hangs, `env` serves.
 */
export function readLoginEnvironment(
  shell: string,
  env: Record<string, string>,
  abort: AbortSignal,
): Promise<Record<string, string>> {
  if (process.platform === "win32" || abort.aborted) return Promise.resolve(env);
  const boundary = `tandem-${randomUUID()}`;
  // In a session of its own it has no terminal, so a start-up file cannot ask anything there.
  const child = spawn(shell, probeArguments(shell, boundary), {
    env,
    detached: true,
    stdio: ["ignore", "pipe", "ignore"],
  });
  return new Promise((resolve) => {
    let output = "";
    const finish = (found: Record<string, string>): void => {
      clearTimeout(timer);
      abort.removeEventListener("abort", giveUp);
      child.stdout.destroy();
      resolve(keepStartedEnvironment(env, found));
    };
    const giveUp = (): void => {
      if (child.pid) signal(-child.pid, "SIGKILL");
      finish(env);
    };
    const timer = setTimeout(giveUp, PROBE_TIMEOUT_MS);
    abort.addEventListener("abort", giveUp);
    child.on("error", giveUp).on("close", () => finish(env));
    child.stdout.setEncoding("utf8").on("data", (text: string) => {
      output += text;
      const [, variables, after] = output.split(boundary);
      if (variables && after !== undefined) finish(parseEnvironment(variables));
      else if (output.length > MAX_PROBE_CHARS) giveUp();
    });
  });
}
