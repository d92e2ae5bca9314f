import type { StoredImage } from "./attachments.ts";

/** One run of changed lines with its context. Each line starts with " ", "+" or "-". */
export interface Hunk {
  oldStart: number;
  newStart: number;
  lines: string[];
}

/** What a write does to a file, for the person to see. */
export interface FileChange {
  path: string;
  created: boolean;
  deleted?: true;
  added: number;
  removed: number;
  hunks: Hunk[];
  /** How many lines of a long diff were not kept. */
  omitted?: number;
}

export interface FileResult {
  status: "ok" | "refused" | "denied";
  /** Why it is not "ok", in one word. It tells a mistake that the agent can mend from what it may not do. */
  reason?: string;
  /** Absolute, once the file has been found. */
  path: string;
  text: string;
  first_line?: number;
  lines?: number;
  total_lines?: number;
  masked?: number;
  /** Absent for UTF-8. */
  encoding?: string;
  message?: string;
  change?: FileChange;
  /** After an edit whose text is not in the file, the lines that are most like it. */
  nearest?: { first_line: number; text: string };
  /** The file is an AGENTS.md or CLAUDE.md of the project. */
  is_project_notes?: true;
  /** Such notes that hold for this file, if the agent has not had them yet. */
  notes?: string;
  image?: StoredImage;
  /** The image itself, on its way out of the door. No row or structured result holds it. */
  base64?: string;
}

export interface SearchResult extends FileResult {
  truncated: boolean;
  /** How many lines `text` has. */
  matches?: number;
}

export interface FolderEntry {
  name: string;
  isFolder: boolean;
}

export interface FolderContents {
  entries: FolderEntry[];
  omitted: number;
}

/** A file as the artifact panel shows it. */
export type FileView =
  | { kind: "text"; text: string /** Says so if it is not plain UTF-8. */; note?: string }
  | { kind: "image"; mediaType: string; base64: string }
  | { kind: "unshown"; reason: string };
