import { rmSync } from "node:fs";
import Database from "libsql";
import writeFileAtomic from "write-file-atomic";
import { storageProblem, storing } from "./faults.ts";
import type { InstanceAddress } from "./instance-address.ts";
import type { Paths } from "./paths.ts";

export interface InstanceLock {
  publish(address: InstanceAddress): void;
  release(): void;
}

/** Claims the right to be the app, unless another process has it. SQLite's lock ends with its process, however that ends. */
export function claimInstance(paths: Paths): InstanceLock | undefined {
  const lock = storing(paths.lock, () => new Database(paths.lock, { timeout: 200 }));
  try {
    lock.exec("BEGIN EXCLUSIVE");
  } catch (error) {
    lock.close();
    if ((error as { code?: string }).code === "SQLITE_BUSY") return undefined;
    throw storageProblem(error, paths.lock);
  }
  rmSync(paths.instance, { force: true });
  return {
    publish: (address) =>
      storing(paths.instance, () => writeFileAtomic.sync(paths.instance, JSON.stringify(address), { mode: 0o600 })),
    release: () => {
      rmSync(paths.instance, { force: true });
      lock.exec("ROLLBACK");
      lock.close();
    },
  };
}
