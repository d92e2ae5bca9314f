import type { Confinement } from "../../protocol/terminals.ts";
import type { Terminal } from "../../terminal/terminal.ts";
import type { Confined, SandboxRules } from "./shell-sandboxing.ts";

/** A conversation, as far as its shell is concerned. */
export interface Workplace {
  readonly id: string;
  readonly folder: string | null;
}

export interface AgentShell {
  terminal: Terminal;
  confinement: Confinement;
  /** What the shell was started under. When that changes, the next command gets a new one. */
  rules: { folder: string; identity: number | undefined; shell: string; sandbox: SandboxRules };
  workplace: Workplace;
  /** Resolves to false if a guard on git's files has gone for good. */
  checkGuards(): Promise<boolean>;
  guardsLost?: boolean;
  /** It has made way for a new shell, and runs on in a background tab. */
  isSetAside?: boolean;
  /** The folder of the shell before it, which has gone, until the agent's next command. */
  lostFolder?: string;
  beside: Confined["beside"];
  /** Things that the agent has yet to be told about this shell. */
  notices: string[];
}
