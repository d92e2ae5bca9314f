import { existsSync, statfsSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { attempt, messageOf, Problem } from "../common/problem.ts";

/** SQLite reports some writes to a full disk as plain I/O errors, so the disk itself is asked too. */
const NEARLY_FULL_BYTES = 64 * 1024;

/** The log holds the newest messages, and would damage a backup that is put beside it. */
export const DAMAGE_REMEDY =
  "Move the database away together with its -wal file, then restore a backup or start afresh.";

export class DamagedDatabase extends Problem {
  constructor(path: string, detail: string) {
    super(`${path} cannot be opened: it is damaged (${detail}). Tandem writes nothing to it. ${DAMAGE_REMEDY}`);
  }
}

export const STRAY_LOG_REMEDY = "Move it to where that database is now, or delete it.";

/** Says so if the database has gone and left its log. SQLite would delete that log. */
export function describeStrayLog(path: string): string | undefined {
  const log = `${path}-wal`;
  if (existsSync(path) || !statSync(log, { throwIfNoEntry: false })?.size) return undefined;
  return `${log} holds the newest messages of a database that is no longer beside it.`;
}

function isDiskFull(code: string, path: string): boolean {
  if (["ENOSPC", "EDQUOT", "SQLITE_FULL"].includes(code)) return true;
  const disk = /^SQLITE_(IOERR|CANTOPEN)|^$/.test(code) ? attempt(() => statfsSync(dirname(path))) : undefined;
  return disk !== undefined && disk.bavail * disk.bsize < NEARLY_FULL_BYTES;
}

/** Whether SQLite refused the values of one write, as opposed to failing to write at all. */
export function isFaultOfRow(error: unknown): boolean {
  return /^SQLITE_(ERROR|TOOBIG|CONSTRAINT|MISMATCH)/.test(String((error as { code?: unknown }).code));
}

/** Names the cause of a failure to read or write one of Tandem's own files. */
export function storageProblem(error: unknown, path: string): Problem {
  if (error instanceof Problem) return error;
  const code = String((error as { code?: unknown }).code ?? "");
  if (/^SQLITE_(CORRUPT|NOTADB)/.test(code)) return new DamagedDatabase(path, messageOf(error));
  if (isDiskFull(code, path)) return new Problem(`The disk is full, so ${path} cannot be written. Free some space.`);
  return new Problem(`${path} cannot be used: ${messageOf(error)}.`);
}

export function storing<T>(path: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw storageProblem(error, path);
  }
}
