import { spawn } from "node:child_process";
import { once } from "node:events";
import { relative, sep } from "node:path";
import { messageOf, Problem } from "../../common/problem.ts";
import { cut } from "../../common/text.ts";
import { isWithin } from "../../sandbox/sandbox.ts";

export const SEARCH_DEADLINE_MS = 15_000;
const MAX_ERROR_CHARS = 1000;
const USUAL_OPTIONS = ["--no-config", "--hidden", "--no-require-git", "--null", "--path-separator=/"];
/** A complaint about an ignore file would quote it, and it may be a symlink to a secret. */
const QUIET_OPTIONS = ["--no-messages", "--no-ignore-messages"];

/** Where ripgrep may go. It follows no symlink. */
export interface Walk {
  /** A real path that the file rules let the agent read. */
  folder: string;
  /** The places that they do not. */
  hidden: readonly string[];
  /** Leads to the person's own ignore file. */
  env: Record<string, string>;
  signal?: AbortSignal;
}

interface Run {
  options: string[];
  target?: string;
  /** What the target "-" holds. */
  input?: Buffer;
  recordEnd: RegExp | string;
}

export type WalkEnd = "complete" | "enough" | "timed-out";

function exclusionsFor({ folder, hidden }: Walk): string[] {
  const inside = hidden.filter((place) => isWithin(place, folder)).map((place) => relative(folder, place));
  const globs = inside.map((place) => `/${place.replaceAll(sep, "/").replace(/[\\*?[\]{}! ]/g, "\\$&")}`);
  // The last glob that matches decides, so none of the agent's can undo these.
  return [".git", ...globs].map((glob) => `--glob=!${glob}`);
}

function explain(complaint: string): string {
  const said = complaint.replace(/^rg: /, "").split("\n\n")[0]?.trim();
  if (/literal "\\[nr]" is not allowed/.test(complaint)) return "The pattern cannot match a line break.";
  return `The ${/parsing glob/.test(complaint) ? "glob" : "pattern"} is not valid: ${said}`;
}

/**
 * Runs ripgrep in the folder, and gives `take` each record of its output until that returns false.
 * Its patterns take linear time, so none can backtrack. The deadline is for a huge or stalled tree.
 */
export async function ripgrep(
  walk: Walk,
  { options, target = ".", input, recordEnd }: Run,
  take: (record: string) => boolean,
): Promise<WalkEnd> {
  const { rgPath } = await import("@vscode/ripgrep").catch((error: unknown) => {
    throw new Problem(`ripgrep is missing. Install Tandem again. (${messageOf(error)})`);
  });
  walk.signal?.throwIfAborted();
  const { HOME, XDG_CONFIG_HOME, USERPROFILE } = walk.env;
  const child = spawn(rgPath, [...USUAL_OPTIONS, ...QUIET_OPTIONS, ...options, ...exclusionsFor(walk), "--", target], {
    cwd: walk.folder,
    env: { HOME, XDG_CONFIG_HOME, USERPROFILE },
    timeout: SEARCH_DEADLINE_MS,
    signal: walk.signal,
    windowsHide: true,
  });
  // It may end before it has read all, and its exit then says why.
  child.stdin.on("error", () => {}).end(input);
  let [unfinished, complaint, hasEnough] = ["", "", false];
  child.stderr.setEncoding("utf8").on("data", (text: string) => {
    complaint = cut(complaint + text, MAX_ERROR_CHARS);
  });
  child.stdout.setEncoding("utf8").on("data", (text: string) => {
    if (hasEnough) return;
    const records = (unfinished + text).split(recordEnd);
    unfinished = records.pop() ?? "";
    hasEnough = !records.every(take);
    if (hasEnough) child.kill();
  });
  const [code] = await once(child, "close");
  if (hasEnough) return "enough";
  if (code === null) return "timed-out";
  // It also ends so after a folder that it may not enter, but is told to keep quiet about that.
  if (code === 2 && complaint) throw new Problem(explain(complaint));
  return "complete";
}

/** Gives `take` each file that no ignore file rules out, as a relative path with forward slashes. */
export function walkFiles(walk: Walk, options: string[], take: (path: string) => boolean): Promise<WalkEnd> {
  return ripgrep(walk, { options: ["--files", ...options], recordEnd: "\0" }, (path) => take(path.slice("./".length)));
}
