import { realpath, stat } from "node:fs/promises";
import { resolve } from "node:path";
import type { Terminal } from "../terminal/terminal.ts";
import { expandHome } from "./folders.ts";
import { folderOf } from "./labels.ts";
import { outputFolders } from "./output-folders.ts";

/** `git diff` puts these before its paths. */
const DIFF_PREFIX = /^[ab]\//;
/** The pointer asks about every row that it crosses, and finding the folders reads the command's whole output. */
const FOLDERS_KEPT_MS = 1000;

const latest = new WeakMap<Terminal, { commandId: string; at: number; folders: Promise<string[]> }>();

function foldersFor(terminal: Terminal, commandId: string): Promise<string[]> {
  const known = latest.get(terminal);
  if (known?.commandId === commandId && performance.now() - known.at < FOLDERS_KEPT_MS) return known.folders;
  const folders = outputFolders(terminal, commandId);
  latest.set(terminal, { commandId, at: performance.now(), folders });
  return folders;
}

/** The same for two paths to one file, and undefined where there is none. */
function identify(path: string): Promise<string | undefined> {
  return stat(path)
    .then((stats) => (stats.isFile() ? realpath(path) : undefined))
    .catch(() => undefined);
}

async function filesNamed(text: string, folders: string[]): Promise<string[]> {
  const names = [text, text.replace(DIFF_PREFIX, "")];
  const paths = [...new Set(folders.flatMap((folder) => names.map((name) => resolve(folder, expandHome(name)))))];
  const identities = await Promise.all(paths.map(identify));
  return paths.filter((_, index) => identities[index] && identities.indexOf(identities[index]) === index);
}

/** The file that each text in a command's output names, or the several that it may name. */
export async function findFiles(
  terminal: Terminal,
  commandId: string | null,
  texts: string[],
): Promise<(string | string[] | null)[]> {
  // Over ssh, a file of the same name on this machine would be the wrong one.
  if (terminal.layer.host !== null) return texts.map(() => null);
  const folders = commandId ? await foldersFor(terminal, commandId) : [];
  const find = async (text: string): Promise<string | string[] | null> => {
    const found = await filesNamed(text, folders);
    // Where the shell has gone since is only a last resort.
    const files = found.length > 0 ? found : await filesNamed(text, [folderOf(terminal)]);
    return files.length > 1 ? files : (files[0] ?? null);
  };
  return Promise.all(texts.map(find));
}
