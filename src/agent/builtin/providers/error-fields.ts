import { cut } from "../../../common/cut.ts";

/** The fields that the SDK's errors, Node's and the providers' own error objects use. */
export interface ErrorFields {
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

/** A web page or plain JSON came with status 200, in place of a reply's stream. */
export class NoStreamError extends Error {
  constructor(readonly responseBody: string) {
    super(responseBody);
  }
}

export function isWebPage(body: unknown): body is string {
  return typeof body === "string" && /^\s*<(!doctype html|!--|html|head|body|title|h1)/i.test(body);
}

export function describePage(body: string, key: string | undefined): string {
  const title = detailOf({ message: /<title>([^<]*)/i.exec(body)?.[1] }, key);
  return title ? `a web page titled "${title}"` : "a web page";
}

export function chainOf(error: unknown): ErrorFields[] {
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

export function statusOf({ statusCode, code, type }: ErrorFields): number | undefined {
  const given = [statusCode, code].filter((value) => typeof value === "number").find((value) => value >= 400);
  return given ?? STATUS_BY_NAME[String(code)] ?? STATUS_BY_NAME[String(type)];
}

export function askedWaitMs(answer: ErrorFields | undefined): number | undefined {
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
