import { join } from "node:path";
import { findHostGit } from "../changes/checkpoints.ts";
import { causeOf } from "../changes/faults.ts";
import { GitObjects } from "../changes/git-objects.ts";
import { type CheckDeps, type Finding, fault, note, ok } from "./finding.ts";
import { withTrialDock } from "./shells.ts";

const LOSS = "so an agent's changes are not recorded, and cannot be undone";

export function checkCheckpoints(deps: CheckDeps): Promise<Finding[]> {
  return withTrialDock(deps, {}, async ({ dock: { shells }, workplace, runFolder }) => {
    const git = await findHostGit(shells.hostEnvironment(workplace, await shells.environment()), []);
    if (!git) return [note(`git is not installed, or not on the PATH, ${LOSS}.`, "Install git.")];
    try {
      await new GitObjects(join(runFolder, "checkpoints"), async () => git).add([Buffer.from("trial")]);
      return [ok(`${git} can store a checkpoint.`)];
    } catch (error) {
      return [
        fault(`${git} cannot store a checkpoint (${causeOf(error)}), ${LOSS}.`, "Mend that, or install git again."),
      ];
    }
  });
}
