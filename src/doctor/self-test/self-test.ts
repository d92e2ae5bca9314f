import { release } from "node:os";
import { messageOf } from "../../common/problem.ts";
import { SettingsFile } from "../../store/settings-file.ts";
import { type Finding, fault, note, ok } from "../finding.ts";
import { abortedBy, printReport } from "../report.ts";
import { discreet, type Identity, identityOf } from "./discretion.ts";
import type { Part } from "./plan.ts";
import type { Machine } from "./stage.ts";
import type { Verdict } from "./trials.ts";

const REMEDY = 'If "tandem doctor" names no cause, report this as a bug, with this whole text.';

function findingOf({ name, level, detail }: Verdict, identity: Identity): Finding {
  if (level === "ok") return ok(`${name}.`);
  const said = discreet(detail, identity);
  return level === "note" ? note(`Not tried: ${name}.`, said) : fault(`${name}. Not so: ${said}`, REMEDY);
}

function unstarted(error: unknown): Verdict[] {
  return [{ name: "The self-test can start", level: "fault", detail: messageOf(error) }];
}

/** It loads the rest only now, so that a native module that is missing is a finding and not a crash. */
async function plan(machine: Machine): Promise<Part[]> {
  const settings = new SettingsFile(machine.paths.settings);
  settings.dispose();
  return (await import("./plan.ts")).planSelfTest(machine, settings.values);
}

/** Does the main job with no model, and prints a report that holds nothing private. Resolves to whether all went well. */
export async function runSelfTest(machine: Machine, version: string, quit: Promise<unknown>): Promise<boolean> {
  const signal = abortedBy(quit);
  // What follows the numbers can be the name of a private build.
  const system = `${machine.system} ${/^[\d.]*/.exec(release())} ${process.arch}`;
  console.log(`Tandem ${version} self-test, Node ${process.versions.node}, ${system}`);
  const identity = identityOf(machine.env, machine.paths.ownFolders);
  const parts = await plan(machine).catch((error): Part[] => [{ title: "Tandem", run: async () => unstarted(error) }]);
  // All at once, since each mostly waits for its shell.
  const sections = parts.map(({ title, run }) => {
    const verdicts = run(signal).catch(unstarted);
    return { title, findings: async () => (await verdicts).map((verdict) => findingOf(verdict, identity)) };
  });
  const hasPassed = await printReport(sections, signal);
  // After an interruption, some have yet to clear up.
  await Promise.all(sections.map(({ findings }) => findings()));
  return hasPassed;
}
