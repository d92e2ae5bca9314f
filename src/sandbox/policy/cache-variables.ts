import { join } from "node:path";
import { entryAt, isWithin, realPath } from "../paths.ts";
import type { BasePolicy } from "./policy.ts";

/** For a system with no overlays, and a folder that has none. */
const CACHES: [variable: string, inHome: string, inCaches: string][] = [
  ["npm_config_cache", ".npm", "npm"],
  ["PIP_CACHE_DIR", ".cache/pip", "pip"],
  ["CARGO_HOME", ".cargo", "cargo"],
  ["GOPATH", "go", "go"],
  ["GOMODCACHE", "go/pkg/mod", "go/pkg/mod"],
  ["GOCACHE", ".cache/go-build", "go-build"],
  ["YARN_GLOBAL_FOLDER", ".yarn/berry", "yarn"],
  ["XDG_CACHE_HOME", ".cache", "xdg"],
];

export function usualCacheFolders(home: string): string[] {
  return CACHES.map(([, inHome]) => join(home, inHome));
}

/** Points at the private caches those package managers whose own folders are not among the `layered`. */
export function cacheVariables(
  { caches, homes }: BasePolicy,
  env: Record<string, string>,
  layered: string[] = [],
): Record<string, string> {
  const home = homes[0] ?? "/";
  const variables = Object.fromEntries(
    CACHES.flatMap(([variable, inHome, inCaches]) => {
      const usual = realPath(env[variable] || join(home, inHome));
      return layered.some((folder) => isWithin(usual, folder)) ? [] : [[variable, join(caches, inCaches)]];
    }),
  );
  const browsers = env.PLAYWRIGHT_BROWSERS_PATH ?? join(home, ".cache", "ms-playwright");
  return { ...variables, ...(variables.XDG_CACHE_HOME && entryAt(browsers) && { PLAYWRIGHT_BROWSERS_PATH: browsers }) };
}
