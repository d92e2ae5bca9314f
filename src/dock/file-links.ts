import { realpath, stat } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import type { Terminal } from "../terminal/terminal.ts";
import { expandHome } from "./folders.ts";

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
async function outputFolders(terminal: Terminal, commandId: string): Promise<string[]> {
  const commands = terminal.commandsOnScreen;
  const index = commands.findIndex(({ id }) => id === commandId);
  const { folder: start, text: line = "" } = commands[index] ?? {};
  if (!start) return [];
  const end = commands[index + 1]?.folder || terminal.folder;
  const announcements = [...(terminal.printedOutput(commandId)?.text ?? "").matchAll(ANNOUNCEMENT)];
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
  if (terminal.host !== null) return texts.map(() => null);
  const folders = commandId ? await foldersFor(terminal, commandId) : [];
  const find = async (text: string): Promise<string | string[] | null> => {
    const found = await filesNamed(text, folders);
    // Where the shell has gone since is only a last resort.
    const files = found.length > 0 ? found : await filesNamed(text, [terminal.folder]);
    return files.length > 1 ? files : (files[0] ?? null);
  };
  return Promise.all(texts.map(find));
}

/** On Windows, a look at such a path would sign in to whichever server a model has named. */
const ON_A_SERVER = /^[/\\]{2}|^[/\\]\?\?/;

/** The file that each name in a reply means, if there is one. */
export function findNamedFiles(folder: string, names: string[]): Promise<(string | null)[]> {
  return Promise.all(
    names.map(async (name) => (ON_A_SERVER.test(name) ? null : ((await filesNamed(name, [folder]))[0] ?? null))),
  );
}
