import { cut } from "../common/cut.ts";
import { Problem } from "../common/problem.ts";
import { dialectOf, type Obstacle, type Terminal } from "../terminal/terminal.ts";
import { type Finding, fault, note, ok, type Patient } from "./finding.ts";
import { type Trial, tryCommand, withTrial } from "./trial.ts";

const SUPPORTED = "bash 5.1 or newer, zsh or fish";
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

async function checkPersonShell({ dock, workplace }: Trial, signal: AbortSignal): Promise<Finding> {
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

async function checkAgentShell({ dock, workplace }: Trial, signal: AbortSignal): Promise<Finding> {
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

export function checkShells(patient: Patient): Promise<Finding[]> {
  const { signal, settings } = patient;
  const disabled = note("Code execution is off, so the agent runs nothing.", "Set codeExecution.enabled to true.");
  // Without the sandbox, so that a fault of that is not taken for one of the shell.
  return withTrial(patient, { "codeExecution.sandbox": false }, (trial) =>
    Promise.all([
      checkPersonShell(trial, signal).catch(unstarted("terminal.shell")),
      settings.values["codeExecution.enabled"]
        ? checkAgentShell(trial, signal).catch(unstarted("codeExecution.shell"))
        : disabled,
    ]),
  );
}
