import { basename } from "node:path";
import { cut } from "../common/cut.ts";
import { isInteractiveShell, shellName } from "../terminal/integration/dialects.ts";
import { type ProcessInfo, processTree, readProcLink } from "../terminal/process/processes.ts";
import type { Terminal } from "../terminal/terminal.ts";
import { folderName } from "./folders.ts";

const PROGRAM_CHARS = 30;

function isRunning({ activity }: Terminal): boolean {
  return activity.kind === "running" || activity.kind === "unknown";
}

function runningProcess(terminal: Terminal): ProcessInfo | undefined {
  return isRunning(terminal) || terminal.layer.host !== null ? terminal.foreground.process : undefined;
}

/** At the prompt of a shell that sends no marks: dash, or the bash of an `exec bash`. */
function isAtUnmarkedPrompt({ activity, foreground, layer }: Terminal): boolean {
  if (!foreground.isShell || layer.host !== null) return false;
  if (activity.kind !== "running") return activity.kind === "unknown" || activity.kind === "starting";
  return foreground.usurper !== undefined && isInteractiveShell(foreground.process ?? { name: "", argv: [] });
}

/** A program in the background, or suspended, behind the prompt of the terminal's shell or of one nested in it. */
function jobOf({ foreground }: Terminal): ProcessInfo | undefined {
  const everyProcess = foreground.everyProcess;
  const shell = everyProcess.find(({ pid }) => pid === foreground.shellPid) ?? everyProcess[0];
  if (!shell) return undefined;
  return everyProcess.slice(everyProcess.indexOf(shell)).find(
    (one) =>
      one.session === shell.session &&
      one.group !== shell.group &&
      one.group !== shell.foregroundGroup &&
      // One that has ended, and has yet to be collected, has no arguments.
      one.argv.length > 0 &&
      !(isInteractiveShell(one) && processTree(one.pid).some(({ group }) => group === shell.foregroundGroup)),
  );
}

/** A program that closing the terminal would end. Where the platform cannot tell, there is one. */
export function occupantOf(terminal: Terminal): string | undefined {
  const isBusy = (isRunning(terminal) || terminal.activity.kind === "starting") && !isAtUnmarkedPrompt(terminal);
  return isBusy ? programOf(terminal) : jobOf(terminal)?.name;
}

export function isOccupied(terminal: Terminal): boolean {
  return occupantOf(terminal) !== undefined;
}

/** Where the foreground program is, as after `cd web && npm start`. */
function programFolderOf(terminal: Terminal): string {
  const pid = isRunning(terminal) && terminal.layer.host === null ? terminal.foreground.process?.pid : undefined;
  return (pid && readProcLink(pid, "cwd")) || terminal.session.cwd;
}

/** The shell's folder. One without marks shows it only through the system. */
export function folderOf(terminal: Terminal): string {
  const { kind } = terminal.activity;
  const isUnmarked = kind === "unknown" || (kind === "running" && isAtUnmarkedPrompt(terminal));
  return isUnmarked ? programFolderOf(terminal) : terminal.session.cwd;
}

/** The folder on this machine. Where ssh has led is part of what an unshared tab keeps to itself. */
export function discreetFolderOf(terminal: Terminal): string {
  return terminal.layer.host === null ? folderOf(terminal) : terminal.nesting.own.session.cwd;
}

/** Another machine's processes cannot be seen, so there the command's first word stands in. */
export function programOf(terminal: Terminal): string {
  const { layer, activity, nesting, options } = terminal;
  const shell = (layer !== nesting.own && layer.kind) || shellName(options.shell.program);
  if (layer.host === null) return runningProcess(terminal)?.name ?? shell;
  const word = activity.kind === "running" && activity.command.split(/\s+/).find((one) => !one.includes("="));
  return word ? cut(basename(word), PROGRAM_CHARS) : shell;
}

/** Such as "cargo — api". */
export function labelOf(terminal: Terminal, program = programOf(terminal), folder = programFolderOf(terminal)): string {
  return `${terminal.name ?? program} — ${folderName(folder)}`;
}

/** The label for an agent, which has no tab to see the host on. */
export function fullLabelOf(terminal: Terminal): string {
  const { host } = terminal.layer;
  return host === null ? labelOf(terminal) : `${labelOf(terminal)} on ${host}`;
}

/** The label, by the program's file. A process can name itself, and some (npm, for one) put their arguments in the name. */
export function discreetLabelOf(terminal: Terminal): string {
  const running = runningProcess(terminal);
  const file = basename((running && readProcLink(running.pid, "exe")) ?? shellName(terminal.options.shell.program));
  return labelOf(terminal, running && file.startsWith(running.name) ? running.name : file, discreetFolderOf(terminal));
}
