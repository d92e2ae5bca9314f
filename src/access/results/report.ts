import type { CommandResult } from "../../protocol/results.ts";
import type { AgentCommand } from "../../terminal/command/command.ts";
import { AGENT_TERMINAL } from "../caller.ts";
import type { Masker } from "../masking/masker.ts";
import type { Target } from "../targets.ts";
import { takeNews } from "./excerpts.ts";
import { HIDDEN_INPUT, wordReplacedShell } from "./refusals.ts";
import { explainBlock } from "./sandbox-hints.ts";

/** Why a wait ended. Undefined if it ran out. */
export type Reason = "ended" | "blocked" | "found" | "too-slow" | undefined;

const ENDED_BEFORE = "That command had already ended, as you were told. There is nothing to wait for.";
const OUTPUT_WITHHELD = `Its output is held back while the ${HIDDEN_INPUT} of the person's; terminal_wait gives it afterwards.`;

function describeEnd(target: Target, command: AgentCommand): string | undefined {
  if (command.unfinished)
    return "The command was incomplete (an open quote, bracket, block or here-document), so it was cancelled.";
  if (!command.endedShell)
    return command.interruptedBy && "The person stopped the turn, which interrupted the command.";
  if (target.id === AGENT_TERMINAL)
    return "The shell itself ended. Your next shell_execute gets a new one with the same folder and exported variables.";
  if ("shell" in target) return "The tab was closed, or its shell or the sandbox ended.";
  return target.terminal.hasExited
    ? "The shell itself ended."
    : "The nested shell or the connection ended, and the exit code is that of the shell or of ssh. The tab is back in the shell outside it.";
}

function describeRunning(target: Target, command: AgentCommand, reason: Reason): string {
  const { foreground, screen } = target.terminal;
  const { usurper } = foreground;
  const isOwn = "shell" in target;
  if (target.terminal.session.commands.followed !== command)
    return "The person has turned on integration in the shell that this command started. terminal_run now runs there.";
  const inner = !isOwn && target.terminal.nesting.candidate;
  if (inner)
    return `${inner.program} has the terminal. To run commands in it, ask the person to click "Turn on integration" on the tab.`;
  if (usurper) return wordReplacedShell(usurper) + (isOwn ? ' Leave it with terminal_send ("exit", then Enter).' : "");
  if (reason === "found") return "The pattern appeared. The command is still running.";
  if (reason === "too-slow")
    return "The pattern takes too long to match; use a simpler one. The command is still running.";
  const next = `terminal_wait waits longer; ${isOwn ? "terminal_send answers it or presses Ctrl+C" : "terminal_send asks the person to send it text or keys"}.`;
  if (screen.isAlternate) return `A full-screen program is running; terminal_read shows it. ${next}`;
  return `The command is still running${foreground.awaitsInput ? " and seems to be waiting for input" : ""}. ${next}`;
}

/** Leaves the output for the next call, so that a pattern waited for then cannot have gone by. */
export function reportBackgroundStart({ id, terminal }: Target, command: AgentCommand): CommandResult {
  const message = `Started in a background tab. With terminal "${id}", terminal_wait gives its output or waits for a pattern, and terminal_send stops it with Ctrl+C.`;
  const where = { terminal: id, cwd: terminal.session.cwd, command_id: command.id };
  return { status: "running", exit_code: null, output: "", truncated: false, ...where, message };
}

/** A command's state, and the output that the agent has not had yet. */
export function reportCommand(target: Target, command: AgentCommand, reason: Reason, masker: Masker): CommandResult {
  const { terminal } = target;
  const where = { terminal: target.id, cwd: terminal.session.cwd, command_id: command.id };
  command.wasReported = true;
  const isHidden = terminal.foreground.isAtHiddenInput;
  if (isHidden && !command.isFinished) {
    const cancel = "shell" in target ? ", or cancel with Ctrl+C" : "";
    const message = `The ${HIDDEN_INPUT}. You cannot read it or type there. Ask the person to answer it in that tab and use terminal_wait${cancel}.`;
    return { status: "hidden_input", exit_code: null, output: "", truncated: false, ...where, message };
  }
  // That prompt is another command's, yet no text of the terminal is given during it.
  const news = isHidden ? { output: "", truncated: false } : takeNews(command, masker);
  const result = { exit_code: command.exitCode ?? null, ...news, ...where, ...masker.tally };
  if (!command.isFinished) return { status: "running", ...result, message: describeRunning(target, command, reason) };
  const end = command.endWasReported ? ENDED_BEFORE : describeEnd(target, command);
  command.endWasReported = true;
  const withheld = isHidden && command.output.newsOffset < command.output.length ? OUTPUT_WITHHELD : undefined;
  const finished = { status: "finished", ...result } as const;
  const block = "shell" in target ? explainBlock(target.shell.confinement, command.text, finished) : undefined;
  const message = [end, withheld, block].filter(Boolean).join(" ");
  return message ? { ...finished, message } : finished;
}
