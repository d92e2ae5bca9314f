import type { Dispatcher } from "undici";
import { Problem } from "../../../common/problem.ts";

const LOOPBACK = /^((.+\.)?localhost|127(\.\d+){3}|\[::1\])$/;
/** By the proxy's address, which is empty for none. */
const dispatchers = new Map<string, Dispatcher>();

/** The variable that names the proxy for this address, unless NO_PROXY exempts it. No proxy can reach our loopback. */
export function proxyVariableFor({ protocol, hostname }: URL): string | undefined {
  if (LOOPBACK.test(hostname)) return undefined;
  const names = [...(protocol === "https:" ? ["https_proxy", "HTTPS_PROXY"] : []), "http_proxy", "HTTP_PROXY"];
  return names.find((name) => process.env[name]?.trim());
}

function proxyIn(variable: string): string {
  const address = process.env[variable]?.trim() ?? "";
  const url = URL.parse(address.includes("://") ? address : `http://${address}`);
  // The value is not quoted, since it may hold a password.
  if (!url || !/^(https?|socks5?):$/.test(url.protocol))
    throw new Problem(`${variable} is not a proxy's address. Give one like http://proxy.example:3128.`);
  return url.href;
}

async function dispatcherFor(url: URL): Promise<Dispatcher> {
  const variable = proxyVariableFor(url);
  const proxy = variable ? proxyIn(variable) : "";
  const { EnvHttpProxyAgent } = await import("undici");
  const dispatcher =
    dispatchers.get(proxy) ??
    // Many proxies open a tunnel only for HTTPS.
    new EnvHttpProxyAgent({ httpProxy: proxy, httpsProxy: proxy, proxyTunnel: false }).compose(
      // Left alone, a request fails after 300 s of silence, which a model on a small machine may need.
      (dispatch) => (options, handler) => dispatch({ ...options, headersTimeout: 0, bodyTimeout: 0 }, handler),
    );
  dispatchers.set(proxy, dispatcher);
  return dispatcher;
}

/** Every request to a provider: through the person's proxy, and with no deadline but the caller's. */
export async function providerFetch(address: string | URL | Request, options?: RequestInit): Promise<Response> {
  const dispatcher = await dispatcherFor(new URL(address instanceof Request ? address.url : address));
  // Given a text, fetch goes over it several times before it has these bytes.
  const body = typeof options?.body === "string" ? Buffer.from(options.body) : options?.body;
  // Node's types describe its own copy of undici, which takes this one's dispatchers.
  return fetch(address, { ...options, body, dispatcher } as unknown as RequestInit);
}

/** A web page or plain JSON came with status 200, in place of a reply's stream. */
export class NoStreamError extends Error {
  constructor(readonly responseBody: string) {
    super(responseBody);
  }
}

export function isWebPage(body: unknown): body is string {
  return typeof body === "string" && /^\s*<(!doctype html|!--|html|head|body|title|h1)/i.test(body);
}

/** For a reply. A client would take a web page or plain JSON for a stream that ended early. */
export async function fetchReply(address: string | URL | Request, options?: RequestInit): Promise<Response> {
  const response = await providerFetch(address, options);
  if (!response.ok || response.headers.get("content-type")?.includes("event-stream")) return response;
  // Some small servers give a stream another type.
  const reader = response.clone().body?.getReader();
  const start = new TextDecoder().decode((await reader?.read())?.value);
  reader?.cancel().catch(() => undefined);
  if (!isWebPage(start) && !/^\s*[{[]/.test(start)) return response;
  await response.body?.cancel();
  throw new NoStreamError(start);
}
