import { resolve } from "node:path";
import { Problem } from "../common/problem.ts";
import { expandHome } from "../dock/folders.ts";
import type { PathAccess, PathResult } from "../protocol/reach.ts";
import { consult, wordDenial } from "./approvals.ts";
import { decide } from "./decide.ts";
import type { Call } from "./deps.ts";
import type { FileRules, Opening } from "./files/file-rules.ts";
import { word } from "./results/refusals.ts";

export interface PathRequest {
  path: string;
  access: PathAccess;
  reason: string;
}

const CHOICES = [
  { id: "conversation", label: "Allow for this conversation" },
  { id: "project", label: "Always allow" },
];

const BARS: Record<Extract<Opening, { barred: string }>["barred"], string> = {
  home: "is the home folder or lies above it, and is never opened. Ask for the one folder that you need.",
  own: "is, or holds, Tandem's own data, which is never opened.",
  system: "is a system folder that other programs share, and is never opened.",
  git: "is part of git's hooks or config, which are never opened. Propose the command to the person.",
  missing: "does not exist. Ask for the nearest folder that does, or have the person make it.",
  special: "is a socket or a device, not a file or a folder. Propose the command to the person.",
};

const UNANSWERED = {
  withdrawn: "The request was withdrawn before the person answered.",
  "nobody-to-ask":
    'Opening a path needs the person\'s approval, and there is no window to ask in. They can add it to "codeExecution.readablePaths" or "writablePaths" in settings.json.',
};

function refuse(message: string): PathResult {
  return { status: "refused", message };
}

function warnOf({ holds, hasSecretsInside }: Exclude<Opening, { barred: string }>, access: PathAccess): string | null {
  const warnings = [
    holds && `This is private: it holds ${holds}. What the agent reads can reach its provider and the network.`,
    access === "write" && "What it writes there can run later, outside the sandbox.",
    hasSecretsInside && "The credentials in it stay hidden.",
  ];
  return warnings.filter(Boolean).join(" ") || null;
}

async function seekPath(
  call: Call,
  rules: FileRules,
  { path: named, access, reason }: PathRequest,
): Promise<PathResult> {
  const { shells, conversation, itemId } = call;
  const decision = decide(call.settings, { kind: "open-path" });
  if (decision.verdict === "refuse") return refuse(word(decision.reason));
  const holders = shells.holdersFor(conversation);
  const absolute = resolve(holders.project, expandHome(named));
  const opening = await rules.judgeOpening(conversation, absolute, access);
  const { path } = opening;
  const subject = path === absolute ? path : `${absolute} leads to ${path}, which`;
  if ("barred" in opening) return refuse(`${subject} ${BARS[opening.barred]}`);
  if (opening.isOpen) return { status: "ok", message: `You can already ${access} ${path}.` };

  const { project } = holders;
  const reply = await consult(
    call,
    {
      conversationId: conversation.id,
      itemId,
      action: "grant",
      question: `Let the agent ${access === "write" ? "read and write" : "read"} this ${opening.isFolder ? "folder" : "file"}?`,
      text: path,
      keys: [],
      terminalName: "Agent",
      cwd: project,
      purpose: reason,
      reason: `${decision.why} “Always allow” holds for every conversation in this project.`,
      warning: warnOf(opening, access),
      choices: CHOICES,
    },
    // For the project that the card shows, whatever the conversation's folder has become.
    {
      accept: ({ choice }) =>
        shells.grants.add({ path, access }, choice === "project" ? choice : "conversation", holders),
    },
  );
  if (reply.answer === "denied")
    return {
      status: "denied",
      message: `The person did not open ${path}. ${wordDenial(reply)}`,
    };
  if (reply.answer !== "approved") return refuse(UNANSWERED[reply.answer]);
  const now = await rules.judgeOpening(conversation, absolute, access);
  if ("barred" in now || !now.isOpen || now.path !== path)
    return refuse(`${absolute} or the conversation's folder changed while the card waited, so it is not open.`);
  const isLive = await shells.applyGrants(conversation);
  const scope = reply.choice === "project" ? "in this project" : "in this conversation";
  const shell = isLive ? "" : " Your next command gets a new shell, with the same folder and exported variables.";
  return {
    status: "ok",
    message: `You can now ${access} ${path} ${scope}, with the shell and the file tools.${shell}`,
  };
}

/** Asks the person to open one path to the agent, and waits for their answer. */
export function requestPath(call: Call, rules: FileRules, request: PathRequest): Promise<PathResult> {
  const seek = (): Promise<PathResult> => seekPath(call, rules, request);
  return call.shells.idle.holding(call.conversation.id, seek).catch((error: unknown) => {
    if (error instanceof Problem) return refuse(error.message);
    throw error;
  });
}
