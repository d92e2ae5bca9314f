import { Problem } from "../../common/problem.ts";
import type { AgentShells, Workplace } from "../../dock/agent-shells/agent-shells.ts";
import type { Places } from "../../dock/agent-shells/shell-sandboxing.ts";
import type { FileResult } from "../../protocol/files.ts";
import { GuardedFiles, isWithin, KERNEL_PLACES, planBasePolicy, realPath } from "../../sandbox/sandbox.ts";
import { type Answer, wordDenial } from "../approvals.ts";
import { MASK } from "../masking/masker.ts";
import { codeOf } from "./pinned-file.ts";
import { EditMiss } from "./text-edit.ts";

/** For a read, `hidden` has the places that a walk from `path` must keep out of. */
type PathCheck =
  { path: string; hidden?: string[] } | { barred: "outside" | "private" | "git" | "no-project"; folder: string };

const GIT_DIRECTORY = /(^|[/\\])\.git([/\\]|$)/i;

/** Holds the file tools to the conversation's folder and to the sandbox's own policy, whether or not a sandbox runs. */
export class FileRules {
  private readonly guardedFiles = new GuardedFiles();

  constructor(
    private readonly places: Places,
    private readonly shells: AgentShells,
  ) {}

  /** For checkpoints: the folder's real path, whether the agent may write there, and what must never be read. */
  async placeOf(
    workplace: Workplace,
  ): Promise<{ folder: string; isProject: boolean; hidden: string[]; env: Record<string, string> }> {
    const chosen = this.shells.folderFor(workplace);
    const env = await this.shells.environment();
    const { project, hidden } = this.policyFor(chosen, chosen === workplace.folder, env);
    const hostEnv = this.shells.hostEnvironment(workplace, env);
    return { folder: project ?? chosen, isProject: project !== undefined, hidden, env: hostEnv };
  }

  private policyFor(folder: string, wasReal: boolean, env: Record<string, string>): ReturnType<typeof planBasePolicy> {
    return planBasePolicy({
      ...this.places,
      folder,
      wasReal,
      env,
      network: false,
      readablePaths: [],
      writablePaths: [],
    });
  }

  /** The real path of `absolute`, if the agent may use it so. */
  async judge(workplace: Workplace, absolute: string, use: "read" | "write"): Promise<PathCheck> {
    const missing = this.shells.missingFolder(workplace);
    if (missing)
      throw new Problem(
        `The conversation's folder ${missing} no longer exists, so no file was read or written. Ask the person to choose a folder.`,
      );
    const chosen = this.shells.folderFor(workplace);
    const wasReal = chosen === workplace.folder;
    // The person's start-up files may name further places that hold credentials.
    const env = await this.shells.environment();
    const base = this.policyFor(chosen, wasReal, env);
    const folder = wasReal ? chosen : realPath(chosen);
    const path = realPath(absolute);
    if (!isWithin(path, folder)) return { barred: "outside", folder };
    // The kernel's files are the state of other programs, Tandem's environment among it.
    if ([...base.hidden, ...KERNEL_PLACES].some((place) => isWithin(path, place))) return { barred: "private", folder };
    if (use === "read") return { path, hidden: [...base.hidden, ...KERNEL_PLACES] };
    if (!base.project) return { barred: "no-project", folder };
    const isGits =
      GIT_DIRECTORY.test(path) ||
      (await this.guardedFiles.has(path, base.project, this.shells.hostEnvironment(workplace, env)));
    return isGits ? { barred: "git", folder } : { path };
  }
}

type FileRefusal =
  | Exclude<PathCheck, { path: string }>
  | {
      barred: Exclude<Answer, "approved"> | "missing" | "binary" | "read-only" | "contains-mask" | "changed" | "newer";
      /** The person's, for a denial. */
      reason?: string;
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
      return `${path} is a binary file: it holds a NUL byte. The file tools handle only text and images. If it is UTF-16 without a byte order mark, pass encoding.`;
    case "read-only":
      return `${path} is marked read-only. Nothing was written.`;
    case "contains-mask":
      return `This contains ${MASK}, which stands for a secret that you were not shown. Writing it would destroy the real value. Nothing was written; edit around the secret.`;
    case "changed":
      return `${path} or the conversation's folder changed while the write waited. Nothing was written; read the file again.`;
    case "newer":
      return `${path} has changed since you last read or wrote it, and the change may be the person's. Nothing was written. Read all of it again with file_read, and keep their change.`;
    case "denied":
      return `The person denied this. Nothing was written. ${wordDenial(refusal)}`;
    case "withdrawn":
      return "The call was stopped before anything was written.";
    case "nobody-to-ask":
      return 'Writing needs the person\'s approval, and there is no window to ask in. "codeExecution.approvalMode" in settings.json decides what needs approval.';
  }
}

export function refuseFile(refusal: FileRefusal, path: string): FileResult {
  const reason = refusal.barred.replaceAll("-", "_");
  return {
    status: refusal.barred === "denied" ? "denied" : "refused",
    reason,
    path,
    text: "",
    message: word(refusal, path),
  };
}

/** Words a fault of the file or the system. Anything else is a bug, and is thrown on. */
export function refuseForFault(error: unknown, path: string): FileResult {
  const code = codeOf(error);
  if (!(error instanceof Problem) && !code) throw error;
  const message =
    error instanceof Problem ? error.message : `${path} cannot be used: ${SYSTEM_FAULTS[code ?? ""] ?? code}.`;
  const reason = error instanceof EditMiss ? error.reason : "failed";
  return { status: "refused", reason, path, text: "", message };
}
