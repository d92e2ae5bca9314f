import { mkdirSync, mkdtempSync, readdirSync, realpathSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join, resolve } from "node:path";
import envPaths from "env-paths";
import { isAlive } from "../common/is-alive.ts";
import { messageOf, Problem } from "../common/problem.ts";

export interface Paths {
  /** Every place that may hold something of Tandem's, this instance's or another's. */
  ownFolders: string[];
  caches: string;
  settings: string;
  keys: string;
  database: string;
  fileRecords: string;
  /** Holds one folder for each running Tandem process. */
  run: string;
  lock: string;
  instance: string;
  browserProfile: string;
}

/** Where Tandem stores things. Makes the folders, for this user alone. */
export function preparePaths(home: string | undefined): Paths {
  const usual = envPaths("tandem", { suffix: "" });
  const { config, data } = home ? { config: resolve(home), data: resolve(home) } : usual;
  const run = join(data, "run");
  try {
    for (const folder of [config, data, run]) mkdirSync(folder, { recursive: true, mode: 0o700 });
  } catch (error) {
    throw new Problem(
      `Tandem cannot make its folder (${messageOf(error)}). Set TANDEM_HOME to one that you can write.`,
    );
  }
  return {
    ownFolders: [config, data, usual.config, usual.data, join(config, "settings.json")],
    caches: join(data, "caches"),
    run,
    settings: join(config, "settings.json"),
    keys: join(data, "keys.json"),
    database: join(data, "tandem.db"),
    fileRecords: join(data, "files"),
    lock: join(run, "app.lock"),
    instance: join(run, "app.json"),
    browserProfile: join(data, "window"),
  };
}

/** Makes this process's private folder, and removes those that killed processes left. */
export function makeRunFolder(parent: string): string {
  for (const name of readdirSync(parent)) {
    const pid = /^(\d+)-/.exec(name)?.[1];
    // In the background, and as far as it goes: a sandbox's temporary files can be many, or locked.
    if (pid && !isAlive(Number(pid))) rm(join(parent, name), { recursive: true, force: true }).catch(() => {});
  }
  return realpathSync(mkdtempSync(join(parent, `${process.pid}-`)));
}
