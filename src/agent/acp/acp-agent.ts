import { Readable } from "node:stream";
import { type PromptResponse, RequestError, type StopReason } from "@agentclientprotocol/sdk";
import { z } from "zod";
import { unlessAborted, waitFor } from "../../common/waiting.ts";
import { isSlashCommand } from "../../protocol/agents.ts";
import type { Handover, Item } from "../../protocol/conversations.ts";
import type { Agent, AgentEvent, Notice, Task } from "../agent.ts";
import type { Content } from "../message-parts.ts";
import { describeNoToolServer, isSignedOut, NoToolServer, noticeFor } from "./failures.ts";
import { Interjections, type Pause } from "./interjections.ts";
import { LinkLost } from "./link.ts";
import type { AgentState, Deadlines, RunningAgent } from "./running-agent.ts";
import { findUnheard, handoverIn, INSTRUCTIONS, originOf } from "./unheard.ts";

export { DEADLINES_MS, RunningAgent } from "./running-agent.ts";

const warningOf = (text: string): AgentEvent => ({ type: "warning", notice: { cause: "agent-note", text } });

function noticeOfStop(title: string, reason: StopReason | undefined): Notice | undefined {
  if (reason === "max_tokens") return { cause: "length", text: `${title} reached its limit on the length of a reply.` };
  if (reason === "max_turn_requests") return { cause: "step-limit", text: `${title} reached its limit on steps.` };
  if (reason === "refusal") return { cause: "agent", text: `${title}'s model declined to go on.` };
  return reason === "cancelled" ? { cause: "interrupted", text: `${title} ended its turn early.` } : undefined;
}

const count = z.number().nonnegative().catch(0);
/** A draft part of the protocol. What was cached is counted apart from the rest of the input. */
const USAGE = z
  .object({
    usage: z.object({ inputTokens: count, cachedReadTokens: count, cachedWriteTokens: count, outputTokens: count }),
  })
  .transform(({ usage }) => ({
    input: usage.inputTokens + usage.cachedReadTokens + usage.cachedWriteTokens,
    output: usage.outputTokens,
  }));

/** Opens the agent on the state that it last had in this conversation. Agents keep their states by folder. */
export function openAgent(
  running: RunningAgent,
  history: readonly Item[],
  chosen: Record<string, string>,
): Promise<AgentState> {
  const last = lastHandover(running, history);
  return running.open(last?.folder === running.deps.folder ? last.stateId : undefined, chosen);
}

function lastHandover({ deps }: RunningAgent, history: readonly Item[]): Handover | undefined {
  // A state from before an edit holds what the edit has replaced.
  const edit = history.findLastIndex((item) => item.kind === "user" && item.replaces);
  return history
    .slice(edit + 1)
    .map(handoverIn)
    .findLast((one) => one?.agent === deps.entry.name);
}

interface AcpAgentDeps {
  running: RunningAgent;
  /** The modes and models that the person has chosen for it. */
  chosen: Record<string, string>;
  personsEnv: Record<string, string>;
  /** Has what the agent sends go to this turn, until the returned function is called. */
  listen(listener: (event: AgentEvent) => void): () => void;
}

/** A turn of another program's, which speaks the Agent Client Protocol and gets Tandem's tools over MCP. */
export class AcpAgent implements Agent {
  readonly keepsFirstBriefing = false;

  constructor(private readonly deps: AcpAgentDeps) {}

  get reach(): Agent["reach"] {
    return this.deps.running.deps.entry.reach;
  }

  isCommand(message: string): boolean {
    return isSlashCommand(message, this.deps.running.controls.commands);
  }

  async *run(task: Task, signal: AbortSignal): AsyncGenerator<AgentEvent> {
    const { running, personsEnv } = this.deps;
    const { entry } = running.deps;
    let notice: Notice | undefined;
    try {
      if (!running.state) yield { type: "waiting", text: `Starting ${entry.title}…` };
      const state = await unlessAborted(signal, () => this.open(task, signal));
      yield { type: "resumed" };
      notice = yield* this.converse(task, state, signal);
    } catch (error) {
      if (signal.aborted) return;
      // A sign-in, or trust in a folder, reaches only a program that starts after it.
      if (!running.state || error instanceof LinkLost || error instanceof NoToolServer || isSignedOut(error))
        await running.close();
      return yield { type: "unfinished", notice: noticeFor(error, { entry, signIns: running.signIns, personsEnv }) };
    }
    if (
      !running.isKnownToLackToolServer &&
      !(await this.awaitToolServer("lateToolServer", signal)) &&
      !signal.aborted
    ) {
      running.isKnownToLackToolServer = true;
      yield warningOf(describeNoToolServer(entry));
    }
    if (notice && !signal.aborted) yield { type: "unfinished", notice };
  }

  private async open(task: Task, signal: AbortSignal): Promise<AgentState> {
    const { running, chosen } = this.deps;
    const state = await openAgent(running, task.history(), chosen);
    // A known agent has no other shell. Another may start its servers only once it has a message.
    if (running.deps.entry.known && !(await this.awaitToolServer("toolServer", signal))) throw new NoToolServer();
    return state;
  }

  private async awaitToolServer(deadline: keyof Deadlines, signal: AbortSignal): Promise<boolean> {
    const { running } = this.deps;
    const timeoutMs = running.deps.deadlines[deadline];
    return (await waitFor(running, () => running.hasToolServer || undefined, { timeoutMs, signal })) ?? false;
  }

  private async *converse(
    task: Task,
    state: AgentState,
    signal: AbortSignal,
    start: string[] = [],
  ): AsyncGenerator<AgentEvent, Notice | undefined> {
    const { running } = this.deps;
    const { title } = running.deps.entry;
    const { choice: images, source } = running.imagesOf(task);
    if (!running.takesImages && images.hasUnanswered) return images.refusal(`${title} does not take images.`).notice;
    const { commands } = running.controls;
    const { texts, isFirst, retells, commandId } = findUnheard(
      task.history(),
      originOf(state.handover),
      source,
      commands,
    );
    if (retells) {
      const why = isFirst && lastHandover(running, task.history()) ? "could not resume where it was, so it " : "";
      yield warningOf(`${title} ${why}was given the transcript.`);
    }
    // Stop may have come while the chat dealt with an event.
    if (signal.aborted) return undefined;
    const events = new Readable({ objectMode: true, read() {} });
    const instructions = isFirst && !running.takesInstructions ? [INSTRUCTIONS] : [];
    let isOver = false;
    const interjections = new Interjections(running, state, task, (event) => {
      if (!isOver) events.push(event);
      else if (event.type === "pause") event.goOn();
    });
    const answer = this.prompt(state, [...instructions, ...start, ...texts], interjections.pass, signal);
    void answer
      .catch(() => {})
      .then(() => {
        isOver = true;
        events.push(null);
      });
    // Until the agent shows that it has the message, a retry has to send it again.
    const handover: AgentEvent[] = [{ type: "handover", handover: { ...state.handover, commandId } }];
    for await (const event of events as AsyncIterable<AgentEvent | Pause>) {
      if (!["waiting", "warning", "usage", "title"].includes(event.type)) yield* handover.splice(0);
      if (event.type === "pause") yield* interjections.use(event, signal);
      else yield event;
    }
    const response = await answer.catch((error: unknown) => {
      // Some agents answer a cancel with an error.
      if (!(interjections.breaksOff && error instanceof RequestError)) throw error;
    });
    yield* handover;
    const usage = USAGE.safeParse(response).data;
    if (usage) yield { type: "usage", usage };
    const next = interjections.nextPromptStart;
    if (!next || signal.aborted) return noticeOfStop(title, response?.stopReason);
    task.readInbox();
    return yield* this.converse(task, state, signal, next);
  }

  /** Sends the texts, and passes on the agent's events until its turn is over. */
  private async prompt(
    { handover: { stateId }, narrator }: AgentState,
    texts: Content[],
    tell: (event: AgentEvent) => void,
    stop: AbortSignal,
  ): Promise<PromptResponse | undefined> {
    const { running, listen } = this.deps;
    const { entry, deadlines } = running.deps;
    let waitingOnTandem = 0;
    const quiet = setTimeout(() => {
      if (waitingOnTandem === 0)
        tell({ type: "waiting", text: `${entry.title} has sent nothing for a while. If it is stuck, press Stop.` });
    }, deadlines.quiet);
    const refresh = (): void => void quiet.refresh();
    const counted = <T>(answer: (value: T) => void): ((value: T) => void) => {
      waitingOnTandem++;
      return (value) => {
        waitingOnTandem--;
        refresh();
        answer(value);
      };
    };
    narrator.endTurn();
    const stopListening = listen((event) => {
      if (event.type === "served-call") tell({ ...event, answer: counted(event.answer) });
      else tell(event.type === "permission" ? { ...event, answer: counted(event.answer) } : event);
    });
    let lastResort: NodeJS.Timeout | undefined;
    const cancel = (): void => {
      running.cancel(stateId);
      lastResort = setTimeout(() => void running.close(), deadlines.cancel);
    };
    const warn = (): void => {
      for (const text of running.warnings.splice(0)) tell(warningOf(text));
    };
    warn();
    running.on("activity", refresh).on("change", warn);
    stop.addEventListener("abort", cancel);
    try {
      return await running.prompt(stateId, texts);
    } finally {
      narrator.endTurn();
      stopListening();
      running.off("activity", refresh).off("change", warn);
      stop.removeEventListener("abort", cancel);
      clearTimeout(quiet);
      clearTimeout(lastResort);
    }
  }
}
