import type { AgentShells } from "../agent-shells.ts";
import type { Approvals } from "../approvals.ts";
import type { FileRules } from "../file-rules.ts";
import type { CurrentSettings } from "../launcher.ts";
import type { Sharing } from "../sharing.ts";
import type { Signs } from "../signs.ts";
import type { Tabs } from "../tabs.ts";
import { Masker } from "./masker.ts";
import type { Tmux } from "./tmux.ts";

export interface AccessParts {
  settings: CurrentSettings;
  shells: AgentShells;
  tabs: Tabs;
  sharing: Sharing;
  approvals: Approvals;
  signs: Signs;
  tmux: Tmux;
  fileRules: FileRules;
  recordsFolder: string;
}

export function mayExecute({ settings }: AccessParts): boolean {
  return settings.values["codeExecution.enabled"];
}

export function mayReadTmux({ settings }: AccessParts): boolean {
  return settings.values["codeExecution.terminalAccess"];
}

export function mustAsk({ settings }: AccessParts, isSandboxed: boolean): boolean {
  const mode = settings.values["codeExecution.approvalMode"];
  return mode === "ask" || (mode === "auto-sandboxed" && !isSandboxed);
}

/** One for each result, since it counts what it masks. */
export function newMasker({ settings }: AccessParts): Masker {
  return new Masker(settings.values["terminal.maskSecrets"]);
}
