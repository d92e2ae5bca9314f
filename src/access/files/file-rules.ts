import { existsSync, statSync } from "node:fs";
import { Problem } from "../../common/problem.ts";
import type { AgentShells, Workplace } from "../../dock/agent-shells/agent-shells.ts";
import { extraPaths, type Places } from "../../dock/agent-shells/shell-sandboxing.ts";
import type { FileResult } from "../../protocol/files.ts";
import type { PathAccess } from "../../protocol/reach.ts";
import {
  type BasePolicy,
  barToOpening,
  GuardedFiles,
  isWithin,
  KERNEL_PLACES,
  type OpeningBar,
  planBasePolicy,
  privateContents,
  realPath,
} from "../../sandbox/sandbox.ts";
import { type Answer, wordDenial } from "../approvals.ts";
import { MASK } from "../masking/masker.ts";
import { codeOf } from "./pinned-file.ts";
import { EditMiss } from "./text-edit.ts";

/** For a read, `hidden` has the places that a walk from `path` must keep out of. */
type PathCheck =
  | { path: string; hidden?: string[] }
  | { barred: "outside" | "private" | "git" | "no-project" | "not-writable"; folder: string };

/** A real path that an agent asks for. `holds` is what a private one holds. */
export type Opening =
  | { path: string; barred: OpeningBar }
  | { path: string; isOpen: boolean; isFolder: boolean; holds: string | undefined; hasSecretsInside: boolean };

const GIT_DIRECTORY = /(^|[/\\])\.git([/\\]|$)/i;

/** Holds the file tools to the conversation's folder, the paths opened to it and the sandbox's own policy, whether or not a sandbox runs. */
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
    // What has been opened to the agent is still not to be copied.
    const request = { folder: chosen, wasReal: chosen === workplace.folder, env, network: false, ...extraPaths([]) };
    const { project, hidden } = planBasePolicy({ ...this.places, ...request });
    const hostEnv = this.shells.hostEnvironment(workplace, env);
    return { folder: project ?? chosen, isProject: project !== undefined, hidden, env: hostEnv };
  }

  /** The real path of `absolute`, if the agent may use it so. */
  async judge(workplace: Workplace, absolute: string, use: PathAccess): Promise<PathCheck> {
    const { base, folder, env } = await this.policyFor(workplace);
    const path = realPath(absolute);
    const extras = [...base.readable, ...base.opened.filter((root) => root !== base.project)];
    const opened = extras.filter((root) => isWithin(path, root));
    if (!isWithin(path, folder) && opened.length === 0) return { barred: "outside", folder };
    // As in the sandbox, the deeper path decides. The kernel's files are the state of other programs, Tandem's environment among it.
    const hidden = [...base.hidden, ...KERNEL_PLACES];
    const hiding = hidden.filter((place) => isWithin(path, place));
    const isUnhidden = (root: string): boolean => hiding.every((place) => isWithin(root, place));
    if (hiding.length > 0 && !opened.some(isUnhidden)) return { barred: "private", folder };
    if (use === "read") return { path, hidden: hidden.filter((place) => !hiding.includes(place)) };
    const readOnly = base.readable.filter((place) => isWithin(path, place));
    const root = base.opened.find(
      (one) => isWithin(path, one) && isUnhidden(one) && readOnly.every((place) => isWithin(one, place)),
    );
    if (!root) return { barred: base.project || !isWithin(path, folder) ? "not-writable" : "no-project", folder };
    const others = base.opened.filter((one) => one !== root);
    const isGits =
      GIT_DIRECTORY.test(path) ||
      (await this.guardedFiles.has(path, root, this.shells.hostEnvironment(workplace, env), others));
    return isGits ? { barred: "git", folder } : { path };
  }

  /** Whether the person may be asked to open `absolute`, and what they should know of it. */
  async judgeOpening(workplace: Workplace, absolute: string, use: PathAccess): Promise<Opening> {
    const { base, env } = await this.policyFor(workplace);
    const path = realPath(absolute);
    const barred = barToOpening(path, use === "write", base, { ...this.places, env });
    if (barred && barred !== "missing") return { path, barred };
    const hostEnv = this.shells.hostEnvironment(workplace, env);
    if (await this.guardedFiles.isNamed(path, base.opened, hostEnv)) return { path, barred: "git" };
    if (barred) return { path, barred };
    const verdict = await this.judge(workplace, path, use);
    return {
      path,
      // The file tools keep out of a git directory that the shell may write.
      isOpen: !("barred" in verdict) || verdict.barred === "git",
      isFolder: statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false,
      holds: privateContents(path, base),
      hasSecretsInside: base.hidden.some((secret) => isWithin(secret, path) && existsSync(secret)),
    };
  }

  private async policyFor(
    workplace: Workplace,
  ): Promise<{ base: BasePolicy; folder: string; env: Record<string, string> }> {
    const missing = this.shells.missingFolder(workplace);
    if (missing)
      throw new Problem(
        `The conversation's folder ${missing} no longer exists, so no file was read or written. Ask the person to choose a folder.`,
      );
    const chosen = this.shells.folderFor(workplace);
    const wasReal = chosen === workplace.folder;
    // The person's start-up files may name further places that hold credentials.
    const env = await this.shells.environment();
    const extra = this.shells.extraPathsFor(workplace);
    const base = planBasePolicy({ ...this.places, ...extra, folder: chosen, wasReal, env, network: false });
    return { base, folder: wasReal ? chosen : realPath(chosen), env };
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
      return `${path} is outside the conversation's folder, ${refusal.folder}, or a symlink leads out of it. sandbox_request asks the person for it.`;
    case "not-writable":
      return `${path} is open only for reading. sandbox_request asks the person for more.`;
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
