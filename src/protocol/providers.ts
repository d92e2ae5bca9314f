export const PROVIDER_IDS = ["anthropic", "openai", "google", "openrouter", "ollama", "compatible"] as const;
export type ProviderId = (typeof PROVIDER_IDS)[number];

export interface Provider {
  name: string;
  keyVariable?: string;
  urlVariable?: string;
  defaultUrl?: string;
  defaultModel?: string;
}

export const PROVIDERS: Record<ProviderId, Provider> = {
  anthropic: {
    name: "Anthropic",
    keyVariable: "ANTHROPIC_API_KEY",
    urlVariable: "ANTHROPIC_BASE_URL",
    defaultUrl: "https://api.anthropic.com/v1",
    defaultModel: "claude-sonnet-5-5",
  },
  openai: {
    name: "OpenAI",
    keyVariable: "OPENAI_API_KEY",
    urlVariable: "OPENAI_BASE_URL",
    defaultUrl: "https://api.openai.com/v1",
    defaultModel: "gpt-5.5",
  },
  google: {
    name: "Google",
    keyVariable: "GEMINI_API_KEY",
    defaultUrl: "https://generativelanguage.googleapis.com/v1beta",
    defaultModel: "gemini-pro-latest",
  },
  openrouter: {
    name: "OpenRouter",
    keyVariable: "OPENROUTER_API_KEY",
    defaultUrl: "https://openrouter.ai/api/v1",
    defaultModel: "openrouter/auto",
  },
  ollama: { name: "Ollama", urlVariable: "OLLAMA_HOST", defaultUrl: "http://127.0.0.1:11434/v1" },
  compatible: { name: "OpenAI-compatible server" },
};

export const KEY_VARIABLES = Object.values(PROVIDERS).flatMap(({ keyVariable }) => keyVariable ?? []);

/** Below this, the instructions and a few results fill the context. */
export const USABLE_CONTEXT_TOKENS = 32_000;
export const OLLAMA_ADVICE = `Give it ${USABLE_CONTEXT_TOKENS.toLocaleString("en")} or more, in Ollama's settings or with OLLAMA_CONTEXT_LENGTH.`;
/** Ends the report on a server that may work all the same, which the person can then choose to use. */
export const UNCONFIRMED_SERVER = "It may not be a model's server.";

export type KeyPlace = "keychain" | "file" | "environment";

/** What one provider lists, or why it could not be asked. */
export interface ModelOffer {
  provider: ProviderId;
  models: string[];
  problem?: string;
  /** What it answered in place of a list. */
  noList?: string;
}

/** What the window knows of the model. It never gets a key. */
export type ModelStatus =
  | { ready: true; provider: ProviderId; model: string; url: string; keyPlace: KeyPlace | null }
  | { ready: false; problem: string | null };
