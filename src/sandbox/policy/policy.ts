import { createHash } from "node:crypto";
import { userInfo } from "node:os";
import { join } from "node:path";
import { attempt } from "../../common/problem.ts";
import type { Gap, Guard } from "../git/guards.ts";
import { gitDirectoryOf, isGitDirectory } from "../git/repositories.ts";
import { type SurveyLimits, surveyRepositories } from "../git/survey.ts";
import { withHostPath } from "../host-path.ts";
import { ancestorsOf, entryAt, isEnterable, isWithin, nameFirstFew, realPath } from "../paths.ts";
import { bothPlaces, privatePaths } from "./private-paths.ts";

export interface SandboxRequest {
  /** The conversation's folder. */
  folder: string;
  /** It was a real path when the person chose it. If it is not now, another sandbox may have redirected it. */
  wasReal: boolean;
  network: boolean;
  readablePaths: string[];
  writablePaths: string[];
  /** The environment that the shell will have. */
  env: Record<string, string>;
  /** What the settings add for each agent. It may say where that one keeps its sign-in. */
  agentEnvs?(): Record<string, string>[];
  /** Tandem's own folders. No setting opens them. */
  ownFolders: string[];
  cachesFolder: string;
}

/** What a sandbox allows, in real paths. Where two paths nest, the deeper one decides. */
export interface BasePolicy {
  network: boolean;
  homes: string[];
  /** Undefined if the conversation's folder is one that is never made writable. */
  project: string | undefined;
  caches: string;
  writable: string[];
  readable: string[];
  hidden: string[];
  /** What would be hidden if no path had been opened. */
  secrets: string[];
  /** The writable folders that may hold repositories. */
  opened: string[];
  /** What will surprise the person and the agent, each as a sentence. */
  warnings: string[];
}

export interface Policy extends BasePolicy {
  /** Nearest first. */
  guarded: Guard[];
  gaps: Gap[];
}

/** These hold other programs' sockets, or the system's controls. */
export const SHARED_PLACES = ["/tmp", "/var/tmp", "/run", "/etc", "/usr"].map(realPath);
export const KERNEL_PLACES = ["/proc", "/sys", "/dev"];

/** All of a policy that does not depend on what the project holds. It costs the same in any. */
export function planBasePolicy(request: SandboxRequest): BasePolicy {
  const { env, network } = request;
  // A container's user may have no account.
  const accountHome = attempt(() => userInfo().homedir);
  const homes = [...new Set([env.HOME ?? [], accountHome ?? []].flat().map(realPath))].filter((home) => home !== "/");
  const own = bothPlaces(request.ownFolders);
  const isGrantable = (path: string): boolean =>
    entryAt(path) !== undefined &&
    ![...homes, ...SHARED_PLACES].some((place) => isWithin(place, path)) &&
    ![...own, ...KERNEL_PLACES].some((place) => isWithin(path, place));
  const readable = bothPlaces(request.readablePaths.filter((path) => isGrantable(realPath(path))));
  const extra = bothPlaces(request.writablePaths.filter((path) => isGrantable(realPath(path))));
  const known = [...new Set([env, ...(request.agentEnvs?.() ?? [])].flatMap((one) => privatePaths(homes, one)))];
  const chosen = [...readable, ...extra];
  const secrets = known.filter(
    (path) => chosen.length === 0 || ![path, realPath(path)].some((one) => chosen.includes(one)),
  );

  const folder = realPath(request.folder);
  const isRedirected = request.wasReal && folder !== request.folder;
  const project =
    !isRedirected && isGrantable(folder) && !secrets.some((path) => isWithin(folder, path)) ? folder : undefined;
  const gitDirectory = project && gitDirectoryOf(project)?.directory;
  // One set for each project, so that no conversation can plant a package for another.
  const caches = join(realPath(request.cachesFolder), createHash("sha256").update(folder).digest("hex").slice(0, 16));
  const writable = [
    ...(project ? [project] : []),
    ...(gitDirectory && isGrantable(gitDirectory) ? [gitDirectory] : []),
    ...extra.map(realPath),
  ];
  // A private path in a writable folder was not writable before, and being opened to read does not make it so.
  const isWritable = (path: string): boolean =>
    writable.some(
      (root) => isWithin(path, root) && !known.some((secret) => isWithin(path, secret) && !isWithin(root, secret)),
    );
  return {
    network,
    homes,
    project,
    caches,
    writable: [...new Set([...writable, caches])],
    readable: [...new Set(readable.map(realPath))].filter((path) => !isWritable(path) || entryAt(path)?.isSocket()),
    hidden: [...new Set([...secrets, ...own])],
    secrets: [...new Set([...known, ...own])],
    opened: [...new Set([...(project ? [project] : []), ...extra.map(realPath)])],
    warnings: [
      ...[...request.readablePaths, ...request.writablePaths]
        .filter((path) => !isGrantable(realPath(path)))
        .map((path) => `${path} was not opened to the sandbox: it is missing, too broad, or Tandem's own.`),
      ...secrets
        .filter((path) => project && isWithin(path, project) && entryAt(path))
        .map(
          (path) =>
            `${path} is private and looks empty in the sandbox, so git there sees it as changed. Do not commit that.`,
        ),
    ],
  };
}

function describeLocked(directories: string[]): string[] {
  if (directories.length === 0) return [];
  const [are, their] = directories.length > 1 ? ["are", "their"] : ["is", "its"];
  return [
    `${nameFirstFew(directories)} ${are} read-only in the sandbox, because ${their} hooks or config are a symlink. With core.hooksPath instead, commits work.`,
  ];
}

export async function planPolicy(request: SandboxRequest, limits?: SurveyLimits): Promise<Policy> {
  const base = planBasePolicy(request);
  const survey = await surveyRepositories(base.opened, withHostPath(request.env, base.writable), limits);
  const isWritable = ({ path }: { path: string }): boolean => base.writable.some((root) => isWithin(path, root));
  const guarded = survey.guarded.filter(isWritable);
  // Root's search gets into other users' folders. Its sandbox cannot, not even to set a guard.
  const closed = new Set(
    process.getuid?.() === 0
      ? [...new Set(guarded.flatMap(({ path }) => ancestorsOf(path)))].filter((folder) => !isEnterable(folder))
      : [],
  );
  const covering = new Set([...closed, ...guarded.map(({ path }) => path)]);
  // A config file that cannot be read may point anywhere, wherever it lies itself.
  const matters = (gap: Gap): boolean =>
    gap.cause === "config" || (isWritable(gap) && !ancestorsOf(gap.path).some((folder) => covering.has(folder)));
  const locked = guarded.filter(({ path, missing }) => !missing && isGitDirectory(path)).map(({ path }) => path);
  return {
    ...base,
    guarded: guarded.filter(({ path }) => !ancestorsOf(path).some((folder) => closed.has(folder))),
    gaps: survey.gaps.filter(matters),
    warnings: [...base.warnings, ...describeLocked(locked)],
  };
}
