import type { AgentShell, Workplace } from "../dock/agent-shells/agent-shells.ts";
import type { BackgroundTab } from "../dock/agent-shells/background-tabs.ts";
import { type Grant, labelOf } from "../dock/tabs.ts";
import { TMUX_PREFIX } from "../dock/tmux.ts";
import type { ListedTerminal, ListResult } from "../protocol/results.ts";
import type { Terminal } from "../terminal/terminal.ts";
import { AGENT_TERMINAL } from "./caller.ts";
import { objectionTo } from "./decide.ts";
import { type AccessDeps, newMasker } from "./deps.ts";
import type { Refusal } from "./results/refusals.ts";

const LISTED_COMMAND_CHARS = 200;

interface Reached {
  terminal: Terminal;
  /** As the agent knows it. */
  id: string;
  name: string;
}

export type OwnShell = Reached & { shell: AgentShell };
/** One that `isLent` is not shared: its grant is for one command's result alone. */
export type SharedTab = Reached & { grant: Grant; isLent?: true };
/** A terminal that the door has let an agent reach. */
export type Target = OwnShell | SharedTab;

/** An agent has no tab to see the host on. The label is masked, since some programs put their arguments in their name. */
function nameOf(deps: AccessDeps, terminal: Terminal): string {
  const { host } = terminal;
  return newMasker(deps).text(labelOf(terminal) + (host === null ? "" : ` on ${host}`));
}

export function agentTarget(shell: AgentShell): OwnShell {
  return { terminal: shell.terminal, id: AGENT_TERMINAL, name: "Agent", shell };
}

export function backgroundTarget(deps: AccessDeps, { terminal, shell, command }: BackgroundTab): OwnShell {
  const name = `${nameOf(deps, terminal)} (${command === null ? "previous shell" : "background"})`;
  return { terminal, id: terminal.id, name, shell };
}

/** Finds a terminal of the dock's that this conversation's agent may at least read. A refusal says nothing of its state. */
export function reach(deps: AccessDeps, conversationId: string, id: string): Target | Refusal {
  const { shells, tabs, settings } = deps;
  if (id === AGENT_TERMINAL) {
    const shell = shells.all.get(conversationId);
    return objectionTo(settings, { kind: "read-own" }) ?? (shell ? agentTarget(shell) : { kind: "no-shell" });
  }
  if (id.startsWith(TMUX_PREFIX)) return objectionTo(settings, { kind: "read-tmux" }) ?? { kind: "tmux-read-only" };
  const own = shells.background.of(conversationId).find(({ terminal }) => terminal.id === id);
  if (own) return objectionTo(settings, { kind: "read-own" }) ?? backgroundTarget(deps, own);
  const terminal = tabs.find(id);
  if (!terminal) return { kind: "unknown-terminal", id };
  const grant = tabs.grantFor(id);
  return grant ? { terminal, id, name: nameOf(deps, terminal), grant } : { kind: "unshared" };
}

/** The dock's terminals, as far as this conversation's agent may know of them. */
export function listTabs(deps: AccessDeps, conversation: Workplace): ListResult["terminals"] {
  const { shells, tabs } = deps;
  const cwd = shells.all.get(conversation.id)?.terminal.cwd ?? shells.folderFor(conversation);
  const background = shells.background.of(conversation.id).map((tab) => backgroundTarget(deps, tab));
  return [
    { id: AGENT_TERMINAL, name: "Agent", cwd, access: "own" },
    ...background.map(({ id, name, terminal }) => ({ id, name, cwd: terminal.folder, access: "own" as const })),
    ...tabs.all.map((tab) => {
      const access = tabs.grantFor(tab.id)?.level;
      if (access) return { id: tab.id, name: nameOf(deps, tab), cwd: tab.folder, access };
      const program = tab.discreetProgram;
      return { id: tab.id, name: labelOf(tab, program), cwd: program.folder, access: "none" as const };
    }),
  ];
}

/** What tells two tabs of one name apart. Only a terminal that the agent may read just now has it. */
export function describeWork(
  deps: AccessDeps,
  conversationId: string,
  id: string,
): Pick<ListedTerminal, "running" | "last_command" | "last_exit_code"> {
  const target = reach(deps, conversationId, id);
  const command = "kind" in target || target.terminal.lookForHiddenInput() ? undefined : target.terminal.lastStarted;
  if (!command) return {};
  const text = newMasker(deps).slice(command.text, 0, LISTED_COMMAND_CHARS);
  if (!command.hasEnded) return { running: text };
  return { last_command: text, ...(command.exitCode !== undefined && { last_exit_code: command.exitCode }) };
}
