import type { ModelMessage, SystemModelMessage } from "ai";
import type { Item, ProviderData } from "../protocol/conversations.ts";
import { type Dialect, usualDialect } from "./dialect.ts";
import { type ModelChoice, usesResponses } from "./model-choice.ts";
import { bindsReasoning, usesPlainChat, writesUpdates } from "./model-traits.ts";
import { forPlainChat } from "./plain-chat.ts";
import { type Replay, replay } from "./replay.ts";

export interface Prompt extends Replay {
  system: SystemModelMessage;
  providerOptions?: ProviderData;
  maxOutputTokens?: number;
  /** Every thinking block of the reply that has text is a note for the person. */
  asksForUpdates?: boolean;
}

const CACHE_UP_TO_HERE = { anthropic: { cacheControl: { type: "ephemeral" } } };

function markedForCache(messages: ModelMessage[]): ModelMessage[] {
  // The second mark is where the last request ended. Anthropic looks back only 20 blocks for it by itself.
  const marked = [messages.length - 1, messages.findLastIndex(({ role }) => role === "assistant") - 1];
  return messages.map((message, index) =>
    marked.includes(index) ? { ...message, providerOptions: CACHE_UP_TO_HERE } : message,
  );
}

function forAnthropic(prompt: Prompt, choice: ModelChoice, { thinkingOptions, maxOutputTokens }: Dialect): Prompt {
  const asksForUpdates = thinkingOptions && writesUpdates(choice);
  const binds = thinkingOptions && bindsReasoning(choice);
  const thinking = {
    type: "adaptive",
    display: asksForUpdates ? "updates" : undefined,
    blockBinding: binds ? { prefixMismatchBehavior: "drop_block" } : undefined,
  };
  return {
    ...prompt,
    system: { ...prompt.system, providerOptions: CACHE_UP_TO_HERE },
    messages: markedForCache(prompt.messages),
    providerOptions: asksForUpdates || binds ? { anthropic: { thinking } } : undefined,
    maxOutputTokens,
    asksForUpdates,
  };
}

/**
 * One request's prompt, marked for the provider's cache. Google and most other servers cache unasked.
 * `tools` is the text of the tools that go with it.
 */
export function buildPrompt(
  choice: ModelChoice,
  instructions: string,
  items: readonly Item[],
  conversationId: string,
  dialect: Dialect = usualDialect(choice),
  tools = "",
): Prompt {
  const { provider, model } = choice;
  const system: SystemModelMessage = { role: "system", content: instructions.toWellFormed() };
  const prompt: Prompt = { system, ...replay(items, choice, dialect, instructions + tools) };
  if (provider === "anthropic") return forAnthropic(prompt, choice, dialect);
  if (usesPlainChat(choice)) return { ...prompt, messages: forPlainChat(prompt.messages, provider, dialect) };
  if (provider === "openrouter" && /^~?anthropic\//.test(model))
    return { ...prompt, providerOptions: { openrouter: { cache_control: { type: "ephemeral" } } } };
  // Conversations are kept here, not at OpenAI.
  return usesResponses(choice)
    ? { ...prompt, providerOptions: { openai: { store: false, promptCacheKey: conversationId } } }
    : prompt;
}
