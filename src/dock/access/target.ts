import type { Terminal } from "../../terminal/terminal.ts";
import type { AgentShell } from "../agent-shell.ts";
import type { BackgroundTab } from "../background-tabs.ts";
import { fullLabelOf } from "../labels.ts";
import type { Grant } from "../sharing.ts";
import { AGENT_TERMINAL } from "./caller.ts";
import { type AccessParts, newMasker } from "./parts.ts";

interface Reached {
  terminal: Terminal;
  /** As the agent knows it. */
  id: string;
  name: string;
}

export type OwnShell = Reached & { shell: AgentShell };
export type SharedTab = Reached & { grant: Grant };
/** A terminal that the door has let an agent reach. */
export type Target = OwnShell | SharedTab;

/** A program names itself, and some put their arguments in the name. */
export function maskedLabelOf(parts: AccessParts, terminal: Terminal): string {
  return newMasker(parts).text(fullLabelOf(terminal));
}

export function agentTarget(shell: AgentShell): OwnShell {
  return { terminal: shell.terminal, id: AGENT_TERMINAL, name: "Agent", shell };
}

export function backgroundTarget(parts: AccessParts, { terminal, shell, command }: BackgroundTab): OwnShell {
  const name = `${maskedLabelOf(parts, terminal)} (${command === null ? "previous shell" : "background"})`;
  return { terminal, id: terminal.id, name, shell };
}
