import { Problem } from "../../common/problem.ts";
import { MAX_COMMAND_BYTES } from "../../protocol/limits.ts";
import type { Obstacle, Terminal } from "../../terminal/terminal.ts";
import { objectToLine } from "./shared-tabs.ts";

const CLOSED = "That terminal has been closed.";

function faultOfText(text: string): string | undefined {
  const objection = objectToLine(text);
  if (objection?.kind === "unseen-character")
    return `The command has a control or invisible character, ${objection.character}.`;
  if (objection) return "The command has more than one line.";
  if (Buffer.byteLength(text) <= MAX_COMMAND_BYTES) return undefined;
  return `The command is longer than ${MAX_COMMAND_BYTES.toLocaleString("en")} bytes.`;
}

function describe(obstacle: Obstacle): string {
  switch (obstacle.kind) {
    case "typing":
    case "withdrawn":
      return "There is already text at the prompt.";
    case "hidden-input":
      return "The terminal is waiting for a password.";
    case "agent-command":
      return "The agent's command is running in the terminal.";
    case "person-program":
    case "replaced":
      return `The terminal is running ${obstacle.program ?? "a program"}.`;
    case "starting":
      return "The shell is still starting.";
    case "no-integration":
      return "This shell has no integration, so Tandem cannot tell whether its prompt is empty.";
    case "no-editor":
    case "stuck-gate":
      return "The shell's line editor did not take it.";
    case "exited":
      return "The shell has ended.";
  }
}

/**
 * Leaves a reply's command at an empty prompt, for the person to run. It is their click and needs no sharing, but the
 * text is a model's, so the line has to show all that it would do.
 */
export async function putAtPrompt(terminal: Terminal | undefined, text: string): Promise<void> {
  const fault = faultOfText(text);
  if (fault || !terminal) throw new Problem(fault ?? CLOSED);
  const obstacle = await terminal.putAtPrompt(text);
  if (obstacle) throw new Problem(describe(obstacle));
}
