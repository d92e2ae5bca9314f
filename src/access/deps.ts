import type { AgentShells } from "../dock/agent-shells/agent-shells.ts";
import type { CurrentSettings } from "../dock/launcher.ts";
import type { Signs } from "../dock/tab-indicators.ts";
import type { Sharing, Tabs } from "../dock/tabs.ts";
import type { Tmux } from "../dock/tmux.ts";
import type { Approvals } from "./approvals.ts";
import type { FileRules } from "./files/file-rules.ts";
import { Masker } from "./masking/masker.ts";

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
