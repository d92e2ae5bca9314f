import { lstatSync } from "node:fs";
import { basename, dirname, join, relative, sep } from "node:path";
import { attempt } from "../../common/problem.ts";
import { isWithin } from "../../sandbox/sandbox.ts";

/** In each folder, the first of these that is there. */
const NAMES = ["AGENTS.md", "CLAUDE.md"];
/** What lies in these was written by strangers. */
const FOREIGN_FOLDERS = ["node_modules", "site-packages", "vendor", "third_party", ".git"];

function notesIn(folder: string): string | undefined {
  return NAMES.map((name) => join(folder, name)).find((path) => attempt(() => !lstatSync(path).isDirectory()));
}

/** The files that hold the project's notes for `folder`, from `top` down. */
export function notesFilesFor(top: string, folder: string): string[] {
  if (!isWithin(folder, top)) return [];
  const steps = relative(top, folder).split(sep).filter(Boolean);
  const foreign = steps.findIndex((name) => FOREIGN_FOLDERS.includes(name));
  const own = foreign < 0 ? steps : steps.slice(0, foreign);
  return [top, ...own.map((_name, index) => join(top, ...own.slice(0, index + 1)))].flatMap(
    (one) => notesIn(one) ?? [],
  );
}

/** Whether the file is one of the project's notes, which an agent is to follow and not to distrust. */
export function isNotesFile(top: string, path: string): boolean {
  if (!NAMES.includes(basename(path)) || !isWithin(path, top)) return false;
  return !relative(top, dirname(path))
    .split(sep)
    .some((name) => FOREIGN_FOLDERS.includes(name));
}
