import { accessSync, constants, statSync } from "node:fs";
import { homedir } from "node:os";
import { basename, resolve } from "node:path";

export function expandHome(path: string): string {
  return path.replace(/^~(?=$|[/\\])/, () => homedir());
}

export function isUsableFolder(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
}

export function folderName(path: string): string {
  return path === homedir() ? "~" : basename(path) || path;
}

/** A folder as a setting gives it, which may start with `~` or be relative to home. */
export function absoluteFolder(path: string): string {
  return resolve(homedir(), expandHome(path));
}

/** The first of the candidates that is set and exists, else home. The notice names any that was passed over. */
export function chooseFolder(candidates: (string | null | undefined)[]): { folder: string; notice: string | null } {
  const paths = candidates.flatMap((path) => (path ? [absoluteFolder(path)] : []));
  const folder = [...paths, homedir()].find(isUsableFolder) ?? resolve("/");
  const missing = [...new Set(paths.includes(folder) ? paths.slice(0, paths.indexOf(folder)) : paths)];
  const gone = `${missing.join(" and ")} no longer ${missing.length > 1 ? "exist" : "exists"}`;
  return { folder, notice: missing.length > 0 ? `${gone}, so the shell started in ${folder}.` : null };
}
