import { messageOf, Problem } from "../common/problem.ts";

const CAUSES: Record<string, string> = {
  EACCES: "permission is denied",
  EPERM: "permission is denied",
  EROFS: "the file system is read-only",
  ENOSPC: "the disk is full",
  EDQUOT: "the disk quota is used up",
  ENOTDIR: "a folder on its way is now a file or a symlink",
  ELOOP: "a folder on its way is now a symlink",
  ENOTEMPTY: "the folder in its place holds other files",
};

export const codeOf = (error: unknown): string | undefined => (error as NodeJS.ErrnoException).code;

/** Why something failed, as the end of a sentence. A bug is also logged. */
export function causeOf(error: unknown): string {
  const code = codeOf(error);
  if (!code && !(error instanceof Problem)) console.error(error);
  return CAUSES[code ?? ""] ?? messageOf(error).replace(/\.$/, "");
}
