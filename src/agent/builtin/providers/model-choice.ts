import { Problem } from "../../../common/problem.ts";
import { PROVIDER_IDS, PROVIDERS, type ProviderId } from "../../../protocol/providers.ts";
import type { Settings } from "../../../protocol/settings.ts";

export interface Endpoint {
  provider: ProviderId;
  url: string;
  key: string | undefined;
}

export interface ModelChoice extends Endpoint {
  model: string;
}

export interface ModelSources {
  env: NodeJS.ProcessEnv;
  settings: Settings;
  storedKey(provider: ProviderId, url: string): string | undefined;
}

const OLLAMA_PORT = "11434";

/** People give a server's address with or without its scheme and its /v1. */
function normaliseUrl(provider: ProviderId, address: string): string {
  const hasScheme = /^[a-z]+:\/\//i.test(address);
  const isLocal = provider === "ollama" || /^(localhost|\[.*\]|\d+\.\d+\.\d+\.\d+)([:/]|$)/.test(address);
  const url = URL.parse(hasScheme ? address : `${isLocal ? "http" : "https"}://${address}`);
  if (!url || !/^https?:$/.test(url.protocol) || url.username) {
    throw new Problem(
      `The address for ${PROVIDERS[provider].name} is not valid. Give one like http://127.0.0.1:8080/v1.`,
    );
  }
  if (provider === "ollama" && !hasScheme && !url.port) url.port = OLLAMA_PORT;
  // OLLAMA_HOST is also the address that Ollama listens on.
  if (url.hostname === "0.0.0.0") url.hostname = "127.0.0.1";
  let path = url.pathname.replace(/\/(chat\/completions|messages)\/?$|\/+$/, "");
  if (path === "" || (provider === "anthropic" && !path.endsWith("/v1")))
    path += provider === "google" ? "/v1beta" : "/v1";
  return url.origin + path;
}

/**
 * Where a provider is and the key for it; `address` is one that the person has just entered.
 * A key from the environment goes only to the server that the environment names, or the provider's own.
 */
export function findEndpoint(provider: ProviderId, sources: ModelSources, address?: string): Endpoint {
  const { keyVariable, urlVariable, defaultUrl, name } = PROVIDERS[provider];
  const fromEnvironment = (urlVariable && sources.env[urlVariable]?.trim()) || defaultUrl;
  const chosen = (address ?? sources.settings[`models.urls.${provider}`]) || fromEnvironment;
  if (!chosen) throw new Problem(`The ${name} needs an address.`);
  const url = normaliseUrl(provider, chosen);
  const environmentKey =
    keyVariable && fromEnvironment && url === normaliseUrl(provider, fromEnvironment) ? sources.env[keyVariable] : "";
  return { provider, url, key: sources.storedKey(provider, url) ?? (environmentKey?.trim() || undefined) };
}

/** A provider's own service needs a key. Another server may not. */
export function requireKey({ provider, url, key }: Endpoint): void {
  const { name, keyVariable, defaultUrl } = PROVIDERS[provider];
  if (key && /[^\x21-\x7e]/.test(key))
    throw new Problem(`The key for ${name} contains a space or another character that no key has.`);
  if (!key && keyVariable && url === defaultUrl)
    throw new Problem(`${name} needs an API key. Enter one, or set ${keyVariable}.`);
}

/** Only OpenAI's own service is sure to have the Responses API. */
export function usesResponses({ provider, url }: Endpoint): boolean {
  return provider === "openai" && url === PROVIDERS.openai.defaultUrl;
}

export function isInEnvironment(provider: ProviderId, env: NodeJS.ProcessEnv): boolean {
  const { keyVariable, urlVariable } = PROVIDERS[provider];
  return Boolean(env[keyVariable ?? urlVariable ?? ""]?.trim());
}

/** The model for the next message, or undefined if none is set up. An empty `model` means the server's first. */
export function chooseModel(sources: ModelSources): ModelChoice | undefined {
  const override = sources.env.TANDEM_MODEL?.trim();
  const named = override || sources.settings["models.default"];
  const [prefix, ...rest] = named.split("/");
  const provider = named
    ? PROVIDER_IDS.find((id) => id === prefix)
    : PROVIDER_IDS.find((id) => isInEnvironment(id, sources.env));
  if (named && (!provider || !rest.join(""))) {
    const where = override ? "TANDEM_MODEL" : "models.default";
    throw new Problem(
      `${where} must be provider/model or agent/NAME, not "${named}". The providers are ${PROVIDER_IDS.join(", ")}.`,
    );
  }
  if (!provider) return undefined;
  const endpoint = findEndpoint(provider, sources);
  requireKey(endpoint);
  return { ...endpoint, model: named ? rest.join("/") : (PROVIDERS[provider].defaultModel ?? "") };
}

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
