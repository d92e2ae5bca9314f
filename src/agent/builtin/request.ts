import { createHash } from "node:crypto";
import type { ModelMessage, SystemModelMessage } from "ai";
import type { Item, ProviderData, ReplySource } from "../../protocol/conversations.ts";
import type { ImageSource } from "../message-parts.ts";
import { toModelMessages } from "./history.ts";
import {
  bindsReasoning,
  type ModelChoice,
  originOf,
  usesPlainChat,
  usesResponses,
  writesUpdates,
} from "./providers/model-choice.ts";
import { forPlainChat, type Quirks, usualQuirks } from "./providers/quirks.ts";

interface Replay {
  messages: ModelMessage[];
  /** To be kept with the reply to these messages. */
  source: ReplySource;
  hasReasoning: boolean;
}

/** What Anthropic and OpenAI both take. */
const PLAIN_ID = /^[\w-]{1,40}$/;
const MISTRAL_ID = /^[a-zA-Z0-9]{9}$/;

/** A model gets its own ids back, if they are unique. Those of another may not fit its provider's format. */
function withFitCallIds(items: readonly Item[], origin: string, { mistralRules }: Quirks): Item[] {
  const seen = new Set([""]);
  return items.map((item) => {
    if (item.kind !== "tool") return item;
    const hasFormat = item.source?.origin === origin || (mistralRules ? MISTRAL_ID : PLAIN_ID).test(item.callId);
    const isFit = hasFormat && !seen.has(item.callId);
    seen.add(item.callId);
    if (isFit) return item;
    return { ...item, callId: mistralRules ? createHash("sha256").update(item.id).digest("hex").slice(0, 9) : item.id };
  });
}

/** Gives the digest of a growing list of messages, and reads each message only once. */
function digester(start: string): (messages: readonly ModelMessage[]) => string {
  const hash = createHash("sha256").update(start);
  let read = 0;
  return (messages) => {
    for (; read < messages.length; read++) hash.update(JSON.stringify(messages[read]));
    return hash.copy().digest("base64url").slice(0, 16);
  };
}

/**
 * The history with only the reasoning that this model will take: its own, not yet refused and, if it binds
 * reasoning, still after the same request. `preamble` is all that the request holds before its messages.
 */
function replay(
  items: readonly Item[],
  choice: ModelChoice,
  quirks: Quirks,
  preamble: string,
  images?: ImageSource,
): Replay {
  const origin = originOf(choice);
  const prefixOf = bindsReasoning(choice) ? digester(preamble) : () => undefined;
  const refusedUpTo = items.findLastIndex((item) => item.kind === "note" && item.forgetsReasoning);
  const refused = new Set(items.slice(0, refusedUpTo + 1).map(({ id }) => id));
  let hasReasoning = false;
  const messages = toModelMessages(
    withFitCallIds(items, origin, quirks),
    ({ id, source }, before) => {
      const keeps = source?.origin === origin && !refused.has(id) && source.prefix === prefixOf(before);
      hasReasoning ||= keeps;
      return keeps;
    },
    images,
  );
  return { messages, source: { origin, prefix: prefixOf(messages) }, hasReasoning };
}

export interface ModelRequest extends Replay {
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

function forAnthropic(
  request: ModelRequest,
  choice: ModelChoice,
  { thinkingOptions, maxOutputTokens }: Quirks,
): ModelRequest {
  const asksForUpdates = thinkingOptions && writesUpdates(choice);
  const binds = thinkingOptions && bindsReasoning(choice);
  const thinking = {
    type: "adaptive",
    display: asksForUpdates ? "updates" : undefined,
    blockBinding: binds ? { prefixMismatchBehavior: "drop_block" } : undefined,
  };
  return {
    ...request,
    system: { ...request.system, providerOptions: CACHE_UP_TO_HERE },
    messages: markedForCache(request.messages),
    providerOptions: asksForUpdates || binds ? { anthropic: { thinking } } : undefined,
    maxOutputTokens,
    asksForUpdates,
  };
}

/**
 * One request, marked for the provider's cache. Google and most other servers cache unasked.
 * `tools` is the text of the tools that go with it.
 */
export function buildRequest(
  choice: ModelChoice,
  instructions: string,
  items: readonly Item[],
  conversationId: string,
  quirks: Quirks = usualQuirks(choice),
  tools = "",
  images?: ImageSource,
): ModelRequest {
  const { provider, model } = choice;
  const system: SystemModelMessage = { role: "system", content: instructions.toWellFormed() };
  const request: ModelRequest = { system, ...replay(items, choice, quirks, instructions + tools, images) };
  if (provider === "anthropic") return forAnthropic(request, choice, quirks);
  if (usesPlainChat(choice)) return { ...request, messages: forPlainChat(request.messages, provider, quirks) };
  if (provider === "openrouter" && /^~?anthropic\//.test(model))
    return { ...request, providerOptions: { openrouter: { cache_control: { type: "ephemeral" } } } };
  // Conversations are kept here, not at OpenAI.
  return usesResponses(choice)
    ? { ...request, providerOptions: { openai: { store: false, promptCacheKey: conversationId } } }
    : request;
}
