import { describe, expect, test } from "vitest";
import { startApp, tandem } from "../support/app.ts";
import { matching } from "../support/dock.ts";
import { makeHome } from "../support/home.ts";
import { behindTls, LOOPBACK_NAMES, serve, startProxy } from "../support/models/proxy.ts";
import { latch, say, startModelServer } from "../support/models/server.ts";
import { connectWindow } from "../support/window-client.ts";

describe("a proxy", () => {
  /** `variables` gets the proxy's host and port. */
  async function start(scheme: string, variables: (proxy: string) => object, login?: string) {
    const [model, proxy, home] = [await startModelServer(), await startProxy(login), makeHome()];
    const tls = await behindTls(model.url, home.path);
    const { port } = new URL(model.url);
    const host = { https: tls.host, http: `model.test:${port}` }[scheme] ?? `${scheme}:${port}`;
    Object.assign(home.env, model.env.anthropic, variables(proxy.host), {
      ANTHROPIC_BASE_URL: `${scheme === "https" ? scheme : "http"}://${host}`,
      NODE_OPTIONS: LOOPBACK_NAMES,
      NODE_EXTRA_CA_CERTS: tls.cert,
    });
    model.play(say("Hello."));
    return { proxy, host, ...(await connectWindow((await startApp(home)).link)) };
  }

  test.each([
    ["https", "HTTPS_PROXY", "http://", "CONNECT"],
    ["https", "https_proxy", "", "CONNECT"],
    ["http", "HTTP_PROXY", "http://", "POST"],
  ])("carries %s when %s is %sHOST:PORT", async (scheme, variable, prefix, method) => {
    const { proxy, host, calls, ask } = await start(scheme, (at) => ({ [variable]: prefix + at }));
    expect((await calls.offerModels({})).value).toMatchObject([{ models: ["scripted", "other"] }]);
    expect(proxy.seen).toEqual([`${method === "POST" ? "GET" : method} ${host}`]);
    expect((await ask("go")).at(-1)).toMatchObject({ text: "Hello." });
    expect(proxy.seen.at(-1)).toBe(`${method} ${host}`);
  });

  test.each([
    ["https", "other.test, .model.test"],
    ["http", "*"],
    ["127.0.0.1", ""],
    ["localhost", ""],
  ])("is passed by for %s with NO_PROXY=%j", async (scheme, NO_PROXY) => {
    const { proxy, ask } = await start(scheme, (at) => ({ HTTPS_PROXY: at, HTTP_PROXY: at, NO_PROXY }));
    expect([(await ask("go")).at(-1), proxy.seen]).toMatchObject([{ text: "Hello." }, []]);
  });

  test("gets the password in its address", async () => {
    const { proxy, ask } = await start("https", (at) => ({ HTTPS_PROXY: `http://me:p%40ss@${at}` }), "me:p@ss");
    expect([(await ask("go")).at(-1), proxy.seen.length]).toMatchObject([{ text: "Hello." }, 1]);
  });

  test.each(["https", "http"])("that refuses %s is named, without its password", async (scheme) => {
    const variables = (at: string) => ({ [`${scheme.toUpperCase()}_PROXY`]: `http://me:wrong-secret@${at}` });
    const { proxy, ask, texts } = await start(scheme, variables, "me:right");
    expect((await ask("go")).at(-1)).toMatchObject({
      text: matching(/the proxy wants a user name and password \(HTTP 407\).*HTTPS?_PROXY/),
    });
    expect(proxy.seen).toHaveLength(1);
    expect(texts.join()).not.toContain("wrong-secret");
  });

  test("that is down is named", async () => {
    const { proxy, calls } = await start("https", (at) => ({ HTTPS_PROXY: at }));
    proxy.stop();
    expect((await calls.offerModels({})).value[0].problem).toMatch(/connection was refused.*proxy in HTTPS_PROXY/);
  });

  test("whose address is not one is named, and not passed by", async () => {
    const { ask, texts } = await start("https", () => ({ HTTPS_PROXY: "http://me:a-secret@not a host" }));
    expect((await ask("go")).at(-1)).toMatchObject({ text: matching(/^HTTPS_PROXY is not a proxy's address/) });
    expect(texts.join()).not.toContain("a-secret");
  });
});

describe("connecting", () => {
  const PAGE = "<!doctype html><title>Router login</title><p>Hello";
  const answering = (status: number, type: string, body: string) =>
    serve((_request, response) => response.writeHead(status, { "content-type": type }).end(body));
  const entryFor = (url: string, provider = "compatible") => ({ provider, url, key: "sk-secret", model: "scripted" });

  test.each([
    [404, "text/plain", "404 page not found", /HTTP 404.*404 page not found/],
    [403, "application/json", '{"error":{"message":"sk-secret is blocked"}}', /HTTP 403.*\[key\] is blocked/],
    [500, "application/json", '[{"error":{"message":"Upstream is down"}}]', /HTTP 500.*Upstream is down/],
    [502, "text/html", PAGE, /HTTP 502.*web page.*Router login/],
    [400, "text/html", PAGE, /HTTP 400.*web page.*Router login/],
    [200, "text/html; charset=utf-8", PAGE, /web page.*Router login/],
    [200, "application/json", '{"status":"up"}', /HTTP 200.*"status":"up"/],
    [500, "application/json", '{"code":50500,"message":"Unknown error","data":null}', /HTTP 500.*Unknown error/],
  ])("says what an address answered: %i %s", async (status, type, body, said) => {
    const { calls, state } = await connectWindow((await startApp(makeHome())).link);
    const url = await answering(status, type, body);
    for (const provider of ["compatible", "anthropic", "google", "openrouter", "ollama"])
      expect(await calls.connectModel(entryFor(url, provider)), provider).toEqual({
        ok: false,
        message: matching(said),
      });
    expect(state.model.ready).toBe(false);
    expect(await calls.connectModel({ ...entryFor(url), anyway: true })).toEqual({ ok: true });
    expect(state.model.ready).toBe(true);
    expect((await calls.offerModels({})).value).toMatchObject([{ models: [], noList: matching(said) }]);
  });

  test.each([
    ["compatible", 404],
    ["anthropic", 403],
  ])("to a server of %s whose list answers %i works if it chats", async (provider, status) => {
    const model = await startModelServer("sk-secret");
    model.list.status = status;
    const { calls, ask } = await connectWindow((await startApp(makeHome())).link);
    expect(await calls.connectModel(entryFor(model.url, provider))).toEqual({ ok: true });
    // The check is a request without messages, which costs nothing.
    expect(model.refused.splice(0)).toHaveLength(1);
    model.play(say("Hello."));
    expect((await ask("go")).at(-1)).toMatchObject({ text: "Hello." });
  });

  test.each([
    ["application/json", '{"error":"Unexpected endpoint for sk-secret"}', /It said: Unexpected endpoint for \[key\]/],
    ["text/plain", PAGE, /web page.*Router login/],
  ])("a %s answer with status 200 that is no stream is named in the chat", async (type, body, said) => {
    const env = { OPENAI_BASE_URL: await answering(200, type, body), OPENAI_API_KEY: "sk-secret" };
    const { ask } = await connectWindow((await startApp(makeHome({ env }))).link);
    expect((await ask("go")).at(-1)).toMatchObject({ cause: "provider", text: matching(said) });
  });

  test("a web page is named in the chat and by the doctor too", async () => {
    const env = { OPENAI_BASE_URL: await answering(200, "text/html", PAGE), OPENAI_API_KEY: "sk-secret" };
    const home = makeHome({ env });
    const { code, stdout } = await tandem(home, "doctor");
    expect([code, stdout]).toEqual([1, matching(/web page.*Router login/)]);
    const { ask } = await connectWindow((await startApp(home)).link);
    expect((await ask("go")).at(-1)).toMatchObject({ cause: "provider", text: matching(/web page.*Router login/) });
  });
});

test("silence before a reply and in the middle of one is told of, and the reply may still come", async () => {
  const model = await startModelServer();
  const { calls, send, transcript, idle, conversationId } = await connectWindow(
    (await startApp(makeHome({ env: model.env.anthropic }))).link,
  );
  const late = latch();
  const ids = [conversationId];
  model.play({ ...say("Late."), after: late.opened }, say("Half ", late.opened, "whole."), { after: latch().opened });
  await send("go");
  for (const count of [1, 2]) {
    await expect.poll(() => model.requests).toHaveLength(count);
    ids.push((await calls.createConversation({ likeConversationId: conversationId })).value);
    await calls.sendMessage({ conversationId: ids[count], messageId: `m${count}`, text: "go" });
  }
  await expect.poll(() => model.requests).toHaveLength(3);
  const shown = async () => {
    const all = [];
    for (const id of ids) all.push((await transcript(id)).slice(1).map(({ text }) => text));
    return all;
  };
  const first = matching(/^Nothing has come from the server at [\d.:]+ for/);
  await expect
    .poll(shown, { timeout: 20_000 })
    .toEqual([[first], ["Half ", matching(/^Nothing more has come/)], [first]]);
  await calls.stopTurn({ conversationId: ids[2] });
  late.open();
  await idle();
  expect(await shown()).toEqual([["Late."], ["Half whole."], ["Stopped."]]);
  expect(model.requests).toHaveLength(3);
});
