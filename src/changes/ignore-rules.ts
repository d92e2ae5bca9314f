import { dirname, join } from "node:path";
import ignore, { type Ignore } from "ignore";
import { entryAt, readText } from "../sandbox/sandbox.ts";
import { gitDirectoryAt, topAround } from "./repository.ts";

/** Installed or made, never written by hand. A folder with no .gitignore would pass the limits with them. */
const ALWAYS = "node_modules/\n__pycache__/\n.venv/\n.DS_Store";
/** Each one more multiplies the time that a match can take, and the agent can write these files. */
const MAX_WILDCARDS_IN_NAME = 3;
const MAX_WILDCARDS = 6;

function isCheap(pattern: string): boolean {
  const counts = pattern.split("/").map((name) => name.match(/\*+/g)?.length ?? 0);
  return counts.every((count) => count <= MAX_WILDCARDS_IN_NAME) && counts.reduce((a, b) => a + b) <= MAX_WILDCARDS;
}

/** As in git, a symlink is not followed. It could lead to a file that the agent may not read. */
function readRules(path: string): string {
  return entryAt(path)?.isFile() ? readText(path) : "";
}

/** The ignore files that hold in one folder. Paths are absolute. */
export class IgnoreRules {
  private matcher: Ignore | undefined;

  private constructor(
    private readonly folder: string,
    private readonly text: string,
    private readonly outer?: IgnoreRules,
  ) {}

  /** Those that reach a recorded folder from above. A folder that they ignore whole is a project of its own. */
  static above(folder: string): IgnoreRules {
    const top = topAround(folder);
    const down = (path: string): IgnoreRules | undefined => {
      const outer = path === top ? new IgnoreRules(path, ALWAYS) : down(dirname(path));
      if (!outer || (path !== top && outer.ignores(path, true))) return undefined;
      return path === folder ? outer : outer.entering(path, path === top, true);
    };
    return (top ? down(folder) : undefined) ?? new IgnoreRules(folder, ALWAYS);
  }

  /** Differs if the rules do. */
  get source(): string {
    return `${this.outer?.source ?? ""}\0${this.text}`;
  }

  /** The rules inside a folder. As in git, those from outside a repository do not reach into it. */
  entering(folder: string, isRepository: boolean, hasIgnoreFile: boolean): IgnoreRules {
    const directory = isRepository ? gitDirectoryAt(folder) : undefined;
    const excluded = directory && readRules(join(directory, "info", "exclude"));
    const outer = directory ? new IgnoreRules(folder, `${ALWAYS}\n${excluded}`) : this;
    return hasIgnoreFile ? new IgnoreRules(folder, readRules(join(folder, ".gitignore")), outer) : outer;
  }

  ignores(path: string, isFolder: boolean): boolean {
    this.matcher ??= ignore({ ignorecase: false, allowRelativePaths: true }).add(
      this.text
        .replace(/^\ufeff/, "")
        .split(/\r?\n/)
        .filter(isCheap),
    );
    const inside = path.slice(this.folder.length).replace(/^[/\\]/, "");
    const { ignored, unignored } = this.matcher.test(isFolder ? `${inside}/` : inside);
    return ignored || (!unignored && this.outer !== undefined && this.outer.ignores(path, isFolder));
  }
}
