import type { FileChange } from "./files.ts";
import type { CommandProgress, ToolOutcome } from "./results.ts";

export interface Conversation {
  id: string;
  title: string;
  /** Null until the person chooses one. */
  folder: string | null;
  updatedAt: number;
}

export interface ConversationInfo extends Conversation {
  working: boolean;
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
  /** The words on the folder's AGENTS.md. */
  notes: string;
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
  snapshot?: Snapshot;
  /** The conversation's folder when it was sent. */
  folder?: string;
  /** For an agent that keeps its first briefing: that briefing, on the message that it came with. */
  briefing?: Briefing;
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
}

export interface TextItem extends ModelPart {
  kind: "assistant" | "reasoning";
  text: string;
  /** A note for the person that Claude wrote as a thinking block, and takes back only as one. */
  isUpdate?: true;
}

export interface ToolItem extends ModelPart {
  kind: "tool";
  callId: string;
  name: string;
  input: unknown;
  progress?: CommandProgress;
  /** Absent until the call has returned. */
  outcome?: ToolOutcome;
  durationMs?: number;
}

export type FailureCause = "no-model" | "key" | "rate-limit" | "unreachable" | "cut" | "context" | "provider";

/** Why a turn ended before the agent had finished or, with "retrying", why it is waiting. "small-context" only warns. */
export interface NoticeItem {
  kind: "notice";
  id: string;
  cause: FailureCause | "stopped" | "interrupted" | "step-limit" | "length" | "retrying" | "small-context";
  text: string;
}

export type Item = UserItem | NewsItem | NoteItem | TextItem | ToolItem | NoticeItem;

export type TranscriptChange = { type: "put"; item: Item } | { type: "append"; itemId: string; text: string };

export interface Approval {
  id: string;
  conversationId: string;
  /** The transcript row that asks. */
  itemId: string;
  action: "run" | "send" | "write";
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
  /** The tab in which it would be typed. */
  terminalId?: string;
  /** A line is half typed in that tab. Approving does nothing until the line is free. */
  isHeld?: boolean;
}

/** What became of a command of the agent's while no call was following it. */
export interface CommandNews {
  event: "ended" | "waiting" | "hidden-input";
  /** As the agent names it. */
  terminal: string;
  terminalId: string;
  place: "own" | "background" | "shared";
  commandId: string;
  command: string;
  exitCode: number | null;
  /** Its tab was closed, or its shell, sandbox or connection ended. */
  endedWithShell: boolean;
  /** The last of the output that the agent has not had. */
  tail: string;
  masked?: number;
}

export interface NewsItem extends CommandNews {
  kind: "news";
  id: string;
  /** Exactly what the model gets. */
  text: string;
}
