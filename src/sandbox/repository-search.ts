import { type Dirent, readdirSync } from "node:fs";
import { join } from "node:path";
import type { Gap } from "./gaps.ts";
import { entryAt, isEnterable } from "./paths.ts";
import { isRepository } from "./repositories.ts";

/** They are large and seldom hold a repository, so they must not use up the time that the rest needs. */
const SEARCHED_LAST = /^(node_modules|\.venv|venv|target|__pycache__)$/;

function isWorthTelling(folder: string, { code }: NodeJS.ErrnoException): boolean {
  // A name that is not UTF-8 comes back changed, and then seems to have gone.
  if (code === "ENOENT" || code === "ENOTDIR") return folder.includes("\ufffd");
  // What the sandbox cannot get into, such as a container's database, needs no guard.
  return isEnterable(folder);
}

/**
 * The working trees and bare git directories in and below `folders`, at any depth, nearest first.
 * It blocks for as long as that takes, or until `deadline` on the clock of `performance.now`.
 */
export function findRepositories(folders: string[], deadline: number): { trees: string[]; gaps: Gap[] } {
  const trees = new Set<string>();
  const gaps: Gap[] = [];
  const last: string[] = [];
  for (const queue of [folders.filter((folder) => entryAt(folder)?.isDirectory()), last]) {
    for (const folder of queue) {
      if (performance.now() > deadline) {
        gaps.push({ path: folder, cause: "unsearched" });
        continue;
      }
      let entries: Dirent[] | undefined;
      try {
        entries = readdirSync(folder, { withFileTypes: true });
      } catch (error) {
        if (isWorthTelling(folder, error as NodeJS.ErrnoException)) gaps.push({ path: folder, cause: "unreadable" });
      }
      const isCandidate = entries?.some(({ name }) => name === ".git" || name === "HEAD") ?? true;
      if (isCandidate && isRepository(folder)) trees.add(folder);
      for (const entry of entries ?? []) {
        if (entry.isDirectory() && entry.name !== ".git")
          (SEARCHED_LAST.test(entry.name) ? last : queue).push(join(folder, entry.name));
      }
    }
  }
  return { trees: [...trees], gaps };
}
