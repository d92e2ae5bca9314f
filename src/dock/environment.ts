import { delimiter } from "node:path";

const FROM_NPM = /^(npm_.*|INIT_CWD|NODE|COLOR)$/;
const NPM_PATH_ENTRY = /node_modules[/\\]\.bin$|node-gyp-bin$/;

/** The host's environment as the person had it. `npm start` adds variables that break nvm and misdirect npm. */
export function shellEnvironment(source: NodeJS.ProcessEnv): Record<string, string> {
  const startedByNpm = source.npm_lifecycle_event !== undefined;
  const env: Record<string, string> = {};
  for (const [name, value] of Object.entries(source)) {
    if (value !== undefined && !(startedByNpm && FROM_NPM.test(name))) env[name] = value;
  }
  // On Windows it is usually "Path".
  const pathName = "PATH" in env ? "PATH" : "Path";
  const path = env[pathName];
  if (startedByNpm && path) {
    // npm's entries end with its node-gyp-bin. A node_modules/.bin after that is the person's own, as from direnv.
    const entries = path.split(delimiter);
    const last = entries.findLastIndex((entry) => entry.endsWith("node-gyp-bin"));
    env[pathName] = entries
      .filter((entry, index) => (last >= 0 && index > last) || !NPM_PATH_ENTRY.test(entry))
      .join(delimiter);
  }
  // The emulator speaks UTF-8 only. Without a locale the line editor would mangle it.
  if (!env.LANG && !env.LC_ALL && !env.LC_CTYPE) env.LANG = process.platform === "darwin" ? "en_US.UTF-8" : "C.UTF-8";
  return env;
}
