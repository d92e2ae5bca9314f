import { existsSync, realpathSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { Problem } from "../common/problem.ts";
import { expandHome, isUsableFolder } from "../dock/folders.ts";
import type { FolderListing } from "../protocol/calls.ts";

const MAX_LISTED_FOLDERS = 2000;

/** The folder that a person means by `typed`, which may be relative to `base`, start with `~` or be in quotes. */
export function resolveFolder(base: string, typed: string): string {
  const literal = resolve(base, expandHome(typed));
  const path = existsSync(literal) ? literal : resolve(base, expandHome(typed.trim().replace(/^(["'])(.*)\1$/, "$2")));
  if (isUsableFolder(path)) return realpathSync.native(path);
  throw new Problem(existsSync(path) ? `${path} is not a folder that you can open.` : `There is no folder ${path}.`);
}

export async function listFolders(path: string): Promise<FolderListing> {
  const entries = await readdir(path, { withFileTypes: true }).catch(() => []);
  const folders = entries
    .filter((entry) => entry.isDirectory() || (entry.isSymbolicLink() && isUsableFolder(join(path, entry.name))))
    .map(({ name }) => name)
    .sort((a, b) => a.localeCompare(b))
    .slice(0, MAX_LISTED_FOLDERS);
  return { path, parent: dirname(path) === path ? null : dirname(path), folders };
}
