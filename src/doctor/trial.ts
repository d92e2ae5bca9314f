import { mkdirSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { waitFor } from "../common/waiting.ts";
import { Dock } from "../dock/dock.ts";
import type { Settings } from "../protocol/settings.ts";
import { makeRunFolder } from "../store/run-folder.ts";
import type { Obstacle, Terminal } from "../terminal/terminal.ts";
import type { Patient } from "./finding.ts";

const COMMAND_TIMEOUT_MS = 15_000;

export interface Trial {
  dock: Dock;
  /** A conversation in an empty project folder. */
  workplace: { id: string; folder: string };
  /** One of Tandem's own folders. */
  runFolder: string;
}

/** Lends a real dock with the person's settings and start-up files, and removes all that it made. */
export async function withTrial<T>(
  { paths, settings, env }: Patient,
  overrides: Partial<Settings>,
  work: (trial: Trial) => Promise<T>,
): Promise<T> {
  const runFolder = makeRunFolder(paths.run);
  const root = realpathSync(mkdtempSync(join(tmpdir(), "tandem-doctor-")));
  const folder = join(root, "project");
  mkdirSync(folder);
  const dock = new Dock({
    settings: { values: { ...settings.values, ...overrides } },
    env,
    places: { runFolder, ownFolders: paths.ownFolders, cachesFolder: join(runFolder, "caches") },
  });
  try {
    return await work({ dock, workplace: { id: "doctor", folder }, runFolder });
  } finally {
    await dock.close();
    for (const made of [root, runFolder]) rmSync(made, { recursive: true, force: true });
  }
}

/** Runs a command as the agent's are run. Resolves to its exit code, or to what was in the way. */
export async function tryCommand(terminal: Terminal, text: string, signal: AbortSignal): Promise<number | Obstacle> {
  const command = await terminal.run(text, { signal });
  if ("kind" in command) return command;
  const exitCode = await waitFor(terminal, () => command.exitCode ?? undefined, {
    timeoutMs: COMMAND_TIMEOUT_MS,
    signal,
  });
  return exitCode ?? { kind: "agent-command", command: text };
}
