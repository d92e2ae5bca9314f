import { accessSync, constants, existsSync, statfsSync } from "node:fs";
import { dirname } from "node:path";
import { pathToFileURL } from "node:url";
import Database from "libsql";
import { messageOf } from "../common/problem.ts";
import { passesIntegrityCheck, schemaVersion } from "../store/database.ts";
import { DAMAGE_REMEDY, describeStrayLog, STRAY_LOG_REMEDY } from "../store/faults.ts";
import { MIGRATIONS } from "../store/migrations.ts";
import { type CheckDeps, type Finding, fault, ok } from "./finding.ts";

const LEAST_FREE_BYTES = 10_000_000;
const BUSY_TIMEOUT_MS = 5000;
const RESTORE = `Quit Tandem. ${DAMAGE_REMEDY}`;

function checkPlace(path: string): Finding[] {
  const folder = dirname(path);
  try {
    for (const written of [folder, path].filter(existsSync)) accessSync(written, constants.R_OK | constants.W_OK);
  } catch (error) {
    const remedy = "Make it yours to write, or set TANDEM_HOME to another folder.";
    return [fault(`Conversations cannot be saved: ${messageOf(error)}.`, remedy)];
  }
  const { bavail, bsize } = statfsSync(folder);
  return bavail * bsize < LEAST_FREE_BYTES
    ? [fault(`The disk of ${folder} is full, or nearly.`, "Free some space.")]
    : [];
}

function inspect(database: Database.Database, path: string): Finding {
  if (schemaVersion(database) > MIGRATIONS.length)
    return fault(`${path} was written by a newer Tandem.`, "Update Tandem.");
  if (!passesIntegrityCheck(database)) return fault(`${path} is damaged: it fails SQLite's integrity check.`, RESTORE);
  return ok(`${path} passes SQLite's integrity check.`);
}

/** Read-only, so it is safe beside a running app, and an old or damaged file stays as it is. */
function checkContents(path: string): Finding {
  const strayLog = describeStrayLog(path);
  if (strayLog) return fault(strayLog, STRAY_LOG_REMEDY);
  if (!existsSync(path)) return ok(`${path} will be made at the first start.`);
  let database: Database.Database | undefined;
  try {
    // libsql ignores its own `readonly` option.
    database = new Database(`${pathToFileURL(path)}?mode=ro`, { timeout: BUSY_TIMEOUT_MS });
    return inspect(database, path);
  } catch (error) {
    return fault(`${path} cannot be read: ${messageOf(error)}.`, RESTORE);
  } finally {
    database?.close();
  }
}

export function checkDatabase({ paths }: CheckDeps): Finding[] {
  return [...checkPlace(paths.database), checkContents(paths.database)];
}
