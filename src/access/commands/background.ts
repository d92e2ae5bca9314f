import type { BackgroundTab } from "../../dock/agent-shells/background-tabs.ts";
import { AgentCommand } from "../../terminal/command/command.ts";
import { awaitStartUp, startCommand } from "../../terminal/run-command.ts";
import type { Caller } from "../caller.ts";
import type { AccessParts } from "../deps.ts";
import type { Refusal } from "../results/refusals.ts";
import { backgroundTarget } from "../targets.ts";
import {
  describeEnded,
  objectToOwnShell,
  reachOwnShell,
  refuseProblem,
  type Started,
  seekApproval,
} from "./own-shells.ts";

/** Long enough to see a typo or a port in use. A server never ends, so the usual wait would be spent in full. */
export const FAILED_START_SECONDS = 2;

async function openTab(parts: AccessParts, caller: Caller, text: string): Promise<BackgroundTab | Refusal> {
  const { background } = parts.shells;
  const own = await reachOwnShell(parts, caller);
  if ("kind" in own) return own;
  // At its prompt the shell has saved the variables that the tab starts with, and its sandbox is up.
  await awaitStartUp(own.terminal, caller.signal);
  const { cwd } = own.terminal.session;
  const objection = (): Refusal | undefined =>
    objectToOwnShell(parts, own.shell, cwd) ??
    (own.terminal.hasExited ? describeEnded(own.terminal) : undefined) ??
    (background.hasRoom(caller.conversation.id) ? undefined : { kind: "too-many-tabs" });
  const request = { action: "run" as const, text, keys: [] };
  const refusal = objection() ?? (await seekApproval(parts, caller, { ...own, name: "New background tab" }, request));
  try {
    return refusal ?? objection() ?? background.open(own.shell, text);
  } catch (error) {
    return refuseProblem(error);
  }
}

/** Starts a command in a new tab of the agent's own, under the same rules as one in its shell. */
export async function startInBackground(parts: AccessParts, caller: Caller, text: string): Promise<Started | Refusal> {
  const tab = await openTab(parts, caller, text);
  if ("kind" in tab) return tab;
  const { terminal, shell } = tab;
  const { cwd } = terminal.options.shell;
  const objection = (): Refusal | undefined =>
    objectToOwnShell(parts, shell) ?? (terminal.session.cwd === cwd ? undefined : { kind: "folder-gone", cwd });
  const command = await startCommand(terminal, text, { signal: caller.signal, stillWanted: () => !objection() });
  if (command instanceof AgentCommand) return { target: backgroundTarget(parts, tab), command };
  const refusal = (command.kind === "withdrawn" && objection()) || command;
  const said = terminal.screen.lines().at(-1) ?? "";
  parts.shells.background.close(terminal.id, true);
  return refusal.kind === "exited" ? { kind: "no-background", cwd, command: said } : refusal;
}
