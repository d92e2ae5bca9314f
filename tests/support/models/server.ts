import { once } from "node:events";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { expect, onTestFinished } from "vitest";
import { gemini, openAiResponses, openRouter } from "./own-wires.ts";
import { faultOf, type Ledger, type Sent } from "./rules.ts";
import { anthropicMessages, type Call, chatCompletions, type Refusal, type Wire } from "./wires.ts";

export interface Reply {
  /** Holds back even the answer's headers until it resolves. */
  after?: Promise<unknown>;
  /** Text is streamed piece by piece. A promise holds the stream until it resolves. */
  say?: (string | Promise<unknown>)[];
  calls?: Call[];
  /** Begins with reasoning, signed "signedN" for the Nth request. */
  thinks?: boolean;
  /** Ends the stream early: by dropping the connection, by closing it in good order, or with an error event. */
  cut?: "drop" | "close" | "error";
  fail?: Refusal;
  /** What a Chat Completions server counts, if it is asked to. */
  tokens?: [input: number, output: number];
  /** Ends the stream with these events, as they are. */
  raw?: string;
}

export const run = (command: string, wait_seconds?: number): Reply => ({
  calls: [{ name: "shell_execute", input: { command, wait_seconds } }],
});
export const use = (name: string, input: unknown = {}): Reply => ({ calls: [{ name, input }] });
export const say = (...pieces: (string | Promise<unknown>)[]): Reply => ({ say: pieces });

/** A promise and the function that resolves it. */
export function latch() {
  let open = () => {};
  const opened = new Promise<void>((resolve) => {
    open = resolve;
  });
  return { open, opened };
}

function wireFor(sent: Sent): Wire {
  const { path, headers } = sent;
  if (headers["anthropic-version"]) return anthropicMessages(sent);
  if (path.startsWith("/v1beta/")) return gemini(sent);
  if (path.startsWith("/api/v1/")) return openRouter(sent);
  return path === "/v1/responses" ? openAiResponses(sent) : chatCompletions(sent);
}

export async function stream(response: ServerResponse, wire: Wire, reply: Reply, id: number) {
  const send = (text: string) => new Promise((resolve) => response.write(text, resolve));
  await reply.after;
  response.writeHead(200, { "content-type": "text/event-stream" });
  await send(wire.begin());
  if (reply.thinks) await send(wire.think());
  for (const piece of reply.say ?? []) await (typeof piece === "string" ? send(wire.text(piece)) : piece);
  for (const [index, call] of (reply.calls ?? []).entries()) await send(wire.call(call, index, `call_${id}_${index}`));
  if (reply.raw) response.end(reply.raw);
  else if (reply.cut === "drop") response.destroy();
  else if (reply.cut) response.end(reply.cut === "error" ? wire.errorEvent("Overloaded") : "");
  else response.end(wire.end(Boolean(reply.calls), reply.tokens));
}

/**
 * A model on loopback that plays a script, in whichever wire format it is asked. It refuses what the real server
 * would, and a refusal fails the test unless the test takes it out of `refused`.
 */
export async function startModelServer(key: string | null = "test-key-123") {
  const script: (Reply | ((toolResults: string[]) => Reply))[] = [];
  const requests: { path: string; headers: object; body: Record<string, unknown>; toolResults: string[] }[] = [];
  /** The requests without tools, as JSON. They ask for a summary, and take nothing from the script. */
  const summaries = { areApart: true, requests: [] as string[], answer: (_request: string) => say("A summary.") };
  /** The host that each request for a list of models was meant for. */
  const listed: unknown[] = [];
  /** What Ollama says that it has in memory. */
  const loaded: object[] = [];
  /** How a request for the list of models is answered. */
  const list = { status: 200 };
  const refused: string[] = [];
  /** The signatures of the thinking blocks that were dropped, as the request allowed, and not refused. */
  const dropped: string[] = [];
  const ledger: Ledger = new Map();
  const server = createServer(async (request, response) => {
    const { url: path = "", headers } = request;
    const sent: Sent = { path, headers, body: {}, signature: `signed${requests.length + 1}`, ledger, dropped };
    const wire = wireFor(sent);
    const fail = ({ status, message, headers: extra, fields }: Refusal) => {
      const body = wire.errorBody(status, message);
      response
        .writeHead(status, { "content-type": "application/json", ...extra })
        .end(JSON.stringify({ ...body, error: { ...body.error, ...fields } }));
    };
    if (path === "/api/ps") return response.end(JSON.stringify({ models: loaded }));
    if (/\/models(\?|$)/.test(path)) listed.push(headers["x-meant-for"]);
    // OpenRouter lists its models to anyone.
    if (key !== null && wire.key !== key && path !== "/api/v1/models")
      return fail(wire.wrongKey ?? { status: 401, message: `Incorrect API key provided: ${wire.key}` });
    if (request.method === "GET" && list.status !== 200) return fail({ ...list, message: "No list here" });
    if (request.method === "GET")
      return response.end(
        JSON.stringify(wire.models ?? { data: [{ id: "scripted" }, { id: "other" }, { id: "text-embedding" }] }),
      );
    if (!wire.isChatPath) return fail({ status: 404, message: `No route ${path}` });

    // An app that is killed leaves its request unfinished.
    const body = (await json(request).catch(() => undefined)) as Record<string, unknown> | undefined;
    if (!body) return;
    sent.body = body;
    const fault = faultOf(wire);
    if (fault) {
      refused.push(fault);
      return fail({ status: 400, message: fault });
    }
    if (!body.tools && summaries.areApart) {
      summaries.requests.push(JSON.stringify(body));
      const reply = summaries.answer(JSON.stringify(body));
      return reply.fail ? fail(reply.fail) : stream(response, wire, reply, 0);
    }
    const toolResults = wire.toolResults(body);
    requests.push({ path, headers, body, toolResults });
    const next = script.shift() ?? { fail: { status: 400, message: "The script has run out." } };
    const reply = typeof next === "function" ? next(toolResults) : next;
    return reply.fail ? fail(reply.fail) : stream(response, wire, reply, requests.length);
  });
  const start = (port: number) => once(server.listen(port, "127.0.0.1"), "listening");
  const stop = () => {
    server.close();
    server.closeAllConnections();
  };
  await start(0);
  onTestFinished(() => {
    stop();
    expect(refused, "requests that the real provider would refuse").toEqual([]);
  });
  const { port } = server.address() as AddressInfo;
  const url = `http://127.0.0.1:${port}`;
  const redirected = {
    NODE_OPTIONS: `--import=${new URL("redirect.mjs", import.meta.url)}`,
    TANDEM_TEST_MODEL_SERVER: url,
  };
  return {
    url,
    key,
    requests,
    summaries,
    listed,
    list,
    loaded,
    refused,
    dropped,
    play: (...replies: typeof script) => script.push(...replies),
    forgetScript: () => script.splice(0),
    stop,
    restart: () => start(port),
    /** The result of the latest tool call, as the model got it. */
    lastResult: () => requests.at(-1)?.toolResults.at(-1) ?? "",
    env: {
      openai: { OPENAI_BASE_URL: `${url}/v1`, OPENAI_API_KEY: key, TANDEM_MODEL: "openai/scripted" },
      anthropic: { ANTHROPIC_BASE_URL: url, ANTHROPIC_API_KEY: key, TANDEM_MODEL: "anthropic/scripted" },
      responses: { ...redirected, OPENAI_API_KEY: key, TANDEM_MODEL: "openai/scripted" },
      google: { ...redirected, GEMINI_API_KEY: key, TANDEM_MODEL: "google/scripted" },
      openrouter: { ...redirected, OPENROUTER_API_KEY: key, TANDEM_MODEL: "openrouter/scripted" },
      ollama: { OLLAMA_HOST: url, TANDEM_MODEL: "ollama/scripted" },
    },
  };
}

export type ModelServer = Awaited<ReturnType<typeof startModelServer>>;
