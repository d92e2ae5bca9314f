import { Problem } from "../../common/problem.ts";
import { unlessAborted } from "../../common/waiting.ts";
import type { AgentShell } from "../../dock/agent-shells/agent-shell.ts";
import { programOf } from "../../dock/labels.ts";
import type { Approval } from "../../protocol/conversations.ts";
import { AgentCommand } from "../../terminal/command/command.ts";
import { startCommand } from "../../terminal/run-command.ts";
import type { Terminal } from "../../terminal/terminal.ts";
import type { Caller } from "../caller.ts";
import { type AccessParts, mayExecute, mustAsk } from "../deps.ts";
import { MARGIN_CHARS } from "../masking/masker.ts";
import type { Refusal } from "../results/refusals.ts";
import { agentTarget, type OwnShell } from "../targets.ts";
import { startOnceApproved } from "./approved-command.ts";
import { awaitClearLine, type Input, isCancel, sendStrokes, wouldJoinLine } from "./strokes.ts";

export interface Started {
  target: OwnShell;
  command: AgentCommand;
}

type Request = Pick<Approval, "action" | "text" | "keys" | "program" | "terminalId">;

function cardFor(caller: Caller, { shell, name, terminal }: OwnShell, request: Request): Omit<Approval, "id"> {
  return {
    ...request,
    conversationId: caller.conversation.id,
    itemId: caller.itemId,
    terminalName: name,
    cwd: terminal.session.cwd,
    warning: shell.confinement.sandboxed ? null : "This shell is not sandboxed.",
  };
}

export async function seekApproval(
  parts: AccessParts,
  caller: Caller,
  target: OwnShell,
  request: Request,
  isHeld?: () => boolean,
): Promise<Refusal | undefined> {
  if (!mustAsk(parts, target.shell.confinement.sandboxed)) return undefined;
  const verdict = await parts.approvals.ask(cardFor(caller, target, request), caller.signal, isHeld);
  if (verdict !== "approved") return { kind: verdict };
  return mayExecute(parts) ? undefined : { kind: "disabled" };
}

export function refuseProblem(error: unknown): Refusal {
  if (!(error instanceof Problem)) throw error;
  return { kind: "problem", message: error.message };
}

/** A command meant for a folder that has gone must not change another one unasked. The agent is told once. */
function objectToStrayShell(parts: AccessParts, shell: AgentShell): Refusal | undefined {
  const { lostFolder, confinement, terminal } = shell;
  shell.lostFolder = undefined;
  const couldWrite = !confinement.sandboxed || confinement.project !== null;
  return lostFolder !== undefined && couldWrite && !mustAsk(parts, confinement.sandboxed)
    ? { kind: "folder-lost", folder: lostFolder, cwd: terminal.session.cwd }
    : undefined;
}

/** The agent's shell, started first if need be. After Stop the start goes on, for the next command. */
export async function reachOwnShell(parts: AccessParts, caller: Caller): Promise<OwnShell | Refusal> {
  if (!mayExecute(parts)) return { kind: "disabled" };
  const { signal, conversation } = caller;
  try {
    const shell = await unlessAborted(signal, () => parts.shells.ensure(conversation));
    return objectToStrayShell(parts, shell) ?? agentTarget(shell);
  } catch (error) {
    return signal.aborted ? { kind: "withdrawn" } : refuseProblem(error);
  }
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

/** Its screen is where the sandbox, the loader or a start-up file says why. */
export function describeEnded({ screen }: Terminal): Refusal {
  const said = screen.lines().join("\n").trim();
  return said ? { kind: "shell-ended", command: said.slice(-MARGIN_CHARS) } : { kind: "exited" };
}

export async function startInOwnShell(parts: AccessParts, caller: Caller, text: string): Promise<Started | Refusal> {
  const target = await reachOwnShell(parts, caller);
  if ("kind" in target) return target;
  const { shell, terminal } = target;
  const askedFolder = mustAsk(parts, shell.confinement.sandboxed) ? terminal.session.cwd : undefined;
  const previous = terminal.session.commands.latest;
  const objection = (): Refusal | undefined => objectToOwnShell(parts, shell, askedFolder);
  const onWaiting = (): void => parts.signs.showWaiting(terminal, text);
  const start = async (signal: AbortSignal): Promise<AgentCommand | Refusal> => {
    if (!mayExecute(parts)) return { kind: "disabled" };
    const started = await startCommand(terminal, text, { signal, stillWanted: () => !objection(), onWaiting });
    parts.signs.showWaiting(terminal, null);
    return started instanceof AgentCommand || started.kind !== "withdrawn" ? started : (objection() ?? started);
  };
  const { signal } = caller;
  const card = cardFor(caller, target, { action: "run", text, keys: [] });
  const command = await (askedFolder === undefined
    ? start(signal)
    : startOnceApproved(parts.approvals, { terminal, card, signal }, start));
  if (!(command instanceof AgentCommand)) return command.kind === "exited" ? describeEnded(terminal) : command;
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
  const request = {
    action: "send",
    text: input.text,
    keys: input.keys,
    program: programOf(terminal),
    terminalId: terminal.id,
  } as const;
  const refusal =
    objection() ??
    (await seekApproval(parts, caller, target, request, () => wouldJoinLine(terminal, input))) ??
    (await awaitClearLine(terminal, input, caller.signal)) ??
    objection();
  if (refusal) return refusal;
  await sendStrokes(terminal, input, () => !objection());
  return command;
}
