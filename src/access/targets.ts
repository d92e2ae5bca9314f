import type { AgentShell, Workplace } from "../dock/agent-shells/agent-shell.ts";
import type { BackgroundTab } from "../dock/agent-shells/background-tabs.ts";
import { discreetFolderOf, discreetLabelOf, folderOf, fullLabelOf } from "../dock/labels.ts";
import type { Grant } from "../dock/tabs.ts";
import { TMUX_PREFIX } from "../dock/tmux.ts";
import type { ListResult } from "../protocol/results.ts";
import type { Terminal } from "../terminal/terminal.ts";
import { AGENT_TERMINAL } from "./caller.ts";
import { type AccessParts, mayExecute, mayReadTmux, newMasker } from "./deps.ts";
import type { Refusal } from "./results/refusals.ts";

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

/** Finds a terminal that this conversation's agent may at least read. A refusal says nothing of its state. */
export function reach(parts: AccessParts, conversationId: string, id: string): Target | Refusal {
  const { shells, tabs, sharing } = parts;
  if (id === AGENT_TERMINAL) {
    const shell = shells.all.get(conversationId);
    return !mayExecute(parts) ? { kind: "disabled" } : shell ? agentTarget(shell) : { kind: "no-shell" };
  }
  if (id.startsWith(TMUX_PREFIX)) return { kind: mayReadTmux(parts) ? "tmux-read-only" : "tmux-off" };
  const own = shells.background.of(conversationId).find(({ terminal }) => terminal.id === id);
  if (own) return mayExecute(parts) ? backgroundTarget(parts, own) : { kind: "disabled" };
  const terminal = tabs.find(id);
  if (!terminal) return { kind: "unknown-terminal", id };
  const grant = sharing.grantFor(id);
  return grant ? { terminal, id, name: maskedLabelOf(parts, terminal), grant } : { kind: "unshared" };
}

/** The dock's terminals, as far as this conversation's agent may know of them. */
export function listTabs(parts: AccessParts, conversation: Workplace): ListResult["terminals"] {
  const { shells, tabs, sharing } = parts;
  const cwd = shells.all.get(conversation.id)?.terminal.session.cwd ?? shells.folderFor(conversation);
  const background = shells.background.of(conversation.id).map((tab) => backgroundTarget(parts, tab));
  return [
    { id: AGENT_TERMINAL, name: "Agent", cwd, access: "own" },
    ...background.map(({ id, name, terminal }) => ({ id, name, cwd: folderOf(terminal), access: "own" as const })),
    ...tabs.all.map((tab) => {
      const access = sharing.grantFor(tab.id)?.level;
      return access
        ? { id: tab.id, name: maskedLabelOf(parts, tab), cwd: folderOf(tab), access }
        : { id: tab.id, name: discreetLabelOf(tab), cwd: discreetFolderOf(tab), access: "none" as const };
    }),
  ];
}
