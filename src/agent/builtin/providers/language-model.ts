import type { LanguageModel } from "ai";
import { type ModelChoice, usesResponses } from "./model-choice.ts";
import { fetchReply } from "./provider-fetch.ts";

/** The provider's own client. Only the one in use is loaded. */
export async function languageModel(choice: ModelChoice, includeUsage = false): Promise<LanguageModel> {
  const { provider, url: baseURL, model } = choice;
  // Left undefined, the key would be read from the environment and sent to whatever server this is.
  const server = { baseURL, apiKey: choice.key ?? "", fetch: fetchReply };
  if (provider === "anthropic") return (await import("@ai-sdk/anthropic")).createAnthropic(server)(model);
  if (provider === "google") return (await import("@ai-sdk/google")).createGoogleGenerativeAI(server)(model);
  // The generic client drops OpenRouter's reasoning details, without which Gemini refuses a tool's result.
  if (provider === "openrouter")
    return (await import("@openrouter/ai-sdk-provider")).createOpenRouter(server).chat(model);
  if (usesResponses(choice)) return (await import("@ai-sdk/openai")).createOpenAI(server).responses(model);
  return (await import("@ai-sdk/openai-compatible")).createOpenAICompatible({
    name: provider,
    includeUsage,
    ...server,
  })(model);
}
