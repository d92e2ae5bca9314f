import { type Changing, sustained, waitFor } from "../common/waiting.ts";
import type { Command } from "./command/command.ts";
import type { ShellStack } from "./nested/shell-stack.ts";
import type { Foreground } from "./process/foreground.ts";
import type { Programs } from "./process/programs.ts";
import type { InputWaits } from "./prompt/input-waits.ts";
import type { Offer, Redefined } from "./prompt/prompt.ts";
import type { Shell } from "./shell.ts";

const START_UP_TIMEOUT_MS = 25_000;
/** How long a start-up file must sit waiting for a key to count as in the way. */
const START_UP_QUESTION_MS = 1500;
/** How long an agent's command waits for the person's line or program. */
export const BUSY_WAIT_MS = 2000;

export interface Attempt {
  signal: AbortSignal;
  /** Asked when the shell has found its line empty, before anything is typed. */
  stillWanted?: (redefined: Redefined) => boolean;
  /** The words of which the shell is to say whether it has an alias or a function for one that is newer than its start. */
  names?: string[];
  /** Called if the command has to wait for the person. */
  onWaiting?: () => void;
}

/** Why nothing was typed. `text` is the command that is in the way. */
export type Obstacle =
  | { kind: "typing" | "no-integration" | "no-editor" | "stuck-gate" | "exited" | "withdrawn" | "hidden-input" }
  | { kind: "agent-command"; text: string }
  | { kind: "person-program"; text: string; program: string | undefined }
  | { kind: "replaced"; program: string }
  | { kind: "starting"; program: string | undefined; asking: boolean };

/** Hands a line to a terminal's shell once its prompt is free, or finds out what is in the way. */
export class Offering {
  constructor(
    private readonly terminal: Changing,
    private readonly shells: ShellStack,
    private readonly foreground: Foreground,
    private readonly waits: InputWaits,
    private readonly programs: Programs,
  ) {}

  run(text: string, attempt: Attempt): Promise<Command | Obstacle> {
    return this.whenFree(attempt, async () => {
      const outcome = await this.offer(text, attempt);
      // Until the command has started, keys meant for it would reach the line editor.
      const hasLeftEditor = (): true | undefined => this.shell.prompt.state.phase !== "loading" || undefined;
      await waitFor(this.terminal, hasLeftEditor, { timeoutMs: START_UP_TIMEOUT_MS, signal: attempt.signal });
      return outcome;
    });
  }

  awaitFreePrompt(attempt: Attempt): Promise<Obstacle | undefined> {
    return this.whenFree(attempt, async () => {
      if (this.shell.channel.canAnswer) return undefined;
      this.shell.prompt.noteStuckGate();
      return { kind: "stuck-gate" } as const;
    });
  }

  async awaitStartUp(signal: AbortSignal): Promise<boolean> {
    const isStarting = (): boolean => ["starting", "drawing"].includes(this.shell.prompt.state.phase);
    const isAsking = sustained(START_UP_QUESTION_MS, () => this.waits.awaitsInput);
    // Decided inside the wait: by the time it resumes, a typed-ahead line may have ended and the next prompt be on its way.
    const check = (polled: boolean): boolean | undefined => !isStarting() || (polled && isAsking() ? false : undefined);
    return (await waitFor(this.terminal, check, { timeoutMs: START_UP_TIMEOUT_MS, signal, pollMs: 100 })) ?? false;
  }

  async putAtPrompt(text: string): Promise<Obstacle | undefined> {
    // An idle prompt may not be known to be empty yet. Nothing else is waited for.
    const isDecided = (): true | undefined =>
      this.shell.prompt.acceptsOffer || this.shell.activity.kind !== "idle" || undefined;
    await waitFor(this.terminal, isDecided, {
      timeoutMs: BUSY_WAIT_MS,
      signal: new AbortController().signal,
      pollMs: 10,
    });
    const { prompt } = this.shell;
    if (!prompt.acceptsOffer) return this.findObstacle();
    const outcome = await new Promise<Parameters<Offer["onOutcome"]>[0]>((onOutcome) =>
      prompt.offer({ command: text, isDraft: true, stillWanted: () => true, onOutcome }),
    );
    if (outcome === "granted") return undefined;
    return { kind: outcome === "stuck" ? "stuck-gate" : outcome === "unanswered" ? "no-editor" : "typing" };
  }

  private get shell(): Shell {
    return this.shells.innermost;
  }

  private async whenFree<T>(attempt: Attempt, use: () => Promise<T | "declined">): Promise<T | Obstacle> {
    const { signal } = attempt;
    const giveUpAt = (await this.awaitStartUp(signal)) ? performance.now() + BUSY_WAIT_MS : 0;
    const isFree = (): boolean => this.shell.prompt.acceptsOffer;
    const isDecided = (): true | undefined => {
      const { kind } = this.shell.activity;
      if (kind === "typing" || (kind === "running" && !this.shell.agentCommand)) attempt.onWaiting?.();
      return isFree() || kind === "exited" || kind === "unknown" || undefined;
    };
    for (;;) {
      await waitFor(this.terminal, isDecided, {
        timeoutMs: Math.max(0, giveUpAt - performance.now()),
        signal,
        pollMs: 10,
      });
      if (signal.aborted) return { kind: "withdrawn" };
      const outcome = isFree() ? await use() : "declined";
      if (outcome !== "declined") return outcome;
      if (!isFree() && (isDecided() || performance.now() >= giveUpAt)) return this.findObstacle();
    }
  }

  private offer(text: string, { signal, stillWanted, names }: Attempt): Promise<Command | Obstacle | "declined"> {
    const { shell } = this;
    return new Promise((resolve) => {
      shell.prompt.offer({
        command: shell.dialect?.asOneCommand(text) ?? text,
        names,
        stillWanted: (redefined) => !signal.aborted && (stillWanted?.(redefined) ?? true),
        onOutcome: (outcome) => {
          if (outcome === "granted") resolve(shell.begin("agent", text));
          else if (outcome === "declined") resolve(outcome);
          else if (outcome === "stuck") resolve({ kind: "stuck-gate" });
          else resolve({ kind: outcome === "withdrawn" ? "withdrawn" : "no-editor" });
        },
      });
    });
  }

  private findObstacle(): Obstacle {
    const { foreground } = this;
    const { activity } = this.shell;
    if (this.waits.lookForHiddenInput() && !this.shell.agentCommand) return { kind: "hidden-input" };
    switch (activity.kind) {
      case "exited":
      case "typing":
        return { kind: activity.kind };
      case "unknown":
        return { kind: "no-integration" };
      case "starting":
        return { kind: "starting", program: foreground.process?.name, asking: this.waits.awaitsInput };
      case "idle":
        return { kind: "no-editor" };
      case "running": {
        const { usurper } = this.programs;
        if (usurper) return { kind: "replaced", program: usurper };
        if (activity.owner === "agent") return { kind: "agent-command", text: activity.command };
        return { kind: "person-program", text: activity.command, program: foreground.process?.name };
      }
    }
  }
}
