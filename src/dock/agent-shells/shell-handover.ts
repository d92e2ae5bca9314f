import type { Confinement } from "../../protocol/terminals.ts";
import { dialectOf, type ShellState } from "../../terminal/terminal.ts";
import type { AgentShell } from "./agent-shells.ts";

const CAUSES = {
  ended: "The previous shell had ended",
  changed: "The conversation's folder or shell settings changed",
  retired: "The previous shell was closed after a long time unused",
};

/** What a conversation's next shell gets from the one before. */
export interface ShellHandover extends ShellState {
  cause: keyof typeof CAUSES;
  startFolder: string;
  wasSandboxed: boolean;
}

/** Call once the shell has been closed, or while it is at its prompt. */
export function handoverFrom(
  { terminal, rules, confinement }: AgentShell,
  cause: ShellHandover["cause"],
): ShellHandover {
  return { ...terminal.saveShellState(), cause, startFolder: rules.folder, wasSandboxed: confinement.sandboxed };
}

/** The saved variables are a script that the old shell wrote. One from a sandbox is never run outside it. */
export function inheritedVariables(handover: ShellHandover, program: string, confinement: Confinement): string {
  return handover.dialect === dialectOf(program) && (confinement.sandboxed || !handover.wasSandboxed)
    ? handover.exports
    : "";
}

export function describeHandover({ cause, savedOnExit }: ShellHandover, folder: string, restored: boolean): string {
  const variables = savedOnExit ? "the same exported variables" : "the exported variables of the old one's last prompt";
  const kept = restored
    ? `It has ${variables}; other variables, functions and jobs do not carry over.`
    : "Nothing carries over from the old one.";
  return `${CAUSES[cause]}, so this is a new shell in ${folder}. ${kept}`;
}

export function describeSetAside({ terminal, confinement }: AgentShell): string {
  const apart = confinement.sandboxed ? " This shell shares no sandbox or temporary files with them." : "";
  return `The old one is now the background tab "${terminal.id}", so its jobs and background tabs run on, under the old rules.${apart} The person can end its jobs by closing that tab.`;
}
