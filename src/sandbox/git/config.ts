import { execFile } from "node:child_process";
import { dirname, join, resolve } from "node:path";
import { promisify } from "node:util";
import { entryAt, readText, realPath } from "../paths.ts";

const CONFIG_TIMEOUT_MS = 3000;
/** Git's own limit. */
const MAX_INCLUDE_DEPTH = 10;
const NOTHING_FOUND = 1;

/** What a config file points to, with the files that it includes. */
interface ConfigTargets {
  includes: string[];
  /** As written: a relative one starts from the working tree. */
  hooksPaths: string[];
  unreadable: string[];
}

function merge(all: ConfigTargets[]): ConfigTargets {
  return {
    includes: all.flatMap(({ includes }) => includes),
    hooksPaths: all.flatMap(({ hooksPaths }) => hooksPaths),
    unreadable: all.flatMap(({ unreadable }) => unreadable),
  };
}

/** Asks git about config files, and about each only once. */
export class GitConfigs {
  private readonly answers = new Map<string, Promise<ConfigTargets>>();

  constructor(private readonly env: Record<string, string>) {}

  /** Of a repository's own config files, and the person's and the system's. An include counts whatever its condition. */
  async targetsOf(files: string[]): Promise<ConfigTargets> {
    const { HOME = "/", XDG_CONFIG_HOME = join(HOME, ".config"), GIT_CONFIG_GLOBAL, GIT_CONFIG_SYSTEM } = this.env;
    const shared = [join(HOME, ".gitconfig"), join(XDG_CONFIG_HOME, "git", "config"), "/etc/gitconfig"];
    const seen = new Set<string>();
    const found: ConfigTargets[] = [];
    let level = [...files, ...shared, GIT_CONFIG_GLOBAL ?? [], GIT_CONFIG_SYSTEM ?? []].flat();
    for (let depth = 0; depth <= MAX_INCLUDE_DEPTH && level.length > 0; depth++) {
      const included: string[] = [];
      for (const file of level) {
        if (seen.has(file)) continue;
        seen.add(file);
        const answer = this.answers.get(file) ?? this.ask(file);
        this.answers.set(file, answer);
        found.push(await answer);
        included.push(...(await answer).includes);
      }
      level = included;
    }
    return merge(found);
  }

  private async ask(file: string): Promise<ConfigTargets> {
    const none = merge([]);
    const entry = entryAt(realPath(file));
    if (!entry?.isFile() || entry.size === 0) return none;
    // No text means too large or not readable, and git is left to tell which.
    const text = readText(file);
    if (text && !/hookspath|include/i.test(text)) return none;
    const args = ["config", "--file", file, "--type=path", "-z", "--get-regexp", "^(core.hookspath|include.*path)$"];
    try {
      const { stdout } = await promisify(execFile)("git", args, {
        cwd: "/",
        env: this.env,
        timeout: CONFIG_TIMEOUT_MS,
      });
      const settings = [...stdout.matchAll(/([^\n\0]*)\n([^\0]*)\0/g)].map(([, key, value = ""]) => ({ key, value }));
      // An empty hooks path turns hooks off.
      const values = (wantsHooks: boolean): string[] =>
        settings.flatMap(({ key, value }) => (value && (key === "core.hookspath") === wantsHooks ? value : []));
      return { ...none, includes: values(false).map((path) => resolve(dirname(file), path)), hooksPaths: values(true) };
    } catch (error) {
      const { code, stderr } = error as { code?: unknown; stderr?: string };
      return code === NOTHING_FOUND && !stderr ? none : { ...none, unreadable: [file] };
    }
  }
}
