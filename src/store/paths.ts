import { existsSync, mkdirSync, mkdtempSync, readdirSync, realpathSync, renameSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join, resolve } from "node:path";
import envPaths from "env-paths";
import { isAlive } from "../common/is-alive.ts";
import { attempt, messageOf, Problem } from "../common/problem.ts";

export interface Paths {
  /** Every place that may hold something of Tandem's, this instance's or another's. */
  ownFolders: string[];
  caches: string;
  settings: string;
  keys: string;
  database: string;
  fileRecords: string;
  checkpoints: string;
  permissions: string;
  /** Holds one folder for each running Tandem process. */
  run: string;
  lock: string;
  instance: string;
  browserProfile: string;
}

/** A platform, and where programs keep their files there. A test passes in another. */
export interface StorageSystem {
  platform: NodeJS.Platform;
  usual: Record<"config" | "data" | "cache", string>;
}

/** Where Tandem stores things. Makes the folders, for this user alone. */
export function preparePaths(
  home: string | undefined,
  { platform, usual }: StorageSystem = { platform: process.platform, usual: envPaths("tandem", { suffix: "" }) },
): Paths {
  const { config, data } = home ? { config: resolve(home), data: resolve(home) } : usual;
  const run = join(data, "run");
  try {
    for (const folder of [config, data, run]) mkdirSync(folder, { recursive: true, mode: 0o700 });
  } catch (error) {
    throw new Problem(
      `Tandem cannot make its folder (${messageOf(error)}). Set TANDEM_HOME to one that you can write.`,
    );
  }
  // "Application Support" is backed up, and has a space, which the builds that run in a cache cannot take.
  const macCaches = platform === "darwin" ? [usual.cache] : [];
  const earlierCaches = join(data, "caches");
  const caches = (!home && macCaches[0]) || earlierCaches;
  // If they cannot be moved, they are filled anew.
  if (!existsSync(caches) && existsSync(earlierCaches)) attempt(() => renameSync(earlierCaches, caches));
  return {
    ownFolders: [config, data, usual.config, usual.data, ...macCaches, join(config, "settings.json")],
    caches,
    run,
    settings: join(config, "settings.json"),
    keys: join(data, "keys.json"),
    database: join(data, "tandem.db"),
    fileRecords: join(data, "files"),
    checkpoints: join(data, "checkpoints"),
    permissions: join(data, "permissions"),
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
