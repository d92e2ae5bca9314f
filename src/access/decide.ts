import type { CurrentSettings } from "../dock/launcher.ts";
import type { ShareLevel } from "../protocol/terminals.ts";
import { MASK } from "./masking/masker.ts";
import type { Refusal } from "./results/refusals.ts";

/** What an agent wants. A tab of the person's appears here only once it is shared: without a grant it cannot be reached. */
export type Action =
  | { kind: "read-own" | "read-tmux" | "snapshot" }
  /** A command, or input for one, in a shell of its own. A shell that has yet to start counts as not sandboxed. */
  | { kind: "type-own"; text: string; isSandboxed?: boolean; isWoken?: boolean }
  | { kind: "type-shared"; text: string; level: ShareLevel }
  | { kind: "write-file"; isSandboxed: boolean; isWoken?: boolean }
  /** Something that it does by itself, outside Tandem, and asks about. */
  | { kind: "act-alone" };

export type Decision =
  | { verdict: "allow" }
  | { verdict: "ask"; reason: "approval-mode" | "not-sandboxed" | "persons-tab" }
  | { verdict: "refuse"; reason: Refusal };

const ALLOW: Decision = { verdict: "allow" };

function refuse(kind: "disabled" | "tmux-off" | "snapshots-off" | "read-only" | "contains-mask"): Decision {
  return { verdict: "refuse", reason: { kind } };
}

function byApprovalMode({ values }: CurrentSettings, { isSandboxed = false, isWoken = false }): Decision {
  // A stranger can write the log line that starts a turn.
  if (isWoken && !isSandboxed) return { verdict: "ask", reason: "not-sandboxed" };
  const mode = values["codeExecution.approvalMode"];
  if (mode === "auto-all" || (mode === "auto-sandboxed" && isSandboxed)) return ALLOW;
  return { verdict: "ask", reason: isSandboxed ? "approval-mode" : "not-sandboxed" };
}

/**
 * The one decision on what an agent may do, by the person's settings and sharing. It is pure, so it is simply asked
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
      return isEnabled ? byApprovalMode(settings, action) : refuse("disabled");
    case "type-shared":
      if (!isEnabled) return refuse("disabled");
      return action.level === "read-run" ? { verdict: "ask", reason: "persons-tab" } : refuse("read-only");
    // Where commands ask, so do writes: what is written there can run unconfined with the next approved command.
    case "write-file":
      return byApprovalMode(settings, action);
    // The approval mode speaks of what Tandem carries out. Here the agent itself wants the person's word.
    case "act-alone":
      return { verdict: "ask", reason: "not-sandboxed" };
  }
}

/** The reason, if the decision is to refuse. */
export function objectionTo(settings: CurrentSettings, action: Action): Refusal | undefined {
  const decision = decide(settings, action);
  return decision.verdict === "refuse" ? decision.reason : undefined;
}
