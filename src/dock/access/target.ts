import type { Terminal } from "../../terminal/terminal.ts";
import type { AgentShell } from "../agent-shell.ts";
import type { Grant } from "../sharing.ts";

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
