import type { ModelChoice } from "./model-choice.ts";
import { originOf, usesPlainChat } from "./model-traits.ts";

/** Where servers that share an API differ in what they take. */
export interface Dialect {
  /** When earlier reasoning goes back. DeepSeek and Kimi want some with every reply, whoever wrote it. */
  reasoning: "as-it-came" | "always" | "never";
  /** Gemini 3 wants a signature on the first call of each reply. */
  signedCalls: boolean;
  /** Mistral wants call ids of nine characters, and a reply between a tool's result and a message. */
  mistralRules: boolean;
  /** Anthropic's beta options for thinking, which a gateway may not pass on. */
  thinkingOptions: boolean;
  maxOutputTokens?: number;
}

/** Anthropic's API needs a limit. Its client knows Claude's, and gives any other model only the last of these. */
const OUTPUT_TOKENS = [32_000, 16_384, 8192, 4096];

export function usualDialect(choice: ModelChoice): Dialect {
  const { provider, model } = choice;
  const isHosted = usesPlainChat(choice) && provider !== "ollama";
  return {
    reasoning: isHosted && /^(deepseek-(chat|reasoner|v\d)|kimi-)/.test(model) ? "always" : "as-it-came",
    signedCalls: isHosted && /(^|\/)gemini-(?![12]\b)/.test(model),
    mistralRules: isHosted && /(mi[sx]|mini?s|codes|devs|magis|pix)tral/i.test(model),
    thinkingOptions: true,
    maxOutputTokens: provider === "anthropic" && !model.includes("claude-") ? OUTPUT_TOKENS[0] : undefined,
  };
}

function chatAmendment({ reasoning, signedCalls, mistralRules }: Dialect, said: string): Partial<Dialect> | undefined {
  const isUnwanted = /unsupported|unknown|unrecognized|not (permitted|allowed|supported)/i.test(said);
  if (reasoning !== "never" && isUnwanted && /reasoning(_content)?\b/.test(said)) return { reasoning: "never" };
  if (reasoning === "as-it-came" && /reasoning_content/.test(said) && /must|missing|required/i.test(said))
    return { reasoning: "always" };
  if (!signedCalls && /missing a \W?thought_signature/.test(said)) return { signedCalls: true };
  if (!mistralRules && /with a length of 9|role 'user' after role 'tool'/.test(said)) return { mistralRules: true };
  return undefined;
}

function anthropicAmendment(
  { thinkingOptions, maxOutputTokens = 0 }: Dialect,
  said: string,
): Partial<Dialect> | undefined {
  const fewer = OUTPUT_TOKENS.find((tokens) => tokens < maxOutputTokens);
  if (fewer && /max_(completion_|output_)?tokens/.test(said)) return { maxOutputTokens: fewer };
  // The refusal of a bound block names the option too, as its remedy.
  const namesOption = /block_binding|thinking[\w.]*\.display|beta/.test(said) && !/is bound to/.test(said);
  return thinkingOptions && namesOption ? { thinkingOptions: false } : undefined;
}

/** The dialect that a refusal asks for, if it asks for another. No change is ever undone, so the tries come to an end. */
export function amendDialect(dialect: Dialect, choice: ModelChoice, refusal: string): Dialect | undefined {
  const amend = choice.provider === "anthropic" ? anthropicAmendment : usesPlainChat(choice) && chatAmendment;
  const amendment = amend ? amend(dialect, refusal) : undefined;
  return amendment && { ...dialect, ...amendment };
}

/** Each model's dialect, as far as is known. */
export class Dialects {
  private readonly learnt = new Map<string, Dialect>();

  of(choice: ModelChoice): Dialect {
    return this.learnt.get(originOf(choice)) ?? usualDialect(choice);
  }

  learn(choice: ModelChoice, dialect: Dialect): void {
    this.learnt.set(originOf(choice), dialect);
  }
}
