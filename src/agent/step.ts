import { randomUUID } from "node:crypto";
import type { LanguageModel, ToolSet } from "ai";
import type { Item, ToolItem } from "../protocol/conversations.ts";
import { estimateTokens, fitHistory, historyTokens } from "./context.ts";
import type { ContextSizes } from "./context-size.ts";
import { amendDialect, type Dialects } from "./dialect.ts";
import type { ModelChoice } from "./model-choice.ts";
import { buildPrompt } from "./prompt.ts";
import type { Ending, ReplyTarget } from "./reply.ts";
import { streamWithRetries } from "./retries.ts";

/** The rest of the context is for the reply. */
const PROMPT_SHARE = 0.8;
/** How much of a history that was refused as too long is tried next. */
const SHRINK_SHARE = 0.6;
const MIN_HISTORY_TOKENS = 1000;
/** How Anthropic, OpenAI and Google refuse reasoning from another request, account or model. */
const STALE_REASONING = /signature|thinking\W+block|encrypted[ _]content|'reasoning'/i;

/** What the model is to read. */
export interface Reading {
  history(): readonly Item[];
  /** The system prompt that goes with this much of the history. */
  instructionsFor(sent: readonly Item[]): string;
}

export interface Step {
  conversationId: string;
  choice: ModelChoice;
  contextSizes: ContextSizes;
  dialects: Dialects;
  reading: Reading;
  tools: readonly { name: string; description: string; inputSchema: Record<string, unknown> }[];
  transcript: ReplyTarget;
  signal: AbortSignal;
}

/** Asks for one reply. A refusal that names a remedy gets it: another dialect, no old reasoning, or less history. */
export async function takeStep(step: Step, model: LanguageModel, tools: ToolSet): Promise<ToolItem[] | Ending> {
  const { choice, contextSizes, dialects, reading, transcript, signal } = step;
  const toolText = JSON.stringify(step.tools);
  const fixed = Math.max(
    ...[reading.history(), []].map((sent) => estimateTokens(reading.instructionsFor(sent) + toolText)),
  );
  const fit = (context: number): readonly Item[] =>
    fitHistory(reading.history(), Math.max(MIN_HISTORY_TOKENS, Math.floor(context * PROMPT_SHARE - fixed)));
  const context = await contextSizes.of(choice);
  let history = fit(context);
  let dialect = dialects.of(choice);
  let lasting = dialect;
  for (let smaller: number | undefined; ; ) {
    const prompt = buildPrompt(
      choice,
      reading.instructionsFor(history),
      history,
      step.conversationId,
      dialect,
      toolText,
    );
    const reply = await streamWithRetries({ choice, model, tools, prompt, signal }, transcript);
    if (Array.isArray(reply)) {
      // Only what has worked is kept: one oversized message says little about the model.
      if (smaller) contextSizes.learn(choice, smaller);
      dialects.learn(choice, lasting);
      return reply;
    }
    const { refusal = "", ...ending } = reply;
    const amended = amendDialect(dialect, choice, refusal);
    if (amended) {
      dialect = amended;
      // A long request leaves less room for the reply, which says nothing of the next request.
      if (ending.cause !== "context") lasting = amended;
    } else if (ending.cause === "context") {
      const refused = historyTokens(history);
      smaller = (refused * SHRINK_SHARE + fixed) / PROMPT_SHARE;
      history = fit(smaller);
      if (historyTokens(history) >= refused) return ending;
    } else if (prompt.hasReasoning && STALE_REASONING.test(refusal)) {
      transcript.put({ kind: "note", id: randomUUID(), text: "", forgetsReasoning: true });
      history = fit(smaller ?? context);
    } else return ending;
  }
}
