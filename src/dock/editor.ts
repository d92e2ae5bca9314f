import { stat } from "node:fs/promises";
import { homedir } from "node:os";
import { basename, dirname, isAbsolute } from "node:path";
import spawn from "cross-spawn";
import which from "which";
import { Problem } from "../common/problem.ts";
import { wordsOfRule } from "../common/shell-words.ts";
import type { TerminalSize } from "../protocol/terminals.ts";
import { realPath } from "../sandbox/sandbox.ts";
import type { Workplace } from "./agent-shells/agent-shells.ts";
import type { Dock } from "./dock.ts";
import { absoluteFolder } from "./folders.ts";
import { type EditorKind, GRAPHICAL_EDITORS, kindOf, runsFiles, UNKNOWN_EDITOR } from "./known-editors.ts";

type Environment = Record<string, string>;

/** An editor that has not failed by then has started. */
const START_MS = 1500;
const SET_IT = "Set “Editor Command” in Settings, for example to code, zed or vim.";

interface Editor {
  program: string;
  /** The person's own. */
  options: string[];
  kind: EditorKind | undefined;
}

interface Surroundings {
  /** Its PATH leads to no folder that an agent can write. */
  env: Environment;
  isOutOfAgentsReach(program: string): boolean;
}

function locate(name: string, env: Environment): Promise<string | null> {
  return which(/[/\\]/.test(name) ? absoluteFolder(name) : name, { path: env.PATH ?? env.Path, nothrow: true });
}

/** The editor that a command names, or why it cannot be used. No shell reads the command. */
async function editorFor(command: string, { env, isOutOfAgentsReach }: Surroundings): Promise<Editor | string> {
  // A path may have spaces, and no quotes.
  const words = (await locate(command, env)) ? [command] : wordsOfRule(command.replace(/^~\//, "./"));
  const [name, ...options] = words ?? [];
  if (!name) return `“${command}” is not a program with plain options.`;
  const program = await locate(name, env);
  if (!program) return `The editor ${name} does not exist or cannot be run.`;
  const places = [program, realPath(program)];
  if (!places.every(isOutOfAgentsReach)) return `The editor ${name} lies where an agent can write, so it is not run.`;
  const kind = places.map(kindOf).find(Boolean);
  // An editor may be a link to a program of many names, as vi is to busybox.
  if (!kind && [...places, ...options].some(runsFiles))
    return `“${command}” could run the file, so it is not used as an editor.`;
  return { program, options, kind };
}

function hasDisplay(env: Environment): boolean {
  return process.platform !== "linux" || Boolean(env.DISPLAY || env.WAYLAND_DISPLAY || env.WSL_DISTRO_NAME);
}

/** Only the setting can name a program that Tandem does not know as an editor. */
async function chooseEditor(configured: string, around: Surroundings): Promise<Editor> {
  if (configured) {
    const editor = await editorFor(configured, around);
    if (typeof editor === "string") throw new Problem(`${editor} ${SET_IT}`);
    return editor;
  }
  const { env } = around;
  for (const command of [env.VISUAL, ...GRAPHICAL_EDITORS, env.EDITOR]) {
    const editor = command && (await editorFor(command, around));
    if (typeof editor === "object" && editor.kind && (!editor.kind.isGraphical || hasDisplay(env))) return editor;
  }
  throw new Problem(`No editor was found. ${SET_IT}`);
}

/** It is the person's, and outlives Tandem. */
function startGraphical(program: string, args: string[], env: Environment): Promise<null> {
  return new Promise((resolve, reject) => {
    const fail = (why: string): void => reject(new Problem(`The editor ${program} ${why}. ${SET_IT}`));
    spawn(program, args, { cwd: homedir(), env, detached: true, stdio: "ignore", windowsHide: true })
      .on("error", ({ message }) => fail(`could not be started: ${message}`))
      .on("exit", (code, signal) => (code === 0 ? resolve(null) : fail(`ended with ${signal ?? `status ${code}`}`)))
      .unref();
    setTimeout(resolve, START_MS, null).unref();
  });
}

export interface FileToEdit {
  path: string;
  line?: number;
  /** For a terminal editor's tab. */
  size?: TerminalSize;
}

/** Opens a file in the person's editor. Resolves to its tab if it needs a terminal. No agent reaches this. */
export async function openInEditor(
  { shells, settings, tabs }: Dock,
  workplace: Workplace,
  { path, line, size }: FileToEdit,
): Promise<{ terminalId: string } | null> {
  if (!isAbsolute(path)) throw new Problem(`${path} is not an absolute path.`);
  const entry = await stat(path).catch(() => undefined);
  // An editor would take a folder for a project, and act on the settings in it.
  if (!entry?.isFile()) throw new Problem(`${path} ${entry ? "is not a regular file" : "does not exist"}.`);

  const env = shells.hostEnvironment(workplace, await shells.environment());
  const isOutOfAgentsReach = (program: string): boolean =>
    shells.hostEnvironment(workplace, { ...env, PATH: dirname(program) }).PATH === dirname(program);
  const editor = await chooseEditor(settings.values["editor.command"], { env, isOutOfAgentsReach });
  const { program, options, kind = UNKNOWN_EDITOR } = editor;
  // cmd.exe reads a batch file's arguments a second time.
  if (/\.(?:cmd|bat)$/i.test(program) && /[%!^&|<>"]/.test(path))
    throw new Problem(`${program} is a batch file, which would take part of this file's name for a command.`);
  const args = [...options, ...kind.argumentsFor(path, line)];
  if (kind.isGraphical) return startGraphical(program, args, env);

  // Not in the project, from which some editors load a start-up file.
  const launch = { program, args, cwd: homedir(), env };
  // Not named after the file: agents see an unshared tab's name.
  const opened = tabs.openProgram(basename(program), launch, size);
  const terminal = tabs.find(opened.terminalId);
  terminal?.once("exit", () => {
    const { activity } = terminal;
    // After a failure the tab stays, with what the editor said.
    if (activity.kind === "exited" && activity.code === 0) tabs.close(terminal.id, true);
  });
  return opened;
}
