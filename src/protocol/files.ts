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
