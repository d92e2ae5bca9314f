import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { signal } from "../process/processes.ts";
import { dialectOf, quoted } from "./dialects.ts";

type Environment = Record<string, string>;

const PROBE_TIMEOUT_MS = 8000;
const MAX_PROBE_CHARS = 4 * 1024 * 1024;
const PROBE_LEFTOVERS = /^(_|SHLVL|PWD|OLDPWD|HISTFILE|PS[0-4]|PROMPT_COMMAND)$/;

function parseEnvironment(text: string): Environment {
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
  env: Environment,
  abort: AbortSignal,
  system = process.platform,
): Promise<Environment> {
  // Windows gives every program the whole environment.
  if (system === "win32" || abort.aborted) return Promise.resolve(env);
  const boundary = `tandem-${randomUUID()}`;
  const print = `printf ${boundary}; /usr/bin/env -0; printf ${boundary}`;
  // In a session of its own it has no terminal, so a start-up file cannot ask anything there.
  const child = spawn(shell, dialectOf(shell)?.loginRun(print) ?? ["-l", "-i", "-c", print], {
    env,
    detached: true,
    stdio: ["ignore", "pipe", "ignore"],
  });
  return new Promise((resolve) => {
    let output = "";
    const finish = (found: Environment): void => {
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

const SYSTEM_FOLDER = /^(?:\/usr(?:\/local)?)?\/s?bin\/?$/;
/** Each holds the folder of an environment that somebody has activated. direnv puts a dash before its own. */
const ACTIVE_FOLDERS = ["VIRTUAL_ENV", "CONDA_PREFIX", "NVM_BIN", "FNM_MULTISHELL_PATH", "GEM_HOME", "DIRENV_DIR"];
/** What an activation sets besides PATH, and a start-up file may set back to its default. */
const ACTIVATION_VARIABLE =
  /^(?:VIRTUAL_ENV(?:_PROMPT)?|CONDA_(?:PREFIX(?:_\d+)?|DEFAULT_ENV|SHLVL)|NVM_(?:BIN|INC)|FNM_MULTISHELL_PATH|GEM_(?:HOME|PATH))$/;

/** The entries before the first of the system's own folders, and the rest. */
function splitPath(path: string | undefined): [string[], string[]] {
  const entries = path?.split(":").filter(Boolean) ?? [];
  const system = entries.findIndex((entry) => SYSTEM_FOLDER.test(entry));
  return system < 0 ? [entries, []] : [entries.slice(0, system), entries.slice(system)];
}

/** The start of PATH, as far as the last entry that belongs to an active environment. */
function activatedEntries(env: Environment): string[] {
  const folders = ACTIVE_FOLDERS.flatMap((name) => env[name]?.replace(/^-|\/$/g, "") || []);
  const [leading] = splitPath(env.PATH);
  const last = leading.findLastIndex((entry) => folders.some((folder) => `${entry}/`.startsWith(`${folder}/`)));
  return leading.slice(0, last + 1);
}

/**
 * The login run's environment, with what Tandem was started in put back. Some systems' profiles set PATH anew, and
 * the person's files put their defaults in front of a virtualenv or a chosen Node.
 */
function keepStartedEnvironment(started: Environment, login: Environment): Environment {
  const activated = activatedEntries(started);
  const [startedLeading, startedRest] = splitPath(started.PATH);
  const [loginLeading, loginRest] = splitPath(login.PATH);
  const entries = new Set([...activated, ...loginLeading, ...startedLeading, ...loginRest, ...startedRest]);
  const env = entries.size > 0 ? { ...login, PATH: [...entries].join(":") } : login;
  if (activated.length === 0) return env;

  const variables = Object.entries(started).filter(([name]) => ACTIVATION_VARIABLE.test(name));
  // The agent's shell reads a start-up file once more, and runs this after it. It means the same in all three shells.
  const script = [
    ...variables.map(([name, value]) => `export ${name}=${quoted(value)}`),
    ...activated.toReversed().map((entry) => `__tandem_put_first ${quoted(entry)}`),
  ];
  return { ...env, ...Object.fromEntries(variables), TANDEM_ACTIVATION: script.join("\n") };
}
