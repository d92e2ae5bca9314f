import { type Dirent, readdirSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { ancestorsOf, entryAt, isEnterable, readText, realPath, subfoldersOf } from "../paths.ts";
import type { Gap } from "./guards.ts";

function pointer(file: string, prefix = ""): string | undefined {
  const text = readText(file);
  return text.startsWith(prefix) && text.trim()
    ? realPath(resolve(dirname(file), text.slice(prefix.length).trim()))
    : undefined;
}

/**
 * The git directory of the repository around `folder`. A sandbox can write a `.git` file that points anywhere,
 * so one is followed only to a directory that points back.
 */
export function gitDirectoryOf(folder: string): { directory: string; top: string } | undefined {
  const top = [folder, ...ancestorsOf(folder)].find((candidate) => entryAt(join(candidate, ".git")));
  if (!top) return undefined;
  const dotGit = join(top, ".git");
  if (entryAt(dotGit)?.isDirectory()) return entryAt(join(dotGit, "HEAD")) ? { directory: dotGit, top } : undefined;
  const target = entryAt(dotGit)?.isFile() ? pointer(dotGit, "gitdir:") : undefined;
  if (!target) return undefined;
  if (basename(dirname(target)) === "worktrees" && pointer(join(target, "gitdir")) === dotGit) {
    const directory = dirname(dirname(target));
    return entryAt(join(directory, "objects")) ? { directory, top } : undefined;
  }
  const worktree = /^\s*worktree = (.*)$/m.exec(readText(join(target, "config")))?.[1];
  return worktree && realPath(resolve(target, worktree)) === top ? { directory: target, top } : undefined;
}

export function isGitDirectory(folder: string): boolean {
  return ["HEAD", "objects", "refs"].every((name) => entryAt(join(folder, name)));
}

/** A working tree, or a git directory that has none. */
export function isRepository(folder: string): boolean {
  return entryAt(join(folder, ".git")) !== undefined || isGitDirectory(folder);
}

/** The git directories of a repository's submodules, and of theirs. */
export function submodulesOf(directory: string): string[] {
  // A submodule's name may have slashes, so its git directory can lie at any depth.
  const below = (folder: string): string[] =>
    subfoldersOf(folder).flatMap((path) => (entryAt(join(path, "HEAD")) ? [path, ...submodulesOf(path)] : below(path)));
  // Each linked worktree has submodules of its own.
  const worktrees = entryAt(join(directory, "worktrees"))?.isDirectory()
    ? subfoldersOf(join(directory, "worktrees"))
    : [];
  return [directory, ...worktrees]
    .map((folder) => join(folder, "modules"))
    .flatMap((modules) => (entryAt(modules)?.isDirectory() ? below(modules) : []));
}

/** Any project may have a folder named "modules". Only one inside a git directory holds submodules. */
export function isSubmodule(directory: string): boolean {
  return ancestorsOf(directory).some(
    (folder) => basename(folder) === "modules" && entryAt(join(dirname(folder), "HEAD")),
  );
}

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
