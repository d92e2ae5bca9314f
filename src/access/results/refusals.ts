import { cut } from "../../common/cut.ts";
import { untrusted } from "../../common/untrusted.ts";
import { MAX_BACKGROUND_TABS } from "../../dock/agent-shells/background-tabs.ts";
import type { CommandResult, ReadResult } from "../../protocol/results.ts";
import type { SettingKey } from "../../protocol/settings.ts";
import type { Obstacle } from "../../terminal/terminal.ts";
import { AGENT_TERMINAL, type Caller } from "../caller.ts";
import { type AccessDeps, newMasker } from "../deps.ts";
import { MASK } from "../masking/masker.ts";
import { listTabs } from "../targets.ts";

/** Every reason for which an agent gets nothing typed or read. */
export type Refusal =
  | Obstacle
  | { kind: "disabled" | "denied" | "nobody-to-ask" | "no-shell" | "no-command" | "not-own-command" }
  | { kind: "unshared" | "read-only" | "out-of-date" | "moved-on" | "several-lines" | "already-pending" }
  | {
      kind:
        | "no-program"
        | "too-many-tabs"
        | "earlier-rules"
        | "guard-lost"
        | "background-run"
        | "password-prompt"
        | "contains-mask"
        | "snapshots-off"
        | "tmux-off"
        | "tmux-read-only";
    }
  | { kind: "sharing-ended"; typed: boolean }
  | { kind: "unseen-character"; character: string }
  | { kind: "unknown-terminal" | "unknown-command"; id: string }
  | { kind: "inner-shell" | "relay"; program: string }
  | { kind: "folder-gone"; cwd: string }
  /** `command` is the end of what the shell left on its screen. */
  | { kind: "shell-ended"; command: string }
  | { kind: "folder-lost"; folder: string; cwd: string }
  /** `command` is the last line that the failed start printed. */
  | { kind: "no-background"; cwd: string; command: string }
  | { kind: "problem"; message: string };

export const HIDDEN_INPUT = "terminal is at a hidden-input prompt";
const LAST_WORDS_CHARS = 600;

function quote(command: string): string {
  const [first = "", ...more] = command.split("\n");
  return `\`${cut(first, 120)}${first.length > 120 || more.length > 0 ? "…" : ""}\``;
}

export function wordReplacedShell(program: string): string {
  return `${program} has taken the shell's place and has no shell integration, so Tandem cannot see commands end there.`;
}

function word(refusal: Refusal): [CommandResult["status"], string] {
  const retry = "Nothing was typed; you may retry.";
  switch (refusal.kind) {
    case "typing":
      return ["busy", `The terminal is busy: the person is typing there. ${retry}`];
    case "person-program": {
      const what = refusal.command ? quote(refusal.command) : (refusal.program ?? "a program");
      return ["busy", `The terminal is busy: the person is running ${what}. ${retry}`];
    }
    case "agent-command":
      return [
        "busy",
        `The terminal is busy: your command ${quote(refusal.command)} is still running. Nothing was typed. Use terminal_wait, or stop it by sending Ctrl+C with terminal_send.`,
      ];
    case "hidden-input":
      return ["busy", `The ${HIDDEN_INPUT}, which only the person can answer. ${retry}`];
    case "replaced":
      return ["busy", `${wordReplacedShell(refusal.program)} Nothing was typed. It has to exit first.`];
    case "starting": {
      const where = refusal.program ? ` (in ${refusal.program})` : "";
      const state = refusal.asking ? `is waiting for input${where}` : `has not finished${where}`;
      return [
        "busy",
        `The shell has not reached its prompt: a start-up file ${state}. terminal_read shows the screen; the person can answer in that tab. ${retry}`,
      ];
    }
    case "no-editor":
      return ["busy", `The shell's line editor did not answer. The person can press Enter in that tab. ${retry}`];
    case "out-of-date":
      return [
        "busy",
        `The folder or the shell's settings changed, and the old shell has not been replaced yet. If that lasts, its jobs or background tabs are in the way: stop those of yours, and the person can end the rest or exit that shell. ${retry}`,
      ];
    case "guard-lost":
      return [
        "busy",
        `The sandbox of the tab "Previous shell" can no longer guard git's config and hooks. Nothing runs until the person closes that tab, which ends its jobs. ${retry}`,
      ];
    case "earlier-rules":
      return [
        "refused",
        "That tab was started before the folder or the sandbox's settings changed, so it takes only Ctrl+C. Nothing was sent. Stop its command and start it again.",
      ];
    case "exited":
      return ["refused", "The shell ended before anything was typed. terminal_read shows its last output."];
    case "shell-ended":
      return [
        "refused",
        `The shell ended before anything was typed. Its screen ends with:\n${untrusted(refusal.command.slice(-LAST_WORDS_CHARS).toWellFormed(), "terminal")}`,
      ];
    case "no-integration":
      return [
        "refused",
        "This shell has no integration, so nothing can be run in it. bash 5.1 or newer, zsh and fish have it, while their line editor is on.",
      ];
    case "withdrawn":
      return ["refused", "The call was stopped before anything was typed."];
    case "moved-on":
      return [
        "refused",
        "The terminal's host, folder or program changed after the person was asked. Nothing was typed.",
      ];
    case "disabled":
      return ["refused", 'Code execution is turned off. The person can turn on "Enable Code Execution" in Settings.'];
    case "denied":
      return [
        "denied",
        "The person denied this. Nothing was typed. Do not try it another way; ask what they would like.",
      ];
    case "nobody-to-ask":
      return [
        "refused",
        'This needs the person\'s approval, and there is no window to ask in. "codeExecution.approvalMode" in settings.json decides what needs approval.',
      ];
    case "no-shell":
      return ["refused", "Your shell has not been started. shell_execute starts it."];
    case "no-command":
      return ["refused", "You have not run a command in this terminal."];
    case "not-own-command":
      return ["refused", "No command of yours is running there, so nothing was sent. Use shell_execute at a prompt."];
    case "unshared":
      return [
        "refused",
        'That tab is not shared with you. Ask the person to click the eye on it and choose "Read only", or "Read + run" if you need to run a command there.',
      ];
    case "read-only":
      return [
        "refused",
        'That tab is shared as "Read only". To run a command or send keys there, ask the person to share it as "Read + run".',
      ];
    case "sharing-ended": {
      const what = refusal.typed ? "Your command had been typed, but you cannot see its result." : "Nothing was typed.";
      return ["refused", `That tab is no longer shared with you, or has been closed. ${what}`];
    }
    case "several-lines":
      return ["refused", "A command for the person's tab must be one line. Nothing was typed."];
    case "unseen-character":
      return [
        "refused",
        `This contains a control, invisible or direction-changing character (${refusal.character}). Nothing was typed.`,
      ];
    case "already-pending":
      return [
        "refused",
        "That tab already has an agent's command pending or in progress. Nothing was typed. terminal_send can ask to stop a running one.",
      ];
    case "no-program":
      return ["refused", "No program is running in that tab, so nothing was sent. Use terminal_run at a prompt."];
    case "inner-shell":
      return [
        "busy",
        `That tab is in ${refusal.program}, where Tandem cannot see the prompt. Ask the person to click "Turn on integration" on the tab. ${retry}`,
      ];
    case "relay":
      return [
        "refused",
        `Tandem cannot tell what would get the keys behind ${refusal.program}, so nothing was sent. Ask the person to type it.`,
      ];
    case "too-many-tabs":
      return [
        "refused",
        `You have ${MAX_BACKGROUND_TABS} background tabs in use, which is the limit. Stop one with terminal_send first. Nothing was typed.`,
      ];
    case "background-run":
      return ["refused", "A background tab runs one command of yours. Start another with shell_execute."];
    case "folder-gone":
      return ["refused", `The background tab could not change to ${refusal.cwd}. Nothing was typed.`];
    case "folder-lost":
      return [
        "refused",
        `The conversation's folder ${refusal.folder} no longer exists, and your shell is now in ${refusal.cwd}. Nothing was typed. Repeat the command only if it is right there; otherwise ask the person to choose a folder.`,
      ];
    case "no-background":
      return [
        "refused",
        `The background tab's shell did not start in ${refusal.cwd}: ${quote(refusal.command)}. Nothing was typed.`,
      ];
    case "password-prompt":
      return ["hidden_input", `The ${HIDDEN_INPUT}, which only the person can answer. Nothing was sent.`];
    case "contains-mask":
      return [
        "refused",
        `This contains ${MASK}, which stands for a secret that you were not shown. Writing it would destroy the real value. Nothing was typed.`,
      ];
    case "snapshots-off":
      return ["refused", "Terminal snapshots are turned off."];
    case "tmux-off":
      return ["refused", 'Reading tmux panes is off. The person can turn on "Enable Terminal Access" in Settings.'];
    case "tmux-read-only":
      return ["refused", "A tmux pane can only be read, with terminal_read. Nothing is ever typed there."];
    case "unknown-terminal":
      return ["refused", `There is no terminal ${quote(refusal.id)}. terminal_list gives the ids.`];
    case "unknown-command":
      return ["refused", `The output of command ${quote(refusal.id)} is not kept in this terminal.`];
    case "problem":
      return ["refused", refusal.message];
  }
}

const REFUSING_SETTINGS: Partial<Record<Refusal["kind"], SettingKey>> = {
  disabled: "codeExecution.enabled",
  "nobody-to-ask": "codeExecution.approvalMode",
  "tmux-off": "codeExecution.terminalAccess",
};

/** A setting that cannot be read takes its strictest value. The cause is then that fault, and no choice of the person's. */
function blameSettings({ settings }: AccessDeps, refusal: Refusal): Refusal {
  const key = REFUSING_SETTINGS[refusal.kind];
  const fault = key && settings.faultOf?.(key);
  return fault ? { kind: "problem", message: `${fault} Nothing was done. Ask the person to mend that file.` } : refusal;
}

export function refuseRead(deps: AccessDeps, refusal: Refusal): ReadResult {
  return { status: "refused", text: "", message: word(blameSettings(deps, refusal))[1] };
}

/** `earlierName` stands in if the tab has been closed meanwhile. */
export function refuseCommand(
  deps: AccessDeps,
  caller: Caller,
  refusal: Refusal,
  terminal = AGENT_TERMINAL,
  earlierName?: string,
): CommandResult {
  const { cwd = "", name = earlierName } = listTabs(deps, caller.conversation).find(({ id }) => id === terminal) ?? {};
  const masked = "command" in refusal ? { ...refusal, command: newMasker(deps).text(refusal.command) } : refusal;
  const [status, message] = word(blameSettings(deps, masked));
  const result = { status, exit_code: null, output: "", truncated: false, terminal, cwd, message };
  return name === undefined || terminal === AGENT_TERMINAL ? result : { ...result, name };
}
