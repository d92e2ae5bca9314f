import type { ServerResponse } from "node:http";
import { gzipSync } from "node:zlib";
import { Agent } from "undici";
import { expect, onTestFinished, test, vi } from "vitest";
import { fetchReply, providerFetch } from "../../src/agent/builtin/providers/provider-fetch.ts";
import { serve } from "../support/models/proxy.ts";

test("a request outlasts an hour of silence, before its headers and after, where a usual one fails", async () => {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  onTestFinished(() => void vi.useRealTimers());
  const waiting: ServerResponse[] = [];
  const url = await serve((request, response) => {
    if (request.url === "/begun") response.write("Half ");
    waiting.push(response);
  });
  const usual = (address: string) => fetch(address, { dispatcher: new Agent() });
  const answers = [providerFetch, usual].flatMap((get) => [get(`${url}/silent`), get(`${url}/begun`)]);
  const texts = answers.map((answer) => answer.then((response) => response.text()).catch(({ cause }) => cause.code));
  await Promise.all([answers[1], answers[3]]);
  await expect.poll(() => waiting).toHaveLength(4);
  await vi.advanceTimersByTimeAsync(3_600_000);
  for (const response of waiting) response.end("whole.");
  expect(await Promise.all(texts)).toEqual([
    "whole.",
    "Half whole.",
    "UND_ERR_HEADERS_TIMEOUT",
    "UND_ERR_BODY_TIMEOUT",
  ]);
});

test("a stream that is merely labelled as HTML arrives whole", async () => {
  const url = await serve((_request, response) => {
    response
      .writeHead(200, { "content-type": "text/html" })
      .write("data: one\n\n", () => response.end("data: two\n\n"));
  });
  expect(await (await fetchReply(url)).text()).toBe("data: one\n\ndata: two\n\n");
});

test("a compressed answer is unpacked, which takes Node's fetch and our dispatcher working together", async () => {
  const url = await serve((_request, response) => {
    response.writeHead(200, { "content-encoding": "gzip" }).end(gzipSync("packed"));
  });
  expect(await (await providerFetch(url)).text()).toBe("packed");
});
