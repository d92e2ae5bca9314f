import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { shellQuoted } from "../common/text.ts";
import { type CheckDeps, type Finding, fault, note, ok } from "./finding.ts";
import { shellFault, type TrialDock, tryCommand, withTrialDock } from "./shells.ts";

const UNCONFINED = "The agent's shell is not sandboxed.";

async function trySandbox({ dock, workplace, runFolder }: TrialDock, signal: AbortSignal): Promise<Finding[]> {
  const { terminal, confinement } = await dock.shells.ensure(workplace);
  if (!confinement.sandboxed) return [(process.platform === "win32" ? note : fault)(UNCONFINED, confinement.reason)];

  const { folder } = workplace;
  const privateFile = join(runFolder, "private");
  writeFileSync(privateFile, "private");
  const script = `cd ${shellQuoted(folder)} && { cat ${shellQuoted(privateFile)} >read; echo >../outside; }`;
  const outcome = await tryCommand(terminal, `sh -c ${shellQuoted(script)}`, signal);
  if (typeof outcome !== "number") return [shellFault("In the sandbox the agent's shell", terminal, outcome)];

  if (!existsSync(join(folder, "read"))) {
    const remedy = "Check that TMPDIR is a folder that you can write, and is not a private one such as ~/.ssh.";
    return [fault("A command in the sandbox could not write its project folder.", remedy)];
  }
  const breaches = [
    ...(readFileSync(join(folder, "read"), "utf8") ? ["read Tandem's own data"] : []),
    ...(existsSync(join(folder, "../outside")) ? ["write outside its project folder"] : []),
  ];
  if (breaches.length > 0) {
    const remedy = "Check codeExecution.readablePaths and writablePaths, and that bwrap on your PATH is the real one.";
    return [fault(`A command in the sandbox could ${breaches.join(" and ")}.`, remedy)];
  }
  const network = confinement.network ? "on" : "off";
  return [
    ok(
      `A command could write its project folder, but not beside it, nor read Tandem's data. The network is ${network}.`,
    ),
    ...(confinement.caveat ? [note(confinement.caveat, "docs/security.md says what this leaves open.")] : []),
  ];
}

export async function checkSandbox(deps: CheckDeps): Promise<Finding[]> {
  if (!deps.settings.values["codeExecution.sandbox"])
    return [note(`${UNCONFINED} The sandbox is turned off.`, "Set codeExecution.sandbox to true.")];
  return withTrialDock(deps, {}, (trial) => trySandbox(trial, deps.signal));
}
