// Runs in a sandbox's mount namespace, and binds paths onto themselves. The host finds out from the mount table what held.
// Usage: late-mounter.js, with a JSON list of { kind: "read" | "write", path } on standard input, parents first.
import { readFileSync, realpathSync } from "node:fs";
import koffi from "koffi";

const [MS_BIND, MS_REC] = [0x1000, 0x4000];
const MOUNT_SETATTR = 442;
const [AT_FDCWD, AT_RECURSIVE] = [-100, 0x8000];
const READ_ONLY = new BigUint64Array([1n, 0n, 0n, 0n]);

const libc = koffi.load("libc.so.6");
const mount = libc.func("int mount(const char *, const char *, const char *, unsigned long, void *)");
const syscall = libc.func("long syscall(long, ...)");

function isReal(path: string): boolean {
  try {
    return realpathSync.native(path) === path;
  } catch {
    return false;
  }
}

for (const { kind, path } of JSON.parse(readFileSync(0, "utf8")) as { kind: string; path: string }[]) {
  // Recursive, so that what is hidden or guarded below it stays so.
  if (!isReal(path) || mount(path, path, null, MS_BIND | MS_REC, null) !== 0 || kind !== "read") continue;
  const attributes = ["void *", READ_ONLY, "size_t", READ_ONLY.byteLength];
  syscall(MOUNT_SETATTR, "int", AT_FDCWD, "str", path, "uint", AT_RECURSIVE, ...attributes);
}
