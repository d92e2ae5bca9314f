import { jsonSchema, type ToolSet, tool } from "ai";
import { type Item, lastContext } from "../../protocol/conversations.ts";
import type { AgentEvent, Notice, Task } from "../agent.ts";
import { ImageChoice } from "../message-parts.ts";
import { estimateTokens, fitHistory, historyTokens } from "./context.ts";
import { readingAfresh, readingAppended } from "./instructions.ts";
import type { ContextSizes } from "./providers/context-size.ts";
import { languageModel } from "./providers/language-model.ts";
import { type ModelChoice, needsSameInstructions, originOf, usesResponses } from "./providers/model-choice.ts";
import { amendQuirks, type Quirks, usualQuirks } from "./providers/quirks.ts";
import { type Reply, streamReply } from "./reply.ts";
import { buildRequest, type ModelRequest } from "./request.ts";
import { chooseOlder, isOverBudget, type Older, summarise, summarised } from "./summary.ts";

/** The rest of the context is for the reply. */
const REQUEST_SHARE = 0.8;
/** How much of a history that was refused as too long is tried next. */
const SHRINK_SHARE = 0.6;
const MIN_HISTORY_TOKENS = 1000;
/** How Anthropic, OpenAI and Google refuse reasoning from another request, account or model. */
const STALE_REASONING = /signature|thinking\W+block|encrypted[ _]content|'reasoning'/i;
const SUMMARISING: AgentEvent = { type: "waiting", text: "Summarising the conversation so far…" };

/** No `execute`: the SDK would run a reply's calls at once and while it still streams. They share one shell. */
function declareTools({ tools }: Task, choice: ModelChoice): ToolSet {
  // Unless told, the Responses API makes a schema strict, and the model then has to fill in every optional argument.
  const strict = usesResponses(choice) ? false : undefined;
  return Object.fromEntries(
    tools.map(({ name, description, inputSchema }) => [
      name,
      tool({ description, inputSchema: jsonSchema(inputSchema), strict }),
    ]),
  );
}

export interface StepDeps {
  choice: ModelChoice;
  contextSizes: ContextSizes;
  learntQuirks: Map<string, Quirks>;
}

/** The requests of one turn, each kept within the model's context. */
export class Steps {
  private readonly reading: ReturnType<typeof readingAfresh>;
  private readonly toolText: string;
  private quirks: Quirks;
  /** Those that hold beyond one step. */
  private lastingQuirks: Quirks;
  /** What the provider counted in the last request and its reply. */
  private count: { input: number; output: number } | undefined;
  /** The same for the last step, which may be of an earlier turn. */
  private used: number;
  private hasFailedToSummarise = false;

  constructor(
    private readonly deps: StepDeps,
    private readonly task: Task,
    private readonly signal: AbortSignal,
  ) {
    const { choice, learntQuirks } = deps;
    this.reading = needsSameInstructions(choice) ? readingAppended(task) : readingAfresh(task);
    this.toolText = JSON.stringify(task.tools);
    this.quirks = this.lastingQuirks = learntQuirks.get(originOf(choice)) ?? usualQuirks(choice);
    const context = lastContext(task.history());
    this.used = context && !context.isEstimate ? context.used : 0;
  }

  /** Asks for one reply. A refusal that names a remedy gets it: no old reasoning, or less history. */
  async *take(): Reply {
    const { task, reading, toolText } = this;
    const { choice, contextSizes } = this.deps;
    const context = await contextSizes.of(choice);
    yield* this.makeRoom(context);
    const fit = (size: number): readonly Item[] => fitHistory(this.history(), this.budgetIn(size));
    let history = fit(context);
    for (let smaller: number | undefined; !this.signal.aborted; ) {
      const instructions = reading.instructionsFor(history);
      const images = new ImageChoice(task, originOf(choice));
      const build = (quirks: Quirks): ModelRequest =>
        buildRequest(choice, instructions, history, task.conversationId, quirks, toolText, images.source);
      const reply = yield* this.request(build, declareTools(task, choice));
      yield* this.tellUsage(history, smaller ?? context, Array.isArray(reply));
      if (Array.isArray(reply)) {
        // Only what has worked is kept: one oversized message says little about the model.
        if (smaller) contextSizes.learn(choice, smaller);
        return reply;
      }
      const { refusal = "", ...notice } = reply;
      if (notice.cause === "images" && images.hasAny) {
        const event = images.refusal(notice.text);
        if (event.type === "unfinished") return event.notice;
        yield event;
      } else if (notice.cause === "context") {
        const refused = historyTokens(history);
        smaller = ((refused * SHRINK_SHARE + this.fixedTokens()) * this.density) / REQUEST_SHARE;
        yield* this.makeRoom(smaller);
        history = fit(smaller);
        if (historyTokens(history) >= refused) return notice;
      } else if (STALE_REASONING.test(refusal) && build(this.quirks).hasReasoning) {
        yield { type: "reasoning-refused" };
        history = fit(smaller ?? context);
      } else return notice;
    }
    return [];
  }

  /** Summarises all so far, because the person asks. */
  async *compact(focus: string): AsyncGenerator<AgentEvent> {
    const older = chooseOlder(this.history());
    if (!older)
      return yield { type: "warning", notice: { cause: "agent-note", text: "There is nothing to summarise." } };
    const notice = yield* this.summarise(older, await this.deps.contextSizes.of(this.deps.choice), focus);
    if (notice) yield { type: "unfinished", notice };
  }

  private get density(): number {
    return this.deps.contextSizes.densityOf(this.deps.choice, this.task.conversationId);
  }

  private history(): Item[] {
    return summarised(this.reading.history());
  }

  /** Of the instructions and the tools. */
  private fixedTokens(): number {
    const { reading, toolText } = this;
    return Math.max(...[reading.history(), []].map((sent) => estimateTokens(reading.instructionsFor(sent) + toolText)));
  }

  /** How much history a context of this size takes, in estimated tokens. */
  private budgetIn(context: number): number {
    return Math.max(MIN_HISTORY_TOKENS, Math.floor((context * REQUEST_SHARE) / this.density - this.fixedTokens()));
  }

  /** Summarises the older history if it is near the limit. Failing that, the turn goes on with its start cut off. */
  private async *makeRoom(context: number): AsyncGenerator<AgentEvent> {
    const history = this.history();
    const budget = this.budgetIn(context);
    const tokens = historyTokens(history);
    // The provider may count far more than the estimate allows for, in which case no cut would make room.
    const isCountedFull = tokens <= budget && this.used > context * REQUEST_SHARE;
    if (this.hasFailedToSummarise || !(isCountedFull || isOverBudget(history, budget))) return;
    const older = chooseOlder(history, Math.min(budget, tokens));
    const notice = older && (yield* this.summarise(older, context, ""));
    if (!notice || this.signal.aborted) return;
    this.hasFailedToSummarise = true;
    const text = `The conversation could not be summarised, so its start is left out for now. ${notice.text}`;
    yield { type: "warning", notice: { cause: "agent-note", text } };
  }

  private async *summarise(
    older: Older,
    context: number,
    focus: string,
  ): AsyncGenerator<AgentEvent, Notice | undefined> {
    const item = yield* summarise(older, this.budgetIn(context), focus, (...texts) => this.ask(...texts));
    if (!("kind" in item)) return item;
    yield { type: "summary", item };
    this.used = 0;
    yield this.estimatedUsage(this.history(), context);
    return undefined;
  }

  /** A request on the side, of which the chat sees only that it is waited for. */
  private async *ask(instructions: string, text: string): AsyncGenerator<AgentEvent, string | Notice> {
    const message: Item = { kind: "user", id: "aside", text };
    const events = this.request(
      (quirks) => buildRequest(this.deps.choice, instructions, [message], this.task.conversationId, quirks),
      {},
    );
    const said = new Map<string, string>();
    yield SUMMARISING;
    let next = await events.next();
    for (; !next.done; next = await events.next()) {
      const event = next.value;
      if (event.type === "text" && event.item.kind === "assistant") said.set(event.item.id, event.item.text);
      else if (event.type === "waiting") yield event;
      else if (event.type === "resumed") yield SUMMARISING;
    }
    if (this.count) yield { type: "usage", usage: this.count };
    const answer = [...said.values()].join("");
    const failure = Array.isArray(next.value) ? undefined : next.value;
    if (answer.trim() && (!failure || failure.cause === "length") && !this.signal.aborted) return answer;
    return { cause: failure?.cause ?? "provider", text: failure?.text ?? "The model wrote no summary." };
  }

  /** Sends a request, and again with other quirks if its refusal names some. */
  private async *request(build: (quirks: Quirks) => ModelRequest, tools: ToolSet): Reply {
    const { choice, learntQuirks } = this.deps;
    const onCount = (input: number, output: number): void => {
      this.count = { input, output };
    };
    this.count = undefined;
    for (;;) {
      const model = await languageModel(choice, this.quirks.asksForUsage);
      const reply = yield* streamReply({ choice, model, tools, signal: this.signal, onCount }, build(this.quirks));
      if (Array.isArray(reply)) {
        this.quirks = this.lastingQuirks;
        learntQuirks.set(originOf(choice), this.lastingQuirks);
        return reply;
      }
      const amended = amendQuirks(this.quirks, choice, reply.refusal ?? "");
      if (!amended) return reply;
      this.quirks = amended;
      // A long request leaves less room for the reply, which says nothing of the next request.
      if (reply.cause !== "context") this.lastingQuirks = amended;
    }
  }

  private *tellUsage(sent: readonly Item[], context: number, wasAnswered: boolean): Generator<AgentEvent> {
    const { count, task } = this;
    this.used = count ? count.input + count.output : 0;
    if (count) {
      const estimated = this.fixedTokens() + historyTokens(sent);
      this.deps.contextSizes.learnDensity(this.deps.choice, task.conversationId, count.input, estimated);
      yield { type: "usage", usage: { ...count, context: { used: this.used, size: Math.round(context) } } };
    } else if (wasAnswered) yield this.estimatedUsage(sent, context);
  }

  private estimatedUsage(history: readonly Item[], size: number): AgentEvent {
    const used = Math.round((this.fixedTokens() + historyTokens(history)) * this.density);
    return {
      type: "usage",
      usage: { input: 0, output: 0, context: { used, size: Math.round(size), isEstimate: true } },
    };
  }
}
