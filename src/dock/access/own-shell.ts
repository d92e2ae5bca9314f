import type { Approval } from "../../protocol/conversations.ts";
import { Problem } from "../../protocol/problem.ts";
import { AgentCommand } from "../../terminal/agent-command.ts";
import { startCommand } from "../../terminal/run-command.ts";
import type { AgentShell } from "../agent-shell.ts";
import { programOf } from "../labels.ts";
import type { Caller } from "./caller.ts";
import { type AccessParts, mayExecute, mustAsk } from "./parts.ts";
import type { Refusal } from "./refusals.ts";
import { awaitClearLine, type Input, isCancel, sendStrokes } from "./strokes.ts";
import { agentTarget, type OwnShell } from "./target.ts";

export interface Started {
  target: OwnShell;
  command: AgentCommand;
}

export async function seekApproval(
  parts: AccessParts,
  caller: Caller,
  { shell, name, terminal }: OwnShell,
  request: Pick<Approval, "action" | "text" | "keys" | "program">,
): Promise<Refusal | undefined> {
  if (!mustAsk(parts, shell.confinement.sandboxed)) return undefined;
  const warning = shell.confinement.sandboxed ? null : "This shell is not sandboxed.";
  const where = {
    conversationId: caller.conversation.id,
    itemId: caller.itemId,
    terminalName: name,
    cwd: terminal.session.cwd,
  };
  const verdict = await parts.approvals.ask({ ...request, ...where, warning }, caller.signal);
  if (verdict !== "approved") return { kind: verdict };
  return mayExecute(parts) ? undefined : { kind: "disabled" };
}

export function refuseProblem(error: unknown): Refusal {
  if (!(error instanceof Problem)) throw error;
  return { kind: "problem", message: error.message };
}

/** The agent's shell, started first if need be. */
export async function reachOwnShell(parts: AccessParts, caller: Caller): Promise<OwnShell | Refusal> {
  if (!mayExecute(parts)) return { kind: "disabled" };
  return parts.shells.ensure(caller.conversation).then(agentTarget, refuseProblem);
}

/** Why a command may not start after all. `askedFolder` is the shell's folder as a card would have shown it. */
export function objectToOwnShell(parts: AccessParts, shell: AgentShell, askedFolder?: string): Refusal | undefined {
  if (!mayExecute(parts)) return { kind: "disabled" };
  if (parts.shells.isOutOfDate(shell)) return { kind: "out-of-date" };
  if (parts.shells.background.setAside(shell.workplace.id).some(({ guardsLost }) => guardsLost))
    return { kind: "guard-lost" };
  const hasMoved = askedFolder !== undefined && askedFolder !== shell.terminal.session.cwd;
  return hasMoved && mustAsk(parts, shell.confinement.sandboxed) ? { kind: "moved-on" } : undefined;
}

export async function startInOwnShell(parts: AccessParts, caller: Caller, text: string): Promise<Started | Refusal> {
  const target = await reachOwnShell(parts, caller);
  if ("kind" in target) return target;
  const { shell, terminal } = target;
  const askedFolder = mustAsk(parts, shell.confinement.sandboxed) ? terminal.session.cwd : undefined;
  const refusal = await seekApproval(parts, caller, target, { action: "run", text, keys: [] });
  if (refusal) return refusal;

  const previous = terminal.session.commands.latest;
  const objection = (): Refusal | undefined => objectToOwnShell(parts, shell, askedFolder);
  const onWaiting = (): void => parts.signs.showWaiting(terminal, text);
  const command = await startCommand(terminal, text, {
    signal: caller.signal,
    stillWanted: () => !objection(),
    onWaiting,
  });
  parts.signs.showWaiting(terminal, null);
  if (!(command instanceof AgentCommand)) return (command.kind === "withdrawn" && objection()) || command;
  if (previous && !previous.endWasReported) {
    shell.notices.push(
      `Your earlier command (command_id "${previous.id}") ended with exit code ${previous.exitCode}; terminal_read with that id has its output.`,
    );
  }
  return { target, command };
}

/** Input could have a shell from before the rules changed, with a REPL in it, do what the sandbox now forbids. */
function escapesRules({ shells, settings }: AccessParts, { shell }: OwnShell): boolean {
  return settings.values["codeExecution.sandbox"] && shells.isOutOfDate(shell);
}

/** Sends input to the agent's running command in a tab of its own, and returns that command. */
export async function sendToOwnCommand(
  parts: AccessParts,
  caller: Caller,
  target: OwnShell,
  input: Input,
): Promise<AgentCommand | Refusal> {
  const { terminal } = target;
  const command = terminal.session.commands.current;
  if (!command) return { kind: "not-own-command" };
  const objection = (): Refusal | undefined => {
    if (caller.signal.aborted) return { kind: "withdrawn" };
    if (command.isFinished) return { kind: "not-own-command" };
    // Cancelling enters nothing, and is the agent's only way out of a password prompt.
    if (isCancel(input)) return undefined;
    if (terminal.foreground.isAtHiddenInput) return { kind: "password-prompt" };
    return escapesRules(parts, target) ? { kind: "earlier-rules" } : undefined;
  };
  const request = { action: "send", text: input.text, keys: input.keys, program: programOf(terminal) } as const;
  const refusal =
    objection() ??
    (await seekApproval(parts, caller, target, request)) ??
    (await awaitClearLine(terminal, input, caller.signal)) ??
    objection();
  if (refusal) return refusal;
  await sendStrokes(terminal, input, () => !objection());
  return command;
}
