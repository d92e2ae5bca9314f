import { z } from "zod";
import { Problem } from "../../../common/problem.ts";
import { type ProviderId, UNCONFIRMED_SERVER } from "../../../protocol/providers.ts";
import { describeFailure, describePage, detailOf, serverName } from "./failures.ts";
import type { Endpoint } from "./model-choice.ts";
import { isWebPage, providerFetch } from "./provider-fetch.ts";

const LIST_TIMEOUT_MS = 10_000;
const WHOLE_LIST: Partial<Record<ProviderId, string>> = { anthropic: "?limit=1000", google: "?pageSize=1000" };
const names = z.array(z.string()).nullish();
/** OpenRouter and Google say what each model can do. One that cannot chat with tools is of no use here. */
const LISTING = z.union([
  z
    .object({ data: z.array(z.object({ id: z.string(), supported_parameters: names })).nullable() })
    // Ollama gives null until it has a model.
    .transform(({ data }) =>
      (data ?? []).filter((one) => one.supported_parameters?.includes("tools") ?? true).map(({ id }) => id),
    ),
  z
    .object({ models: z.array(z.object({ name: z.string(), supportedGenerationMethods: names })) })
    .transform(({ models }) =>
      models
        .filter((one) => one.supportedGenerationMethods?.includes("generateContent") ?? true)
        .map(({ name }) => name.replace(/^models\//, "")),
    ),
]);
/** The others list every kind of model, told apart only by name. */
const NOT_FOR_CHAT = /embed|whisper|dall-e|moderation|transcribe|realtime|\b(tts|sora|image|audio)\b/i;

interface Answer {
  status: number;
  body: string;
}

export interface Listing {
  models: string[];
  /** What the server answered, if that was not a list. */
  noList?: string;
}

function headersFor({ provider, key }: Endpoint): Record<string, string> {
  if (provider === "anthropic") return { "x-api-key": key ?? "", "anthropic-version": "2023-06-01" };
  if (provider === "google") return { "x-goog-api-key": key ?? "" };
  return key ? { authorization: `Bearer ${key}` } : {};
}

/** A wrong key or a server out of reach is a `Problem`. With `json` the request is a POST. */
async function ask(endpoint: Endpoint, path: string, json?: object): Promise<Answer> {
  const response = await providerFetch(`${endpoint.url}/${path}`, {
    headers: { ...headersFor(endpoint), ...(json && { "content-type": "application/json" }) },
    ...(json && { method: "POST", body: JSON.stringify(json) }),
    signal: AbortSignal.timeout(LIST_TIMEOUT_MS),
  }).catch((error: unknown) => {
    throw new Problem(describeFailure(error, endpoint, false).text);
  });
  const { status } = response;
  const body = await response.text().catch(() => "");
  const failure = response.ok
    ? undefined
    : describeFailure({ statusCode: status, responseBody: body }, endpoint, false);
  // A key may be allowed to chat and not to list.
  if (failure?.cause === "key" && status !== 403) throw new Problem(failure.text);
  return { status, body };
}

function inWords({ status, body }: Answer, { key }: Endpoint): string {
  const content = isWebPage(body) ? describePage(body, key) : detailOf({ responseBody: body, message: body }, key);
  return `HTTP ${status}${content && ` (${content})`}`;
}

function modelsIn({ status, body }: Answer): string[] | undefined {
  // Some servers' errors hold `"data": null`, like an empty list.
  if (status >= 300) return undefined;
  try {
    return LISTING.parse(JSON.parse(body)).filter((name) => !NOT_FOR_CHAT.test(name));
  } catch {
    return undefined;
  }
}

/** The models that a server offers. A wrong key or a server out of reach is a `Problem`. */
export async function listModels(endpoint: Endpoint): Promise<Listing> {
  // OpenRouter's list is public, so it says nothing about the key.
  if (endpoint.provider === "openrouter") await ask(endpoint, "key");
  const answer = await ask(endpoint, `models${WHOLE_LIST[endpoint.provider] ?? ""}`);
  const models = modelsIn(answer);
  if (models) return { models };
  return { models: [], noList: `Asked for its models, ${serverName(endpoint)} answered ${inWords(answer, endpoint)}.` };
}

/** A model's API refuses a request without messages as invalid, at no cost. Anything else there answers otherwise. */
async function answersChat(endpoint: Endpoint): Promise<boolean> {
  // Google's path needs a model, and Google has a list.
  if (endpoint.provider === "google") return false;
  const path = endpoint.provider === "anthropic" ? "messages" : "chat/completions";
  const { status, body } = await ask(endpoint, path, { messages: [] });
  return ((status === 400 || status === 422) && body.trimStart().startsWith("{")) || /^(data|event):/.test(body);
}

/** Like `listModels`, but a server with no list has to show in another way that it serves a model. */
export async function checkServer(endpoint: Endpoint): Promise<Listing> {
  const listing = await listModels(endpoint);
  if (listing.noList && !(await answersChat(endpoint))) throw new Problem(`${listing.noList} ${UNCONFIRMED_SERVER}`);
  return listing;
}
