import { Problem } from "../common/problem.ts";
import type { ResultLimit } from "../protocol/agent-calls.ts";
import type { AgentOffer, PermissionTerms } from "../protocol/agents.ts";
import type {
  ActionReport,
  Briefing,
  Handover,
  Item,
  NoticeItem,
  PlanItem,
  ProviderData,
  SummaryItem,
  TextItem,
  ToolItem,
  Usage,
} from "../protocol/conversations.ts";
import type { ToolOutcome } from "../protocol/results.ts";

/** What the chat knows of any agent. An agent stores nothing and reaches no terminal: it only yields events. */
export interface Agent {
  /** It keeps the briefing that it first got, so a change has to reach it as a note in the history. */
  readonly keepsFirstBriefing: boolean;
  /** Whether it takes this message as a command. One that is queued then waits for a turn of its own. */
  isCommand?(message: string): boolean;
  /** How much it does outside Tandem. Absent if it acts only by the calls that it yields. */
  readonly reach?: AgentOffer["reach"];
  /** Takes one turn, which is over when the events end. The chat deals with each before it asks for the next. */
  run(task: Task, signal: AbortSignal): AsyncIterable<AgentEvent>;
}

/** What an agent is asked: to go on from where the conversation stands. */
export interface Task {
  conversationId: string;
  /** The rows so far, with those that this turn's events have added. */
  history(): readonly Item[];
  /** Adds what waits in the conversation's inbox to the history. For between two steps. */
  readInbox(): void;
  /** Whether a message of the person's waits there. */
  hasMessage(): boolean;
  /** An image that a row names, as base64. */
  readImage?(digest: string): string | undefined;
  briefing: Briefing;
  tools: readonly { name: string; description: string; inputSchema: Record<string, unknown> }[];
}

export type Notice = Pick<NoticeItem, "cause" | "text" | "remedies" | "imagesRefusedBy">;

/** Why an agent cannot take a turn at all. */
export class AgentUnavailable extends Problem {
  readonly notice: Notice;

  constructor(text: string, remedies?: Notice["remedies"]) {
    super(text);
    this.notice = { cause: "agent", text, remedies };
  }
}

/** What comes with a call of an agent's, apart from its arguments. */
export interface CallTerms {
  cancelled: AbortSignal;
  resultLimit?: ResultLimit;
  /** Why it is not to be carried out. */
  objection?: string;
}

export type AgentEvent =
  /** A piece of a reply as it now stands. It comes when it begins, and again when it is complete. */
  | { type: "text"; item: TextItem }
  | { type: "more-text"; itemId: string; text: string; providerData?: ProviderData }
  /** The chat carries it out, so its outcome is in the history when the agent goes on. */
  | { type: "tool-call"; call: ToolItem }
  /** A call that the agent waits for by itself. Several may be under way while other events come. */
  | ({ type: "served-call"; call: ToolItem; answer(outcome: ToolOutcome): void } & CallTerms)
  /** Something that it does outside Tandem, as that now stands. */
  | { type: "action"; action: ActionReport }
  /** It asks before it does such a thing. */
  | {
      type: "permission";
      action: ActionReport;
      terms: PermissionTerms;
      answer(verdict: "allowed" | "denied" | "withdrawn"): void;
    }
  | { type: "plan"; item: PlanItem }
  | { type: "summary"; item: SummaryItem }
  /** The tokens that it has used since its last such event, and how full its context now is. */
  | { type: "usage"; usage: Usage }
  /** What it would call the conversation. */
  | { type: "title"; title: string }
  | { type: "handover"; handover: Handover }
  /** Why nothing is happening. It holds until the next event, which is "resumed" if there is no other to give. */
  | { type: "waiting"; text: string }
  | { type: "resumed" }
  /** The reasoning so far must not be sent again. */
  | { type: "reasoning-refused" }
  | { type: "warning"; notice: Notice }
  /** The last event of a turn that ends before the agent has finished. */
  | { type: "unfinished"; notice: Notice };
