// The first program inside the sandbox. It does what bubblewrap cannot, and then becomes the shell.
// Usage: enter.js --check
//        enter.js [--scope] [--after FILE --folder FOLDER] -- PROGRAM ARGUMENT…
// --scope: with the network on, abstract sockets (X11's among them) are shared with the whole machine, and no mount
//   covers them. This shuts them out with Landlock.
// --after: waits until the host, having mounted the last guards, makes FILE. Only then is FOLDER entered: a working
//   directory from before a mount would lead underneath it.
import { existsSync } from "node:fs";
import { setTimeout as delay } from "node:timers/promises";
import { getSystemErrorName, parseArgs } from "node:util";
import koffi from "koffi";

const [CREATE_RULESET, RESTRICT_SELF] = [444, 446];
const SCOPE_ABSTRACT_SOCKETS = 1n;
const [F_SETFD, SIGPIPE, SIGXFSZ] = [2, 13, 25];
const [NO_LANDLOCK, CANNOT_EXECUTE] = [3, 126];
const POLL_MS = 10;

const libc = koffi.load("libc.so.6");
const syscall = libc.func("long syscall(long, ...)");

function scopeAbstractSockets(): boolean {
  const ruleset = new BigUint64Array([0n, 0n, SCOPE_ABSTRACT_SOCKETS]);
  const fd = syscall(CREATE_RULESET, "void *", ruleset, "size_t", ruleset.byteLength, "int", 0);
  return fd >= 0 && Number(syscall(RESTRICT_SELF, "int", fd, "int", 0)) === 0;
}

const [flag, text] = [{ type: "boolean" }, { type: "string" }] as const;
const { values, positionals: command } = parseArgs({
  options: { check: flag, scope: flag, after: text, folder: text },
  allowPositionals: true,
});
if (values.check) process.exit(scopeAbstractSockets() ? 0 : NO_LANDLOCK);
if (values.scope && !scopeAbstractSockets()) {
  console.error("Landlock failed in the sandbox.");
  process.exit(CANNOT_EXECUTE);
}

while (values.after && !existsSync(values.after)) await delay(POLL_MS);
if (values.folder && libc.func("int chdir(const char *)")(values.folder) === 0) process.env.PWD = values.folder;

// Node has changed these for itself, and the shell would inherit that.
for (const fd of [0, 1, 2]) libc.func("int fcntl(int, int, ...)")(fd, F_SETFD, "int", 0);
for (const signal of [SIGPIPE, SIGXFSZ]) libc.func("void *signal(int, void *)")(signal, null);
libc.func("int execv(const char *, const char **)")(command[0], [...command, null]);
console.error(`${command[0]} cannot be run in the sandbox (${getSystemErrorName(-koffi.errno())}).`);
process.exit(CANNOT_EXECUTE);
