import type { AssistantModelMessage, ModelMessage } from "ai";
import { z } from "zod";
import type { ProviderData } from "../../../protocol/conversations.ts";
import { type ModelChoice, usesPlainChat } from "./model-choice.ts";

/** Where servers that share an API differ in what they take. */
export interface Quirks {
  /** When earlier reasoning goes back. DeepSeek and Kimi want some with every reply, whoever wrote it. */
  reasoning: "as-it-came" | "always" | "never";
  /** Gemini 3 wants a signature on the first call of each reply. */
  signedCalls: boolean;
  /** Mistral wants call ids of nine characters, and a reply between a tool's result and a message. */
  mistralRules: boolean;
  /** Anthropic's beta options for thinking, which a gateway may not pass on. */
  thinkingOptions: boolean;
  /** Most Chat Completions servers count tokens only if asked. Mistral refuses the question, and counts anyway. */
  asksForUsage: boolean;
  maxOutputTokens?: number;
}

/** Anthropic's API needs a limit. Its client knows Claude's, and gives any other model only the last of these. */
const OUTPUT_TOKENS = [32_000, 16_384, 8192, 4096];

export function usualQuirks(choice: ModelChoice): Quirks {
  const { provider, model } = choice;
  const isHosted = usesPlainChat(choice) && provider !== "ollama";
  const mistralRules = isHosted && /(mi[sx]|mini?s|codes|devs|magis|pix)tral/i.test(model);
  return {
    reasoning: isHosted && /^(deepseek-(chat|reasoner|v\d)|kimi-)/.test(model) ? "always" : "as-it-came",
    signedCalls: isHosted && /(^|\/)gemini-(?![12]\b)/.test(model),
    mistralRules,
    asksForUsage: !mistralRules,
    thinkingOptions: true,
    maxOutputTokens: provider === "anthropic" && !model.includes("claude-") ? OUTPUT_TOKENS[0] : undefined,
  };
}

function chatAmendment(
  { reasoning, signedCalls, mistralRules, asksForUsage }: Quirks,
  said: string,
): Partial<Quirks> | undefined {
  if (asksForUsage && /stream_options|include_usage/.test(said)) return { asksForUsage: false };
  const isUnwanted = /unsupported|unknown|unrecognized|not (permitted|allowed|supported)/i.test(said);
  if (reasoning !== "never" && isUnwanted && /reasoning(_content)?\b/.test(said)) return { reasoning: "never" };
  if (reasoning === "as-it-came" && /reasoning_content/.test(said) && /must|missing|required/i.test(said))
    return { reasoning: "always" };
  if (!signedCalls && /missing a \W?thought_signature/.test(said)) return { signedCalls: true };
  if (!mistralRules && /with a length of 9|role 'user' after role 'tool'/.test(said)) return { mistralRules: true };
  return undefined;
}

function anthropicAmendment(
  { thinkingOptions, maxOutputTokens = 0 }: Quirks,
  said: string,
): Partial<Quirks> | undefined {
  const fewer = OUTPUT_TOKENS.find((tokens) => tokens < maxOutputTokens);
  if (fewer && /max_(completion_|output_)?tokens/.test(said)) return { maxOutputTokens: fewer };
  // The refusal of a bound block names the option too, as its remedy.
  const namesOption = /block_binding|thinking[\w.]*\.display|beta/.test(said) && !/is bound to/.test(said);
  return thinkingOptions && namesOption ? { thinkingOptions: false } : undefined;
}

/** The quirks that a refusal asks for, if it asks for another. No change is ever undone, so the tries come to an end. */
export function amendQuirks(quirks: Quirks, choice: ModelChoice, refusal: string): Quirks | undefined {
  const amend = choice.provider === "anthropic" ? anthropicAmendment : usesPlainChat(choice) && chatAmendment;
  const amendment = amend ? amend(quirks, refusal) : undefined;
  return amendment && { ...quirks, ...amendment };
}

/** Google's stand-in for the signature of a call that another model made. */
const NO_SIGNATURE = "skip_thought_signature_validator";
const CHUNK = z.object({ choices: z.array(z.object({ delta: z.record(z.string(), z.unknown()) })) });

/** Notes the field in which a chunk carries reasoning. A server takes it back under that name, and may refuse the other. */
export function reasoningFieldIn(chunk: unknown): ProviderData | undefined {
  const delta = CHUNK.safeParse(chunk).data?.choices[0]?.delta;
  const field = ["reasoning_content", "reasoning"].find((name) => delta?.[name]);
  return field ? { chat: { field } } : undefined;
}

function withQuirks(reply: AssistantModelMessage, name: string, quirks: Quirks): AssistantModelMessage {
  if (typeof reply.content === "string") return reply;
  const thoughts = reply.content.filter((part) => part.type === "reasoning");
  const thought = thoughts.map(({ text }) => text).join("");
  const field = thoughts[0]?.providerOptions?.chat?.field;
  const reasoning = {
    // To Kimi an empty text counts as none.
    always: { reasoning_content: thought || " " },
    "as-it-came": thought && typeof field === "string" ? { [field]: thought } : {},
    never: {},
  }[quirks.reasoning];
  const firstCall = reply.content.find(({ type }) => type === "tool-call");
  const content = reply.content
    .filter(({ type }) => type !== "reasoning")
    .map((part) => {
      if (part.type !== "tool-call") return part;
      // The client files a signature under the provider's name, and then looks for it under Google's.
      const signed = part.providerOptions?.[name]?.thoughtSignature;
      const thoughtSignature = signed ?? (quirks.signedCalls && part === firstCall ? NO_SIGNATURE : undefined);
      return { ...part, providerOptions: { google: { thoughtSignature } } };
    });
  return { role: "assistant", content, providerOptions: { openaiCompatible: reasoning } };
}

/** The messages as this Chat Completions server takes them. `name` is the provider's. */
export function forPlainChat(messages: ModelMessage[], name: string, quirks: Quirks): ModelMessage[] {
  return messages.flatMap((message, index): ModelMessage[] => {
    if (message.role === "assistant") return [withQuirks(message, name, quirks)];
    const needsReply = quirks.mistralRules && message.role === "user" && messages[index - 1]?.role === "tool";
    return needsReply ? [{ role: "assistant", content: "[No reply.]" }, message] : [message];
  });
}
