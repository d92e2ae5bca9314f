import { unlessAborted } from "../../common/waiting.ts";
import type { ToolItem } from "../../protocol/conversations.ts";
import type { ToolOutcome } from "../../protocol/results.ts";
import type { AgentEvent, Task } from "../agent.ts";
import { retell } from "../retelling.ts";
import type { AgentState, RunningAgent } from "./running-agent.ts";
import { findUnheard, originOf } from "./unheard.ts";

const BROKEN_OFF =
  "[Tandem broke off your turn only to bring you the person's message. Nothing was interrupted or refused, and a command that was running still is. Go on with your work in its light.]";
const TOO_LATE = "Nothing was done: the person has sent a message, which you get when this turn has ended.";

/** A place between two of the agent's steps, at which a message waits. `goOn` lets the agent have its call's result. */
export interface Pause {
  type: "pause";
  goOn(): void;
}

/**
 * Brings the person's messages to an agent in the middle of one prompt. The protocol has no way to, so an agent that
 * has none of its own is cancelled between two steps, and gets the message as its next prompt.
 */
export class Interjections {
  /** The prompt has been cancelled, or soon will be. */
  breaksOff = false;
  /** The calls, requests and actions that are under way. A cancel would cut them short. */
  private readonly underWay = new Set<string>();
  private readonly lastCalls: ToolItem[] = [];
  /** A message is in the history that the agent did not take. */
  private isOwed = false;

  constructor(
    private readonly running: RunningAgent,
    private readonly state: AgentState,
    private readonly task: Task,
    private readonly tell: (event: AgentEvent | Pause) => void,
  ) {}

  /** Undefined if no further prompt is due. An agent may drop the results that it got just before a cancel. */
  get nextPromptStart(): string[] | undefined {
    return this.breaksOff ? [BROKEN_OFF, ...this.lastCalls.map(retell)] : this.isOwed ? [] : undefined;
  }

  /** Passes an event on, and a pause after it where a message can get in. */
  readonly pass = (event: AgentEvent): void => {
    if (event.type === "served-call") {
      if (this.breaksOff) return event.answer({ result: { status: "interrupted", message: TOO_LATE }, text: TOO_LATE });
      this.underWay.add(event.call.id);
      return this.tell({
        ...event,
        answer: (outcome: ToolOutcome) => this.afterCall(event.call, outcome, event.answer),
      });
    }
    if (event.type === "permission" && this.breaksOff) return event.answer("withdrawn");
    this.tell(event);
    if (event.type !== "action" && event.type !== "permission") return;
    if (event.action.status === "running") this.underWay.add(event.action.id);
    else this.underWay.delete(event.action.id);
    if (event.type === "action" && this.task.hasMessage()) this.tell({ type: "pause", goOn: () => {} });
  };

  async *use({ goOn }: Pause, stop: AbortSignal): AsyncGenerator<AgentEvent> {
    const { running, state, task } = this;
    const { stateId } = state.handover;
    try {
      if (this.breaksOff || stop.aborted || !(this.isOwed || task.hasMessage())) return;
      if (running.takesSteering) {
        task.readInbox();
        const { source } = running.imagesOf(task);
        const { texts } = findUnheard(task.history(), originOf(state.handover), source, running.controls.commands);
        // A failure of the link also fails the prompt, which reports it.
        this.isOwed = !(await unlessAborted(stop, () => running.steer(stateId, texts)).catch(() => false));
        if (!this.isOwed) {
          this.lastCalls.length = 0;
          return yield { type: "handover", handover: state.handover };
        }
      }
      if (this.underWay.size > 0) return;
      this.breaksOff = true;
    } finally {
      goOn();
    }
    await state.narrator.awaitResultsTaken(stop);
    running.cancel(stateId);
  }

  private afterCall(call: ToolItem, outcome: ToolOutcome, answer: (outcome: ToolOutcome) => void): void {
    this.underWay.delete(call.id);
    if (!this.isOwed && !this.task.hasMessage()) return answer(outcome);
    this.lastCalls.push({ ...call, outcome });
    this.tell({ type: "pause", goOn: () => answer(outcome) });
  }
}
