import type { Colours } from "../common/colours.ts";
import type { Attachment } from "./attachments.ts";
import type { ChangeSummary, TurnChangesItem, UndoItem } from "./changes.ts";
import type { FileChange } from "./files.ts";
import type { CommandProgress, ToolOutcome } from "./results.ts";

/** Who answers in a conversation. */
export interface Choice {
  /** "provider/model" or "agent/NAME". */
  model: string;
  /** The agent's modes and models, where the person has chosen one. */
  options?: Record<string, string>;
}

export interface Conversation {
  id: string;
  title: string;
  /** Where the title comes from. Absent for a conversation without one, and for one that an earlier version named. */
  titledBy?: "message" | "agent" | "person";
  /** Null until the person chooses one. */
  folder: string | null;
  updatedAt: number;
  /** Absent while it follows the default. */
  choice?: Choice;
}

/** Tokens, as a provider or an agent has reported them. */
export interface Usage {
  /** Summed over a turn's requests. Cached tokens count as input. */
  input: number;
  output: number;
  /** How full the model's context was at the end. */
  context?: { used: number; size: number; isEstimate?: true };
}

/** A conversation's latest turn since Tandem started. */
export interface TurnInfo {
  id: string;
  usage?: Usage;
  /** Absent while it goes on. */
  end?: "finished" | "unfinished" | "stopped";
}

export interface ConversationInfo extends Conversation {
  working: boolean;
  /** The messages that its agent has yet to get, if there are any. */
  queued?: UserItem[];
  turn?: TurnInfo;
}

export interface SearchHit {
  conversationId: string;
  /** Absent if only the title matches. */
  itemId?: string;
  excerpt?: string;
}

type Json = null | string | number | boolean | Json[] | { [key: string]: Json | undefined };
/** What a provider wants back with a part of its reply, such as a signature. */
export type ProviderData = Record<string, Record<string, Json | undefined>>;

/** Which request a reply answered. It decides where the reply's reasoning may be sent. */
export interface ReplySource {
  /** The provider, server and model. */
  origin: string;
  /** A digest of the whole request, if the model binds its reasoning to that. */
  prefix?: string;
}

/** What an agent's instructions are made from. */
export interface Briefing {
  folder: string;
  /** The words on the project's AGENTS.md or CLAUDE.md. */
  notes: string;
  /** The date, the system and where the repository stands. */
  situation?: string;
}

interface ModelPart {
  id: string;
  /** Shared by the parts of one reply. */
  step: string;
  /** Its place in the reply as the model wrote it. */
  position?: number;
  source?: ReplySource;
  providerData?: ProviderData;
}

/** The terminal in view, as it goes with a message. */
export interface Snapshot {
  terminalId: string;
  label: string;
  lines: number;
  masked?: number;
  /** Exactly what the model gets. */
  text: string;
  /** Equal for two snapshots only if the terminal showed nothing new in between. */
  fingerprint: string;
}

export interface UserItem {
  kind: "user";
  id: string;
  text: string;
  /** When it was sent. Earlier versions stored no time. */
  at?: number;
  snapshot?: Snapshot;
  attachments?: Attachment[];
  /** The earlier message of which it is an edit. That one and all up to this one stay stored, and no agent gets them. */
  replaces?: string;
  /** The conversation's folder when it was sent. */
  folder?: string;
  /** For an agent that keeps its first briefing: that briefing, on the message that it came with. */
  briefing?: Briefing;
}

/** All before this point has been sent to an agent that keeps a history of its own. */
export interface Handover {
  agent: string;
  /** The agent's id for that history. */
  stateId: string;
  folder: string;
  /** Only this message was sent, because it is a slash command. */
  commandId?: string;
}

/** Something that Tandem tells the model. It is not drawn. */
export interface NoteItem {
  kind: "note";
  id: string;
  text: string;
  /** The shell's folder, if that is what it tells. */
  cwd?: string;
  /** The conversation's folder when it was written. */
  folder?: string;
  /** The conversation's folder, if it tells that this is gone. */
  missingFolder?: string;
  /** The new briefing, if that is what it tells. */
  briefing?: Briefing;
  /** The provider has refused the reasoning before this point. */
  forgetsReasoning?: true;
  handover?: Handover;
  /** It says that the terminals of an earlier run are gone. */
  tellsOfRestart?: true;
}

export interface TextItem extends ModelPart {
  kind: "assistant" | "reasoning";
  text: string;
  /** When it was written. Earlier versions stored no time. */
  at?: number;
  /** A note for the person that Claude wrote as a thinking block, and takes back only as one. */
  isUpdate?: true;
  /** Of the turn that it ends. */
  usage?: Usage;
}

/** What the model wrote of the conversation's start, and gets in its place from now on. */
export interface SummaryItem {
  kind: "summary";
  id: string;
  text: string;
  /** The last row that it stands for. */
  upTo: string;
  /** A message among those that still goes whole, since the agent was in the middle of answering it. */
  keeps?: string;
  /** Of the turn that it ends. */
  usage?: Usage;
}

/** How a call came to be let through, or denied. */
export interface RowRuling {
  /** The last two are the person's answers to a card. */
  by: "mode" | "rule" | "approved" | "denied";
  /** Why it needed no card, or why it did. */
  why: string;
  /** The reason that the person gave. */
  denial?: string;
}

export interface ToolItem extends ModelPart {
  kind: "tool";
  callId: string;
  name: string;
  input: unknown;
  progress?: CommandProgress;
  ruling?: RowRuling;
  /** Absent until the call has returned. */
  outcome?: ToolOutcome;
  /** The row is without its large output: `outcome.text` and the result's `output` or `text` are empty. */
  withheld?: { lines: number };
  /** Of the output that the row draws: the tail of `progress`, and then the result's. No agent gets them. */
  colours?: Colours;
  durationMs?: number;
  changed?: ChangeSummary;
}

/** Something that an agent does by itself, outside Tandem, as it reports it. */
export interface ActionReport {
  id: string;
  /** The agent's title. */
  agent: string;
  source: ReplySource;
  /** The protocol's kind of tool, such as "edit" or "execute". */
  category: string;
  title: string;
  input: string;
  output: string;
  paths: string[];
  /** Each is a whole file or a part of one. A new file has no `before`, and a deleted one no `after`. */
  edits: { path: string; before?: string; after?: string }[];
  status: "running" | "done" | "failed";
}

export interface ActionItem extends Omit<ActionReport, "edits" | "status"> {
  kind: "action";
  status: ActionReport["status"] | "denied" | "refused" | "interrupted";
  changes: FileChange[];
  /** What the checkpoints saw of it, where `changes` is what the agent reported. */
  changed?: ChangeSummary;
  /** Of `output`. */
  colours?: Colours;
  /** Why Tandem refused it. */
  refusal?: string;
  ruling?: RowRuling;
  /** What a model is told of it. */
  text: string;
}

export interface PlanItem {
  kind: "plan";
  id: string;
  source: ReplySource;
  entries: { text: string; status: "pending" | "in_progress" | "completed" }[];
  /** What another model is told of it. */
  text: string;
}

export type FailureCause =
  "no-model" | "key" | "rate-limit" | "unreachable" | "cut" | "context" | "images" | "provider";

/** These do not end a turn. "retrying" says why it is waiting, and the others only warn. */
const ASIDE_CAUSES = ["retrying", "small-context", "agent-note", "images-left-out"] as const;

/** Why a turn ended before the agent had finished, or an aside. */
export interface NoticeItem {
  kind: "notice";
  id: string;
  cause:
    | FailureCause
    | "agent"
    | "stopped"
    | "interrupted"
    | "step-limit"
    | "wake-limit"
    | "repeating"
    | "length"
    | (typeof ASIDE_CAUSES)[number];
  text: string;
  /** What a click can do about it, such as signing in. */
  remedies?: { id: string; label: string }[];
  /** Of the turn that it ends. */
  usage?: Usage;
  /** This model or agent is sent none of the images before this point. */
  imagesRefusedBy?: string;
}

export function isAside({ cause }: NoticeItem): boolean {
  return ASIDE_CAUSES.some((aside) => aside === cause);
}

export type Item =
  | UserItem
  | NewsItem
  | NoteItem
  | TextItem
  | ToolItem
  | ActionItem
  | PlanItem
  | SummaryItem
  | TurnChangesItem
  | UndoItem
  | NoticeItem;

/** The rows that no edit has replaced. With `hasEarlier`, an edit may be of a message before the first of `items`. */
export function currentRows(items: readonly Item[], hasEarlier = false): Item[] {
  const rows: Item[] = [];
  for (const item of items) {
    if (item.kind === "user" && item.replaces) {
      const from = rows.findIndex(({ id }) => id === item.replaces);
      if (from >= 0 || hasEarlier) rows.length = Math.max(0, from);
    }
    rows.push(item);
  }
  return rows;
}

/** How full the context was when a turn last said so. */
export function lastContext(rows: readonly Item[]): Usage["context"] {
  return rows.map((row) => ("usage" in row ? row.usage?.context : undefined)).findLast(Boolean);
}

export type TranscriptChange =
  /** With `isUpdate` the row is not new, so a window that lacks it has not yet loaded its page. */
  { type: "put"; item: Item; isUpdate?: true } | { type: "append"; itemId: string; text: string };

/** What a window needs to know of the rows that it has not loaded. */
export interface EarlierRows {
  /** The row that follows them. */
  before: string;
  /** The conversation's folder at their end. */
  folder?: string;
  /** How full the context was when one of them last said so, apart from those that an edit has replaced. */
  context?: Usage["context"];
  /** One of them has changed files. */
  hasChanges: boolean;
}

/** A run of a transcript's rows, without their large outputs. */
export interface TranscriptPage {
  items: Item[];
  /** The row that follows them. Absent on the newest page. */
  before?: string;
  /** Absent on the oldest page. */
  earlier?: EarlierRows;
}

/** The id of the choice that also adds rules. */
export const ALWAYS_ALLOW = "always-allow";

export interface Approval {
  id: string;
  conversationId: string;
  /** The transcript row that asks. */
  itemId: string;
  /**
   * "own" is something that an agent would do by itself. `terminalName` is then the agent's title.
   * "grant" asks for a right, such as a tab or a path, and brings its own `question`.
   */
  action: "run" | "send" | "write" | "own" | "grant";
  question?: string;
  /** The ways to say yes, in place of "Approve". The first is the main one, and what a plain approval means. */
  choices?: { id: string; label: string }[];
  /** Why the agent wants it, in its own words. */
  purpose?: string;
  /** Why Tandem asks. */
  reason?: string;
  /** The person may change `text` before approving. */
  isEditable?: boolean;
  /** What the choice `ALWAYS_ALLOW` would add to the allow rules. */
  rules?: string[];
  /** It would run in a tab that is opened for it. */
  opensTab?: boolean;
  /** The command, the text to send, or the path to write. */
  text: string;
  keys: string[];
  terminalName: string;
  cwd: string;
  warning: string | null;
  /** The other machine on which it would run. */
  host?: string;
  /** The program that would get the text and keys. */
  program?: string;
  /** What a write would do. */
  change?: FileChange;
  /** What an agent's own edit would do. */
  changes?: FileChange[];
  /** The tab in which it would be typed. */
  terminalId?: string;
  /** A line is half typed in that tab. Approving does nothing until the line is free. */
  isHeld?: boolean;
}

/** Something for which an agent will be woken, once. */
export interface WatchInfo {
  id: string;
  conversationId: string;
  terminalId: string;
  /** The pattern, if it is not for a command's end. */
  until?: string;
  command?: string;
}

/** What became of a command while no call was following it, or what a watch has found. */
export interface CommandNews {
  /** "too-slow" is a watch that was given up, since its pattern took too long. */
  event: "ended" | "waiting" | "hidden-input" | "matched" | "too-slow";
  /** As the agent names it. */
  terminal: string;
  terminalId: string;
  place: "own" | "background" | "shared";
  commandId: string;
  command: string;
  exitCode: number | null;
  /** Its tab was closed, or its shell, sandbox or connection ended. */
  endedWithShell: boolean;
  isPersons?: true;
  endedByPerson?: true;
  /** A watch's pattern, and the name of its tab. */
  until?: string;
  tabName?: string;
  /** The agent is to be woken for it. */
  wakes?: true;
  /** The last of the output that the agent has not had, or the lines around a match. */
  tail: string;
  colours?: Colours;
  masked?: number;
}

export interface NewsItem extends CommandNews {
  kind: "news";
  id: string;
  /** It started a turn. */
  woke?: true;
  /** Exactly what the model gets. */
  text: string;
}

/** The row of a command that is running and has output. It changes at the first output, then ten times a second at most. */
export function isPrinting(item: Item): boolean {
  return item.kind === "tool" && !item.outcome && Boolean(item.progress?.tail);
}
