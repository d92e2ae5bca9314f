import { compactFocus } from "../../protocol/agents.ts";
import { OLLAMA_ADVICE } from "../../protocol/providers.ts";
import { SETTING_FIELDS } from "../../protocol/settings.ts";
import type { Agent, AgentEvent, Task } from "../agent.ts";
import { smallContextWarning } from "./providers/context-size.ts";
import { needsSameInstructions } from "./providers/model-choice.ts";
import { type StepDeps, Steps } from "./steps.ts";
import { wantedFocus } from "./summary.ts";

/** Tandem's own agent: it asks a provider's model for replies, until one of them calls no tool. */
export class BuiltinAgent implements Agent {
  readonly keepsFirstBriefing: boolean;

  constructor(private readonly deps: StepDeps & { maxSteps?: number }) {
    this.keepsFirstBriefing = needsSameInstructions(deps.choice);
  }

  isCommand(message: string): boolean {
    return compactFocus(message) !== undefined;
  }

  async *run(task: Task, signal: AbortSignal): AsyncGenerator<AgentEvent> {
    const steps = new Steps(this.deps, task, signal);
    const focus = wantedFocus(task.history());
    if (focus !== undefined) return yield* steps.compact(focus);
    const { maxSteps = SETTING_FIELDS["models.maxSteps"].initial } = this.deps;
    yield* this.warnOfSmallContext(task);
    for (let step = 0; step < maxSteps && !signal.aborted; step++) {
      task.readInbox();
      const reply = yield* steps.take();
      if (signal.aborted) return;
      // Ollama tells the context only of a model that it has loaded, which the first request makes it do.
      if (step === 0) yield* this.warnOfSmallContext(task);
      if (!Array.isArray(reply)) return yield { type: "unfinished", notice: reply };
      if (reply.length === 0) return;
      for (const call of reply) {
        if (signal.aborted) return;
        yield { type: "tool-call", call };
        // The calls after it counted on its end, and the message may change them.
        if (task.hasMessage() && isLeftRunning(task, call.id)) break;
      }
    }
    const text = `The agent has taken ${maxSteps} ${maxSteps === 1 ? "step" : "steps"} in this turn, which is the Step Limit in Settings.`;
    if (!signal.aborted) yield { type: "unfinished", notice: { cause: "step-limit", text } };
  }

  /** Once in a conversation for each model and size. */
  private async *warnOfSmallContext(task: Task): AsyncGenerator<AgentEvent> {
    const warning = await smallContextWarning(this.deps.choice);
    const text = `${warning} ${OLLAMA_ADVICE}`;
    if (warning && !task.history().some((item) => item.kind === "notice" && item.text === text))
      yield { type: "warning", notice: { cause: "small-context", text } };
  }
}

function isLeftRunning({ history }: Task, itemId: string): boolean {
  const row = history().findLast(({ id }) => id === itemId);
  return row?.kind === "tool" && row.outcome?.result.status === "running";
}
