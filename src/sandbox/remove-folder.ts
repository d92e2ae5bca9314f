import { execFile } from "node:child_process";
import { rm } from "node:fs/promises";
import { promisify } from "node:util";
import { SYSTEM_PATH } from "./host-path.ts";

/** Removes a folder that a sandbox has written, as far as that goes. */
export async function removeFolder(folder: string): Promise<void> {
  const remove = (): Promise<void> => rm(folder, { recursive: true, force: true, maxRetries: 3 });
  // Go, for one, leaves folders that even their owner cannot write.
  await remove()
    .catch(() => promisify(execFile)("chmod", ["-R", "u+rwX", folder], { env: { PATH: SYSTEM_PATH } }).then(remove))
    .catch(() => {});
}
