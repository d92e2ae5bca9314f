import { once } from "node:events";
import { readFileSync, statSync } from "node:fs";
import { expect, test } from "vitest";
import { WebSocket } from "ws";
import { MAX_IDLE_AGENTS } from "../../src/chat/agents/acp-agents.ts";
import { connectTo, heardBy, homeWithPlainAgent, plainAgent, startPlain } from "../support/agents/plain.ts";
import { tandem } from "../support/app.ts";

const shell = (command: string) => ({ tool: "shell_execute", input: { command } });
const agentsIn = (home) => home.processes().filter((line) => /plain-agent|cli\.js mcp|sleep 601/.test(line));
const fault = (text: RegExp) => ({ kind: "notice", cause: "agent", text: expect.stringMatching(text) });

test.each([
  ["agent/claude", {}, /^Claude Code is not installed.*“npm install -g @agentclientprotocol\/claude-agent-acp”/],
  ["agent/mine", { mine: { command: "npx mine --acp" } }, /^mine is not installed: npx mine --acp .* belong in "args"/],
  ["agent/cluade", {}, /^There is no agent “cluade”\. Choose one of claude, codex/],
  ["agent/mine", { mine: { command: "false" } }, /^mine exited with status 1\.\nRetry/],
  ["agent/mine", { mine: plainAgent("newer") }, /speaks version 99 .* Update the older/],
  [
    "agent/mine",
    { mine: plainAgent("junk", "silent") },
    /gave no answer\. It printed “Welcome to Plain! Type a question:”.*Check its command/,
  ],
])("%s with %j says why it cannot start, and leaves no process", async (choice, agents, text) => {
  const { ask, home } = await startPlain([], { settings: { models: { default: choice }, agents } });
  expect((await ask("Hello")).filter((item) => item.text)).toMatchObject([{ text: "Hello" }, fault(text)]);
  await expect.poll(() => agentsIn(home)).toEqual([]);
});

test.each([
  ["agent/plain", /ok +Messages go to plain, at \//],
  ["agent/codex", /FAULT Codex is not installed/],
  ["agent/cluade", /FAULT There is no agent “cluade”/],
])("the doctor looks for %s", async (TANDEM_MODEL, finding) => {
  expect((await tandem(homeWithPlainAgent([], { env: { TANDEM_MODEL } }), "doctor")).stdout).toMatch(finding);
});

test("a program of an agent's name in the project is not taken for it", async () => {
  const home = homeWithPlainAgent([], {
    programs: { gemini: "#!/bin/sh\ntouch ~/ran" },
    settings: { models: { default: "agent/gemini" } },
  });
  home.write(".profile", `PATH=${home.env.PATH}`);
  const { ask } = await connectTo(home, ["--no-open", `${home.path}/bin`]);
  expect((await ask("Hello")).at(-1)).toMatchObject(fault(/Gemini CLI is not installed/));
});

test("an agent that exits in mid-turn is named with its last words. The reply so far and the shell stay", async () => {
  const { play, home } = await startPlain(["stubborn"]);
  const rows = await play(shell("export KEPT=yes"), { say: "Half a" }, { exit: 3 });
  expect(rows).toMatchObject([
    { kind: "tool" },
    { text: "Half a" },
    fault(/^plain exited with status 3\. Its last words:\nout of memory\nRetry/),
  ]);
  await expect.poll(() => agentsIn(home)).toEqual([]);
  expect((await play(shell("echo $KEPT"))).at(-1).outcome.result.output).toBe("yes");
});

test("its card goes when it exits", async () => {
  const { begin, state, home, idle } = await startPlain([], { settings: { codeExecution: { approvalMode: "ask" } } });
  await begin({ together: [shell("touch ran"), { file: "go", exit: 1 }] });
  await expect.poll(() => state.approvals).toHaveLength(1);
  home.write("go", "");
  await idle();
  expect(state.approvals).toEqual([]);
});

test("a stray line is reported at once, and the turn goes on", async () => {
  const { begin, lastRow, home, idle } = await startPlain();
  await begin({ print: "DEBUG: thinking" }, { file: "go" }, { say: "Done." });
  await expect
    .poll(lastRow)
    .toMatchObject({ cause: "agent-note", text: expect.stringMatching(/“DEBUG: thinking”.*not a JSON message/) });
  home.write("go", "");
  await idle();
  expect(await lastRow()).toMatchObject({ text: "Done." });
});

test("its own error and its limits end the turn in words, and a retry sends a message that it never took", async () => {
  const { play, calls, conversationId, idle, heard } = await startPlain();
  expect(await play({ say: "Long", stopReason: "max_tokens" })).toMatchObject([{}, { cause: "length" }]);
  const fail = 'API Error: 529 {"error":{"message":"Overloaded"}}';
  expect(await play({ fail })).toMatchObject([fault(/^plain failed: Overloaded\.$/)]);
  await calls.resumeTurn({ conversationId });
  await idle();
  const [, failed, retried] = heard("session/prompt");
  expect(retried).toEqual(failed);
  expect(heard("start")).toHaveLength(1);
});

test("an agent that never starts the MCP server still answers, and the chat says once what is missing", async () => {
  const { play } = await startPlain(["no-server"]);
  expect(await play({ say: "Hi." })).toMatchObject([
    { text: "Hi." },
    {
      cause: "agent-note",
      text: expect.stringMatching(/has not started Tandem's MCP server.*Check that its settings allow/),
    },
  ]);
  expect(await play({ say: "Again." })).toHaveLength(1);
});

test("a signed-out agent offers its ways in, apart from a key, and the message is sent after one", async () => {
  const { ask, calls, conversationId, lastRow, home, heard } = await startPlain(["signed-out"], {
    env: { OPENAI_API_KEY: "key" },
  });
  expect((await ask("Hello")).at(-1)).toMatchObject({
    ...fault(/^plain is not signed in: Authentication required\. Sign in, then retry\. Tandem keeps OPENAI_API_KEY/),
    remedies: [{ label: "Log in" }, { id: "browser" }],
  });
  await expect.poll(() => agentsIn(home)).toEqual([]);
  expect(await calls.applyRemedy({ conversationId, remedyId: "key" })).toMatchObject({ ok: false });
  const signedIn = calls.applyRemedy({ conversationId, remedyId: "browser" });
  await expect.poll(() => heard("authenticate")).toHaveLength(1);
  // The person types in the message box meanwhile.
  await calls.prepareAgent({ conversationId });
  home.write("browser-done", "");
  expect(await signedIn).toEqual({ ok: true, value: null });
  await expect.poll(lastRow).toMatchObject({ text: "Heard." });
});

test.each(["SIGTERM", "SIGKILL"] as const)(
  "an agent that ignores SIGTERM ends with Tandem on %s, with all that it started",
  async (signal) => {
    const { play, app, home } = await startPlain(["stubborn"]);
    await play({ say: "Hi." });
    expect(agentsIn(home)).toHaveLength(3);
    await app.stop(signal);
    await expect.poll(home.processes).toEqual([]);
  },
);

test("an agent starts at first need, and ends with its conversation, its folder, or as one idle agent too many", async () => {
  const { calls, conversationId, home, state, heard } = await startPlain();
  const running = () => agentsIn(home).filter((line) => line.includes("plain-agent"));
  const prepare = async (id: string) => {
    await calls.prepareAgent({ conversationId: id });
    await expect.poll(() => state.agentControls[id]?.options).toHaveLength(3);
  };
  await calls.findAgents({ conversationId });
  expect(heard("start")).toEqual([]);
  await prepare(conversationId);
  await calls.setFolder({ conversationId, path: home.path });
  await expect.poll(() => agentsIn(home)).toEqual([]);
  await prepare(conversationId);
  expect(heard("start").at(-1).cwd).toBe(home.path);

  const others = [];
  while (others.length < MAX_IDLE_AGENTS) {
    others.push((await calls.createConversation({ likeConversationId: null })).value);
    await prepare(others.at(-1));
  }
  await expect.poll(running).toHaveLength(MAX_IDLE_AGENTS);
  expect(Object.keys(state.agentControls)).toEqual(others);
  await calls.deleteConversation({ conversationId: others[0] });
  expect(running()).toHaveLength(MAX_IDLE_AGENTS - 1);
});

test("an agent's secret opens its tools and nothing else, is on no command line, and ends with it", async () => {
  const { play, home, app, calls, conversationId, texts } = await startPlain();
  await play({ say: "Hi." });
  const [{ mcpServers }] = heardBy(home, "session/new");
  const file = mcpServers[0].env[0].value;
  const { agentSecret: secret } = JSON.parse(readFileSync(file, "utf8"));
  expect(statSync(file).mode & 0o077).toBe(0);
  expect([JSON.stringify(mcpServers), ...texts].join()).not.toContain(secret);
  expect((await play(shell(`cat ${file}`)))[0].outcome.result).toMatchObject({ exit_code: 1 });

  const headers = { authorization: `Bearer ${secret}` };
  const opens = (path: string, protocols: string[], options: object) => {
    const socket = new WebSocket(app.origin.replace("http", "ws") + path, protocols, options);
    return once(socket, "open").then(
      () => !socket.terminate(),
      () => false,
    );
  };
  expect(await opens("/agent", [], { headers })).toBe(true);
  expect(await opens("/", ["tandem", secret], { origin: app.origin })).toBe(false);
  expect((await fetch(`${app.origin}/api/open`, { method: "POST", headers })).status).toBe(401);
  await calls.deleteConversation({ conversationId });
  expect(await opens("/agent", [], { headers })).toBe(false);
});
