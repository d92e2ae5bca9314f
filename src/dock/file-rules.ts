import { isWithin, realPath } from "../sandbox/paths.ts";
import { KERNEL_PLACES, planPolicy } from "../sandbox/policy.ts";
import type { Workplace } from "./agent-shell.ts";
import type { AgentShells } from "./agent-shells.ts";
import type { Places } from "./confiner.ts";

export type PathVerdict = { path: string } | { barred: "outside" | "private" | "git" | "no-project"; folder: string };

const GIT_DIRECTORY = /(^|[/\\])\.git([/\\]|$)/i;

/** Holds the file tools to the conversation's folder and to the sandbox's own policy, whether or not a sandbox runs. */
export class FileRules {
  constructor(
    private readonly places: Places,
    private readonly shells: AgentShells,
  ) {}

  /** The real path of `absolute`, if the agent may use it so. */
  async judge(workplace: Workplace, absolute: string, use: "read" | "write"): Promise<PathVerdict> {
    const chosen = this.shells.folderFor(workplace);
    const wasReal = chosen === workplace.folder;
    const policy = await planPolicy({
      ...this.places,
      folder: chosen,
      wasReal,
      // The person's start-up files may name further places that hold credentials.
      env: await this.shells.environment(),
      network: false,
      readablePaths: [],
      writablePaths: [],
    });
    const folder = wasReal ? chosen : realPath(chosen);
    const path = realPath(absolute);
    if (!isWithin(path, folder)) return { barred: "outside", folder };
    // The kernel's files are the state of other programs, Tandem's environment among it.
    if ([...policy.hidden, ...KERNEL_PLACES].some((place) => isWithin(path, place)))
      return { barred: "private", folder };
    if (use === "read") return { path };
    // A folder that has gone is passed over for another, which the person did not choose for this conversation.
    if (!policy.project || (workplace.folder && realPath(workplace.folder) !== folder))
      return { barred: "no-project", folder };
    const isGits = GIT_DIRECTORY.test(path) || policy.guarded.some((guarded) => isWithin(path, guarded.path));
    return isGits ? { barred: "git", folder } : { path };
  }
}
