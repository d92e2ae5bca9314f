import type { FileResult, SearchResult } from "./files.ts";
import type { PathResult } from "./reach.ts";

export interface CommandResult {
  status: "finished" | "running" | "hidden_input" | "busy" | "refused" | "denied";
  exit_code: number | null;
  output: string;
  truncated: boolean;
  terminal: string;
  /** The tab's name, when nothing was typed in a tab other than the Agent tab. */
  name?: string;
  cwd: string;
  /** Names the command for `terminal_read`. Absent when nothing was typed. */
  command_id?: string;
  /** What ran, if the person changed the command on its card. */
  edited_command?: string;
  /** The files of the conversation's folder that changed during the call. */
  changed?: string;
  /** How many secrets were masked. */
  masked?: number;
  message?: string;
}

export interface ReadResult {
  status: "ok" | "refused" | "hidden_input";
  text: string;
  /** The terminal's name. */
  name?: string;
  lines?: number;
  masked?: number;
  /** Where the next page of a command's output starts, if there is one. */
  next_offset?: number;
  message?: string;
}

export interface ListedTerminal {
  id: string;
  name: string;
  cwd: string;
  access: "own" | "none" | "read" | "read-run";
  /** In a terminal that the agent may read: the command that is running, or else the last one and its status. */
  running?: string;
  last_command?: string;
  last_exit_code?: number;
}

export interface ListResult {
  terminals: ListedTerminal[];
  status?: "refused";
  message?: string;
}

/** The answer to a request for a tab. */
export interface ShareResult {
  status: "ok" | "refused" | "denied";
  message: string;
  /** The tab's name. */
  name?: string;
  /** What the agent may now do there. */
  access?: "read" | "read-run";
}

export type ToolResult = ShareResult | PathResult | CommandResult | ReadResult | ListResult | FileResult | SearchResult;

/** A tool's answer: `result` is drawn, and `text` is what the model reads. */
export interface ToolOutcome {
  result: ToolResult | { status: "interrupted"; message: string };
  text: string;
  /** The image that was read, for an MCP client. A row names it only by its digest. */
  imageBase64?: string;
}

/** A command that a tool call has typed, while the call follows it. */
export interface CommandProgress {
  terminalId: string;
  commandId: string;
  command: string;
  /** The label of the person's tab, if it runs in one. */
  tabName?: string;
  /** It runs outside the sandbox. */
  isUnsandboxed?: true;
  /** The last of its output. */
  tail: string;
}
