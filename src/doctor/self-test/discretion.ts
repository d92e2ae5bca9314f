// The report is meant to be pasted in public. Its own sentences are fixed; whatever else it quotes goes through here.
import { homedir, hostname, userInfo } from "node:os";
import { delimiter, dirname } from "node:path";
import { fileURLToPath } from "node:url";
import { SHELL_SCRIPTS } from "../../common/own-files.ts";
import { attempt } from "../../common/problem.ts";
import { cut, spellOut } from "../../common/text.ts";

const QUOTED_CHARS = 400;
/** What ends a path in a message. */
const DIVIDER = String.raw`\s'"\x60:;,=()<>`;
/** Whatever has a slash: a relative path may be the end of one that was cut. */
const ANY_PATH = new RegExp(
  String.raw`\w+://[^\s'")]+|(?<![^${DIVIDER}])(?:[a-z]:)?[^${DIVIDER}\\/]*[\\/][^${DIVIDER}]*`,
  "gi",
);
/** The same on every machine. */
const SYSTEM_PATH = /^\/(?:(?:usr\/(?:local\/)?|opt\/homebrew\/)?s?bin|dev)(?:\/[\w.+-]*)?$|^\/$/;

export interface Identity {
  /** They may have spaces, so their end cannot be told from the text. */
  folders: string[];
  names: string[];
}

export function identityOf(env: NodeJS.ProcessEnv, ownFolders: string[]): Identity {
  const installation = fileURLToPath(new URL("../../..", SHELL_SCRIPTS));
  const places = [homedir(), installation, dirname(process.execPath), env.TMPDIR, env.TEMP, ...ownFolders];
  const names = [attempt(() => userInfo().username), env.USER, env.USERNAME, env.USERDOMAIN, hostname()];
  return {
    folders: [...places, ...((env.PATH ?? env.Path)?.split(delimiter) ?? [])].flatMap((folder) => folder || []),
    names: [...names, hostname().split(".")[0]].flatMap((name) => name || []),
  };
}

/** Longest first, so that none is replaced in part. */
function anyOf(texts: string[]): string {
  const sorted = texts.toSorted((a, b) => b.length - a.length);
  return sorted.map((text) => text.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&")).join("|") || "(?!)";
}

/** One short line, with no path, address, user's name or machine's name in it. */
export function discreet(text: string, { folders, names }: Identity): string {
  // Git Bash spells them in another way.
  const spellings = folders.flatMap((folder) => [folder, folder.replace(/^\w:/, "").replaceAll("\\", "/")]);
  const clean = text
    .replace(new RegExp(anyOf(spellings), "gi"), (folder) => folder.replace(new RegExp(`[${DIVIDER}]`, "g"), "_"))
    .replace(ANY_PATH, (path) => (SYSTEM_PATH.test(path) ? path : "‹path›"))
    .replace(new RegExp(String.raw`(?<![\p{L}\d])(?:${anyOf(names)})(?![\p{L}\d])`, "giu"), "‹name›");
  const line = spellOut(clean.trim().replace(/\s*\n\s*/g, " ⏎ "));
  return line.length > QUOTED_CHARS ? `${cut(line, QUOTED_CHARS)}…` : line;
}
