// Runs as root of a project's own user and mount namespaces, for as long as one sandbox does, and mounts the overlays
// that the sandbox takes its hidden folders from.
// Usage: layer-keeper.js STORE. It prints its process id, and then answers each line of JSON with one, until its input ends.
import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { getSystemErrorName } from "node:util";
import koffi from "koffi";

export interface FolderRequest {
  /** The person's folder. It need not exist. */
  path: string;
  /** Its name in the store. */
  key: string;
  /** The name of its mount. A folder that has been made, or made anew, gets another. */
  mountName: string;
  /** By path within it: null to hide what is there now or later, or the text to show instead. */
  masks: [string, string | null][];
}

/** For each folder, why it has no layer, or null. An empty request just refreshes the mounts. */
export type KeeperAnswer = (string | null)[];

const [MS_NOSUID_NODEV, MS_REMOUNT] = [6, 32];
/** A character device with the number 0, which is how an overlay records that a name is absent. */
const WHITEOUT = 0o020000;
const STALE_SEARCH_MS = 300;

const libc = koffi.load("libc.so.6");
const mount = libc.func("int mount(const char *, const char *, const char *, unsigned long, const char *)");
const mknod = libc.func("int mknod(const char *, unsigned int, unsigned long)");

const store = process.argv[2] ?? "";
const live = join(store, "live");
const mounted = new Set<string>();

function check(result: number): void {
  if (result !== 0) throw new Error(getSystemErrorName(-koffi.errno()));
}

function entryAt(path: string): fs.Stats | undefined {
  try {
    return fs.lstatSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

/** An overlay shows the mode of its uppermost folder, and gpg, for one, minds that. */
function makeLike(folder: string, real: string): void {
  if (!entryAt(folder)) fs.mkdirSync(folder, { mode: (entryAt(real)?.mode ?? 0o700) & 0o777 });
}

/** An overlay lists the whiteouts of a folder that only one of its layers has. So `backing` gets the same folders, empty. */
function makeMasks(folder: string, backing: string, { path, masks }: FolderRequest): void {
  for (const root of [folder, backing]) makeLike(root, path);
  for (const [name, text] of masks) {
    const steps = name.split("/").map((_step, index, all) => all.slice(0, index + 1).join("/"));
    const parents = steps.slice(0, -1);
    for (const root of [folder, backing])
      for (const parent of parents) makeLike(join(root, parent), join(path, parent));
    if (text === null) check(mknod(join(folder, name), WHITEOUT, 0));
    else fs.writeFileSync(join(folder, name), text, { mode: 0o600 });
  }
}

/** A private copy would hide the person's later changes for good. Nearest first, since settings lie near the top. */
function dropOutdatedCopies(upper: string, real: string): void {
  const deadline = performance.now() + STALE_SEARCH_MS;
  const folders = [""];
  for (const folder of folders)
    for (const name of fs.readdirSync(join(upper, folder))) {
      if (performance.now() > deadline) return;
      const path = join(folder, name);
      const [ours, theirs] = [entryAt(join(upper, path)), entryAt(join(real, path))];
      if (!ours || !theirs) continue;
      if (ours.isDirectory() && theirs.isDirectory()) folders.push(path);
      else if (!ours.isDirectory() && theirs.mtimeMs > ours.ctimeMs) fs.rmSync(join(upper, path));
    }
}

function mountOverlay(request: FolderRequest, place: string): void {
  const [masks, backing, merged] = [join(place, "masks"), join(place, "backing"), join(place, "merged")];
  const [upper, work] = [join(store, "upper", request.key), join(store, "work", request.mountName)];
  for (const folder of [place, work]) fs.rmSync(folder, { recursive: true, force: true });
  for (const folder of [merged, work, dirname(upper)]) fs.mkdirSync(folder, { recursive: true });
  makeLike(upper, request.path);
  makeMasks(masks, backing, request);
  const real = entryAt(request.path) ? [request.path] : [];
  if (real.length > 0) dropOutdatedCopies(upper, request.path);
  // By descriptor, since a comma or a colon in a path would end the option.
  const descriptors = [upper, work, masks, backing, ...real].map((folder) => fs.openSync(folder, "r"));
  const [upperdir, workdir, ...lowerdirs] = descriptors.map((fd) => `/proc/self/fd/${fd}`);
  // Without "volatile", each unmount would wait until the whole disk had been synced.
  const options = `upperdir=${upperdir},workdir=${workdir},lowerdir=${lowerdirs.join(":")},userxattr,volatile`;
  try {
    check(mount("overlay", merged, "overlay", MS_NOSUID_NODEV, options));
  } finally {
    for (const fd of descriptors) fs.closeSync(fd);
  }
  // The kernel makes these with no permissions, which would keep the person from deleting the store.
  fs.rmSync(join(work, "work", "incompat"), { recursive: true, force: true });
  fs.chmodSync(join(work, "work"), 0o700);
}

/** Another sandbox's keeper may have mounted it. That will do if it hides all that this one has to. */
function provide(request: FolderRequest): string | null {
  const place = join(live, request.mountName);
  const record = join(place, "masked.json");
  const names = request.masks.map(([name]) => name);
  try {
    if (!entryAt(record)) {
      mountOverlay(request, place);
      fs.writeFileSync(record, JSON.stringify(names));
    }
    const masked: string[] = JSON.parse(fs.readFileSync(record, "utf8"));
    if (!names.every((name) => masked.includes(name))) return "another shell of this project hides less of it";
    mounted.add(join(place, "merged"));
    return null;
  } catch (error) {
    return (error as NodeJS.ErrnoException).code ?? (error as Error).message;
  }
}

process.umask(0);
// The masks may not lie inside a folder that they mask, as the store itself often does.
if (!entryAt(join(live, "ready"))) {
  check(mount("tmpfs", live, "tmpfs", MS_NOSUID_NODEV, "mode=0700"));
  fs.rmSync(join(store, "work"), { recursive: true, force: true });
  fs.writeFileSync(join(live, "ready"), "");
}
console.log(process.pid);
for await (const line of createInterface({ input: process.stdin })) {
  const answer: KeeperAnswer = (JSON.parse(line) as FolderRequest[]).map(provide);
  // An overlay remembers what it has found below, and what it has not. A remount makes it look again.
  for (const merged of mounted) mount(null, merged, null, MS_REMOUNT | MS_NOSUID_NODEV, null);
  console.log(JSON.stringify(answer));
}
