import { mkdirSync, mkdtempSync, readdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";
import type { SandboxSystem } from "../../../src/sandbox/sandbox.ts";

export const SANDBOX_EXEC = fileURLToPath(new URL("sandbox-exec", import.meta.url));

const PER_USER = { DARWIN_USER_TEMP_DIR: "T", DARWIN_USER_CACHE_DIR: "C", DARWIN_USER_DIR: "0" };

/**
 * A Mac, as far as the sandbox goes: its folders behind their symlinks, a getconf, and a sandbox-exec that enforces
 * the profile. `spoil` is a sed script that changes each profile on its way there.
 */
export function standInMac(spoil?: string) {
  const root = mkdtempSync("/tmp/mac-");
  onTestFinished(() => rmSync(root, { recursive: true, force: true }));
  const parents = ["tmp", ...Object.values(PER_USER).map((name) => `var/folders/ab/${name}`)];
  for (const folder of parents) mkdirSync(join(root, "private", folder), { recursive: true });
  for (const name of ["tmp", "var"]) symlinkSync(`private/${name}`, join(root, name));
  const program = (name: string, script: string) => {
    writeFileSync(join(root, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
    return join(root, name);
  };
  const cases = Object.entries(PER_USER).map(([name, folder]) => `${name}) folder=${folder} ;;`);
  const getconf = program(
    "getconf",
    `case $1 in ${cases.join(" ")} esac; echo "${root}/var/folders/ab/$folder/\${DIRHELPER_USER_DIR_SUFFIX:+$DIRHELPER_USER_DIR_SUFFIX/}"`,
  );
  const spoiling = `tty=$2; profile=$(printf %s "$4" | sed '${spoil}'); shift 4; exec ${SANDBOX_EXEC} -D "$tty" -p "$profile" "$@"`;
  const sandboxExec = spoil ? program("sandbox-exec", spoiling) : SANDBOX_EXEC;
  const system: SandboxSystem = {
    platform: "darwin",
    mac: { sandboxExec, getconf, ps: "/bin/ps", sharedTemporary: join(root, "tmp") },
  };
  return {
    root,
    system,
    /** What lies in its temporary folders. */
    leftovers: () => parents.flatMap((folder) => readdirSync(join(root, "private", folder))),
  };
}
