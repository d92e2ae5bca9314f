import type { ListResult } from "../../protocol/results.ts";
import type { Workplace } from "../agent-shell.ts";
import { discreetFolderOf, discreetLabelOf, folderOf } from "../labels.ts";
import { AGENT_TERMINAL } from "./caller.ts";
import { type AccessParts, mayExecute, mayReadTmux } from "./parts.ts";
import type { Refusal } from "./refusals.ts";
import { agentTarget, backgroundTarget, maskedLabelOf, type Target } from "./target.ts";
import { TMUX_PREFIX } from "./tmux.ts";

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
