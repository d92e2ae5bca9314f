import { stat } from "node:fs/promises";
import { resolve } from "node:path";
import type { Terminal } from "../terminal/terminal.ts";
import { expandHome } from "./folders.ts";
import { folderOf } from "./labels.ts";

/** `git diff` puts these before its paths. */
const DIFF_PREFIX = /^[ab]\//;

async function findFile(folders: string[], text: string): Promise<string | null> {
  for (const folder of folders) {
    for (const name of new Set([text, text.replace(DIFF_PREFIX, "")])) {
      const path = resolve(folder, expandHome(name));
      if ((await stat(path).catch(() => undefined))?.isFile()) return path;
    }
  }
  return null;
}

/** The file, if any, that each text in a command's output names: from where it ran, or else where the shell is now. */
export function findFiles(terminal: Terminal, commandId: string | null, texts: string[]): Promise<(string | null)[]> {
  // Over ssh, a file of the same name on this machine would be the wrong one.
  if (terminal.layer.host !== null) return Promise.resolve(texts.map(() => null));
  const folders = new Set([(commandId && terminal.bars.folderOf(commandId)) || folderOf(terminal), folderOf(terminal)]);
  return Promise.all(texts.map((text) => findFile([...folders], text)));
}
