// What a request for one more path may get, before anyone is asked.
import { join } from "node:path";
import { entryAt, isWithin, realPath } from "../paths.ts";
import { type BasePolicy, KERNEL_PLACES, type SandboxRequest, SHARED_PLACES } from "./policy.ts";
import { bothPlaces, describePrivate } from "./private-paths.ts";

export type OpeningBar = "home" | "own" | "system" | "git" | "missing" | "special";

/** Why no card may offer this real path. The guards of repositories are for the caller to look at. */
export function barToOpening(
  path: string,
  isWrite: boolean,
  { homes }: BasePolicy,
  { ownFolders, env }: Pick<SandboxRequest, "ownFolders" | "env">,
): OpeningBar | undefined {
  if (homes.some((home) => isWithin(home, path))) return "home";
  // Above one of them, it could make settings where there are none yet.
  if (bothPlaces(ownFolders).some((own) => isWithin(path, own) || (isWrite && isWithin(own, path)))) return "own";
  // Those under /run hold the sockets of the person's session.
  const isSystems = [...KERNEL_PLACES, realPath("/run/user")].some((place) => isWithin(path, place));
  if (isSystems || SHARED_PLACES.some((place) => isWithin(place, path))) return "system";
  const gitsOwn = homes.flatMap((home) => {
    const folder = join(env.XDG_CONFIG_HOME || join(home, ".config"), "git");
    return [join(home, ".gitconfig"), folder, join(folder, "config"), env.GIT_CONFIG_GLOBAL || "/etc/gitconfig"];
  });
  if (isWrite && gitsOwn.map(realPath).includes(path)) return "git";
  const entry = entryAt(path);
  if (!entry || entry.isSymbolicLink()) return "missing";
  return entry.isFile() || entry.isDirectory() ? undefined : "special";
}

/** What a private path holds, if this real path is one or lies in one. */
export function privateContents(path: string, { secrets }: BasePolicy): string | undefined {
  // A symlink's name says more than where it leads, and comes first.
  const secret = secrets.find((place) => isWithin(path, realPath(place)));
  return secret && describePrivate(secret);
}
