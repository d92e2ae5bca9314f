import { execFile } from "node:child_process";
import { basename, dirname, join, resolve } from "node:path";
import { promisify } from "node:util";
import { ancestorsOf, entryAt, isWithin, namesIn, readText, realPath, subfoldersOf } from "./paths.ts";

const SEARCH_DEPTH = 4;
const MAX_SEARCHED_FOLDERS = 5000;
const MAX_REPOSITORIES = 60;
const NOT_SEARCHED = /^(node_modules|\.git|\.venv|venv|target|__pycache__)$/;
const CONFIG_TIMEOUT_MS = 3000;

/** A file or folder whose contents decide what git runs. If it is missing, something has to hold its place. */
export interface Guarded {
  path: string;
  /** "swept": nothing can, so it is removed whenever it appears. */
  missing?: "folder" | "file" | "commondir" | "swept";
}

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

/** The working trees and bare git directories in and below `folder`, nearest first. */
function repositoriesIn(folder: string): string[] {
  const found: string[] = [];
  let level = [folder];
  for (let depth = 0, searched = 0; depth <= SEARCH_DEPTH && level.length > 0; depth++) {
    level = level.slice(0, MAX_SEARCHED_FOLDERS - searched);
    searched += level.length;
    found.push(...level.filter((candidate) => entryAt(join(candidate, ".git")) || isGitDirectory(candidate)));
    level =
      depth < SEARCH_DEPTH ? level.flatMap(subfoldersOf).filter((path) => !NOT_SEARCHED.test(basename(path))) : [];
  }
  return found.slice(0, MAX_REPOSITORIES);
}

/** A submodule's name may have slashes, so its git directory can lie at any depth. */
function submodulesIn(folder: string, depth = 0): string[] {
  if (depth > 2 * SEARCH_DEPTH) return [];
  return subfoldersOf(folder).flatMap((path) =>
    entryAt(join(path, "HEAD"))
      ? [path, ...submodulesIn(join(path, "modules"), depth + 1)]
      : submodulesIn(path, depth + 1),
  );
}

/** Any project may have a folder named "modules". Only one inside a git directory holds submodules. */
function isSubmodule(directory: string): boolean {
  return ancestorsOf(directory).some(
    (folder) => basename(folder) === "modules" && entryAt(join(dirname(folder), "HEAD")),
  );
}

/** The files that a repository's configuration includes, and the folder that it takes hooks from. */
async function pathsNamedBy(config: string, top: string, env: Record<string, string>): Promise<string[]> {
  if (!/hookspath|include/i.test(readText(config))) return [];
  const args = [
    "config",
    "--file",
    config,
    "--includes",
    "--show-origin",
    "--type=path",
    "-z",
    "--get-regexp",
    "^(core.hookspath|include.*path)$",
  ];
  const answer = await promisify(execFile)("git", args, { cwd: "/", env, timeout: CONFIG_TIMEOUT_MS }).catch(
    () => undefined,
  );
  return [...(answer?.stdout ?? "").matchAll(/file:([^\0]*)\0([^\n]*)\n([^\0]*)\0/g)].map(
    ([, origin = "", key, value = ""]) => resolve(key === "core.hookspath" ? top : dirname(origin), value),
  );
}

async function guardDirectory(directory: string, top: string, env: Record<string, string>): Promise<Guarded[]> {
  const config = join(directory, "config");
  const hooks = join(directory, "hooks");
  // A symlink cannot be held in place, so then nothing in the directory may change.
  if ([config, hooks, join(directory, "commondir")].some((path) => entryAt(path)?.isSymbolicLink())) {
    return [directory, realPath(config), realPath(hooks)].map((path) => ({ path }));
  }
  const worktrees = subfoldersOf(join(directory, "worktrees"));
  const configs = [
    config,
    join(env.HOME ?? "/", ".gitconfig"),
    join(env.XDG_CONFIG_HOME ?? join(env.HOME ?? "/", ".config"), "git", "config"),
  ];
  // An empty hooks path, which turns hooks off, resolves to the whole tree.
  const named = (await Promise.all(configs.map((file) => pathsNamedBy(file, top, env))))
    .flat()
    .map(realPath)
    .filter((path) => !isWithin(top, path));
  // With a commondir file git ignores these two settings. A submodule does not depend on its own.
  const takesPlaceholder = isSubmodule(directory) || !/^\s*(bare\s*=\s*true|worktree\s*=)/im.test(readText(config));
  const linkedHooks = [hooks, ...named].flatMap((folder) =>
    namesIn(folder).map((name) => realPath(join(folder, name))),
  );
  const ownConfigs = /worktreeconfig/i.test(readText(config)) ? [directory, ...worktrees] : [];
  return [
    { path: config, missing: "file" },
    { path: hooks, missing: "folder" },
    // This file would send git to another directory for both.
    { path: join(directory, "commondir"), missing: takesPlaceholder ? "commondir" : "swept" },
    ...ownConfigs.map((folder): Guarded => ({ path: join(folder, "config.worktree"), missing: "file" })),
    ...[
      ...worktrees.flatMap((folder) => [join(folder, "commondir"), join(folder, "gitdir")]),
      ...named,
      ...linkedHooks,
    ].map((path) => ({ path })),
  ];
}

/** The hooks and configuration of the repositories around and inside `folders`, and the files that lead git to them. */
export async function guardedGitPaths(folders: string[], env: Record<string, string>): Promise<Guarded[]> {
  const trees = folders.flatMap(repositoriesIn);
  const repositories = new Map(
    [...folders, ...trees].flatMap((tree) => gitDirectoryOf(tree) ?? []).map(({ directory, top }) => [directory, top]),
  );
  for (const bare of trees.filter(isGitDirectory)) if (!repositories.has(bare)) repositories.set(bare, bare);
  for (const directory of [...repositories.keys()]) {
    for (const submodule of submodulesIn(join(directory, "modules")))
      if (!repositories.has(submodule)) repositories.set(submodule, submodule);
  }
  const pointers = trees.map((tree) => ({ path: join(tree, ".git") })).filter(({ path }) => entryAt(path)?.isFile());
  const guards = [...repositories]
    .slice(0, 2 * MAX_REPOSITORIES)
    .map(([directory, top]) => guardDirectory(directory, top, env));
  return [...pointers, ...(await Promise.all(guards)).flat()];
}
