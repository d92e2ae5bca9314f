import { Problem } from "../../common/problem.ts";
import type { FileResult } from "../../protocol/files.ts";
import type { Verdict } from "../approvals.ts";
import { MASK } from "../masking/masker.ts";
import type { PathVerdict } from "./file-rules.ts";
import { codeOf } from "./pinned-file.ts";

export type FileRefusal =
  | Exclude<PathVerdict, { path: string }>
  | {
      barred: Exclude<Verdict, "approved"> | "missing" | "binary" | "read-only" | "contains-mask" | "changed" | "newer";
    };

const SYSTEM_FAULTS: Record<string, string> = {
  EACCES: "permission denied",
  EPERM: "permission denied",
  EROFS: "the file system is read-only",
  ENOSPC: "the disk is full",
  EDQUOT: "the disk quota is used up",
  ENOTDIR: "a part of the path is a file, not a folder",
  ENAMETOOLONG: "the name is too long",
  ENOENT: "a folder on the way is missing, or is a symlink that leads nowhere",
};

function word(refusal: FileRefusal, path: string): string {
  switch (refusal.barred) {
    case "outside":
      return `${path} is outside the conversation's folder, ${refusal.folder}, or a symlink leads out of it.`;
    case "private":
      return `${path} is private: credentials, shell history and Tandem's own data are out of reach.`;
    case "git":
      return `${path} is part of a git directory, or of git's hooks or config, which you cannot change. Propose the change to the person.`;
    case "no-project":
      return `${refusal.folder} is not a project folder, so nothing can be written there. Ask the person to choose one with /cd.`;
    case "missing":
      return `There is no file ${path}.`;
    case "binary":
      return `${path} is a binary file: it holds a NUL byte. The file tools handle only text. If it is UTF-16 without a byte order mark, pass encoding.`;
    case "read-only":
      return `${path} is marked read-only. Nothing was written.`;
    case "contains-mask":
      return `This contains ${MASK}, which stands for a secret that you were not shown. Writing it would destroy the real value. Nothing was written; edit around the secret.`;
    case "changed":
      return `${path} or the conversation's folder changed while the write waited. Nothing was written; read the file again.`;
    case "newer":
      return `${path} has changed since you last read or wrote it, and the change may be the person's. Nothing was written. Read all of it again with file_read, and keep their change.`;
    case "denied":
      return "The person denied this. Nothing was written. Do not try it another way; ask what they would like.";
    case "withdrawn":
      return "The call was stopped before anything was written.";
    case "nobody-to-ask":
      return 'Writing needs the person\'s approval, and there is no window to ask in. "codeExecution.approvalMode" in settings.json decides what needs approval.';
  }
}

export function refuseFile(refusal: FileRefusal, path: string): FileResult {
  return { status: refusal.barred === "denied" ? "denied" : "refused", path, text: "", message: word(refusal, path) };
}

/** Words a fault of the file or the system. Anything else is a bug, and is thrown on. */
export function refuseForFault(error: unknown, path: string): FileResult {
  const code = codeOf(error);
  if (!(error instanceof Problem) && !code) throw error;
  const message =
    error instanceof Problem ? error.message : `${path} cannot be used: ${SYSTEM_FAULTS[code ?? ""] ?? code}.`;
  return { status: "refused", path, text: "", message };
}
