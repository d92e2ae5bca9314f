import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { expect, onTestFinished, test } from "vitest";
import { MAX_SOCKET_MESSAGE_BYTES } from "../../src/protocol/limits.ts";
import { MAX_COMMAND_BYTES } from "../../src/tools/arguments.ts";
import { startApp } from "../support/app.ts";
import { finished, matching } from "../support/dock.ts";
import { CLI, makeHome } from "../support/home.ts";
import { connectWindow } from "../support/window-client.ts";

const MODES = ["headless", "attached"];
/** Too deep for `JSON.stringify`, so a request has the text "DEEP" in its place. */
const DEEP = `${"[".repeat(200_000)}${"]".repeat(200_000)}`;

/** `tandem mcp`, spoken to line by line, since a real client sends nothing malformed. */
async function startServer(mode: string, clientName = "raw") {
  const home = makeHome();
  const app = mode === "attached" ? await startApp(home) : undefined;
  const flags = mode === "headless" ? ["--headless"] : [];
  const child = spawn(process.execPath, [CLI, "mcp", ...flags], { env: home.env, cwd: home.project });
  const exited = once(child, "exit").then(([code]) => code);
  onTestFinished(async () => void (child.kill() && (await exited)));
  const replies = [];
  createInterface(child.stdout).on("line", (line) => replies.push(JSON.parse(line)));
  child.stdin.on("error", () => {});
  const send = (line: string | Buffer) => child.stdin.write(Buffer.concat([Buffer.from(line), Buffer.from("\n")]));
  let lastId = 0;
  const request = async (method: string, params: unknown) => {
    const id = ++lastId;
    send(JSON.stringify({ jsonrpc: "2.0", id, method, params }).replace('"DEEP"', DEEP));
    await expect.poll(() => replies.some((reply) => reply.id === id)).toBe(true);
    return replies.find((reply) => reply.id === id);
  };
  const execute = async (command: unknown) =>
    (await request("tools/call", { name: "shell_execute", arguments: { command } })).result.structuredContent;
  await request("initialize", {
    protocolVersion: "2025-06-18",
    capabilities: {},
    clientInfo: { name: clientName, version: "1" },
  });
  expect(await execute("KEPT=same")).toMatchObject(finished(""));
  const carriesOn = async () => {
    expect(await execute("echo $KEPT shell")).toMatchObject(finished("same shell"));
    child.stdin.end();
    expect(await exited).toBe(0);
  };
  return { app, send, request, execute, replies, carriesOn };
}

test.each(MODES)("the %s server outlives lines that are not messages, and refuses bad requests", async (mode) => {
  const { send, request, execute, carriesOn } = await startServer(mode);
  for (const line of ["", "{", "null", "[]", '{"jsonrpc":"1.0"}', DEEP, Buffer.of(0xff, 0, 0xfe)]) send(line);
  expect(await request("no/such/method", {})).toMatchObject({ error: { code: -32601 } });
  expect(await request("tools/call", { name: 7 })).toMatchObject({ error: { message: matching(/name/) } });
  const refusal = (pattern: RegExp) => ({ status: "refused", message: matching(pattern) });
  expect(await execute({ nested: [] })).toMatchObject(refusal(/command/));
  expect(await execute("DEEP")).toMatchObject(refusal(mode === "attached" ? /nested/ : /command/));
  expect(await execute("x".repeat(MAX_COMMAND_BYTES + 1))).toMatchObject(refusal(/100,?000/));
  expect(await execute("x".repeat(MAX_SOCKET_MESSAGE_BYTES + 1))).toMatchObject(refusal(/bytes/));
  await carriesOn();
});

test.each(MODES)(
  "the %s server answers a line that is too long or not JSON with an error, and carries on",
  async (mode) => {
    const { send, replies, carriesOn } = await startServer(mode);
    replies.length = 0;
    send(JSON.stringify({ jsonrpc: "2.0", id: "long", method: "ping", params: { padding: "x".repeat(30_000_000) } }));
    send("{");
    send('{"jsonrpc":"2.0","id":"odd","method":7}');
    await expect
      .poll(() => replies)
      .toMatchObject([
        { error: { code: -32600, message: matching(/over \d+ bytes/) } },
        { error: { code: -32700 } },
        { id: "odd", error: { code: -32600 } },
      ]);
    await carriesOn();
  },
);

test("a client's long name is cut between characters", async () => {
  const start = "x".repeat(99);
  const { app, carriesOn } = await startServer("attached", `${start}🙂`);
  const { state } = await connectWindow(app.link);
  expect(state.conversations.map(({ title }) => title)).toContain(`${start} (MCP)`);
  await carriesOn();
});
