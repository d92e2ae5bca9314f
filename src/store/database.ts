import { EventEmitter } from "node:events";
import { closeSync, openSync, statSync } from "node:fs";
import Database from "libsql";
import { messageOf, Problem } from "../common/problem.ts";
import { DamagedDatabase, describeStrayLog, isFaultOfRow, STRAY_LOG_REMEDY, storageProblem } from "./faults.ts";
import { MIGRATIONS } from "./migrations.ts";

type Connection = Database.Database;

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

type Values = (string | number | Buffer | null)[];

interface Write {
  query: string;
  values: Values;
  /** What to store in their place, if SQLite will never take these values. */
  instead?(reason: string): Values;
}

const RETRY_MS = 1000;

/** Runs statements on the database, and holds the writes that have to wait while the disk is full. */
export class Statements extends EventEmitter<{ problem: [] }> {
  /** Why something is not being saved. Damage is final: writing to a damaged file could spread it. */
  problem: Problem | undefined;
  private readonly prepared = new Map<string, Database.Statement>();
  private readonly waiting = new Map<string, Write>();
  private retry: NodeJS.Timeout | undefined;

  constructor(
    private readonly database: Connection,
    private readonly path: string,
  ) {
    super();
  }

  read<Row>(query: string, values: Values = []): Row[] {
    return this.attempt(query, (statement) => statement.all(values) as Row[]);
  }

  /** Throws a `Problem` unless it is stored, after everything that was waiting. */
  write(query: string, values: Values): void {
    this.flush();
    if (this.problem) throw this.problem;
    this.attempt(query, (statement) => statement.run(values));
  }

  /** For what has happened already and cannot be refused. A later write with the same key takes this one's place. */
  writeWhenPossible(key: string, query: string, values: Values, instead?: Write["instead"]): void {
    this.waiting.set(key, { query, values, instead });
    this.flush();
  }

  /** For damage that SQLite itself does not see. */
  reportDamage(detail: string): Problem {
    const damage = new DamagedDatabase(this.path, detail);
    this.setProblem(damage);
    return damage;
  }

  dispose(): void {
    this.flush();
    clearTimeout(this.retry);
    if (!(this.problem instanceof DamagedDatabase)) this.checkpoint();
  }

  /** Moves the log into the file, so that a copy of the file alone is whole. libsql's `close` does not. */
  private checkpoint(): void {
    try {
      this.database.exec("PRAGMA wal_checkpoint(TRUNCATE)");
    } catch {
      // On a full disk the log stays, and the next start reads it.
    }
  }

  private flush(): void {
    clearTimeout(this.retry);
    if (this.problem instanceof DamagedDatabase) return;
    try {
      for (const [key, write] of this.waiting) {
        this.runWaiting(write);
        this.waiting.delete(key);
      }
      this.setProblem(undefined);
    } catch (error) {
      this.setProblem(storageProblem(error, this.path));
      this.retry = setTimeout(() => this.flush(), RETRY_MS).unref();
    }
  }

  /** A row that no retry would get in gives way, so that it holds back no other. */
  private runWaiting({ query, values, instead }: Write): void {
    this.attempt(query, (statement) => {
      try {
        statement.run(values);
      } catch (error) {
        if (!isFaultOfRow(error)) throw error;
        if (instead) this.runWaiting({ query, values: instead(messageOf(error)) });
        else console.error(`A row was not saved in ${this.path}: ${messageOf(error)}`);
      }
    });
  }

  private attempt<T>(query: string, use: (statement: Database.Statement) => T): T {
    try {
      const statement = this.prepared.get(query) ?? this.database.prepare(query);
      this.prepared.set(query, statement);
      return use(statement);
    } catch (error) {
      const problem = storageProblem(error, this.path);
      if (problem instanceof DamagedDatabase) this.setProblem(problem);
      throw problem;
    }
  }

  private setProblem(problem: Problem | undefined): void {
    const changed = problem?.message !== this.problem?.message;
    this.problem = problem;
    if (changed) this.emit("problem");
  }
}
