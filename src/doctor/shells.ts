import { mkdirSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Problem } from "../common/problem.ts";
import { cut } from "../common/text.ts";
import { waitFor } from "../common/waiting.ts";
import { Dock } from "../dock/dock.ts";
import type { Settings } from "../protocol/settings.ts";
import { makeRunFolder } from "../store/paths.ts";
import { dialectOf, type Obstacle, type Terminal } from "../terminal/terminal.ts";
import { type CheckDeps, type Finding, fault, note, ok } from "./finding.ts";

const COMMAND_TIMEOUT_MS = 15_000;

export interface TrialDock {
  dock: Dock;
  /** A conversation in an empty project folder. */
  workplace: { id: string; folder: string };
  /** One of Tandem's own folders. */
  runFolder: string;
}

/** Lends a real dock with the person's settings and start-up files, and removes all that it made. */
export async function withTrialDock<T>(
  { paths, settings, env }: CheckDeps,
  overrides: Partial<Settings>,
  work: (trial: TrialDock) => Promise<T>,
): Promise<T> {
  const runFolder = makeRunFolder(paths.run);
  const root = realpathSync(mkdtempSync(join(tmpdir(), "tandem-doctor-")));
  const folder = join(root, "project");
  mkdirSync(folder);
  const dock = new Dock({
    settings: { values: { ...settings.values, ...overrides } },
    env,
    places: { runFolder, ownFolders: paths.ownFolders, cachesFolder: join(runFolder, "caches") },
  });
  try {
    return await work({ dock, workplace: { id: "doctor", folder }, runFolder });
  } finally {
    await dock.close();
    for (const made of [root, runFolder]) rmSync(made, { recursive: true, force: true });
  }
}

/** Runs a command as the agent's are run. Resolves to its exit code, or to what was in the way. */
export async function tryCommand(terminal: Terminal, text: string, signal: AbortSignal): Promise<number | Obstacle> {
  const command = await terminal.run(text, { signal });
  if ("kind" in command) return command;
  const exitCode = await waitFor(terminal, () => command.exitCode ?? undefined, {
    timeoutMs: COMMAND_TIMEOUT_MS,
    signal,
  });
  return exitCode ?? { kind: "agent-command", text };
}

const SUPPORTED = "bash 5.1 or newer, zsh, fish or PowerShell";
/** Neither success nor a shell's own failure, so it can only have come from the command. */
const TRIAL_EXIT_CODE = 42;
const SHOWN_CHARS = 200;

function causeAndRemedy(obstacle: Obstacle): [string, string] {
  switch (obstacle.kind) {
    case "exited":
      return ["ends as soon as it starts", 'Look for an "exit" or an error in its start-up files.'];
    case "starting":
    case "hidden-input":
      return [
        "does not reach its prompt: a start-up file waits for input, hangs or starts another program",
        'Have the file skip that step when TERM_PROGRAM is "Tandem".',
      ];
    case "no-integration":
      return ["has no integration", `Use ${SUPPORTED}, with line editing on.`];
    default:
      return [
        "starts, but its integration does not answer",
        "Look in its start-up files for what replaces the shell, its key bindings or its prompt hooks.",
      ];
  }
}

export function shellFault(subject: string, terminal: Terminal, obstacle: Obstacle): Finding {
  const [cause, remedy] = causeAndRemedy(obstacle);
  const lastLine = cut(terminal.lines().at(-1) ?? "", SHOWN_CHARS);
  const shown = lastLine ? ` Its last line is "${lastLine}".` : "";
  return fault(`${subject}, ${terminal.spec.program}, ${cause}.${shown}`, remedy);
}

async function checkPersonShell({ dock, workplace }: TrialDock, signal: AbortSignal): Promise<Finding> {
  dock.tabs.open(workplace.folder);
  const [terminal] = dock.tabs.all as [Terminal];
  const problem = dock.tabs.problemOf(terminal);
  if (problem) throw new Problem(problem);
  const { program } = terminal.spec;
  if (!dialectOf(program)) {
    return note(
      `Your shell, ${program}, has no integration, so an agent cannot run commands in your tabs.`,
      `For that, set terminal.shell to ${SUPPORTED}.`,
    );
  }
  // The line editor is asked and answers, and then nothing is typed: a command would end up in the person's history.
  const outcome = await terminal.run("true", { signal, stillWanted: () => false });
  return "kind" in outcome && outcome.kind !== "withdrawn"
    ? shellFault("Your shell", terminal, outcome)
    : ok(`Your shell, ${program}, starts, and its integration answers.`);
}

async function checkAgentShell({ dock, workplace }: TrialDock, signal: AbortSignal): Promise<Finding> {
  const { terminal } = await dock.shells.ensure(workplace);
  const outcome = await tryCommand(terminal, `sh -c 'exit ${TRIAL_EXIT_CODE}'`, signal);
  const subject = `The agent's shell, ${terminal.spec.program},`;
  if (typeof outcome !== "number") return shellFault("The agent's shell", terminal, outcome);
  return outcome === TRIAL_EXIT_CODE
    ? ok(`${subject} runs a command and reports its exit code.`)
    : fault(
        `${subject} reported exit code ${outcome} for a command that exits with ${TRIAL_EXIT_CODE}.`,
        "Check the PATH and the prompt hooks that its start-up files set.",
      );
}

function unstarted(key: string): (error: unknown) => Finding {
  return (error) => {
    if (!(error instanceof Problem)) throw error;
    return fault(error.message, `Install that shell, or set ${key} in settings.json to one that is installed.`);
  };
}

export function checkShells(deps: CheckDeps): Promise<Finding[]> {
  const { signal, settings } = deps;
  const disabled = note("Code execution is off, so the agent runs nothing.", "Set codeExecution.enabled to true.");
  // Without the sandbox, so that a fault of that is not taken for one of the shell.
  return withTrialDock(deps, { "codeExecution.sandbox": false }, (trial) =>
    Promise.all([
      checkPersonShell(trial, signal).catch(unstarted("terminal.shell")),
      settings.values["codeExecution.enabled"]
        ? checkAgentShell(trial, signal).catch(unstarted("codeExecution.shell"))
        : disabled,
    ]),
  );
}
