import { readFileSync, readlinkSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { ancestorsOf, entryAt, isWithin, namesIn, realPath } from "../paths.ts";
import type { BasePolicy } from "../policy/policy.ts";

export type Mount =
  | { kind: "read" | "write"; path: string; source?: string }
  /** The person's folder as the project's overlay at `source` shows it, with the secrets masked. */
  | { kind: "layer"; path: string; source: string }
  /** An empty, read-only folder, apart from what is mounted below it. */
  | { kind: "cover"; path: string }
  | { kind: "link"; path: string; target: string };

interface MountSources {
  /** The sandbox's own /tmp. */
  temporary: string;
  emptyFile: string;
  /** Files to show in place of others. */
  standIns: Map<string, string>;
  /** By folder, its overlay. */
  layers: ReadonlyMap<string, string>;
  /** What stays as it really is, even within one of those. */
  trusted: string[];
}

const COVERED = ["/run", "/var/run", "/var/snap", "/mnt/wslg", "/mnt/wsl"];
/** In all rebuilt folders together. Each entry is a mount, and bwrap's start grows with the square of their number. */
export const MAX_REBUILT_ENTRIES = 400;

function depthOf(path: string): number {
  return path.split("/").length;
}

/** Mounts over a read-only root. The deepest that holds a path decides what is seen there. Of two at one path, the later. */
export class MountPlan {
  private readonly byPath = new Map<string, Mount>();
  private readonly pins = new WeakSet<Mount>();

  /** `masked` is what no layer shows. */
  constructor(private readonly masked: string[] = []) {}

  add(...mounts: Mount[]): void {
    for (const mount of mounts) this.byPath.set(mount.path, mount);
  }

  /** A mount point cannot be renamed. So nothing above `path` can be moved aside and made anew. */
  pinAbove(path: string): Mount[] {
    const loose = ancestorsOf(path).filter((folder) => !this.at(folder) && this.isWritable(folder));
    const pins = loose.reverse().map((folder): Mount => ({ kind: "write", path: folder }));
    for (const pin of pins) this.pins.add(pin);
    this.add(...pins);
    return pins;
  }

  /** Adds a mount that nothing can move, and returns it after its pins. */
  hold(mount: Mount): Mount[] {
    // A pin below would keep its folder writable. There can be one only if this path is a mount point already.
    for (const below of this.at(mount.path) ? this.byPath.values() : [])
      if (this.pins.has(below) && isWithin(below.path, mount.path)) this.byPath.delete(below.path);
    const pins = this.pinAbove(mount.path);
    this.add(mount);
    return [...pins, mount];
  }

  at(path: string): Mount | undefined {
    return this.byPath.get(path);
  }

  showsHostFile(path: string): boolean {
    const mount = this.over(path);
    if (mount?.kind === "layer") return !this.masked.some((secret) => isWithin(path, secret));
    return !mount || ((mount.kind === "read" || mount.kind === "write") && mount.source === undefined);
  }

  isLayered(path: string): boolean {
    return this.over(path)?.kind === "layer";
  }

  /**
   * Call last. Holds in place the folders of a layer that lead to another mount. Returns each mount that lies in a
   * layer, parents first, with its place in the overlay.
   */
  pinInLayers(): { mount: Mount; place: string }[] {
    const placeOf = (path: string): string | undefined => {
      const above = this.over(dirname(path));
      return above?.kind === "layer" ? join(above.source, relative(above.path, path)) : undefined;
    };
    for (const { path } of this.mounts)
      for (const folder of ancestorsOf(path).reverse()) {
        const source = this.at(folder) ? undefined : placeOf(folder);
        // Under a cover, the mount points leave nothing behind in the layer.
        if (source)
          this.add(
            this.masked.includes(folder) ? { kind: "cover", path: folder } : { kind: "layer", path: folder, source },
          );
      }
    return this.mounts.flatMap((mount) => {
      const place = placeOf(mount.path);
      return place ? { mount, place } : [];
    });
  }

  isWritable(path: string): boolean {
    return this.over(path)?.kind === "write" && this.showsHostFile(path);
  }

  /** Parents first. */
  get mounts(): Mount[] {
    return [...this.byPath.values()].sort((a, b) => depthOf(a.path) - depthOf(b.path));
  }

  private over(path: string): Mount | undefined {
    return this.at(path) ?? (dirname(path) === path ? undefined : this.over(dirname(path)));
  }
}

/**
 * The same folder, entry by entry, without the hidden ones. A mount over a hidden file would not do: it falls off
 * when the file is replaced, as shells do with their history, and it cannot cover one that is made later.
 */
function rebuild(folder: string, hidden: Set<string>): Mount[] {
  const entries = namesIn(folder).flatMap((name): Mount[] => {
    const path = join(folder, name);
    const entry = hidden.has(path) ? undefined : entryAt(path);
    if (entry?.isSymbolicLink()) return [{ kind: "link", path, target: readlinkSync(path) }];
    return entry?.isDirectory() || entry?.isFile() ? [{ kind: "read", path }] : [];
  });
  return [{ kind: "cover", path: folder }, ...entries];
}

/** A read-only mount does not stop a connection to a socket, so each one that listens now gets covered. */
function listeningSockets(): string[] {
  const paths = [...readFileSync("/proc/net/unix", "utf8").matchAll(/^(?:\S+ +){7}(\/.*)$/gm)].map(
    ([, path = ""]) => path,
  );
  return [...new Set(paths)].map(realPath).filter((path) => entryAt(path)?.isSocket());
}

/** Turns a policy into mounts, but for its guards. */
export function planMounts(policy: BasePolicy, sources: MountSources): MountPlan {
  const { homes, writable, hidden } = policy;
  // A layer shows such a path already, and lets it be written.
  const isInLayer = (path: string): boolean =>
    [...sources.layers.keys()].some((folder) => isWithin(path, folder)) &&
    !policy.secrets.some((secret) => isWithin(path, secret)) &&
    !entryAt(path)?.isSocket();
  const readable = policy.readable.filter((path) => !isInLayer(path));
  const plan = new MountPlan(policy.secrets);
  plan.add(
    ...COVERED.filter((path) => entryAt(path)?.isDirectory()).map((path): Mount => ({ kind: "cover", path })),
    ...["/tmp", "/var/tmp"]
      .filter((path) => entryAt(path)?.isDirectory())
      .map((path): Mount => ({ kind: "write", path, source: sources.temporary })),
    ...[...homes.filter(entryAt), ...readable].map((path): Mount => ({ kind: "read", path })),
    ...writable.map((path): Mount => ({ kind: "write", path })),
  );
  const layers = [...sources.layers].filter(([path]) => plan.showsHostFile(path) && !plan.isWritable(path));
  plan.add(...layers.map(([path, source]): Mount => ({ kind: "layer", path, source })));
  for (const path of sources.trusted)
    if (plan.isLayered(path) && plan.showsHostFile(path)) plan.add({ kind: "read", path });

  const hiddenSet = new Set(hidden);
  const holders = hidden.flatMap((path) => ancestorsOf(path).find((folder) => entryAt(folder)?.isDirectory()) ?? []);
  const bySize = [...new Set(holders)].map((folder) => ({ folder, size: namesIn(folder).length }));
  let budget = MAX_REBUILT_ENTRIES;
  for (const { folder, size } of bySize.sort((a, b) => depthOf(a.folder) - depthOf(b.folder) || a.size - b.size)) {
    const inHome = homes.some((home) => isWithin(folder, home)) && !hidden.some((path) => isWithin(folder, path));
    if (!inHome || size > budget || !plan.showsHostFile(folder) || plan.isWritable(folder)) continue;
    if (plan.isLayered(folder)) continue;
    budget -= size;
    plan.add(...rebuild(folder, hiddenSet).filter(({ path }) => !writable.includes(path) && !plan.isLayered(path)));
  }

  const sockets = listeningSockets().filter((path) => !readable.includes(path) && !writable.includes(path));
  for (const path of [...hidden.toSorted((a, b) => depthOf(a) - depthOf(b)), ...sockets]) {
    const entry = entryAt(path);
    if (!entry || entry.isSymbolicLink() || !plan.showsHostFile(path)) continue;
    // Through an overlay a socket is another file, on which nobody listens.
    if (plan.isLayered(path)) continue;
    plan.hold(entry.isDirectory() ? { kind: "cover", path } : { kind: "read", path, source: sources.emptyFile });
  }
  for (const path of [...writable, ...readable.filter((one) => !entryAt(one)?.isSocket())]) plan.pinAbove(path);

  // In a folder that was not rebuilt, a mount would follow a symlink.
  for (const [path, source] of sources.standIns)
    if (!plan.isLayered(path) && (!plan.showsHostFile(path) || !entryAt(path)?.isSymbolicLink()))
      plan.add({ kind: "read", path, source });
  return plan;
}
