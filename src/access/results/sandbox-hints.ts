import type { AgentShell } from "../../dock/agent-shells/agent-shells.ts";
import { limitsMet } from "../../dock/agent-shells/sandbox-blocks.ts";
import type { CommandResult } from "../../protocol/results.ts";

/** If a command looks to have run into the sandbox, says how, and what to do instead. */
export function explainBlock(
  { confinement, sandbox }: AgentShell,
  command: string,
  { status, exit_code: exitCode, output }: CommandResult,
): string | undefined {
  if (!sandbox || status !== "finished") return undefined;
  const outcome = { command, output, exitCode };
  sandbox.noteLayerUse(outcome);
  const limits = limitsMet(confinement, outcome);
  const provided = sandbox.provideFolder(outcome);
  if (provided || limits.length === 0) return provided;
  return `The sandbox may be the cause: ${limits.join("; ")}. If so, do not work around it. Ask for a file or folder with sandbox_request. For anything else, propose the command with terminal_run, for the terminal "new" or a tab shared as "Read + run".`;
}
