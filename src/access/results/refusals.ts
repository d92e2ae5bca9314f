import { cut, untrusted } from "../../common/text.ts";
import { MAX_BACKGROUND_TABS } from "../../dock/agent-shells/background-tabs.ts";
import { MAX_WATCHES } from "../../protocol/limits.ts";
import type { CommandResult, ReadResult } from "../../protocol/results.ts";
import type { SettingKey } from "../../protocol/settings.ts";
import type { Obstacle } from "../../terminal/terminal.ts";
import { wordDenial } from "../approvals.ts";
import { AGENT_TERMINAL } from "../caller.ts";
import { type AccessDeps, type Call, newMasker } from "../deps.ts";
import { MASK } from "../masking/masker.ts";
import { listTabs } from "../targets.ts";

/** Every reason for which an agent gets nothing typed or read. */
export type Refusal =
  | Obstacle
  | { kind: keyof typeof WORDS }
  /** `reason` is the person's own. */
  | { kind: "denied"; reason?: string }
  | { kind: "deny-rule"; rule: string }
  | { kind: "sharing-ended"; typed: boolean }
  | { kind: "unseen-character"; character: string }
  | { kind: "unknown-terminal" | "unknown-command"; id: string }
  | { kind: "inner-shell" | "relay"; program: string }
  | { kind: "folder-gone"; cwd: string }
  /** `text` is the end of what the shell left on its screen. */
  | { kind: "shell-ended"; text: string }
  | { kind: "folder-lost"; folder: string; cwd: string }
  /** `text` is the last line that the failed start printed. */
  | { kind: "no-background"; cwd: string; text: string }
  | { kind: "problem"; message: string };

export const HIDDEN_INPUT = "terminal is at a hidden-input prompt";
const RETRY = "Nothing was typed; you may retry.";
const LAST_WORDS_CHARS = 600;

function quote(command: string): string {
  const [first = "", ...more] = command.split("\n");
  return `\`${cut(first, 120)}${first.length > 120 || more.length > 0 ? "…" : ""}\``;
}

export function quoteMasked(deps: Pick<AccessDeps, "settings">, command: string): string {
  return quote(newMasker(deps).text(command));
}

export function wordReplacedShell(program: string): string {
  return `${program} has taken the shell's place and has no shell integration, so Tandem cannot see commands end there.`;
}

/** The refusals that need no details. */
const WORDS = {
  typing: `The terminal is busy: the person is typing there. ${RETRY}`,
  "hidden-input": `The ${HIDDEN_INPUT}, which only the person can answer. ${RETRY}`,
  "no-editor": `The shell's line editor did not answer. The person can press Enter in that tab. ${RETRY}`,
  "stuck-gate":
    "Tandem cannot hand a command to this shell: its private files are gone or cannot be written. Nothing was typed. The person can exit that shell and start another.",
  "out-of-date": `The folder or the shell's settings changed, and the old shell has not been replaced yet. If that lasts, its jobs or background tabs are in the way: stop those of yours, and the person can end the rest or exit that shell. ${RETRY}`,
  "guard-lost": `The sandbox of the tab "Previous shell" can no longer guard git's config and hooks. Nothing runs until the person closes that tab, which ends its jobs. ${RETRY}`,
  "earlier-rules":
    "That tab was started before the folder or the sandbox's settings changed, so it takes only Ctrl+C. Nothing was sent. Stop its command and start it again.",
  exited: "The shell ended before anything was typed. terminal_read shows its last output.",
  "no-integration":
    "This shell has no integration, so nothing can be run in it. bash 5.1 or newer, zsh, fish and PowerShell have it, while their line editor is on. PowerShell also needs its full language mode.",
  withdrawn: "The call was stopped before anything was typed.",
  "moved-on": "The terminal's host, folder or program changed after the person was asked. Nothing was typed.",
  disabled: 'Code execution is turned off. The person can turn on "Enable Code Execution" in Settings.',
  "nobody-to-ask":
    'This needs the person\'s approval, and there is no window to ask in. "codeExecution.approvalMode" in settings.json decides what needs approval.',
  "no-shell": "Your shell has not been started. shell_execute starts it.",
  "no-command":
    "You have not run a command in this terminal, and the person is running none. terminal_read shows what ran last.",
  "others-command": "You have not run a command in this terminal. The one that is running is another conversation's.",
  "no-marks":
    "This shell has no integration, so Tandem cannot see a command end there. terminal_read reads it, and terminal_watch can watch it for a pattern.",
  "nothing-to-watch":
    "No command is running there, so there is no end to watch for. terminal_read shows what ran last.",
  "cannot-be-woken":
    "Tandem cannot start a turn of yours, so nothing is watched. Use terminal_wait, which takes the same pattern.",
  "waking-off":
    'Waking is turned off, so nothing is watched. Use terminal_wait. The person can turn on "Wake the Agent" in Settings.',
  "too-many-watches": `You have ${MAX_WATCHES} watches, which is the limit. Join patterns with "|", or use terminal_wait.`,
  "slow-pattern":
    "The pattern takes too long to match, because it backtracks. Nothing is watched. Use a simpler one, with no repetition inside another.",
  "terminal-ended":
    "That terminal's shell has ended, so it will print nothing more. terminal_read shows its last output.",
  "not-own-command": "No command of yours is running there, so nothing was sent. Use shell_execute at a prompt.",
  unshared:
    'That tab is not shared with you. Ask for it with terminal_request: "Read only", or "Read + run" if you need to run a command there.',
  "read-only":
    'That tab is shared as "Read only". To run a command or send keys there, ask for "Read + run" with terminal_request.',
  lowered: 'The person has changed that tab to "Read only". Nothing was typed. You can still read it.',
  "several-lines": "A command for the person's tab must be one line. Nothing was typed.",
  "already-pending":
    "That tab already has an agent's command pending or in progress. Nothing was typed. terminal_send can ask to stop a running one.",
  "new-tab-busy":
    "The new tab did not reach a free prompt, so nothing was typed. The person can see why there. You may retry.",
  "no-program": "No program is running in that tab, so nothing was sent. Use terminal_run at a prompt.",
  "too-many-tabs": `You have ${MAX_BACKGROUND_TABS} background tabs in use, which is the limit. Stop one with terminal_send first. Nothing was typed.`,
  "background-run": "A background tab runs one command of yours. Start another with shell_execute.",
  "password-prompt": `The ${HIDDEN_INPUT}, which only the person can answer. Nothing was sent.`,
  "contains-mask": `This contains ${MASK}, which stands for a secret that you were not shown. Writing it would destroy the real value. Nothing was typed.`,
  "snapshots-off": "Terminal snapshots are turned off.",
  "tmux-off": 'Reading tmux panes is off. The person can turn on "Enable Terminal Access" in Settings.',
  "tmux-read-only": "A tmux pane can only be read, with terminal_read. Nothing is ever typed there.",
};

export function word(refusal: Refusal): string {
  switch (refusal.kind) {
    case "person-program": {
      const what = refusal.text ? quote(refusal.text) : (refusal.program ?? "a program");
      return `The terminal is busy: the person is running ${what}. ${RETRY}`;
    }
    case "agent-command":
      return `The terminal is busy: your command ${quote(refusal.text)} is still running. Nothing was typed. Use terminal_wait, or stop it by sending Ctrl+C with terminal_send.`;
    case "denied":
      return `The person denied this. Nothing was typed. ${wordDenial(refusal)}`;
    case "deny-rule":
      return `The person's rule ${quote(refusal.rule)} denies this command. Nothing was run. Do not try it another way; say what you wanted and why.`;
    case "replaced":
      return `${wordReplacedShell(refusal.program)} Nothing was typed. It has to exit first.`;
    case "starting": {
      const where = refusal.program ? ` (in ${refusal.program})` : "";
      const state = refusal.asking ? `is waiting for input${where}` : `has not finished${where}`;
      return `The shell has not reached its prompt: a start-up file ${state}. terminal_read shows the screen; the person can answer in that tab. ${RETRY}`;
    }
    case "shell-ended":
      return `The shell ended before anything was typed. Its screen ends with:\n${untrusted(refusal.text.slice(-LAST_WORDS_CHARS).toWellFormed(), "terminal")}`;
    case "sharing-ended": {
      const what = refusal.typed ? "Your command had been typed, but you cannot see its result." : "Nothing was typed.";
      return `That tab is no longer shared with you, or has been closed. ${what}`;
    }
    case "unseen-character":
      return `This contains a control, invisible or direction-changing character (${refusal.character}). Nothing was typed.`;
    case "inner-shell":
      return `That tab is in ${refusal.program}, where Tandem cannot see the prompt. Ask the person to click "Turn on integration" on the tab. ${RETRY}`;
    case "relay":
      return `Tandem cannot tell what would get the keys behind ${refusal.program}, so nothing was sent. Ask the person to type it.`;
    case "folder-gone":
      return `The background tab could not change to ${refusal.cwd}. Nothing was typed.`;
    case "folder-lost":
      return `The conversation's folder ${refusal.folder} no longer exists, and your shell is now in ${refusal.cwd}. Nothing was typed. Repeat the command only if it is right there; otherwise ask the person to choose a folder.`;
    case "no-background":
      return `The background tab's shell did not start in ${refusal.cwd}: ${quote(refusal.text)}. Nothing was typed.`;
    case "unknown-terminal":
      return `There is no terminal ${quote(refusal.id)}. terminal_list gives the ids.`;
    case "unknown-command":
      return `The output of command ${quote(refusal.id)} is not kept in this terminal.`;
    case "problem":
      return refusal.message;
    default:
      return WORDS[refusal.kind];
  }
}

/** The agent may try these again later. */
const BUSY = new Set<Refusal["kind"]>([
  "typing",
  "person-program",
  "agent-command",
  "hidden-input",
  "replaced",
  "starting",
  "no-editor",
  "out-of-date",
  "guard-lost",
  "inner-shell",
]);

function statusOf({ kind }: Refusal): CommandResult["status"] {
  return BUSY.has(kind) ? "busy" : kind === "denied" ? kind : kind === "password-prompt" ? "hidden_input" : "refused";
}

const REFUSING_SETTINGS: Partial<Record<Refusal["kind"], SettingKey>> = {
  disabled: "codeExecution.enabled",
  "nobody-to-ask": "codeExecution.approvalMode",
  "tmux-off": "codeExecution.terminalAccess",
  "waking-off": "codeExecution.wakeAgent",
};

/** A setting that cannot be read takes its strictest value. The cause is then that fault, and no choice of the person's. */
function blameSettings({ settings }: AccessDeps, refusal: Refusal): Refusal {
  const key = REFUSING_SETTINGS[refusal.kind];
  const fault = key && settings.faultOf?.(key);
  return fault ? { kind: "problem", message: `${fault} Nothing was done. Ask the person to mend that file.` } : refusal;
}

export function refuseRead(deps: AccessDeps, refusal: Refusal): ReadResult {
  return { status: "refused", text: "", message: word(blameSettings(deps, refusal)) };
}

/** `earlierName` stands in if the tab has been closed meanwhile. */
export function refuseCommand(
  call: Call,
  refusal: Refusal,
  terminal = AGENT_TERMINAL,
  earlierName?: string,
): CommandResult {
  const { cwd = "", name = earlierName } = listTabs(call, call.conversation).find(({ id }) => id === terminal) ?? {};
  const masked = "text" in refusal ? { ...refusal, text: newMasker(call).text(refusal.text) } : refusal;
  const [status, message] = [statusOf(refusal), word(blameSettings(call, masked))];
  const result = { status, exit_code: null, output: "", truncated: false, terminal, cwd, message };
  return name === undefined || terminal === AGENT_TERMINAL ? result : { ...result, name };
}
