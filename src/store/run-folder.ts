import { mkdtempSync, readdirSync, realpathSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { isAlive } from "../common/is-alive.ts";

/** Makes this process's private folder, and removes those that killed processes left. */
export function makeRunFolder(parent: string): string {
  for (const name of readdirSync(parent)) {
    const pid = /^(\d+)-/.exec(name)?.[1];
    // In the background, and as far as it goes: a sandbox's temporary files can be many, or locked.
    if (pid && !isAlive(Number(pid))) rm(join(parent, name), { recursive: true, force: true }).catch(() => {});
  }
  return realpathSync(mkdtempSync(join(parent, `${process.pid}-`)));
}
