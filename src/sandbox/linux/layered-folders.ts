// Which folders get a copy-on-write layer, and what of each stays hidden or unchangeable.
import { basename, dirname, join, relative } from "node:path";
import { fileURLToPath } from "node:url";
import { MANIFEST } from "../../common/own-files.ts";
import { ancestorsOf, entryAt, isWithin, namesIn, realPath } from "../paths.ts";
import { usualCacheFolders } from "../policy/cache-variables.ts";
import type { BasePolicy } from "../policy/policy.ts";
import { PRIVATE_NAME } from "../policy/private-paths.ts";
import { settingsWithoutSecrets } from "../policy/stripped-settings.ts";
import type { FolderRequest } from "./layer-keeper.ts";
import { MAX_REBUILT_ENTRIES } from "./mounts.ts";

const MAX_LAYERED_FOLDERS = 150;
/** Once this exists, RubyGems no longer looks for the person's gems in ~/.local/share. */
const NOT_MADE_AHEAD = ".gem";
/** The sandbox has its own of these, so a symlink into one leads nowhere there. */
const REPLACED_PLACES = ["/tmp", "/var/tmp", "/run"];

/** The name of the hidden entry of `home` in which `path` lies. */
export function hiddenFolderOf(path: string, home: string): string | undefined {
  const [name = ""] = isWithin(path, home) ? relative(home, path).split("/") : [];
  return name.startsWith(".") ? join(home, name) : undefined;
}

/**
 * Tandem's scripts run in a sandbox before it is closed, and with rights over its mounts. So its Node, its code and
 * every place where these would look for more must not be written there, even privately.
 */
export function trustedFolders(): string[] {
  const code = realPath(dirname(fileURLToPath(MANIFEST)));
  const packages = ancestorsOf(code).findLast((folder) => basename(folder) === "node_modules");
  const node = realPath(process.execPath);
  return [packages ?? code, node, realPath(join(node, "../../lib"))].filter(entryAt);
}

/** Whether this real path can have a layer. It need not exist. */
export function canBeLayered(path: string, { homes, secrets, writable }: BasePolicy): boolean {
  const entry = entryAt(path);
  // A mount point can be made only in a home that is laid out entry by entry.
  const isUsable = entry
    ? entry.isDirectory() && entry.uid === process.getuid?.()
    : namesIn(dirname(path)).length <= MAX_REBUILT_ENTRIES;
  return (
    isUsable &&
    basename(path) !== ".git" &&
    !PRIVATE_NAME.test(basename(path)) &&
    ![...homes, ...REPLACED_PLACES, "/usr", "/etc"].some((place) => isWithin(place, path)) &&
    (homes.some((home) => isWithin(path, home)) || !REPLACED_PLACES.some((place) => isWithin(path, place))) &&
    ![...secrets, ...writable, ...trustedFolders()].some((place) => isWithin(path, place))
  );
}

/** The hidden folders that exist, those that a sandbox has had before, and those that Tandem knows to be made on first use. */
export function foldersToLayer(policy: BasePolicy, earlier: string[]): string[] {
  const homes = policy.homes.filter((home) => entryAt(home)?.uid === process.getuid?.());
  const named = homes.flatMap((home) => {
    const holders = policy.secrets.map(dirname).filter((folder) => folder !== join(home, NOT_MADE_AHEAD));
    const expected = [...holders, ...usualCacheFolders(home), ...earlier];
    return [...expected, ...namesIn(home).map((name) => join(home, name))].flatMap(
      (path) => hiddenFolderOf(path, home) ?? [],
    );
  });
  const folders = [...new Set([...new Set(named)].map(realPath))].filter((path) => canBeLayered(path, policy));
  return folders
    .filter((path) => !ancestorsOf(path).some((above) => folders.includes(above)))
    .slice(0, MAX_LAYERED_FOLDERS);
}

/** An overlay keeps to the folder that it was mounted on, so this changes when another takes its place. */
export function mountNameOf(path: string): string {
  return `${entryAt(path)?.ino ?? "absent"}-${encodeURIComponent(path)}`;
}

/** What one conversation was granted is masked all the same, since the project's sandboxes share the layer. */
export function requestsFor(folders: string[], policy: BasePolicy): FolderRequest[] {
  const standIns = settingsWithoutSecrets({ ...policy, hidden: policy.secrets });
  return folders.map((path) => {
    const inside = policy.secrets.filter((secret) => isWithin(secret, path));
    const outermost = inside.filter((secret) => !ancestorsOf(secret).some((above) => inside.includes(above)));
    return {
      path,
      key: encodeURIComponent(path),
      mountName: mountNameOf(path),
      masks: outermost.map((secret) => [relative(path, secret), standIns.get(secret) ?? null]),
    };
  });
}
