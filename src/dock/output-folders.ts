import { stat } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import type { Terminal } from "../terminal/terminal.ts";
import { expandHome } from "./folders.ts";
import { folderOf } from "./labels.ts";

/** A command with one of these may print names as they are seen from another folder. */
const WORKS_ELSEWHERE =
  /(?:^|[\s;&|("'])(?:(?:cd|pushd|ls)\s|-[a-z]*C|--(?:directory|dir|chdir|cwd|prefix|workspace)\b)/;
const WORD = /"([^"]*)"|'([^']*)'|((?:\\.|[^\s;&|()<>"'=])+)/g;
/** As make and ninja say it. */
const ANNOUNCEMENT = /^\S+: Entering directory [`'‘](.+)['’]$/gm;
/** Each costs a look at the disk for every name on the row under the pointer. */
const MAX_FOLDERS = 64;

async function isFolder(path: string): Promise<boolean> {
  return (await stat(path).catch(() => undefined))?.isDirectory() ?? false;
}

/** A quoted word may be a command itself, as after `sh -c`. */
function wordsOf(line: string): string[] {
  return [...line.matchAll(WORD)].flatMap(([, double, single, bare]) => {
    const quoted = double ?? single;
    if (quoted === undefined) return (bare ?? "").replace(/^-C|\\(?=.)/g, "");
    return WORKS_ELSEWHERE.test(quoted) ? wordsOf(quoted) : quoted;
  });
}

/** Each is looked for from the one before it too, as in `cd a && make -C b`. */
async function foldersNamedIn(line: string, start: string): Promise<string[]> {
  const words = WORKS_ELSEWHERE.test(line) ? wordsOf(line).filter(Boolean) : [];
  const folders: string[] = [];
  for (const word of words.slice(0, MAX_FOLDERS)) {
    for (const path of new Set([folders.at(-1) ?? start, start].map((from) => resolve(from, expandHome(word)))))
      if (await isFolder(path)) folders.push(path);
  }
  return folders;
}

async function repositoryOf(folder: string): Promise<string[]> {
  if (await stat(join(folder, ".git")).catch(() => undefined)) return [folder];
  return dirname(folder) === folder ? [] : repositoryOf(dirname(folder));
}

/** The folders from which a command's output may name files. The one in which it started is the last. */
export async function outputFolders(terminal: Terminal, commandId: string): Promise<string[]> {
  const { bars } = terminal;
  const start = bars.folderOf(commandId);
  if (!start) return [];
  const line = bars.textOf(commandId) ?? "";
  const ids = bars.list().map((bar) => bar.commandId);
  const nextId = ids[ids.indexOf(commandId) + 1];
  const end = (nextId && bars.folderOf(nextId)) || folderOf(terminal);
  const announcements = [...(bars.outputOf(commandId)?.text ?? "").matchAll(ANNOUNCEMENT)];
  const others = new Set([
    end,
    ...(await foldersNamedIn(line, start)).reverse(),
    // These name files from the top, wherever they are run.
    ...(/\bgit\b.*\b(?:diff|show|log)\b/.test(line) ? await repositoryOf(start) : []),
    ...announcements.map(([, folder = ""]) => resolve(start, folder)).reverse(),
  ]);
  others.delete(start);
  return [...[...others].slice(0, MAX_FOLDERS), start];
}
