import { Problem } from "../../common/problem.ts";
import type { AgentShells, Workplace } from "../../dock/agent-shells/agent-shells.ts";
import type { Places } from "../../dock/agent-shells/shell-sandboxing.ts";
import { GuardedFiles, isWithin, KERNEL_PLACES, planBasePolicy, realPath } from "../../sandbox/sandbox.ts";

export type PathVerdict = { path: string } | { barred: "outside" | "private" | "git" | "no-project"; folder: string };

const GIT_DIRECTORY = /(^|[/\\])\.git([/\\]|$)/i;

/** Holds the file tools to the conversation's folder and to the sandbox's own policy, whether or not a sandbox runs. */
export class FileRules {
  private readonly guardedFiles = new GuardedFiles();

  constructor(
    private readonly places: Places,
    private readonly shells: AgentShells,
  ) {}

  /** The real path of `absolute`, if the agent may use it so. */
  async judge(workplace: Workplace, absolute: string, use: "read" | "write"): Promise<PathVerdict> {
    const missing = this.shells.missingFolder(workplace);
    if (missing)
      throw new Problem(
        `The conversation's folder ${missing} no longer exists, so no file was read or written. Ask the person to choose a folder.`,
      );
    const chosen = this.shells.folderFor(workplace);
    const wasReal = chosen === workplace.folder;
    // The person's start-up files may name further places that hold credentials.
    const env = await this.shells.environment();
    const base = planBasePolicy({
      ...this.places,
      folder: chosen,
      wasReal,
      env,
      network: false,
      readablePaths: [],
      writablePaths: [],
    });
    const folder = wasReal ? chosen : realPath(chosen);
    const path = realPath(absolute);
    if (!isWithin(path, folder)) return { barred: "outside", folder };
    // The kernel's files are the state of other programs, Tandem's environment among it.
    if ([...base.hidden, ...KERNEL_PLACES].some((place) => isWithin(path, place))) return { barred: "private", folder };
    if (use === "read") return { path };
    if (!base.project) return { barred: "no-project", folder };
    const isGits =
      GIT_DIRECTORY.test(path) ||
      (await this.guardedFiles.has(path, base.project, this.shells.hostEnvironment(workplace, env)));
    return isGits ? { barred: "git", folder } : { path };
  }
}
