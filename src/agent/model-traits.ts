import { type ModelChoice, usesResponses } from "./model-choice.ts";

/** Claude's family, and its version as one number: 505 for 5.5. OpenRouter writes a dot where Anthropic has a dash. */
function claudeVersion(model: string): [family: string, version: number] {
  const [, family = "", major = 0, minor = 0] = /claude-([a-z]+)-(\d+)(?:[-.](\d\d?)(?!\d))?/.exec(model) ?? [];
  return [family, Number(major) * 100 + Number(minor)];
}

const isFable = (family: string): boolean => family === "fable" || family === "mythos";

/** Whether the model takes a thinking block back only after exactly the request that it answered. */
export function bindsReasoning({ model }: ModelChoice): boolean {
  const [family, version] = claudeVersion(model);
  return version >= (isFable(family) ? 501 : 505);
}

/** Whether the model writes its notes between tool calls as thinking blocks, which are empty unless asked for. */
export function writesUpdates({ model }: ModelChoice): boolean {
  const [family, version] = claudeVersion(model);
  return family !== "haiku" && version >= (isFable(family) ? 500 : 505);
}

/** At an Anthropic address any name may be an alias for a model that binds. */
export function needsSameInstructions(choice: ModelChoice): boolean {
  return choice.provider === "anthropic" || bindsReasoning(choice);
}

/** Chat Completions, through the client that knows nothing of the server. */
export function usesPlainChat(choice: ModelChoice): boolean {
  return ["openai", "ollama", "compatible"].includes(choice.provider) && !usesResponses(choice);
}

/** One model at one server. Its reasoning, signatures and habits hold for no other. */
export function originOf({ provider, url, model }: ModelChoice): string {
  return `${provider} ${url} ${model}`;
}
