import { jsonSchema, type ToolSet, tool } from "ai";
import type { Item } from "../../protocol/conversations.ts";
import { OLLAMA_ADVICE } from "../../protocol/providers.ts";
import type { Agent, AgentEvent, Task } from "../agent.ts";
import { estimateTokens, fitHistory, historyTokens } from "./context.ts";
import { readingAfresh, readingAppended } from "./instructions.ts";
import { type ContextSizes, smallContextWarning } from "./providers/context-size.ts";
import { languageModel } from "./providers/language-model.ts";
import { type ModelChoice, needsSameInstructions, originOf, usesResponses } from "./providers/model-choice.ts";
import { amendQuirks, type Quirks, usualQuirks } from "./providers/quirks.ts";
import { type ModelClient, type Reply, streamReply } from "./reply.ts";
import { buildRequest } from "./request.ts";

const MAX_STEPS = 50;
/** The rest of the context is for the reply. */
const REQUEST_SHARE = 0.8;
/** How much of a history that was refused as too long is tried next. */
const SHRINK_SHARE = 0.6;
const MIN_HISTORY_TOKENS = 1000;
/** How Anthropic, OpenAI and Google refuse reasoning from another request, account or model. */
const STALE_REASONING = /signature|thinking\W+block|encrypted[ _]content|'reasoning'/i;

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

/** Tandem's own agent: it asks a provider's model for replies, until one of them calls no tool. */
export class BuiltinAgent implements Agent {
  readonly keepsFirstBriefing: boolean;

  constructor(
    private readonly deps: { choice: ModelChoice; contextSizes: ContextSizes; learntQuirks: Map<string, Quirks> },
  ) {
    this.keepsFirstBriefing = needsSameInstructions(deps.choice);
  }

  async *run(task: Task, signal: AbortSignal): AsyncGenerator<AgentEvent> {
    const { choice } = this.deps;
    const client = { choice, model: await languageModel(choice), tools: declareTools(task, choice), signal };
    yield* this.warnOfSmallContext(task);
    for (let step = 0; step < MAX_STEPS && !signal.aborted; step++) {
      task.readInbox();
      const reply = yield* this.takeStep(task, client);
      if (signal.aborted) return;
      // Ollama tells the context only of a model that it has loaded, which the first request makes it do.
      if (step === 0) yield* this.warnOfSmallContext(task);
      if (!Array.isArray(reply)) return yield { type: "unfinished", notice: reply };
      if (reply.length === 0) return;
      for (const call of reply) if (!signal.aborted) yield { type: "tool-call", call };
    }
    const text = `The agent has taken ${MAX_STEPS} steps in this turn.`;
    if (!signal.aborted) yield { type: "unfinished", notice: { cause: "step-limit", text } };
  }

  /** Once in a conversation for each model and size. */
  private async *warnOfSmallContext(task: Task): AsyncGenerator<AgentEvent> {
    const warning = await smallContextWarning(this.deps.choice);
    const text = `${warning} ${OLLAMA_ADVICE}`;
    if (warning && !task.history().some((item) => item.kind === "notice" && item.text === text))
      yield { type: "warning", notice: { cause: "small-context", text } };
  }

  /** Asks for one reply. A refusal that names a remedy gets it: other quirks, no old reasoning, or less history. */
  private async *takeStep(task: Task, client: ModelClient): Reply {
    const { choice, contextSizes, learntQuirks } = this.deps;
    const reading = this.keepsFirstBriefing ? readingAppended(task) : readingAfresh(task);
    const toolText = JSON.stringify(task.tools);
    const fixed = Math.max(
      ...[reading.history(), []].map((sent) => estimateTokens(reading.instructionsFor(sent) + toolText)),
    );
    const fit = (context: number): readonly Item[] =>
      fitHistory(reading.history(), Math.max(MIN_HISTORY_TOKENS, Math.floor(context * REQUEST_SHARE - fixed)));
    const context = await contextSizes.of(choice);
    let history = fit(context);
    let quirks = learntQuirks.get(originOf(choice)) ?? usualQuirks(choice);
    let lasting = quirks;
    for (let smaller: number | undefined; ; ) {
      const instructions = reading.instructionsFor(history);
      const request = buildRequest(choice, instructions, history, task.conversationId, quirks, toolText);
      const reply = yield* streamReply(client, request);
      if (Array.isArray(reply)) {
        // Only what has worked is kept: one oversized message says little about the model.
        if (smaller) contextSizes.learn(choice, smaller);
        learntQuirks.set(originOf(choice), lasting);
        return reply;
      }
      const { refusal = "", ...notice } = reply;
      const amended = amendQuirks(quirks, choice, refusal);
      if (amended) {
        quirks = amended;
        // A long request leaves less room for the reply, which says nothing of the next request.
        if (notice.cause !== "context") lasting = amended;
      } else if (notice.cause === "context") {
        const refused = historyTokens(history);
        smaller = (refused * SHRINK_SHARE + fixed) / REQUEST_SHARE;
        history = fit(smaller);
        if (historyTokens(history) >= refused) return notice;
      } else if (request.hasReasoning && STALE_REASONING.test(refusal)) {
        yield { type: "reasoning-refused" };
        history = fit(smaller ?? context);
      } else return notice;
    }
  }
}
