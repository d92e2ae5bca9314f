import {
  chmodSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, onTestFinished, vi } from "vitest";

export const CLI = fileURLToPath(new URL("../../dist/cli.js", import.meta.url));
export const RC_FILES = { bash: ".bashrc", zsh: ".zshrc", fish: ".config/fish/config.fish" };
export type Shell = keyof typeof RC_FILES;
export const SHELLS = Object.keys(RC_FILES) as Shell[];

const PLAIN_PROMPTS = {
  ".bashrc": "PS1='$ '",
  ".profile": ". ~/.bashrc",
  ".zshrc": "PROMPT='$ '",
  ".config/fish/config.fish": "set -g fish_greeting; function fish_prompt; printf '$ '; end",
  // Without this folder, fish starts a detached job that reads every manual page.
  ".local/share/fish/generated_completions/.keep": "",
};

export interface HomeOptions {
  /** By path under the home folder. */
  files?: Record<string, string>;
  /** By name, scripts that come first on the PATH. */
  programs?: Record<string, string>;
  settings?: Record<string, Record<string, unknown>>;
  env?: Record<string, string>;
}

/** The processes whose environment holds this entry, each as "pid command". */
export function processesWith(entry: string) {
  return readdirSync("/proc").flatMap((pid) => {
    try {
      const found = readFileSync(`/proc/${pid}/environ`, "utf8").split("\0").includes(entry);
      return found ? [`${pid} ${readFileSync(`/proc/${pid}/cmdline`, "utf8").replaceAll("\0", " ").trim()}`] : [];
    } catch {
      return [];
    }
  });
}

function threadStatuses(pid: number) {
  return readdirSync(`/proc/${pid}/task`).map((thread) => readFileSync(`/proc/${pid}/task/${thread}/status`, "utf8"));
}

/** Stops a process. Its threads run on until each has taken the signal, which on a busy machine is not at once. */
export async function freeze(pid: number) {
  process.kill(pid, "SIGSTOP");
  const states = () => threadStatuses(pid).map((status) => /^State:\t(.)/m.exec(status)?.[1]);
  await expect.poll(() => states().join(""), { interval: 5 }).toMatch(/^T+$/);
}

/**
 * Waits until all of a home's processes sleep, and none has run since the look before. Every shell can lose a Ctrl+C
 * that comes sooner, while it draws its line or starts a program.
 */
export async function untilStill({ processes }: Pick<Home, "processes">) {
  let before = "";
  const isStill = () => {
    const threads = processes().flatMap((line) => threadStatuses(Number.parseInt(line, 10)));
    const switches = threads.map((status) => status.match(/ctxt_switches:.*/g)).join();
    const hasRun = switches !== before;
    before = switches;
    return !hasRun && threads.every((status) => /^State:\tS/m.test(status));
  };
  await expect.poll(isStill).toBe(true);
}

/** A temporary home with a project folder. The test fails if it leaves a process behind. */
export function makeHome({ files = {}, programs, settings, env = {} }: HomeOptions = {}) {
  const path = realpathSync(mkdtempSync(join(tmpdir(), "tandem-test-")));
  const write = (name: string, text: string) => {
    mkdirSync(dirname(join(path, name)), { recursive: true });
    writeFileSync(join(path, name), text);
  };
  for (const [name, text] of Object.entries({ ...PLAIN_PROMPTS, ...files })) write(name, `${text}\n`);
  for (const [name, script] of Object.entries(programs ?? {})) {
    write(`bin/${name}`, `${script}\n`);
    chmodSync(join(path, "bin", name), 0o755);
  }
  mkdirSync(join(path, "api"), { recursive: true });
  if (settings) write("app/settings.json", JSON.stringify(settings));
  const processes = () => processesWith(`TANDEM_TEST=${path}`);
  onTestFinished(async () => {
    try {
      await vi.waitFor(() => expect(processes()).toEqual([]), { timeout: 10_000, interval: 20 });
    } finally {
      for (const line of processes()) process.kill(Number.parseInt(line, 10), "SIGKILL");
      rmSync(path, { recursive: true, force: true, maxRetries: 3 });
    }
  });
  return {
    path,
    project: join(path, "api"),
    data: join(path, "app"),
    env: {
      PATH: `${programs ? `${path}/bin:` : ""}${dirname(process.execPath)}:/usr/bin:/bin`,
      LANG: "C.UTF-8",
      SHELL: "/bin/bash",
      HOME: path,
      TANDEM_HOME: join(path, "app"),
      TANDEM_TEST: path,
      TMUX_TMPDIR: path,
      ...env,
    },
    write,
    read: (name: string) => readFileSync(join(path, name), "utf8"),
    processes,
  };
}

export type Home = ReturnType<typeof makeHome>;
