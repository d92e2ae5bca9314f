import { isAbsolute } from "node:path";
import { isWithin, realPath } from "./paths.ts";

/** Never the person's PATH, which may lead into the project. */
export const SYSTEM_PATH = "/usr/bin:/bin:/run/current-system/sw/bin";

type Environment = Record<string, string>;

/**
 * The environment for a program that Tandem itself runs outside the sandbox, such as git. Its PATH has no folder where
 * an agent could have left a program of that name: none in `writable`, nor in an environment that belongs to a project.
 */
export function withHostPath(env: Environment, writable: string[] = []): Environment {
  if (process.platform === "win32" || env.PATH === undefined) return env;
  // No sandbox writes a folder that holds one of these.
  const fixed = [env.HOME ?? "/", "/usr"].map(realPath);
  const roots = [...writable, env.VIRTUAL_ENV ?? "", env.DIRENV_DIR?.replace(/^-/, "") ?? ""]
    .filter((root) => isAbsolute(root))
    .flatMap((root) => [root, realPath(root)])
    .filter((root) => !fixed.some((place) => isWithin(place, root)));
  const isSafe = (entry: string): boolean =>
    isAbsolute(entry) &&
    !/\/node_modules\/\.bin\/?$/.test(entry) &&
    ![entry, realPath(entry)].some((place) => roots.some((root) => isWithin(place, root)));
  // An empty PATH would mean the current folder.
  return { ...env, PATH: env.PATH.split(":").filter(isSafe).join(":") || SYSTEM_PATH };
}
