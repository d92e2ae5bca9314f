import { basename, dirname, join, resolve } from "node:path";
import { ancestorsOf, entryAt, readText, realPath, subfoldersOf } from "./paths.ts";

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
