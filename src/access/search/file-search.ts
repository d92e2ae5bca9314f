import { stat } from "node:fs/promises";
import { basename, dirname, join, relative, resolve, sep } from "node:path";
import { Problem } from "../../common/problem.ts";
import { spellOut } from "../../common/text.ts";
import type { Workplace } from "../../dock/agent-shells/agent-shells.ts";
import { expandHome } from "../../dock/folders.ts";
import { decodeText } from "../../encodings/text-encoding.ts";
import { megabytes } from "../../protocol/attachments.ts";
import type { SearchResult } from "../../protocol/files.ts";
import { MAX_FILE_BYTES } from "../../protocol/limits.ts";
import { isWithin, realPath } from "../../sandbox/sandbox.ts";
import type { Caller } from "../caller.ts";
import { type AccessDeps, newMasker } from "../deps.ts";
import { maskedLines } from "../files/diff.ts";
import { type FileRules, refuseFile, refuseForFault } from "../files/file-rules.ts";
import { readPinned } from "../files/pinned-file.ts";
import { withLineFeeds } from "../files/text-edit.ts";
import { MASK, type Masker } from "../masking/masker.ts";
import { kindOfFile } from "../masking/text-kinds.ts";
import { fitExcerpt } from "../results/excerpts.ts";
import { ripgrep, SEARCH_DEADLINE_MS, type Walk, type WalkEnd, walkFiles } from "./ripgrep.ts";

const MAX_MATCHES = 200;
const MAX_NAMES = 500;
const MAX_LINE_CHARS = 300;
/** Of a long line, how much before the match is shown. */
const LEAD_CHARS = 100;
const MATCH = /^(?:\.\/)?([^\0]+)\0(\d+):(\d+):/;

export interface SearchRequest {
  pattern?: string;
  glob?: string;
  path?: string;
}

interface Match {
  line: number;
  column: number;
}

interface Hit extends Match {
  name: string;
  /** The line as it is shown. */
  text: string;
  hasSecret: boolean;
}

interface Found {
  rows: string[];
  end: WalkEnd;
}

/** A name may hold a line break, and would then pass for two results. */
function oneLine(path: string): string {
  return spellOut(path).replaceAll("\n", "\\n");
}

function excerptOf(line: string, column: number): string {
  if (line.length <= MAX_LINE_CHARS) return line;
  const at = Buffer.from(line).toString("utf8", 0, column - 1).length;
  const from = Math.max(0, Math.min(at - LEAD_CHARS, line.length - MAX_LINE_CHARS));
  const to = from + MAX_LINE_CHARS;
  return `${from > 0 ? "…" : ""}${line.slice(from, to).toWellFormed()}${to < line.length ? "…" : ""}`;
}

/** ripgrep lets a glob overrule the ignore files, so what it finds with one is held against what it lists without. */
async function narrowing(walk: Walk, glob = ""): Promise<{ options: string[]; admits(path: string): boolean }> {
  if (/^[*/]*$/.test(glob)) return { options: [], admits: () => true };
  const listed = new Set<string>();
  if ((await walkFiles(walk, [], (path) => Boolean(listed.add(path)))) === "timed-out")
    throw new Problem(`Listing the files took over ${SEARCH_DEADLINE_MS / 1000} s. Give a narrower path.`);
  return { options: [`--glob=${glob.replace(/^\.\//, "")}`], admits: (path) => listed.has(path) };
}

/** The part of the door through which files are found, by name or by content. It needs no shell. */
export class FileSearch {
  constructor(
    private readonly deps: AccessDeps,
    private readonly rules: FileRules,
  ) {}

  async search(
    { conversation, signal, resultLimit }: Pick<Caller, "conversation" | "signal" | "resultLimit">,
    request: SearchRequest,
  ): Promise<SearchResult> {
    const folder = this.deps.shells.folderFor(conversation);
    const absolute = resolve(folder, expandHome(request.path ?? ""));
    try {
      const verdict = await this.rules.judge(conversation, absolute, "read");
      if ("barred" in verdict) return { ...refuseFile(verdict, absolute), truncated: false };
      const { path, hidden = [] } = verdict;
      const stats = await stat(path).catch(() => undefined);
      if (!stats) return { ...refuseFile({ barred: "missing" }, absolute), truncated: false };
      const file = stats.isDirectory() ? undefined : basename(path);
      // A file that is named has to be one that can be read.
      if (file) await readPinned(path);
      const walk = { folder: file ? dirname(path) : path, hidden, env: await this.deps.shells.environment(), signal };
      const base = realPath(folder);
      const show = (name: string): string => {
        const whole = join(walk.folder, name);
        return oneLine(isWithin(whole, base) ? relative(base, whole).replaceAll(sep, "/") : whole);
      };
      const { rows, end } = request.pattern
        ? await this.findLines(walk, request, file, show)
        : await this.findNames(walk, request, file, show);
      const { text, count } = fitExcerpt({ ...this.deps, resultLimit }, ({ chars }) => {
        let room = chars;
        const fitting = rows.filter((row) => {
          room -= row.length + 1;
          return room >= 0;
        });
        return { text: fitting.join("\n"), count: fitting.length };
      });
      const truncated = end !== "complete" || count < rows.length;
      const masked = newMasker(this.deps).isOn ? text.split(MASK).length - 1 : 0;
      const message = adviceOn(end, truncated, count);
      return {
        status: "ok",
        path,
        text,
        truncated,
        matches: count,
        ...(masked && { masked }),
        ...(message && { message }),
      };
    } catch (error) {
      signal.throwIfAborted();
      return { ...refuseForFault(error, absolute), truncated: false };
    }
  }

  /** The files in a folder that may be read, for the person to pick from. Those nearest the top come first. */
  async list(conversation: Workplace, folder: string, limit: number): Promise<{ paths: string[]; isWhole: boolean }> {
    const verdict = await this.rules.judge(conversation, folder, "read");
    if ("barred" in verdict) throw new Problem(refuseFile(verdict, folder).message);
    const walk = { folder: verdict.path, hidden: verdict.hidden ?? [], env: await this.deps.shells.environment() };
    const byDepth: string[][] = [];
    let count = 0;
    const end = await walkFiles(walk, ["--sort=path"], (path) => {
      if (count++ === limit) return false;
      const depth = path.split("/").length;
      byDepth[depth] ??= [];
      if (!path.includes("\n")) byDepth[depth].push(path);
      return true;
    });
    return { paths: byDepth.flat(), isWhole: end === "complete" };
  }

  private async findNames(
    walk: Walk,
    { glob }: SearchRequest,
    file: string | undefined,
    show: (name: string) => string,
  ): Promise<Found> {
    if (file) return { rows: [show(file)], end: "complete" };
    const { options, admits } = await narrowing(walk, glob);
    const names: string[] = [];
    const end = await walkFiles(
      walk,
      [...options, "--sort=path"],
      (name) => !admits(name) || names.push(name) <= MAX_NAMES,
    );
    const masker = newMasker(this.deps);
    const isInPlace = (name: string): boolean => {
      const path = join(walk.folder, name);
      return mayShow(walk, path) && realPath(dirname(path)) === dirname(path);
    };
    return {
      rows: names
        .slice(0, MAX_NAMES)
        .filter(isInPlace)
        .map((name) => masker.text(show(name))),
      end,
    };
  }

  private async findLines(
    walk: Walk,
    { pattern, glob }: SearchRequest,
    file: string | undefined,
    show: (name: string) => string,
  ): Promise<Found> {
    const { options, admits } = await narrowing(walk, file ? undefined : glob);
    const byFile = new Map<string, Match[]>();
    let count = 0;
    // ripgrep only says where the matches are, and prints no line that has more than one character.
    const where = ["--with-filename", "--line-number", "--column", "--max-columns=1", "--no-heading", "--crlf"];
    const how = [...options, ...where, `--max-filesize=${MAX_FILE_BYTES}`, `--regexp=${pattern}`];
    const end = await ripgrep(walk, { options: how, target: `./${file ?? ""}`, recordEnd: "\n" }, (record) => {
      const [, name, line, column] = MATCH.exec(record) ?? [];
      if (!name || !admits(name) || !mayShow(walk, join(walk.folder, name))) return true;
      if (count++ === MAX_MATCHES) return false;
      byFile.set(name, [...(byFile.get(name) ?? []), { line: Number(line), column: Number(column) }]);
      return true;
    });
    const masker = newMasker(this.deps);
    const hits: Hit[] = [];
    for (const name of [...byFile.keys()].sort()) {
      walk.signal?.throwIfAborted();
      const { plain, shown } = await linesOf(join(walk.folder, name), masker);
      for (const match of byFile.get(name) ?? []) {
        const text = shown[match.line - 1];
        if (text === undefined) continue;
        hits.push({ ...match, name, text, hasSecret: text.includes(MASK) && text !== plain[match.line - 1] });
      }
    }
    const rows = (await outsideSecrets(walk, `--regexp=${pattern}`, hits)).map(
      ({ name, line, column, text }) => `${masker.text(show(name))}:${line}:${excerptOf(text, column)}`,
    );
    return { rows, end };
  }
}

/**
 * A line with a secret stays only if the pattern matches beside its masks, or a pattern could ask for the secret letter
 * by letter. A match on a mask's own words must not count either, since "secret's start|masked" would do the same.
 */
async function outsideSecrets(walk: Walk, patternOption: string, hits: Hit[]): Promise<Hit[]> {
  const doubtful = hits.filter(({ hasSecret }) => hasSecret);
  if (doubtful.length === 0) return hits;
  // Bytes that are not UTF-8 stand for each mask: "." stops at them, and a match that holds one can be told.
  const lines = Buffer.from(doubtful.map(({ text }) => `${text}\n`).join("")).toString("latin1");
  const input = Buffer.from(lines.replaceAll(MASK, "\xff".repeat(MASK.length)), "latin1");
  const options = ["--only-matching", "--line-number", "--column", "--no-filename", "--text", "--encoding=none"];
  const columns = new Map<Hit | undefined, number>();
  const run = { options: [...options, "--crlf", patternOption], target: "-", input, recordEnd: "\n" };
  await ripgrep(walk, run, (record) => {
    const [line, column] = record.split(":", 2).map(Number);
    const hit = doubtful[Number(line) - 1];
    if (column && !record.includes("\ufffd") && !columns.has(hit)) columns.set(hit, column);
    return true;
  });
  return hits.flatMap((hit) => {
    const column = hit.hasSecret ? columns.get(hit) : hit.column;
    return column ? { ...hit, column } : [];
  });
}

function mayShow({ hidden }: Walk, path: string): boolean {
  return !hidden.some((place) => isWithin(path, place));
}

/**
 * Read as any file is, for two reasons: a sandboxed program can swap a folder for a symlink while ripgrep walks,
 * and a line of a private key is known for one only by the lines around it.
 */
async function linesOf(path: string, { isOn }: Masker): Promise<{ plain: string[]; shown: string[] }> {
  const file = await readPinned(path).catch(() => undefined);
  const decoded = file && (await decodeText(file.bytes));
  if (!decoded) return { plain: [], shown: [] };
  const text = withLineFeeds(decoded.text);
  const plain = text.split("\n");
  return { plain, shown: isOn ? await maskedLines(text, kindOfFile(path)) : plain };
}

function adviceOn(end: WalkEnd, truncated: boolean, count: number): string | undefined {
  if (end === "timed-out") return `The search was ended after ${SEARCH_DEADLINE_MS / 1000} s. Give a narrower path.`;
  if (truncated) return "There are more. Narrow the search with path, glob or the pattern.";
  if (count > 0) return undefined;
  return `Nothing matches. Ignored files and masked secrets are not searched, nor is the text of binary ones and those over ${megabytes(MAX_FILE_BYTES)}.`;
}
