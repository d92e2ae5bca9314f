import { EventEmitter } from "node:events";
import type { Access } from "../../access/access.ts";
import type { AgentEntry } from "../../agent/acp/catalogue.ts";
import type { Agent, AgentEvent } from "../../agent/agent.ts";
import { Problem } from "../../common/problem.ts";
import type { AgentControls } from "../../protocol/agents.ts";
import type { Conversation } from "../../protocol/conversations.ts";
import { refuseCall } from "../../tools/toolbox.ts";
import { AgentRows } from "../agent-rows.ts";
import type { Changes } from "../changes/changes.ts";
import type { Conversations } from "../conversations.ts";
import type { ToolClient } from "../outside-agent.ts";
import type { Turns } from "../turns.ts";
import type { AgentPrograms, StartedAgent } from "./agent-programs.ts";

const IDLE_MS = 30 * 60 * 1000;
/** Each takes some hundreds of megabytes. */
export const MAX_IDLE_AGENTS = 4;
const NO_TURN = "Nothing was done: the person's turn with you is over.";

interface AcpDeps {
  programs: AgentPrograms;
  conversations: Conversations;
  turns: Turns;
  access: Access;
  changes?: Changes;
  idleMs?: number;
}

/** An agent's program for one conversation, from the moment that it is wanted. */
interface Run {
  /** The agent, its settings and its folder. Another of any needs another run. */
  identity: string;
  starting: Promise<StartedAgent>;
  started?: StartedAgent;
  idleTimer: NodeJS.Timeout;
  /** Takes its events during a turn. */
  listener?: (event: AgentEvent) => void;
  /** Takes them between turns. Before its first there is none: what it sends then is a replay. */
  between?: Recorder;
}

interface Recorder {
  record(event: AgentEvent): void;
  /** Ends the rows that are still in progress. */
  finish(): void;
}

/** The running agents, one at most for each conversation. "change" follows their controls. */
export class AcpAgents extends EventEmitter<{ change: [] }> {
  readonly programs: AgentPrograms;
  /** By conversation, the least recently used first. */
  private readonly runs = new Map<string, Run>();
  private readonly ending = new Set<Promise<unknown>>();
  private isClosed = false;

  constructor(private readonly deps: AcpDeps) {
    super();
    this.programs = deps.programs;
    deps.turns.on("change", (id) => this.touch(id));
  }

  get controls(): Record<string, AgentControls> {
    return Object.fromEntries(
      [...this.runs].flatMap(([id, { started }]) => (started ? [[id, started.running.controls]] : [])),
    );
  }

  /** The agent for one turn. */
  async agent(conversation: Conversation, entry: AgentEntry): Promise<Agent> {
    const run = this.ensure(conversation, entry);
    const [{ AcpAgent }, { running, personsEnv }] = await Promise.all([
      import("../../agent/acp/acp-agent.ts"),
      run.starting,
    ]);
    const objection = this.programs.objectToNotes(entry, running.deps.folder);
    if (objection) throw objection;
    const listen = (listener: Run["listener"]): (() => void) => {
      run.between?.finish();
      run.listener = listener;
      return () => {
        run.listener = undefined;
        run.between = this.recorderBetweenTurns(conversation);
      };
    };
    return new AcpAgent({ running, personsEnv, chosen: conversation.choice?.options ?? {}, listen });
  }

  /** The agent's program, which is started if it has to be. */
  start(conversation: Conversation, entry: AgentEntry): Promise<StartedAgent> {
    return this.ensure(conversation, entry).starting;
  }

  /** The same with its conversation open, so that its controls are known. */
  async open(conversation: Conversation, entry: AgentEntry): Promise<StartedAgent> {
    const started = await this.start(conversation, entry);
    const { openAgent } = await import("../../agent/acp/acp-agent.ts");
    try {
      await openAgent(
        started.running,
        this.deps.conversations.transcript(conversation.id).current,
        conversation.choice?.options ?? {},
      );
      return started;
    } catch (error) {
      await started.running.close();
      throw error;
    }
  }

  /** Lets in the `tandem mcp` that holds the secret of a running agent. */
  admit(holds: (secret: string) => boolean): ToolClient | undefined {
    const run = [...this.runs.values()].find(({ started }) => started && holds(started.secret));
    const running = run?.started?.running;
    if (!run || !running) return undefined;
    running.noteToolServer();
    const call: ToolClient["call"] = async ({ name, input = {}, resultLimit }, cancelled) => {
      if (!run.listener || !running.state) return refuseCall(name, NO_TURN);
      const terms = { cancelled, resultLimit, objection: running.objectionTo(name) };
      const outcome = await running.state.narrator.serve(name, input, terms);
      const objection = this.programs.objectToNotes(running.deps.entry, running.deps.folder);
      if (objection) await running.close(objection);
      return outcome;
    };
    return { call, leave: async () => {} };
  }

  /** Ends each agent that is not at work and that its conversation would no longer get. */
  endOutdated(entryFor: (conversation: Conversation) => AgentEntry | undefined): void {
    const { conversations, turns } = this.deps;
    for (const [id, { identity }] of this.runs) {
      const entry = conversations.has(id) ? entryFor(conversations.get(id)) : undefined;
      if (!turns.isWorking(id) && !(entry && identity === this.identify(conversations.get(id), entry)))
        void this.end(id);
    }
  }

  async end(conversationId: string): Promise<void> {
    const run = this.runs.get(conversationId);
    if (run) {
      this.runs.delete(conversationId);
      clearTimeout(run.idleTimer);
      run.between?.finish();
      const ended = run.starting.then(({ running }) => running.close()).catch(() => {});
      this.ending.add(ended);
      void ended.then(() => this.ending.delete(ended));
      this.emit("change");
    }
    await Promise.all(this.ending);
  }

  async close(): Promise<void> {
    this.isClosed = true;
    await Promise.all([...this.ending, ...[...this.runs.keys()].map((id) => this.end(id))]);
  }

  private identify(conversation: Conversation, { known: _known, ...entry }: AgentEntry): string {
    return JSON.stringify([entry, this.programs.folderOf(conversation)]);
  }

  private ensure(conversation: Conversation, entry: AgentEntry): Run {
    if (this.isClosed) throw new Problem("Tandem is quitting.");
    const { id } = conversation;
    const identity = this.identify(conversation, entry);
    const run = this.runs.get(id);
    const wanted = run?.identity === identity ? run : this.begin(conversation, entry, identity);
    this.runs.set(id, wanted);
    this.touch(id);
    return wanted;
  }

  private begin(conversation: Conversation, entry: AgentEntry, identity: string): Run {
    const { id } = conversation;
    const { turns, idleMs = IDLE_MS } = this.deps;
    const endThis = (): void => void (this.runs.get(id) === run && this.end(id));
    const run: Run = {
      identity,
      // Two programs must not hold one history.
      starting: this.end(id).then(() => this.programs.start(conversation, entry)),
      idleTimer: setTimeout(() => turns.isWorking(id) || endThis(), idleMs).unref(),
    };
    run.starting.then((started) => {
      run.started = started;
      started.running.on("event", (event) => (run.listener ?? run.between?.record ?? declineRequest)(event));
      started.running.on("change", () => this.emit("change"));
      started.running.on("mode-left", (optionId) => this.forgetOption(id, optionId));
      void started.running.closed.then(endThis);
    }, endThis);
    return run;
  }

  /** It may go on by itself after its turn. What it does is still shown, and what it asks is declined. */
  private recorderBetweenTurns(conversation: Conversation): Recorder {
    const { conversations, access, changes } = this.deps;
    const recording = changes?.outsideTurn(conversation);
    let recorded = Promise.resolve();
    let rows: AgentRows | undefined;
    const record = async (event: AgentEvent): Promise<void> => {
      if (!conversations.has(conversation.id)) return declineRequest(event);
      const transcript = conversations.transcript(conversation.id);
      if (event.type === "title") return conversations.offerTitle(conversation.id, event.title);
      if (rows?.transcript !== transcript)
        rows = new AgentRows(transcript, access, { conversation, signal: AbortSignal.abort(), recording });
      await rows.record(event);
    };
    const finish = async (): Promise<void> => {
      // Its transcript may have been deleted, or loaded afresh.
      if (rows && conversations.has(conversation.id) && rows.transcript === conversations.transcript(conversation.id))
        await rows.finish();
    };
    const queue = (work: () => Promise<void>): void => {
      recorded = recorded.then(work).catch((error: unknown) => console.error(error));
    };
    return { record: (event) => queue(() => record(event)), finish: () => queue(finish) };
  }

  /** An agent that has left its plan mode, say, must not be put back in it at its next start. */
  private forgetOption(conversationId: string, optionId: string): void {
    const { conversations } = this.deps;
    const choice = conversations.has(conversationId) ? conversations.get(conversationId).choice : undefined;
    const { [optionId]: chosen, ...options } = choice?.options ?? {};
    if (choice && chosen !== undefined) conversations.update(conversationId, { choice: { ...choice, options } });
  }

  private touch(conversationId: string): void {
    const run = this.runs.get(conversationId);
    if (!run) return;
    run.idleTimer.refresh();
    this.runs.delete(conversationId);
    this.runs.set(conversationId, run);
    const idle = [...this.runs.keys()].filter((id) => !this.deps.turns.isWorking(id));
    for (const id of idle.slice(0, -MAX_IDLE_AGENTS)) void this.end(id);
  }
}

function declineRequest(event: AgentEvent): void {
  if (event.type === "permission") event.answer("withdrawn");
  else if (event.type === "served-call") event.answer(refuseCall(event.call.name, NO_TURN));
}
