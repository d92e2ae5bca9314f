// Looks at files that may be missing, or were written inside a sandbox. None of them throws.

import { existsSync, lstatSync, readdirSync, readFileSync, readlinkSync, realpathSync, type Stats } from "node:fs";
import { basename, dirname, join, resolve, sep } from "node:path";
import { attempt } from "../common/problem.ts";

export function isWithin(path: string, folder: string): boolean {
  return path === folder || path.startsWith(folder.endsWith(sep) ? folder : folder + sep);
}

export function entryAt(path: string): Stats | undefined {
  return attempt(() => lstatSync(path, { throwIfNoEntry: false }));
}

/** With every symlink followed, as far as the path exists. */
export function realPath(path: string): string {
  // Most of the private paths are missing, and an exception costs far more than a look.
  return (
    (existsSync(path) ? attempt(() => realpathSync.native(path)) : undefined) ??
    (dirname(path) === path ? path : join(realPath(dirname(path)), basename(path)))
  );
}

/** As many as the kernel follows. */
const MAX_LINKS = 40;

/** The symlinks that are followed on the way to `path`, each at its real place. */
export function linksOnTheWayTo(path: string): { path: string; target: string }[] {
  const links: { path: string; target: string }[] = [];
  const follow = (way: string): void => {
    for (const step of [...ancestorsOf(way).reverse(), way]) {
      const place = join(realPath(dirname(step)), basename(step));
      const target = entryAt(place)?.isSymbolicLink() && attempt(() => readlinkSync(place));
      if (!target || links.length >= MAX_LINKS) continue;
      links.push({ path: place, target });
      follow(resolve(dirname(place), target));
    }
  };
  follow(path);
  return links;
}

/** Whether a process of this user without root's powers can get into a folder, if need be by changing its mode. */
export function isEnterable(folder: string): boolean {
  const entry = entryAt(folder);
  if (!entry || entry.uid === (process.getuid?.() ?? entry.uid)) return true;
  return (entry.mode & (process.getgroups?.().includes(entry.gid) ? 0o010 : 0o001)) !== 0;
}

export function namesIn(folder: string): string[] {
  return attempt(() => readdirSync(folder)) ?? [];
}

export function subfoldersOf(folder: string): string[] {
  const entries = attempt(() => readdirSync(folder, { withFileTypes: true })) ?? [];
  return entries.filter((entry) => entry.isDirectory()).map(({ name }) => join(folder, name));
}

const MAX_TEXT_BYTES = 1024 * 1024;

/** Empty unless it is a small, regular file: a pipe would block the host. */
export function readText(path: string): string {
  const entry = entryAt(realPath(path));
  return (entry?.isFile() && entry.size <= MAX_TEXT_BYTES && attempt(() => readFileSync(path, "utf8"))) || "";
}

/** The folders above `path`, nearest first. */
export function ancestorsOf(path: string): string[] {
  return dirname(path) === path ? [] : [dirname(path), ...ancestorsOf(dirname(path))];
}

const NAMED_PATHS = 3;

export function nameFirstFew(paths: string[]): string {
  const more = paths.length > NAMED_PATHS ? ` and ${paths.length - NAMED_PATHS} more` : "";
  return paths.slice(0, NAMED_PATHS).join(", ") + more;
}
