// What is read of the person's repository. Git is never run in it, since its config could name a program.

import { dirname, join, resolve } from "node:path";
import { entryAt, readText } from "../sandbox/sandbox.ts";

/** The git directory of the working tree whose top is `folder`, if it is one. */
export function gitDirectoryAt(folder: string): string | undefined {
  const dotGit = join(folder, ".git");
  if (entryAt(dotGit)?.isDirectory()) return dotGit;
  const target = /^gitdir: (.+)/.exec(readText(dotGit))?.[1];
  return target && resolve(folder, target.trim());
}

/** The top of the working tree that holds `folder`. */
export function topAround(folder: string): string | undefined {
  if (entryAt(join(folder, ".git"))) return folder;
  return dirname(folder) === folder ? undefined : topAround(dirname(folder));
}

/** Changes when the repository around `folder` gets a commit or goes to another. */
export function headOf(folder: string): string {
  const top = topAround(folder);
  const directory = top && gitDirectoryAt(top);
  if (!directory) return "";
  const head = readText(join(directory, "HEAD")).trim();
  const branch = /^ref: (.+)/.exec(head)?.[1];
  if (!branch) return head;
  const common = resolve(directory, readText(join(directory, "commondir")).trim());
  const packed = (): string | undefined =>
    readText(join(common, "packed-refs"))
      .split("\n")
      .find((line) => line.endsWith(` ${branch}`))
      ?.split(" ")[0];
  return readText(join(common, branch)).trim() || packed() || readText(join(common, "reftable", "tables.list"));
}
