import { Problem } from "../../../common/problem.ts";
import { cut } from "../../../common/text.ts";
import type { FailureCause } from "../../../protocol/conversations.ts";
import { PROVIDERS } from "../../../protocol/providers.ts";
import type { Endpoint } from "./model-choice.ts";
import { isWebPage, NoStreamError, proxyVariableFor } from "./provider-fetch.ts";

/** The fields that the SDK's errors, Node's and the providers' own error objects use. */
interface ErrorFields {
  name?: unknown;
  message?: unknown;
  code?: unknown;
  type?: unknown;
  statusCode?: unknown;
  responseBody?: unknown;
  responseHeaders?: Record<string, string>;
  metadata?: ErrorMetadata;
  error?: unknown;
  cause?: unknown;
}

/** OpenRouter's account of what the provider behind it said. */
interface ErrorMetadata {
  error_type?: unknown;
  raw?: unknown;
}

const MAX_DETAIL_CHARS = 400;
/** An error inside a stream has no HTTP status of its own. These names stand for one. */
const STATUS_BY_NAME: Record<string, number> = {
  rate_limit_error: 429,
  rate_limit_exceeded: 429,
  api_error: 500,
  server_error: 500,
  overloaded_error: 529,
};

export function describePage(body: string, key: string | undefined): string {
  const title = detailOf({ message: /<title>([^<]*)/i.exec(body)?.[1] }, key);
  return title ? `a web page titled "${title}"` : "a web page";
}

function chainOf(error: unknown): ErrorFields[] {
  const chain: ErrorFields[] = [];
  for (let link = error; typeof link === "object" && link !== null && chain.length < 8; ) {
    const fields: ErrorFields = link;
    if (!fields.error) chain.push(fields);
    link = fields.error ?? fields.cause;
  }
  return chain;
}

export function detailOf(error: ErrorFields | undefined, key: string | undefined): string {
  let said = error?.message;
  let upstream = error?.metadata?.raw;
  try {
    // Google's compatible API puts its error in an array.
    const [body] = [JSON.parse(String(error?.responseBody))].flat();
    said = body.error?.message ?? body.error ?? body.message ?? body.detail ?? said;
    upstream = body.error?.metadata?.raw;
  } catch {
    // Not JSON: the error's own message serves.
  }
  const text = [said, upstream].flatMap((part) => (typeof part === "string" ? part.trim() : [])).join(": ");
  // Some servers quote the key that they reject.
  return cut(key ? text.replaceAll(key, "[key]") : text, MAX_DETAIL_CHARS);
}

function statusOf({ statusCode, code, type }: ErrorFields): number | undefined {
  const given = [statusCode, code].filter((value) => typeof value === "number").find((value) => value >= 400);
  return given ?? STATUS_BY_NAME[String(code)] ?? STATUS_BY_NAME[String(type)];
}

function askedWaitMs(answer: ErrorFields | undefined): number | undefined {
  const { "retry-after": header = "", "retry-after-ms": precise = "" } = answer?.responseHeaders ?? {};
  // Google gives the delay in the body.
  const [, inBody = ""] = /"retryDelay":\s*"([\d.]+)s"/.exec(String(answer?.responseBody)) ?? [];
  return [
    Number.parseFloat(precise),
    Number.parseFloat(header) * 1000,
    Date.parse(header) - Date.now(),
    Number.parseFloat(inBody) * 1000,
  ].find((wait) => wait >= 0);
}

export interface Failure {
  cause: FailureCause;
  text: string;
  /** All that the server said, if it found fault with the request itself. It may quote the key. */
  refusal?: string;
  /** Present if the same request may work later. */
  retry?: {
    /** The fault without the advice, which would mislead while Tandem tries again by itself. */
    reason: string;
    /** The wait that the server asked for. */
    afterMs?: number;
  };
}

/** No status or code that the providers share tells these from other refusals. */
const TOO_LONG =
  /context[ _](length|window|size|limit)|prompt is too long|input token count.*exceeds|maximum (prompt|model) length/i;
/** How servers say that a model takes no images, or that they could not use one. */
const IMAGE_REFUSED =
  /image[ _](url|input|data|content|parse)|(support|accept|process|invalid|decode|unsupported)[\w ]{0,30}[ _]images?\b|\bimages? (is|are|exceeds|dimensions|does)|\.image\.source|multi-?modal|\bvision\b(?!-)|content\W* must be a string/i;
const NO_CREDIT = /insufficient_quota|credit_balance_exhausted|credit balance is too low/;
const NETWORK_FAULTS: Record<string, string> = {
  ECONNREFUSED: "the connection was refused",
  ENOTFOUND: "its name was not found",
  EAI_AGAIN: "its name could not be looked up",
  ECONNRESET: "the connection was dropped",
  UND_ERR_SOCKET: "the connection was dropped",
  UND_ERR_CONNECT_TIMEOUT: "it did not answer in time",
  UND_ERR_HEADERS_TIMEOUT: "it did not answer in time",
  ETIMEDOUT: "it did not answer in time",
};

export function serverName({ provider, url }: Endpoint): string {
  const { name, defaultUrl } = PROVIDERS[provider];
  return url === defaultUrl && provider !== "ollama"
    ? name
    : `${provider === "ollama" ? name : "the server"} at ${new URL(url).host}`;
}

export function cutOff(endpoint: Endpoint): Failure {
  return {
    cause: "cut",
    text: `The reply was cut off: the connection to ${serverName(endpoint)} ended before it was complete.`,
  };
}

function unreachable(fault: ErrorFields | undefined, endpoint: Endpoint): Failure {
  const [, proxyStatus] = /^Proxy .*\((\d{3})\)/.exec(String(fault?.message)) ?? [];
  const proxyAnswer = proxyStatus === "407" ? "wants a user name and password" : "did not pass the request on";
  const why = proxyStatus
    ? `the proxy ${proxyAnswer} (HTTP ${proxyStatus})`
    : (NETWORK_FAULTS[String(fault?.code)] ?? detailOf(fault, endpoint.key));
  const reason = `Could not reach ${serverName(endpoint)}: ${why}.`;
  const variable = proxyVariableFor(new URL(endpoint.url));
  const suspects = variable ? `, your connection and the proxy in ${variable}` : " and your connection";
  const mayPass = !proxyStatus?.startsWith("4");
  return {
    cause: "unreachable",
    text: `${reason} Check the address${suspects}.`,
    ...(mayPass && { retry: { reason } }),
  };
}

/** Names the cause of a failed request. `midStream` says that the server had begun to answer. */
export function describeFailure(error: unknown, endpoint: Endpoint, midStream: boolean): Failure {
  if (error instanceof Problem) return { cause: "unreachable", text: error.message };
  const chain = chainOf(error);
  const server = serverName(endpoint);
  const Server = server.charAt(0).toUpperCase() + server.slice(1);
  if (error instanceof NoStreamError) {
    const text = isWebPage(error.responseBody)
      ? `${Server} answered with ${describePage(error.responseBody, endpoint.key)}, not a model's reply. Check the address.`
      : `${Server} did not answer with a stream. Check the address. It said: ${detailOf(error, endpoint.key)}`;
    return { cause: "provider", text };
  }
  const answer = chain.find(statusOf);
  const status = answer && statusOf(answer);
  const afterMs = askedWaitMs(answer);
  const detail = detailOf(answer ?? chain[0] ?? { message: error }, endpoint.key);
  const page = isWebPage(answer?.responseBody) && describePage(answer.responseBody, endpoint.key);
  const said = page ? ` It sent ${page}.` : detail && ` It said: ${detail}`;
  const body = `${answer?.responseBody ?? ""} ${chain[0]?.code ?? ""} ${chain[0]?.metadata?.error_type ?? ""} ${detail}`;
  const refusal = status === 400 || status === 422 ? body : undefined;

  // Google answers a wrong key with 400.
  if (status === 401 || body.includes("API_KEY_INVALID")) {
    return { cause: "key", text: `${Server} did not accept the API key (HTTP ${status}).${said}` };
  }
  if (status === 403)
    return { cause: "key", text: `${Server} does not allow this request with this API key (HTTP 403).${said}` };
  // OpenAI answers an empty account with 429, which no waiting mends. OpenRouter's 402 with a delay is a passing limit.
  if ((status === 402 && afterMs === undefined) || NO_CREDIT.test(body))
    return { cause: "provider", text: `${Server} refused the request: the account is out of credit.${said}` };
  if (status === 429 || status === 402) {
    const seconds = Number(answer?.responseHeaders?.["retry-after"]) || (afterMs ?? 0) / 1000;
    const when = seconds > 0 ? `in ${Math.ceil(seconds)} s` : "in a moment";
    const reason = `${Server} refused the request: rate limit reached.`;
    return { cause: "rate-limit", text: `${reason} Try again ${when}.${said}`, retry: { reason, afterMs } };
  }
  if (status === 413 || TOO_LONG.test(body)) {
    return {
      cause: "context",
      refusal,
      text: `The request is too long for this model, even with the history left out. Send a shorter message, or choose a larger model.${said}`,
    };
  }
  // OpenRouter says so with 404, and Ollama and llama.cpp with 500.
  if (status && [400, 404, 415, 422, 500].includes(status) && IMAGE_REFUSED.test(detail))
    return {
      cause: "images",
      refusal,
      text: `${Server} did not take an image for this model.${said.replace(/[^.]$/, "$&.")}`,
    };
  if (status === 404) return { cause: "provider", text: `${Server} has no such model or address (HTTP 404).${said}` };
  if (status) {
    const reason = `${Server} answered with an error (HTTP ${status}).`;
    const mayPass = status >= 500 || status === 408 || status === 409;
    return { cause: "provider", text: reason + said, refusal, ...(mayPass && { retry: { reason, afterMs } }) };
  }

  const last = chain.at(-1);
  const isNetworkFault =
    chain.some((link) => link instanceof TypeError && link.cause) ||
    last?.name === "TimeoutError" ||
    chain.some((link) => link instanceof Error && typeof (link as ErrorFields).code === "string");
  const hadAnswered = midStream || chain.some(({ statusCode }) => statusCode === 200);
  if ((isNetworkFault && hadAnswered) || last?.name === "AI_InvalidResponseDataError") return cutOff(endpoint);
  if (!isNetworkFault) return { cause: "provider", text: `${Server} reported an error.${said}` };
  return unreachable(last, endpoint);
}
