// Adds a tree of mounts to a running sandbox. The tree is put together out of the sandbox's sight and moved in whole,
// so there is no moment at which a folder is writable and its guards are missing.
// Usage: grafter.js, with the sandbox's mount namespace as descriptor 3, and on standard input a JSON list of
//   { kind, path, source? }, parents first. It must have every right in the user namespace that owns the sandbox's mounts.
import { existsSync, mkdirSync, readFileSync, realpathSync, statfsSync, statSync, writeFileSync } from "node:fs";
import { dirname, relative } from "node:path";
import { getSystemErrorName } from "node:util";
import koffi from "koffi";

const [OPEN_TREE, MOVE_MOUNT, MOUNT_SETATTR] = [428, 429, 442];
const [CLONE_FS, CLONE_NEWNS] = [0x200, 0x20000];
const [AT_FDCWD, AT_EMPTY_PATH, AT_RECURSIVE, TREE_CLONE, FROM_DESCRIPTOR] = [-100, 0x1000, 0x8000, 1, 4];
const [READ_ONLY, NOSUID_NODEV, MS_SLAVE] = [1n, 6n, 0x80000n];
const TMPFS_MAGIC = 0x01021994;
const SANDBOX_MOUNTS = 3;

const libc = koffi.load("libc.so.6");
const syscall = libc.func("long syscall(long, ...)");

function checked(result: number | bigint): number {
  if (result < 0) throw new Error(getSystemErrorName(-koffi.errno()));
  return Number(result);
}

function requireReal(path: string): string {
  if (realpathSync.native(path) !== path) throw new Error(`${path} leads through a symlink`);
  return path;
}

function cloneTree(path: string, set: bigint, clear = 0n): number {
  const tree = checked(
    syscall(OPEN_TREE, "int", AT_FDCWD, "str", requireReal(path), "uint", TREE_CLONE | AT_RECURSIVE),
  );
  const attributes = new BigUint64Array([set, clear, MS_SLAVE, 0n]);
  const flags = AT_EMPTY_PATH | (clear ? 0 : AT_RECURSIVE);
  checked(syscall(MOUNT_SETATTR, "int", tree, "str", "", "uint", flags, "void *", attributes, "size_t", 32));
  return tree;
}

function attach(tree: number, path: string): void {
  checked(
    syscall(MOVE_MOUNT, "int", tree, "str", "", "int", AT_FDCWD, "str", requireReal(path), "uint", FROM_DESCRIPTOR),
  );
}

/** The sandbox's laid-out folders are read-only, so one is written through a writable copy of its mount. */
function makeMountPoint(path: string, isFolder: boolean): void {
  let parent = dirname(path);
  while (!existsSync(parent)) parent = dirname(parent);
  if (statfsSync(requireReal(parent)).type === TMPFS_MAGIC)
    checked(libc.func("int fchdir(int)")(cloneTree(parent, 0n, READ_ONLY)));
  else process.chdir(parent);
  const name = relative(parent, path);
  mkdirSync(isFolder ? name : dirname(name), { recursive: true });
  if (!isFolder) writeFileSync(name, "", { flag: "wx" });
}

const [top, ...below] = JSON.parse(readFileSync(0, "utf8")) as { kind: string; path: string; source?: string }[];
if (!top) throw new Error("There is nothing to mount.");
const attributesOf = ({ kind }: { kind: string }): bigint => NOSUID_NODEV | (kind === "read" ? READ_ONLY : 0n);
const source = top.source ?? top.path;
const isFolder = statSync(source).isDirectory();

// A thread that shares its root and folder with Node's others cannot change namespace.
checked(libc.func("int unshare(int)")(CLONE_FS | CLONE_NEWNS));
const slave = new BigUint64Array([0n, 0n, MS_SLAVE, 0n]);
checked(syscall(MOUNT_SETATTR, "int", AT_FDCWD, "str", "/", "uint", AT_RECURSIVE, "void *", slave, "size_t", 32));
for (const mount of below) attach(cloneTree(mount.source ?? mount.path, attributesOf(mount)), mount.path);
const tree = cloneTree(source, attributesOf(top));

checked(libc.func("int setns(int, int)")(SANDBOX_MOUNTS, CLONE_NEWNS));
if (!existsSync(top.path)) makeMountPoint(top.path, isFolder);
attach(tree, top.path);
