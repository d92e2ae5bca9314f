import { messageOf, Problem } from "../common/problem.ts";
import type { Paths } from "../store/paths.ts";
import { SettingsFile } from "../store/settings-file.ts";
import { type Check, type CheckDeps, type Finding, fault, ok } from "./finding.ts";
import { abortedBy, printReport } from "./report.ts";

function checkSettings({ settings }: CheckDeps): Finding[] {
  const { path, problems } = settings.state;
  return problems.length > 0
    ? problems.map((problem) => fault(problem, `Edit ${path}.`))
    : [ok(`No fault in ${path}.`)];
}

/** Each loads its own parts, so that a native module that is missing is a finding and not a crash. */
const SECTIONS: Record<string, () => Promise<Check>> = {
  Settings: async () => checkSettings,
  Database: async () => (await import("./database.ts")).checkDatabase,
  Window: async () => (await import("./window.ts")).checkWindow,
  "Shells and integration": async () => (await import("./shells.ts")).checkShells,
  Sandbox: async () => (await import("./sandbox.ts")).checkSandbox,
  Checkpoints: async () => (await import("./checkpoints.ts")).checkCheckpoints,
  Providers: async () => (await import("./providers.ts")).checkProviders,
};

async function runCheck(load: () => Promise<Check>, deps: CheckDeps): Promise<Finding[]> {
  try {
    return await (await load())(deps);
  } catch (error) {
    const remedy =
      error instanceof Problem
        ? "Mend that, and run this again."
        : "Install Tandem again with npm's optional packages, which hold its native parts.";
    return [fault(`This could not be checked: ${messageOf(error).split("\n")[0]}`, remedy)];
  }
}

/** Prints the report as it goes. Resolves to whether it is complete and free of faults. */
export async function runDoctor(paths: Paths, version: string, quit: Promise<unknown>): Promise<boolean> {
  const signal = abortedBy(quit);
  const settings = new SettingsFile(paths.settings);
  settings.dispose();
  console.log(`Tandem ${version}, Node ${process.versions.node}, ${process.platform} ${process.arch}`);
  const deps = { paths, settings, env: process.env, signal };
  const sections = Object.entries(SECTIONS).map(([title, load]) => ({ title, findings: () => runCheck(load, deps) }));
  return printReport(sections, signal);
}
