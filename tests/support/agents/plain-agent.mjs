// An agent that Tandem does not know. A message that is a JSON list is its script for that turn, and flags give it faults.
import { spawn } from "node:child_process";
import { appendFileSync, existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

const has = (flag) => process.argv.includes(`--${flag}`);
const inHome = (name) => join(process.env.HOME, name);
const log = (entry) => appendFileSync(inHome("agent.log"), `${JSON.stringify(entry)}\n`);
const send = (message) => process.stdout.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
const never = () => new Promise(() => {});

if (has("login")) {
  console.log("Password, please:");
  for await (const line of createInterface(process.stdin)) {
    writeFileSync(inHome("signed-in"), line);
    console.log("Signed in.");
    process.exit();
  }
}
log({ method: "start", params: { pid: process.pid, env: process.env, cwd: process.cwd() } });
if (has("junk")) console.log("Welcome to \x1b[1mPlain\x1b[0m! Type a question:");
if (has("stubborn")) {
  process.on("SIGTERM", () => {});
  spawn("sleep", ["601"], { stdio: "ignore" });
  setInterval(() => {}, 1000);
}

const waiting = new Map();
const request = (method, params) =>
  new Promise((resolve) => {
    const id = `r${waiting.size}`;
    waiting.set(id, resolve);
    send({ id, method, params });
  });

let tools;
let isSignedIn = existsSync(inHome("signed-in"));
let onCancel = () => {};
const select = (id, category, currentValue, values) => ({
  id,
  name: id[0].toUpperCase() + id.slice(1),
  category,
  type: "select",
  currentValue,
  options: values.map((value) => ({ value, name: value })),
});
const configOptions = [
  select("model", "model", "small", ["small", "large"]),
  select("effort", "thought_level", "low", ["low", "high"]),
];
const modes = { currentModeId: "code", availableModes: ["code", "plan"].map((id) => ({ id, name: id })) };
const update = (sessionId, fields) => send({ method: "session/update", params: { sessionId, update: fields } });
const chunk = (sessionUpdate, text) => ({ sessionUpdate, content: { type: "text", text } });

async function open({ sessionId = `state-${process.pid}`, mcpServers: [server] }) {
  if (has("signed-out") && !isSignedIn) throw { code: -32000, message: "Authentication required" };
  if (!has("no-server")) {
    const env = { ...process.env, ...Object.fromEntries(server.env.map(({ name, value }) => [name, value])) };
    tools = new Client({ name: "plain", version: "1" });
    await tools.connect(new StdioClientTransport({ command: server.command, args: server.args, env }));
  }
  const availableCommands = [{ name: "review", description: "Review the changes", input: { hint: "branch" } }];
  setImmediate(() => update(sessionId, { sessionUpdate: "available_commands_update", availableCommands }));
  return { sessionId, configOptions, modes };
}

async function perform(sessionId, step) {
  if (step.say) update(sessionId, chunk("agent_message_chunk", step.say));
  if (step.think) update(sessionId, chunk("agent_thought_chunk", step.think));
  if (step.update) update(sessionId, step.update);
  if (step.print) console.log(step.print);
  for (const [name, text] of Object.entries(step.write ?? {})) writeFileSync(name, text);
  if (step.tool) log({ method: "result", params: await tools.callTool({ name: step.tool, arguments: step.input }) });
  if (step.ask) {
    const kinds = step.kinds ?? ["allow_always", "allow_once", "reject_once"];
    const options = kinds.map((kind) => ({ kind, name: kind, optionId: kind }));
    const { outcome } = await request("session/request_permission", { sessionId, toolCall: step.ask, options });
    log({ method: "answer", params: outcome.optionId ?? outcome.outcome });
  }
  if (step.together) await Promise.all(step.together.map((one) => perform(sessionId, one)));
  if (step.unawaited) void play(sessionId, step.unawaited);
  while (step.file && !existsSync(inHome(step.file))) await new Promise((resolve) => setTimeout(resolve, 10));
  if (step.fail) throw { code: -32603, message: step.fail };
  if (step.exit) {
    console.error("out of memory");
    process.exit(step.exit);
  }
  if (step.hang) await never();
}

async function play(sessionId, steps) {
  for (const step of steps) await perform(sessionId, step);
  return { stopReason: steps.at(-1).stopReason ?? "end_turn", usage: steps.at(-1).usage };
}

const METHODS = {
  initialize: () =>
    has("silent")
      ? never()
      : {
          protocolVersion: has("newer") ? 99 : 1,
          agentCapabilities: { loadSession: has("loads"), promptCapabilities: { image: has("sees") } },
          _meta: { steering: { supported: has("steers") } },
          authMethods: [
            { id: "terminal", name: "Log in", type: "terminal", args: ["--login"] },
            { id: "browser", name: "Log in with a browser" },
            { id: "key", name: "Paste a key", _meta: { "api-key": {} } },
          ],
        },
  // The protocol does not say that this outlasts the program.
  authenticate: async () => {
    await perform("", { file: "browser-done" });
    isSignedIn = true;
  },
  "session/new": open,
  "session/load": (params) => {
    if (has("forgets")) throw { code: -32002, message: "No such conversation" };
    update(params.sessionId, chunk("agent_message_chunk", "A replay."));
    return open(params);
  },
  "session/set_mode": () => ({}),
  "session/set_config_option": ({ configId, value }) => {
    configOptions.find(({ id }) => id === configId).currentValue = value;
    return { configOptions };
  },
  "_session/steering": () => ({ outcome: has("late") ? "promptRequired" : "injected" }),
  "session/cancel": () => has("stubborn") || onCancel({ stopReason: "cancelled" }),
  "session/prompt": ({ sessionId, prompt }) => {
    const { text = "" } = prompt.at(-1);
    const cancelled = new Promise((resolve) => {
      onCancel = resolve;
    });
    return Promise.race([cancelled, play(sessionId, text.startsWith("[{") ? JSON.parse(text) : [{ say: "Heard." }])]);
  },
};

createInterface(process.stdin).on("line", async (line) => {
  const { id, method, params, result } = JSON.parse(line);
  if (!method) return waiting.get(id)?.(result);
  log({ method, params });
  try {
    const answer = (await METHODS[method](params)) ?? {};
    if (id !== undefined) send({ id, result: answer });
  } catch ({ code = -32603, message }) {
    send({ id, error: { code, message } });
  }
});
