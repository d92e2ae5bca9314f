import { execFile } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { Access } from "../../access/access.ts";
import { ACTOR_PROGRAM } from "../../common/own-files.ts";
import { Dock, type DockOptions } from "../../dock/dock.ts";
import type { Approval } from "../../protocol/conversations.ts";
import type { CommandResult } from "../../protocol/results.ts";
import { SETTING_FIELDS, SETTING_KEYS, type Settings } from "../../protocol/settings.ts";
import { removeFolder } from "../../sandbox/sandbox.ts";
import { makeRunFolder, type Paths } from "../../store/paths.ts";
import { callTool } from "../../tools/toolbox.ts";

/** What programs need in order to start. Nothing else of the person's environment gets in, so none can get out. */
const KEPT_VARIABLE =
  /^(?:PATH|LANG|LC_\w+|LOCALE_ARCHIVE|LD_LIBRARY_PATH|TMPDIR|DEVELOPER_DIR|DOTNET_ROOT|TE?MP|PATHEXT|ComSpec|System(?:Root|Drive)|windir|Program(?:Data|Files.*)|PSModulePath)$/i;

const START_UP_FILES = {
  // Without one, zsh starts its guide for new users.
  ".zshrc": "",
  // Ubuntu's would stop to ask about the rights on its folders.
  ".zshenv": "skip_global_compinit=1\n",
  // Without this folder, fish starts a detached job that reads every manual page.
  ".local/share/fish/generated_completions/.keep": "",
  ".cache/fish/generated_completions/.keep": "",
  // Windows gives no path for a folder of the user's that does not exist.
  "AppData/Roaming/.keep": "",
  "AppData/Local/.keep": "",
};

/** What is under test. A test of the self-test passes in another system. */
export interface Machine extends Pick<DockOptions, "sandboxSystem" | "platform"> {
  system: NodeJS.Platform;
  paths: Paths;
  env: NodeJS.ProcessEnv;
}

/** A dock and its door as the app has them, in a temporary home, with the self-test as both agent and person. */
export class Stage {
  readonly home = realpathSync.native(mkdtempSync(join(tmpdir(), "tandem-self-")));
  readonly workplace = { id: "self-test", folder: join(this.home, "project") };
  readonly runFolder: string;
  readonly env: NodeJS.ProcessEnv;
  readonly settings: Settings;
  readonly dock: Dock;
  readonly access: Access;
  /** Every card so far. */
  readonly cards: Approval[] = [];
  /** The person's answer to a card. */
  approves = true;
  /** Aborts when the check in progress is out of time. */
  signal = AbortSignal.abort();

  constructor(
    readonly machine: Machine,
    settings: Partial<Settings>,
  ) {
    const { home } = this;
    for (const [name, text] of Object.entries(START_UP_FILES)) this.write(`../${name}`, text);
    this.write("actor.mjs", readFileSync(ACTOR_PROGRAM, "utf8"));
    this.env = {
      ...Object.fromEntries(Object.entries(machine.env).filter(([name]) => KEPT_VARIABLE.test(name))),
      HOME: home,
      USERPROFILE: home,
      SHELL: settings["codeExecution.shell"],
      // In a variable, it needs no shell's quoting.
      TRIAL_NODE: process.execPath,
      OPENAI_API_KEY: "decoy",
      POWERSHELL_TELEMETRY_OPTOUT: "1",
      POWERSHELL_UPDATECHECK: "Off",
    };
    const initial = Object.fromEntries(SETTING_KEYS.map((key) => [key, SETTING_FIELDS[key].initial])) as Settings;
    // A mask would hide a decoy that got out.
    this.settings = { ...initial, "terminal.maskSecrets": false, ...settings };
    const runFolder = makeRunFolder(machine.paths.run);
    this.runFolder = runFolder;
    const places = { runFolder, ownFolders: machine.paths.ownFolders, cachesFolder: join(runFolder, "caches") };
    this.dock = new Dock({ ...machine, settings: { values: this.settings }, env: this.env, places });
    this.access = new Access(this.dock, { hasWindow: true });
    this.access.approvals.on("change", () => queueMicrotask(() => this.answerCards()));
  }

  /** Paths are from the project. */
  path(name: string): string {
    return join(this.workplace.folder, name);
  }

  has(name: string): boolean {
    return existsSync(this.path(name));
  }

  write(name: string, text: string, mode?: number): void {
    mkdirSync(dirname(this.path(name)), { recursive: true });
    writeFileSync(this.path(name), text, { mode });
  }

  /** As a model calls it. */
  async call<Result = CommandResult>(tool: string, input: object): Promise<Result> {
    const caller = { conversation: this.workplace, itemId: tool, signal: this.signal };
    return (await callTool(tool, input, this.access, caller)).result as Result;
  }

  /** Runs a script in the project with no terminal or sandbox, to show what a command does when nothing is in its way. */
  runOutside(script: string): Promise<{ exit_code: number; output: string }> {
    const options = { cwd: this.workplace.folder, env: this.env, signal: this.signal };
    return new Promise((resolve) => {
      execFile("/bin/sh", ["-c", script], options, (error, output) => resolve({ exit_code: error ? 1 : 0, output }));
    });
  }

  async close(): Promise<void> {
    this.access.dispose();
    await this.dock.close();
    await Promise.all([this.home, this.runFolder].map(removeFolder));
  }

  private answerCards(): void {
    for (const card of this.access.approvals.all.filter(({ isHeld }) => !isHeld)) {
      this.cards.push(card);
      this.access.approvals.answer(card.id, this.approves);
    }
  }
}
