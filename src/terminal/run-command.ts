import { sustained, waitFor } from "../common/waiting.ts";
import { BUSY_WAIT_MS } from "../protocol/limits.ts";
import type { AgentCommand } from "./command/command.ts";
import type { ShellKind } from "./integration/dialects.ts";
import type { Terminal } from "./terminal.ts";

const START_UP_TIMEOUT_MS = 25_000;
/** How long a start-up file must sit waiting for a key to count as in the way. */
const START_UP_QUESTION_MS = 1500;
const POLL_MS = 100;

/** Why nothing was typed. */
export type Obstacle =
  | { kind: "typing" | "no-integration" | "no-editor" | "exited" | "withdrawn" | "hidden-input" }
  | { kind: "agent-command"; command: string }
  | { kind: "person-program"; command: string; program: string | undefined }
  | { kind: "replaced"; program: string }
  | { kind: "starting"; program: string | undefined; asking: boolean };

export interface Attempt {
  signal: AbortSignal;
  /** Asked when the shell has found its line empty, before anything is typed. */
  stillWanted?: () => boolean;
  /** Called if the command has to wait for the person. */
  onWaiting?: () => void;
}

function currentObstacle({ activity, foreground }: Terminal): Obstacle {
  if (foreground.isAtHiddenInput && !(activity.kind === "running" && activity.owner === "agent")) {
    return { kind: "hidden-input" };
  }
  switch (activity.kind) {
    case "exited":
    case "typing":
      return { kind: activity.kind };
    case "unknown":
      return { kind: "no-integration" };
    case "starting":
      return { kind: "starting", program: foreground.process?.name, asking: foreground.awaitsInput };
    case "idle":
      return { kind: "no-editor" };
    case "running": {
      const { usurper } = foreground;
      if (usurper) return { kind: "replaced", program: usurper };
      if (activity.owner === "agent") return { kind: "agent-command", command: activity.command };
      return { kind: "person-program", command: activity.command, program: foreground.process?.name };
    }
  }
}

/** Resolves to whether the shell got past its start-up files and prompt hooks. These may be slow, through nobody's fault. */
export async function awaitStartUp(terminal: Terminal, signal: AbortSignal): Promise<boolean> {
  const isStarting = (): boolean => ["starting", "drawing"].includes(terminal.prompt.state.phase);
  const isAsking = sustained(START_UP_QUESTION_MS, () => terminal.foreground.awaitsInput);
  const deadline = { timeoutMs: START_UP_TIMEOUT_MS, signal, pollMs: POLL_MS };
  // Decided inside the wait: by the time it resumes, a typed-ahead line may have ended and the next prompt be on its way.
  const check = (polled: boolean): boolean | undefined => !isStarting() || (polled && isAsking() ? false : undefined);
  return (await waitFor(terminal, check, deadline)) ?? false;
}

/** bash takes separate lines for separate commands, and after Ctrl+C it would go on to the next one. Braces make them one. */
function asTyped(text: string, kind: ShellKind | undefined): string {
  const lines = text.split("\n").filter((line) => !/^\s*(#|$)/.test(line));
  return kind === "bash" && lines.length > 1 ? `{ ${text}\n}` : text;
}

function offer(terminal: Terminal, text: string, attempt: Attempt): Promise<AgentCommand | Obstacle | "declined"> {
  return new Promise((resolve) => {
    terminal.prompt.offer({
      command: asTyped(text, terminal.layer.kind),
      stillWanted: () => !attempt.signal.aborted && (attempt.stillWanted?.() ?? true),
      onOutcome: (outcome) => {
        if (outcome === "granted") resolve(terminal.session.begin(text));
        else if (outcome === "declined") resolve(outcome);
        else resolve({ kind: outcome === "withdrawn" ? "withdrawn" : "no-editor" });
      },
    });
  });
}

async function whenFree<T>(
  terminal: Terminal,
  attempt: Attempt,
  use: () => Promise<T | "declined">,
): Promise<T | Obstacle> {
  const { signal } = attempt;
  const giveUpAt = (await awaitStartUp(terminal, signal)) ? performance.now() + BUSY_WAIT_MS : 0;
  const isDecided = (): true | undefined => {
    const { kind } = terminal.activity;
    if (kind === "typing" || (kind === "running" && !terminal.session.commands.current)) attempt.onWaiting?.();
    return terminal.prompt.acceptsOffer || kind === "exited" || kind === "unknown" || undefined;
  };
  for (;;) {
    await waitFor(terminal, isDecided, { timeoutMs: Math.max(0, giveUpAt - performance.now()), signal, pollMs: 10 });
    if (signal.aborted) return { kind: "withdrawn" };
    const outcome = terminal.prompt.acceptsOffer ? await use() : "declined";
    if (outcome !== "declined") return outcome;
    if (!terminal.prompt.acceptsOffer && (isDecided() || performance.now() >= giveUpAt))
      return currentObstacle(terminal);
  }
}

/** Waits as a command would, and types nothing. */
export function awaitFreePrompt(terminal: Terminal, attempt: Attempt): Promise<Obstacle | undefined> {
  return whenFree(terminal, attempt, async () => undefined);
}

/** Has the shell's line editor run `text`, once the prompt is free. */
export function startCommand(terminal: Terminal, text: string, attempt: Attempt): Promise<AgentCommand | Obstacle> {
  return whenFree(terminal, attempt, async () => {
    const outcome = await offer(terminal, text, attempt);
    // Until the command has started, keys meant for it would reach the line editor.
    const hasLeftEditor = (): true | undefined => terminal.prompt.state.phase !== "loading" || undefined;
    await waitFor(terminal, hasLeftEditor, { timeoutMs: START_UP_TIMEOUT_MS, signal: attempt.signal });
    return outcome;
  });
}
