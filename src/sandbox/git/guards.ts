import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { cut } from "../../common/text.ts";
import {
  entryAt,
  isEnterable,
  isWithin,
  linksOnTheWayTo,
  nameFirstFew,
  namesIn,
  readText,
  realPath,
  subfoldersOf,
} from "../paths.ts";
import type { GitConfigs } from "./config.ts";
import { gitDirectoryOf, isGitDirectory, isSubmodule } from "./repositories.ts";

const PATH_CHARS = 200;

const CAUSES = {
  unreadable: "in folders that could not be read",
  unsearched: "in folders that the search did not reach in time",
  surplus: "in the repositories beyond the limit on their number",
  config: "in what these config files point to, since git could not read them",
  link: "behind these symlinks, which can be replaced",
  missing: "in these paths, which git would use and which do not exist yet",
  tree: "in these folders, which are a working tree and its hooks folder at once",
  refused: "in these paths, which the system would not make read-only",
};

/** A place where a guard on git's files is called for, or may be, and cannot be set. */
export interface Gap {
  path: string;
  cause: keyof typeof CAUSES;
}

/** For the person and the agent. Null if there are none. */
export function describeGaps(gaps: Gap[]): string | null {
  const clauses = Object.entries(CAUSES).flatMap(([cause, words]) => {
    const paths = [...new Set(gaps.filter((gap) => gap.cause === cause).map(({ path }) => path))];
    return paths.length > 0 ? `${words}: ${nameFirstFew(paths.map((path) => cut(path, PATH_CHARS)))}` : [];
  });
  if (clauses.length === 0) return null;
  return `Git's hooks and config are not guarded ${clauses.join("; nor ")}. What is written there can later run outside the sandbox.`;
}

/** A file or folder whose contents decide what git runs. If it is missing, something has to hold its place. */
export interface Guard {
  path: string;
  /** "forbidden": nothing can, so it is removed whenever it appears. */
  missing?: "folder" | "file" | "commondir" | "forbidden";
}

export interface Guards {
  guarded: Guard[];
  gaps: Gap[];
}

function mergeGuards(all: Guards[]): Guards {
  return { guarded: all.flatMap(({ guarded }) => guarded), gaps: all.flatMap(({ gaps }) => gaps) };
}

function linkGaps(paths: string[]): Gap[] {
  return paths.flatMap(linksOnTheWayTo).map(({ path }) => ({ path, cause: "link" }));
}

/** What lies outside the git directory, and is named by its config or linked from its hooks. */
async function guardNamed(files: string[], hooks: string, top: string, configs: GitConfigs): Promise<Guards> {
  const { includes, hooksPaths, unreadable } = await configs.targetsOf(files);
  const named = hooksPaths.map((path) => resolve(top, path));
  const holdsTree = (folder: string): boolean => isWithin(top, realPath(folder));
  const hookFolders = [hooks, ...named.filter((folder) => !holdsTree(folder))];
  const hookFiles = hookFolders.map(realPath).flatMap((folder) => namesIn(folder).map((name) => join(folder, name)));
  const ways = [...includes, ...hookFolders.slice(1), ...hookFiles.filter((path) => entryAt(path)?.isSymbolicLink())];
  const paths = ways.map(realPath).filter((path) => !isWithin(top, path));
  const absent = paths.filter((path) => !entryAt(path));
  const gaps = (cause: Gap["cause"], places: string[]): Gap[] => places.map((path) => ({ path, cause }));
  return {
    guarded: paths.map((path) => ({ path })),
    gaps: [
      ...gaps("config", unreadable),
      ...gaps("tree", named.filter(holdsTree).map(realPath)),
      ...linkGaps(ways),
      ...gaps("missing", absent),
    ],
  };
}

async function guardDirectory(directory: string, top: string, configs: GitConfigs): Promise<Guards> {
  const config = join(directory, "config");
  const hooks = join(directory, "hooks");
  const text = readText(config);
  const worktrees = subfoldersOf(join(directory, "worktrees"));
  const ownConfigs = (/worktreeconfig/i.test(text) ? [directory, ...worktrees] : []).map((folder) =>
    join(folder, "config.worktree"),
  );
  const named = await guardNamed([config, ...ownConfigs], hooks, top, configs);
  // A symlink cannot be held in place, so then nothing in the directory may change.
  if ([config, hooks, join(directory, "commondir")].some((path) => entryAt(path)?.isSymbolicLink())) {
    const guarded = [directory, realPath(config), realPath(hooks)].map((path) => ({ path }));
    return mergeGuards([{ guarded, gaps: linkGaps([config, hooks]) }, named]);
  }
  // With a commondir file git ignores these two settings. A submodule does not depend on its own.
  const takesPlaceholder = !/^\s*(bare\s*=\s*true|worktree\s*=)/im.test(text) || isSubmodule(directory);
  const guarded: Guard[] = [
    { path: config, missing: "file" },
    { path: hooks, missing: "folder" },
    // This file would send git to another directory for both.
    { path: join(directory, "commondir"), missing: takesPlaceholder ? "commondir" : "forbidden" },
    ...ownConfigs.map((path): Guard => ({ path, missing: "file" })),
    ...worktrees.flatMap((folder) => [{ path: join(folder, "commondir") }, { path: join(folder, "gitdir") }]),
  ];
  return mergeGuards([{ guarded, gaps: [] }, named]);
}

function guardDotGit(tree: string): Guards {
  const path = join(tree, ".git");
  const entry = entryAt(path);
  const gaps: Gap[] = [];
  if (entry?.isSymbolicLink()) gaps.push({ path, cause: "link" });
  if (entry?.isDirectory() && !existsSync(`${path}/.`) && isEnterable(path)) gaps.push({ path, cause: "unreadable" });
  return { guarded: entry?.isFile() ? [{ path }] : [], gaps };
}

/** The hooks and configuration of the repository at or around `folder`, and the files that lead git to them. */
export async function guardRepository(folder: string, configs: GitConfigs): Promise<Guards> {
  // A submodule that was never checked out in full may lack the rest.
  const isBare = isGitDirectory(folder) || (entryAt(join(folder, "HEAD"))?.isFile() && isSubmodule(folder));
  const around = gitDirectoryOf(folder);
  return mergeGuards([
    guardDotGit(folder),
    ...(around ? [await guardDirectory(around.directory, around.top, configs)] : []),
    ...(isBare ? [await guardDirectory(folder, folder, configs)] : []),
  ]);
}
