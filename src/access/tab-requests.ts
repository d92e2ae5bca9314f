import { labelOf } from "../dock/tabs.ts";
import type { ShareResult } from "../protocol/results.ts";
import type { ShareLevel } from "../protocol/terminals.ts";
import { consult, wordDenial } from "./approvals.ts";
import { decide } from "./decide.ts";
import type { Call } from "./deps.ts";
import { word } from "./results/refusals.ts";
import { listTabs, reach } from "./targets.ts";

export interface TabRequest {
  terminal: string;
  access: ShareLevel;
  reason: string;
}

const LABELS: Record<ShareLevel, string> = { read: "Read only", "read-run": "Read + run" };
const UNANSWERED = {
  withdrawn: "The request was withdrawn, or the tab was closed, before the person answered.",
  "nobody-to-ask": "There is no window to ask in.",
};

function refuse(message: string): ShareResult {
  return { status: "refused", message };
}

function reportShared(access: ShareLevel): ShareResult {
  const use = access === "read" ? "You cannot type there." : "They approve each terminal_run and terminal_send there.";
  const message = `The person has shared that tab as "${LABELS[access]}". terminal_read shows it. ${use}`;
  return { status: "ok", access, message };
}

/** Asks the person to share a tab, and waits for their answer: on the card, or with the tab's own eye. */
export async function requestTab(call: Call, request: TabRequest): Promise<ShareResult> {
  const nameNow = (): string | undefined =>
    listTabs(call, call.conversation).find(({ id }) => id === request.terminal)?.name;
  const earlierName = nameNow();
  const result = await seekTab(call, request);
  const name = nameNow() ?? earlierName;
  return name === undefined ? result : { ...result, name };
}

async function seekTab(call: Call, { terminal: id, access, reason }: TabRequest): Promise<ShareResult> {
  const { tabs, settings, conversation, itemId, indicators } = call;
  const terminal = tabs.find(id);
  if (!terminal) {
    const other = reach(call, conversation.id, id);
    const isOwn = !("kind" in other) || other.kind === "no-shell";
    return refuse(isOwn ? "That tab is your own, and needs no sharing." : word(other));
  }
  const decision = decide(settings, { kind: "share-tab", level: access });
  if (decision.verdict === "refuse") return refuse(word(decision.reason));
  const levelNow = (): ShareLevel | undefined => tabs.grantFor(id)?.level;
  const before = levelNow();
  if (before === access || before === "read-run") return reportShared(before);

  const settled = new AbortController();
  const look = (): void => {
    if (!tabs.find(id) || levelNow() !== before) settled.abort();
  };
  const levels: ShareLevel[] = access === "read" ? ["read", "read-run"] : ["read-run", "read"];
  tabs.on("change", look);
  // Two tabs can have one label. The amber one is the one that the card is about.
  indicators.showWaiting(terminal, "(to share this tab)");
  const reply = await consult(
    { ...call, signal: AbortSignal.any([call.signal, settled.signal]) },
    {
      conversationId: conversation.id,
      itemId,
      action: "grant",
      question: "Share this tab with the agent?",
      text: labelOf(terminal),
      keys: [],
      terminalName: "Your tab",
      cwd: terminal.cwd,
      ...(terminal.host !== null && { host: terminal.host }),
      purpose: reason,
      reason: decision.why,
      warning: "Agents can then read its screen and scrollback, until you click its eye.",
      choices: levels.map((level) => ({ id: level, label: LABELS[level] })),
    },
  );
  tabs.off("change", look);
  indicators.showWaiting(terminal, null);
  if (reply.answer === "denied")
    return { status: "denied", message: `The person did not share that tab. ${wordDenial(reply)}` };
  if (reply.answer === "approved") tabs.share(id, reply.choice === "read-run" ? "read-run" : "read");
  const level = levelNow();
  if (level && (reply.answer === "approved" || level !== before)) return reportShared(level);
  return refuse(UNANSWERED[reply.answer === "approved" ? "withdrawn" : reply.answer]);
}
