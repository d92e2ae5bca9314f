import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { PROCESS_COMMANDS_PROGRAM } from "../../common/own-files.ts";
import { shellQuoted } from "../../common/text.ts";
import type { Launch, PlatformSandbox } from "../platform.ts";
import type { Policy } from "../policy/policy.ts";
import { settingsWithoutSecrets } from "../policy/stripped-settings.ts";
import { ProcessDesk } from "./process-desk.ts";
import { seatbeltProfile } from "./profile.ts";
import type { MacSystem } from "./seatbelt.ts";
import type { MacFolders } from "./temporary-folders.ts";

const PROCESS_COMMANDS = ["ps", "pgrep", "pkill", "killall", "kill"];
/** The terminal has no name until the process is on it. */
const LAUNCH_SCRIPT = 'own=$(/usr/bin/tty) || own=/dev/null; exec "$0" -D TTY="$own" -p "$@"';

const UNTESTED =
  'The macOS sandbox has not been tested on a Mac, beyond the probe that it has just passed. "tandem doctor --self-test" tries it in full.';
const NO_LOOPBACK =
  "macOS cannot give a sandbox a network of its own, so with Network Isolation on no program in it can listen on a port or reach one, even on localhost.";

/** For the tools that on macOS follow neither TMPDIR nor XDG_CACHE_HOME. */
function variablesFor({ caches }: Policy, { name, temporary }: MacFolders): Record<string, string> {
  return {
    TMPDIR: temporary,
    // zsh's here-documents.
    TMPPREFIX: join(temporary, "zsh"),
    // Moves the user's folders under /var/folders one level down, for mktemp, Foundation and Java.
    DIRHELPER_USER_DIR_SUFFIX: name,
    // The user's own would tell the git and clang outside which programs to run.
    xcrun_db: join(temporary, "xcrun_db"),
    CLANG_MODULE_CACHE_PATH: join(caches, "clang"),
    SWIFTPM_MODULECACHE_OVERRIDE: join(caches, "clang"),
    // node-gyp's headers. Its older versions know only the first name, which npm means to drop.
    npm_config_devdir: join(caches, "node-gyp"),
    npm_package_config_node_gyp_devdir: join(caches, "node-gyp"),
    electron_config_cache: join(caches, "electron"),
    DENO_DIR: join(caches, "deno"),
    POETRY_CACHE_DIR: join(caches, "poetry"),
    COMPOSER_CACHE_DIR: join(caches, "composer"),
    // cargo's own git checks certificates through the keychain's service.
    CARGO_NET_GIT_FETCH_WITH_CLI: "true",
  };
}

/** No file can be shown in place of another, so npm is told where to look. */
function provideNpmSettings(policy: Policy, folder: string): Record<string, string> {
  const [, text] = [...settingsWithoutSecrets(policy)].find(([path]) => path.endsWith("/.npmrc")) ?? [];
  if (text === undefined) return {};
  writeFileSync(join(folder, "npmrc"), text);
  return { NPM_CONFIG_USERCONFIG: join(folder, "npmrc") };
}

function provideProcessCommands(folder: string, socket: string): void {
  mkdirSync(folder, { recursive: true });
  const start = [process.execPath, fileURLToPath(PROCESS_COMMANDS_PROGRAM), socket].map(shellQuoted).join(" ");
  for (const name of PROCESS_COMMANDS)
    writeFileSync(join(folder, name), `#!/bin/sh\nunset NODE_OPTIONS\nexec ${start} ${name} "$@"\n`, { mode: 0o755 });
}

/** The shells of one conversation under Seatbelt. */
export class MacSandbox implements PlatformSandbox {
  readonly caveat = UNTESTED;
  readonly variables: Record<string, string>;
  readonly programsFolder: string;
  private readonly socket: string;
  private desk: ProcessDesk | undefined;

  constructor(
    private readonly system: MacSystem,
    private readonly policy: Policy,
    private readonly folders: MacFolders,
    private readonly sharedPrefixes: string[],
  ) {
    const { provided } = folders;
    this.socket = join(provided, "processes");
    this.programsFolder = join(provided, "bin");
    provideProcessCommands(this.programsFolder, this.socket);
    this.variables = { ...variablesFor(policy, folders), ...provideNpmSettings(policy, provided) };
  }

  wrap(launch: Launch, mailbox: string, remark?: (sentence: string) => void): Launch {
    if (!this.policy.network) remark?.(NO_LOOPBACK);
    const { temporary, perUser, provided } = this.folders;
    const places = { temporary: [temporary, ...perUser], provided, sharedPrefixes: this.sharedPrefixes, mailbox };
    const command = [this.system.sandboxExec, seatbeltProfile(this.policy, places), launch.program, ...launch.args];
    return { ...launch, program: "/bin/sh", args: ["-c", LAUNCH_SCRIPT, ...command] };
  }

  /** A running sandbox cannot be entered. This one has the same profile and folders. */
  join(launch: Launch, mailbox: string): Launch {
    return this.wrap(launch, mailbox);
  }

  shareProcesses(pids: () => number[]): void {
    this.desk = new ProcessDesk(this.socket, this.system.ps, pids);
  }

  // A rule names a path and not a file, so every guard holds from the start, and none can fall off.

  async finishGuards(): Promise<void> {}

  async renewGuards(): Promise<boolean> {
    return true;
  }

  release(): void {
    this.desk?.close();
  }
}
