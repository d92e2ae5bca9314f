import type { Confinement } from "../../protocol/terminals.ts";
import { type ShellKind, shellKind } from "../../terminal/integration/dialects.ts";
import type { AgentShell } from "./agent-shell.ts";

const CAUSES = {
  ended: "The previous shell had ended",
  changed: "The conversation's folder or shell settings changed",
  retired: "The previous shell was closed after a long time unused",
};

/** What a conversation's next shell gets from the one before. */
export interface Legacy {
  cause: keyof typeof CAUSES;
  startFolder: string;
  cwd: string;
  kind: ShellKind | undefined;
  wasSandboxed: boolean;
  exports: string;
  leftInOrder: boolean;
}

/** Call once the shell has been closed, or while it is at its prompt. */
export function legacyOf({ terminal, rules, confinement }: AgentShell, cause: Legacy["cause"]): Legacy {
  const { session, currentExports, layer } = terminal;
  return {
    cause,
    startFolder: rules.folder,
    cwd: session.cwd,
    kind: layer.kind,
    wasSandboxed: confinement.sandboxed,
    exports: currentExports,
    leftInOrder: session.leftInOrder,
  };
}

/** The saved variables are a script that the old shell wrote. One from a sandbox is never run outside it. */
export function inheritedVariables(legacy: Legacy, program: string, confinement: Confinement): string {
  return legacy.kind === shellKind(program) && (confinement.sandboxed || !legacy.wasSandboxed) ? legacy.exports : "";
}

export function describeSuccession({ cause, leftInOrder }: Legacy, folder: string, restored: boolean): string {
  const variables = leftInOrder ? "the same exported variables" : "the exported variables of the old one's last prompt";
  const kept = restored
    ? `It has ${variables}; other variables, functions and jobs do not carry over.`
    : "Nothing carries over from the old one.";
  return `${CAUSES[cause]}, so this is a new shell in ${folder}. ${kept}`;
}

export function describeSetAside({ terminal, confinement }: AgentShell): string {
  const apart = confinement.sandboxed ? " This shell shares no sandbox or temporary files with them." : "";
  return `The old one is now the background tab "${terminal.id}", so its jobs and background tabs run on, under the old rules.${apart} The person can end its jobs by closing that tab.`;
}
