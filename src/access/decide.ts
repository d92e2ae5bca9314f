import { wordsOfRule } from "../common/shell-words.ts";
import type { CurrentSettings } from "../dock/launcher.ts";
import type { ShareLevel } from "../protocol/terminals.ts";
import { MASK } from "./masking/masker.ts";
import type { Refusal } from "./results/refusals.ts";
import type { CommandLine } from "./rules/command-line.ts";
import { findAllowance, findDenial, quoteWords } from "./rules/rules.ts";

/** Only a command has these. The person's rules say nothing of input for a running program. */
export interface CommandFacts {
  line?: CommandLine;
  /** A word in it that has become an alias or a function since the shell started. */
  redefined?: string;
  /** The shell was not asked about that, or has not answered. */
  isUnchecked?: boolean;
}

/** What an agent wants. A tab of the person's appears here only once it is shared: without a grant it cannot be reached. */
export type Action =
  | { kind: "read-own" | "read-tmux" | "snapshot" }
  /** A command, or input for one, in a shell of its own. A shell that has yet to start counts as not sandboxed. */
  | ({ kind: "type-own"; text: string; isSandboxed?: boolean; isWoken?: boolean } & CommandFacts)
  | { kind: "type-shared"; text: string; level: ShareLevel }
  /** One command in a tab that is opened for the person. */
  | { kind: "type-new"; text: string }
  /** That the person share a tab. */
  | { kind: "share-tab"; level: ShareLevel }
  /** That the person open a path beyond the project. */
  | { kind: "open-path" }
  | { kind: "write-file"; isSandboxed: boolean; isWoken?: boolean }
  /** Something that it does by itself, outside Tandem, and asks about. */
  | { kind: "act-alone"; line?: CommandLine };

/** `why` is for the person, on the card and the row. `rules` are those that allowed it, if the approval mode did not. */
export type Decision =
  | { verdict: "allow"; why: string; rules?: string[] }
  | {
      verdict: "ask";
      why: string;
      reason: "approval-mode" | "not-sandboxed" | "persons-tab" | "deny-rules" | "beyond-sandbox" | "woken";
    }
  | { verdict: "refuse"; reason: Refusal };

const ALLOW: Decision = { verdict: "allow", why: "Your settings allow it." };

function askAboutTab(why: string): Decision {
  return { verdict: "ask", reason: "persons-tab", why };
}

function refuse(kind: "disabled" | "tmux-off" | "snapshots-off" | "read-only" | "contains-mask"): Decision {
  return { verdict: "refuse", reason: { kind } };
}

function byApprovalMode({ values }: CurrentSettings, { isSandboxed = false, isWoken = false }): Decision {
  // A stranger can write the log line that starts a turn.
  if (isWoken && !isSandboxed)
    return {
      verdict: "ask",
      reason: "woken",
      why: "A terminal started this turn, not you, so whatever is not sandboxed asks.",
    };
  const mode = values["codeExecution.approvalMode"];
  if (mode === "auto-all") return { verdict: "allow", why: "Approval Mode is “Auto-approve all”." };
  if (mode === "auto-sandboxed" && isSandboxed)
    return { verdict: "allow", why: "It stays in the sandbox, and Approval Mode is “Auto-approve sandboxed”." };
  const why = mode === "ask" ? "Approval Mode is “Always ask”." : "With no sandbox, Approval Mode asks.";
  return { verdict: "ask", reason: isSandboxed ? "approval-mode" : "not-sandboxed", why };
}

/** A command that a deny rule names is refused, and one that cannot be held against them all asks. */
function byDenyRules(settings: CurrentSettings, line: CommandLine): Decision | undefined {
  const deny = settings.values["codeExecution.rules.deny"];
  const rule = findDenial(line, deny);
  if (rule !== undefined) return { verdict: "refuse", reason: { kind: "deny-rule", rule } };
  const ask = (why: string): Decision => ({ verdict: "ask", reason: "deny-rules", why });
  if (settings.faultOf?.("codeExecution.rules.deny") || !deny.every(wordsOfRule))
    return ask("A deny rule in the settings cannot be read, so every command asks.");
  return deny.length > 0 && !line.isParsed ? ask("It could not be parsed, so a deny rule may apply.") : undefined;
}

/** `asking` is what the approval mode has decided. */
function byAllowRules(
  { values }: CurrentSettings,
  asking: Extract<Decision, { verdict: "ask" }>,
  { line, redefined, isUnchecked }: CommandFacts,
): Decision {
  const allow = line ? values["codeExecution.rules.allow"] : [];
  if (!line || allow.length === 0) return asking;
  const ask = (gap: string): Decision => ({ ...asking, why: `${asking.why} ${gap}` });
  const allowance = findAllowance(line, allow);
  if ("gap" in allowance) return ask(allowance.gap);
  const denial = findDenial(line, values["codeExecution.rules.deny"], true);
  if (denial !== undefined) return ask(`It may turn out to be ${quoteWords(denial)}, which you deny.`);
  if (redefined !== undefined)
    return ask(`${quoteWords(redefined)} has been redefined in this shell, so your rules do not cover it.`);
  if (isUnchecked) return ask("The shell did not say whether it has an alias or a function in it.");
  const { rules } = allowance;
  const why = `Your ${rules.length > 1 ? "rules allow" : "rule allows"} ${rules.map(quoteWords).join(", ")}.`;
  return { verdict: "allow", why, rules };
}

function inOwnShell(settings: CurrentSettings, action: Extract<Action, { kind: "type-own" }>): Decision {
  const denial = action.line && byDenyRules(settings, action.line);
  if (denial) return denial;
  const byMode = byApprovalMode(settings, action);
  return byMode.verdict === "ask" && byMode.reason !== "woken" ? byAllowRules(settings, byMode, action) : byMode;
}

/**
 * The one decision on what an agent may do, by the person's settings, rules and sharing. It is pure, so it is simply asked
 * again at the last moment. Whether a terminal or a path can take the action just now is for its caller to find out.
 */
export function decide(settings: CurrentSettings, action: Action): Decision {
  const { values } = settings;
  // A model that copies masked text back would write the mask over the real secret.
  if ("text" in action && action.text.includes(MASK)) return refuse("contains-mask");
  const isEnabled = values["codeExecution.enabled"];
  switch (action.kind) {
    case "read-own":
      return isEnabled ? ALLOW : refuse("disabled");
    case "read-tmux":
      return values["codeExecution.terminalAccess"] ? ALLOW : refuse("tmux-off");
    case "snapshot":
      return values["terminal.attachContext"] ? ALLOW : refuse("snapshots-off");
    case "type-own":
      return isEnabled ? inOwnShell(settings, action) : refuse("disabled");
    case "type-shared":
      if (!isEnabled) return refuse("disabled");
      return action.level === "read-run" ? askAboutTab("A tab of yours always asks.") : refuse("read-only");
    case "type-new":
      if (!isEnabled) return refuse("disabled");
      return askAboutTab("A tab of yours always asks. The agent gets only this command's result.");
    case "share-tab":
      return isEnabled || action.level === "read" ? askAboutTab("Only you can share a tab.") : refuse("disabled");
    case "open-path":
      return { verdict: "ask", reason: "beyond-sandbox", why: "Only you can open a path." };
    // Where commands ask, so do writes: what is written there can run unconfined with the next approved command.
    case "write-file":
      return byApprovalMode(settings, action);
    // The approval mode speaks of what Tandem carries out. Here the agent itself wants the person's word.
    case "act-alone": {
      const denial = action.line && byDenyRules(settings, action.line);
      return denial ?? { verdict: "ask", reason: "not-sandboxed", why: "The agent itself asks for your word." };
    }
  }
}

/** The reason, if the decision is to refuse. */
export function objectionTo(settings: CurrentSettings, action: Action): Refusal | undefined {
  const decision = decide(settings, action);
  return decision.verdict === "refuse" ? decision.reason : undefined;
}

/** Why a card is shown for it, if the decision is to ask. */
export function reasonToAsk(settings: CurrentSettings, action: Action): string | undefined {
  const decision = decide(settings, action);
  return decision.verdict === "ask" ? decision.why : undefined;
}
