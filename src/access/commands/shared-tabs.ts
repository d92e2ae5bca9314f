import { firstUnseen } from "../../common/verbatim.ts";
import { labelOf } from "../../dock/labels.ts";
import type { Approval } from "../../protocol/conversations.ts";
import { AgentCommand } from "../../terminal/command/command.ts";
import { readProcLink } from "../../terminal/process/processes.ts";
import { awaitFreePrompt, startCommand } from "../../terminal/run-command.ts";
import type { Terminal } from "../../terminal/terminal.ts";
import type { Caller } from "../caller.ts";
import { type AccessParts, mayExecute } from "../deps.ts";
import type { Refusal } from "../results/refusals.ts";
import type { SharedTab } from "../targets.ts";
import { startOnceApproved } from "./approved-command.ts";

/** Tabs with a command or a send between its request and its typing. */
const pending = new WeakSet<Terminal>();

/** A card has to show all that will happen, at a glance. */
function objectToText(text: string): Refusal | undefined {
  if (/[\n\r]/.test(text)) return { kind: "several-lines" };
  const character = firstUnseen(text);
  return character ? { kind: "unseen-character", character } : undefined;
}

/** The shell, and its folder by name and in fact: a symlink can lead somewhere new under the same name. */
function placeOf({ layer, foreground }: Terminal): string {
  const pid = layer.carrierPid ?? foreground.shellPid;
  return `${layer.channel.secret}\0${layer.session.cwd}\0${pid && readProcLink(pid, "cwd")}`;
}

/** What a card says of where it applies. */
export function describeTab(
  { conversation, itemId }: Caller,
  terminal: Terminal,
): Pick<Approval, "conversationId" | "itemId" | "terminalId" | "terminalName" | "cwd" | "host"> {
  const { host, session } = terminal.layer;
  const tab = { terminalId: terminal.id, terminalName: labelOf(terminal), cwd: session.cwd };
  const where = { conversationId: conversation.id, itemId, ...tab };
  return host === null ? where : { ...where, host };
}

async function askAndStart(
  parts: AccessParts,
  caller: Caller,
  tab: SharedTab,
  text: string,
): Promise<AgentCommand | Refusal> {
  const { terminal, grant } = tab;
  const signal = AbortSignal.any([caller.signal, grant.revoked]);
  const attempt = { signal, onWaiting: () => parts.signs.showWaiting(terminal, text) };
  const obstacle = await awaitFreePrompt(terminal, attempt);
  if (obstacle) {
    const inner = obstacle.kind !== "withdrawn" && obstacle.kind !== "hidden-input" && terminal.nesting.candidate;
    return inner ? { kind: "inner-shell", program: inner.program } : obstacle;
  }
  // Two tabs can have one label. The amber one is the one that the card is about.
  attempt.onWaiting();

  const { layer } = terminal;
  const place = placeOf(terminal);
  const warning = "Runs in your shell, not the sandbox.";
  const card = { action: "run" as const, text, keys: [], ...describeTab(caller, terminal), warning };
  // Asked last of all, while the shell itself waits with an empty line and has just named its folder.
  const objection = (): Refusal | undefined =>
    !mayExecute(parts) ? { kind: "disabled" } : placeOf(terminal) === place ? undefined : { kind: "moved-on" };
  return startOnceApproved(parts.approvals, { terminal, card, signal }, async (whileApproved) => {
    if (terminal.layer !== layer || !layer.channel.isOpen) return { kind: "moved-on" };
    const started = await startCommand(terminal, text, { signal: whileApproved, stillWanted: () => !objection() });
    return started instanceof AgentCommand || started.kind !== "withdrawn" ? started : (objection() ?? started);
  });
}

/** The rules for anything that an agent asks to have typed in a tab of the person's. */
export async function oneAtATime(
  parts: AccessParts,
  { terminal, grant }: SharedTab,
  attempt: () => Promise<AgentCommand | Refusal>,
): Promise<AgentCommand | Refusal> {
  if (!mayExecute(parts)) return { kind: "disabled" };
  if (grant.level !== "read-run") return { kind: "read-only" };
  if (pending.has(terminal)) return { kind: "already-pending" };
  pending.add(terminal);
  try {
    const outcome = await attempt();
    return outcome instanceof AgentCommand || !grant.revoked.aborted
      ? outcome
      : { kind: "sharing-ended", typed: false };
  } finally {
    pending.delete(terminal);
    parts.signs.showWaiting(terminal, null);
  }
}

/** Starts a command in a tab of the person's. It needs its own card, whatever the approval mode. */
export function startInSharedTab(
  parts: AccessParts,
  caller: Caller,
  tab: SharedTab,
  text: string,
): Promise<AgentCommand | Refusal> {
  return oneAtATime(parts, tab, async () => {
    const inProgress = tab.terminal.session.commands.current && ({ kind: "already-pending" } as const);
    return objectToText(text) ?? inProgress ?? askAndStart(parts, caller, tab, text);
  });
}
