import type { LingeringGrant, Reach } from "../../protocol/reach.ts";
import type { AgentShell, AgentShells, Workplace } from "./agent-shells.ts";
import { isSameOpening } from "./path-grants.ts";

/** Everything in a sandbox has its rights: what runs in its first shell, and in the background tabs inside it. */
function jobsIn(shell: AgentShell, { background }: AgentShells): string[] {
  const tabs = background.all.filter((tab) => tab.shell === shell).map(({ terminal }) => terminal);
  return [...new Set([shell.terminal, ...tabs])].flatMap((terminal) => terminal.commandsRunning);
}

/** What the sandbox's label lists. */
export function listReach(shells: AgentShells, workplace: Workplace): Reach {
  const holders = shells.holdersFor(workplace);
  const inForce = shells.grants.inForce(holders);
  const running = [shells.all.get(workplace.id) ?? [], shells.background.setAside(workplace.id)].flat();
  const lingering: LingeringGrant[] = [];
  for (const shell of running.filter(({ terminal, confinement }) => confinement.sandboxed && !terminal.hasExited))
    for (const opened of shell.grants.filter((one) => !inForce.some((other) => isSameOpening(one, other)))) {
      const listed = lingering.find((other) => isSameOpening(opened, other));
      if (listed) listed.jobs.push(...jobsIn(shell, shells));
      else lingering.push({ ...opened, jobs: jobsIn(shell, shells) });
    }
  return {
    granted: shells.grants.of(holders),
    fromSettings: shells.pathsFromSettings,
    lingering,
    problem: shells.grants.problem ?? null,
  };
}
