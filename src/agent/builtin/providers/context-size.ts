import { z } from "zod";
import { type ProviderId, USABLE_CONTEXT_TOKENS } from "../../../protocol/providers.ts";
import type { ModelChoice } from "./model-choice.ts";
import { providerFetch } from "./provider-fetch.ts";

/** In tokens. A model with less says so by refusing a request, and the turn then sends less. */
const USUAL_CONTEXT: Record<ProviderId, number> = {
  anthropic: 200_000,
  openai: 200_000,
  google: 400_000,
  openrouter: 128_000,
  ollama: 32_000,
  compatible: 128_000,
};
/** A count below this share of the estimate is of part of the request only, such as what was not cached. */
const MIN_CREDIBLE_DENSITY = 0.5;
const MAX_DENSITY = 3;
/** A budget that moved with every count would move the history's cuts too, and nothing would stay cached. */
const DENSITY_STEP = 0.25;
const OLLAMA_TIMEOUT_MS = 2000;
const LOADED_MODELS = z.object({ models: z.array(z.object({ name: z.string(), context_length: z.int().positive() })) });

/** Ollama never refuses a long request: it cuts it silently. It does tell the context of a model that it has loaded. */
async function ollamaContext({ url, model }: ModelChoice): Promise<number | undefined> {
  try {
    const response = await providerFetch(new URL("api/ps", url), { signal: AbortSignal.timeout(OLLAMA_TIMEOUT_MS) });
    const { models } = LOADED_MODELS.parse(await response.json());
    return models.find(({ name }) => name === model || name === `${model}:latest`)?.context_length;
  } catch {
    return undefined;
  }
}

/** A warning if the model is Ollama's, and loaded with too little context for an agent's work. */
export async function smallContextWarning(choice: ModelChoice): Promise<string | undefined> {
  const tokens = choice.provider === "ollama" ? await ollamaContext(choice) : undefined;
  if (!tokens || tokens >= USABLE_CONTEXT_TOKENS) return undefined;
  const size = `a context of only ${tokens.toLocaleString("en")} tokens`;
  return `Ollama runs ${choice.model} with ${size}, so the agent will lose track of its work.`;
}

/** How many tokens each model takes, as far as is known. */
export class ContextSizes {
  private readonly learnt = new Map<string, number>();
  private readonly densities = new Map<string, number>();

  /** `stated` gives the person's setting, which is 0 if they have none. */
  constructor(private readonly stated: () => number) {}

  async of(choice: ModelChoice): Promise<number> {
    if (this.stated() > 0) return this.stated();
    const told = choice.provider === "ollama" ? await ollamaContext(choice) : undefined;
    if (told) this.learn(choice, told);
    return this.learnt.get(`${choice.url} ${choice.model}`) ?? USUAL_CONTEXT[choice.provider];
  }

  /** How many tokens the provider counts in this conversation for each that Tandem estimates. */
  densityOf({ model }: ModelChoice, conversationId: string): number {
    return this.densities.get(`${conversationId} ${model}`) ?? 1;
  }

  learnDensity({ model }: ModelChoice, conversationId: string, counted: number, estimated: number): void {
    const density = counted / estimated;
    if (density < MIN_CREDIBLE_DENSITY) return;
    const rounded = Math.min(MAX_DENSITY, Math.ceil(density / DENSITY_STEP) * DENSITY_STEP);
    this.densities.set(`${conversationId} ${model}`, rounded);
  }

  learn({ url, model }: ModelChoice, tokens: number): void {
    this.learnt.set(`${url} ${model}`, tokens);
  }
}
