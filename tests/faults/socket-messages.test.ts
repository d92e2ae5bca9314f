import { once } from "node:events";
import { connect } from "node:net";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { WebSocket } from "ws";
import { CALL_INPUTS } from "../../src/protocol/calls.ts";
import { encodeFrame, FRAME } from "../../src/protocol/frames.ts";
import { MAX_BACKLOG_BYTES, MAX_MESSAGE_CHARS, MAX_SOCKET_MESSAGE_BYTES } from "../../src/protocol/limits.ts";
import { MAX_PENDING_CALLS } from "../../src/server/agent-connection.ts";
import { agentSocket } from "../support/agent-client.ts";
import { startApp } from "../support/app.ts";
import { matching } from "../support/dock.ts";
import { makeHome } from "../support/home.ts";
import { connectWindow, tokenFor } from "../support/window-client.ts";

const SEED = Number(process.env.TANDEM_TEST_SEED ?? 1);
const DEEP = `${"[".repeat(200_000)}${"]".repeat(200_000)}`;

async function start() {
  const home = makeHome();
  const app = await startApp(home);
  const { port, controlSecret } = JSON.parse(home.read("app/run/app.json"));
  const open = async (socket: WebSocket) => {
    const replies = [];
    onTestFinished(() => socket.terminate());
    socket.on("error", () => {}).on("message", (data) => replies.push(JSON.parse(String(data))));
    const closed = new Promise((resolve) => socket.on("close", resolve));
    await once(socket, "open");
    return { socket, replies, closed };
  };
  const asControl = { method: "POST", headers: { authorization: `Bearer ${controlSecret}` } };
  const token = await tokenFor(await (await fetch(`${app.origin}/api/open`, asControl)).text());
  const window = await connectWindow(app.link);
  return {
    ...window,
    port,
    output: app.output,
    window: () => open(new WebSocket(`ws://127.0.0.1:${port}/`, ["tandem", token], { origin: app.origin })),
    agent: () => open(agentSocket(home)),
    toolCall: (id: number, name: string, input: unknown) =>
      JSON.stringify({ type: "call", id, client: "test", folder: home.project, name, input }),
    stillWorks: async () =>
      expect(await window.calls.createConversation({ likeConversationId: null })).toMatchObject({ ok: true }),
  };
}

test.each(["window", "agent"] as const)("a bad message closes that %s's socket and no other", async (kind) => {
  const app = await start();
  for (const [message, code] of [
    ...["", "{", "null", "[]", '{"type":"call"}', '{"t":"q","m":"__proto__","a":[]}', DEEP].map((text) => [text, 1008]),
    ["x".repeat(MAX_SOCKET_MESSAGE_BYTES), 1008],
    // The host hangs up without reading the rest, so its "too big" may be lost in the reset.
    ["x".repeat(MAX_SOCKET_MESSAGE_BYTES + 1), expect.toBeOneOf([1009, 1006])],
    [Buffer.of(0xff, 0xfe), 1007],
  ]) {
    const { socket, closed } = await app[kind]();
    socket.send(message, { binary: false });
    expect(await closed, String(message).slice(0, 40)).toEqual(code);
  }
  await app.stillWorks();
});

test("every call answers arguments of any shape, and stray frames are passed over", async () => {
  const { calls, socket, state, send, conversationId, stillWorks } = await start();
  const { terminalId } = (await calls.openTab({ conversationId })).value;
  await calls.attachView({ viewId: 1, terminalId, size: { cols: 80, rows: 24 } });
  for (const bytes of fc.sample(fc.uint8Array(), { seed: SEED, numRuns: 200 })) {
    socket.send(bytes);
    for (const type of [0, FRAME.output, FRAME.control, FRAME.acknowledge, FRAME.progress, 255])
      socket.send(encodeFrame(type, 1, bytes));
  }
  for (const [name, schema] of Object.entries(CALL_INPUTS)) {
    for (const input of fc.sample(fc.jsonValue(), { seed: SEED, numRuns: 20 })) {
      if (!schema.safeParse(input).success)
        expect(await calls[name](input), name).toEqual({ ok: false, message: matching(/expected|invalid/i) });
    }
  }
  expect(await send("x".repeat(MAX_MESSAGE_CHARS + 1))).toEqual({ ok: false, message: matching(/200,?000/) });
  expect(await calls.resizeView({ viewId: 1, size: { cols: 1e6, rows: 0 } })).toMatchObject({ ok: false });
  await expect.poll(() => state.dock.tabs).toMatchObject([{ activity: { kind: "idle" } }]);
  await stillWorks();
});

test("a window that is behind waits for no reply, whether it is a result, a refusal or a failure", async () => {
  const { calls, socket, conversationId } = await start();
  socket.send(encodeFrame(FRAME.progress, 0, "0"));
  // Were they held for five seconds each, the test's time would run out.
  for (const [id, ok] of [
    [conversationId, true],
    [7, false],
    ["gone", false],
  ])
    for (let count = 0; count < 500; count++)
      expect(await calls.watchTranscript({ conversationId: id })).toMatchObject({ ok });
});

test("a wrong value under a right name is refused by that name", async () => {
  const { calls, stillWorks } = await start();
  let refused = 0;
  for (const [name, { shape }] of Object.entries(CALL_INPUTS)) {
    const anyValues = fc.record(Object.fromEntries(Object.keys(shape).map((key) => [key, fc.jsonValue()])));
    for (const input of fc.sample(anyValues, { seed: SEED, numRuns: 10 })) {
      const wrong = Object.keys(shape).filter((key) => !shape[key].safeParse(input[key]).success);
      if (wrong.length === 0) continue;
      const { ok, message } = await calls[name](input);
      expect({ name, ok, unnamed: wrong.filter((key) => !message.includes(`at ${key}`)) }).toEqual({
        name,
        ok: false,
        unnamed: [],
      });
      refused++;
    }
  }
  expect(refused).toBeGreaterThan(200);
  await stillWorks();
});

test("a call about something that does not exist is answered, and is no fault of the host's", async () => {
  const { calls, output, stillWorks } = await start();
  const unknown = { conversationId: "gone", terminalId: "gone", approvalId: "gone", commandId: "gone", viewId: 99 };
  const rest = {
    size: { cols: 80, rows: 24 },
    messageId: "m",
    text: "x",
    title: "x",
    name: "x",
    path: "gone",
    texts: ["x"],
    ...{ provider: "compatible", model: "x", key: "", url: "", optionId: "x", value: "x", remedyId: "x" },
    ...{ base64: "eA==", digest: "0".repeat(64), mention: "x", replaces: "gone", itemId: "gone", before: "gone" },
    attachment: { type: "command", commandId: "gone", name: "x", exitCode: 1, text: "x", lines: 0 },
    ...{ beside: "gone", direction: "right" },
    ...{ scope: { kind: "turn", id: "gone" }, isDoubtful: false, stepIds: ["gone"] },
  };
  const input = { ...unknown, ...rest, level: "read", index: 0, confirmed: true, approved: true, visible: true };
  for (const [name, schema] of Object.entries(CALL_INPUTS)) {
    if (!Object.keys(schema.shape).some((key) => key in unknown)) continue;
    expect(schema.safeParse(input).error, name).toBeUndefined();
    expect(await calls[name](input), name).toHaveProperty("ok");
  }
  await stillWorks();
  // What is not a `Problem` is printed there.
  expect(output.stderr).toBe("");
});

test("an agent's call that is nested too deeply to store is refused", async () => {
  const app = await start();
  const { socket, replies } = await app.agent();
  socket.send(app.toolCall(1, "shell_execute", { command: "DEEP" }).replace('"DEEP"', DEEP));
  await expect
    .poll(() => replies)
    .toMatchObject([{ outcome: { result: { status: "refused", message: matching(/nested/) } } }]);
  await app.stillWorks();
});

test("an agent's calls beyond the limit are refused until earlier ones end", async () => {
  const app = await start();
  const { socket, replies } = await app.agent();
  for (let id = 0; id <= MAX_PENDING_CALLS; id++)
    socket.send(app.toolCall(id, "shell_execute", { command: "sleep 600" }));
  const refusal = { status: "refused", message: matching(/calls are waiting/) };
  await expect.poll(() => replies).toMatchObject([{ id: MAX_PENDING_CALLS, outcome: { result: refusal } }]);
  for (let id = 0; id < MAX_PENDING_CALLS; id++) socket.send(JSON.stringify({ type: "cancel", id }));
  await expect.poll(() => replies).toHaveLength(MAX_PENDING_CALLS + 1);
  socket.send(app.toolCall(-1, "terminal_list", {}));
  await expect
    .poll(() => replies.at(-1))
    .toMatchObject({ id: -1, outcome: { result: { terminals: [{ id: "agent" }] } } });
});

test("an agent that reads no answers is dropped at the limit", async () => {
  const app = await start();
  const { socket, replies, closed } = await app.agent();
  // Refused at once, with nothing stored.
  const request = app.toolCall(1, "shell_execute", JSON.parse(`${"[".repeat(40)}${"]".repeat(40)}`));
  socket.send(request);
  await expect.poll(() => replies).toHaveLength(1);
  const answerBytes = Buffer.byteLength(JSON.stringify(replies[0]));
  socket.pause();
  let unreadBytes = 0;
  while (socket.readyState === socket.OPEN && unreadBytes < 2 * MAX_BACKLOG_BYTES) {
    for (let count = 1; count < 1000; count++) socket.send(request);
    unreadBytes += 1000 * answerBytes;
    if (await new Promise((resolve) => socket.send(request, resolve))) break;
  }
  expect(unreadBytes).toBeGreaterThan(MAX_BACKLOG_BYTES * 0.9);
  expect(unreadBytes).toBeLessThan(2 * MAX_BACKLOG_BYTES);
  socket.resume();
  expect(await closed).toBe(1006);
  await app.stillWorks();
});

test("what is not HTTP, or has too large a head, gets an error status", async () => {
  const { port, stillWorks } = await start();
  const statusOf = async (request: string | Buffer) => {
    const socket = connect(port, "127.0.0.1").on("error", () => {});
    socket.write(request);
    const [answer] = await once(socket, "data");
    socket.destroy();
    return Number(String(answer).split(" ")[1]);
  };
  expect(await statusOf(Buffer.alloc(1000, 0xfe))).toBe(400);
  expect(await statusOf(`GET / HTTP/1.1\r\nhost: 127.0.0.1\r\nx: ${"x".repeat(17_000)}\r\n\r\n`)).toBe(431);
  await stillWorks();
});
