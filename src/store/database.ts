import { closeSync, openSync, statSync } from "node:fs";
import Database from "libsql";
import { Problem } from "../common/problem.ts";
import { DamagedDatabase, describeStrayLog, STRAY_LOG_REMEDY, storageProblem } from "./faults.ts";
import { MIGRATIONS } from "./migrations.ts";

export type Connection = Database.Database;

/** Checking reads the whole file. A larger one is checked only before a migration, so that Tandem starts fast. */
const ALWAYS_CHECKED_BYTES = 32 * 1024 * 1024;

export function passesIntegrityCheck(database: Connection): boolean {
  const [verdict] = database.prepare("PRAGMA quick_check(1)").all() as { quick_check: string }[];
  return verdict?.quick_check === "ok";
}

export function schemaVersion(database: Connection): number {
  return (database.prepare("PRAGMA user_version").get() as { user_version: number }).user_version;
}

function migrate(database: Connection, path: string, migrations: readonly string[]): void {
  const version = schemaVersion(database);
  if (version > migrations.length) {
    throw new Problem(
      `${path} was written by a newer Tandem (schema ${version}; this one knows ${migrations.length}). Update Tandem to open it.`,
    );
  }
  const isChecked = version < migrations.length || statSync(path).size <= ALWAYS_CHECKED_BYTES;
  if (isChecked && !passesIntegrityCheck(database))
    throw new DamagedDatabase(path, "it fails SQLite's integrity check");
  database.exec("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON");
  for (const [index, statements] of migrations.entries()) {
    if (index >= version) database.exec(`BEGIN; ${statements}; PRAGMA user_version = ${index + 1}; COMMIT`);
  }
}

/** Opens the database and brings it to the current schema. A step that fails changes nothing. */
export function openDatabase(path: string, migrations = MIGRATIONS): Connection {
  let database: Connection | undefined;
  try {
    const strayLog = describeStrayLog(path);
    if (strayLog) throw new Problem(`${strayLog} ${STRAY_LOG_REMEDY}`);
    closeSync(openSync(path, "a", 0o600));
    database = new Database(path);
    migrate(database, path, migrations);
    return database;
  } catch (error) {
    if (database?.inTransaction) database.exec("ROLLBACK");
    database?.close();
    throw storageProblem(error, path);
  }
}
