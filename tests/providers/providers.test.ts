import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { KEY_VARIABLES } from "../../src/protocol/providers.ts";
import { startApp } from "../support/app.ts";
import { matching } from "../support/dock.ts";
import { makeHome } from "../support/home.ts";
import { run, say, startModelServer, use } from "../support/models/server.ts";
import { connectWindow } from "../support/window-client.ts";

const RATE_LIMIT = {
  fail: { status: 429, message: "Slow down", headers: { "retry-after-ms": "1", "retry-after": "7" } },
};
const SERVER_NAMES = { responses: "OpenAI", google: "Google", openrouter: "OpenRouter" };

describe.each(["anthropic", "openai", "responses", "google", "openrouter"] as const)("the %s wire format", (wire) => {
  const start = async (env = {}) => {
    const model = await startModelServer();
    const home = makeHome({
      env: { ...model.env[wire], ...env },
      settings: { codeExecution: { approvalMode: "auto-all" } },
    });
    const app = await startApp(home);
    return { model, home, app, ...(await connectWindow(app.link)) };
  };
  type Started = Awaited<ReturnType<typeof start>>;

  /** The message is still in the transcript, and Retry sends it once more. */
  const expectRetryWorks = async ({ model, calls, conversationId, idle, transcript }: Started) => {
    model.play(say("Recovered."));
    await calls.resumeTurn({ conversationId });
    await idle();
    const items = await transcript();
    expect([items[0], items.at(-1)]).toMatchObject([
      { kind: "user", text: "my question" },
      { kind: "assistant", text: "Recovered." },
    ]);
    expect(JSON.stringify(model.requests.at(-1)?.body).split("my question")).toHaveLength(2);
  };

  test("carries a turn of several steps, with parallel calls run in order", async () => {
    const { model, ask, home } = await start();
    const calls = ["sleep 0.2; N=1", "echo n=$N; (exit 5)"].map((command) => ({
      name: "shell_execute",
      input: { command },
    }));
    model.play(
      { say: ["Two ", "commands."], calls },
      use("terminal_list"),
      use("terminal_read", { lines: 2 }),
      say("Done."),
    );
    const items = await ask("go");
    expect(items.map((item) => ("text" in item ? item.text : item.name))).toEqual([
      "go",
      "Two commands.",
      "shell_execute",
      "shell_execute",
      "terminal_list",
      "terminal_read",
      "Done.",
    ]);
    // Gemini has both in the path, which the server checks.
    if (wire !== "google") expect(model.requests[0].body).toMatchObject({ model: "scripted", stream: true });
    expect(JSON.stringify(model.requests[0].body.tools)).toMatch(/shell_execute.*terminal_read.*terminal_list/);
    expect(model.requests[3].toolResults).toEqual([
      matching(/exit_code: 0/),
      matching(/exit_code: 5\n[\s\S]*<untrusted-terminal-text>\nn=1\n<\/untrusted-terminal-text>$/),
      JSON.stringify({
        id: "agent",
        name: "Agent",
        cwd: home.project,
        access: "own",
        last_command: "echo n=$N; (exit 5)",
        last_exit_code: 5,
      }),
      matching(/\nn=1\n/),
    ]);
  });

  test("answers broken arguments and an unknown tool, and goes on", async () => {
    const { model, ask } = await start();
    model.play(use("shell_execute", '{"command": "touch'), use("make_coffee"), say("Sorry."));
    expect((await ask("go")).at(-1)).toMatchObject({ text: "Sorry." });
    expect(model.requests[2].toolResults).toEqual([
      matching(/refused[\s\S]*Invalid arguments/),
      matching(/no tool "make_coffee"/),
    ]);
  });

  test("names a wrong key, and shows and stores the key nowhere", async () => {
    const key = "sk-wrong-and-secret";
    const { ask, texts, home, app } = await start(Object.fromEntries(KEY_VARIABLES.map((name) => [name, key])));
    expect(await ask("my question")).toMatchObject([
      { text: "my question" },
      { cause: "key", text: matching(/did not accept the API key/) },
    ]);
    const stored = readdirSync(home.data)
      .filter((name) => name.startsWith("tandem.db"))
      .map((name) => readFileSync(join(home.data, name), "latin1"));
    expect(stored.join()).toContain("my question");
    expect([...texts, ...stored, app.output.stderr].join()).not.toContain(key);
  });

  test("waits out a brief rate limit, and names one that lasts", async () => {
    const started = await start();
    started.model.play(RATE_LIMIT, RATE_LIMIT, RATE_LIMIT);
    expect((await started.ask("my question")).at(-1)).toMatchObject({
      cause: "rate-limit",
      text: matching(/rate limit.*in 7 s.*Slow down/),
    });
    started.model.play(RATE_LIMIT);
    await expectRetryWorks(started);
  });

  test("names a server that cannot be reached", async () => {
    const started = await start();
    started.model.stop();
    const text = matching(
      new RegExp(`Could not reach ${SERVER_NAMES[wire] ?? "the server at 127.0.0.1:\\d+"}: the connection was refused`),
    );
    expect((await started.ask("my question")).at(-1)).toMatchObject({ cause: "unreachable", text });
    await started.model.restart();
    await expectRetryWorks(started);
  });

  test.each(["drop", "close"] as const)(
    "names a stream cut halfway (%s), keeps its text and runs none of its calls",
    async (cut) => {
      const started = await start();
      started.model.play({ ...say("Half a rep"), ...run("touch ran"), cut });
      expect(await started.ask("my question")).toMatchObject([
        { kind: "user" },
        { text: "Half a rep" },
        { cause: "cut", text: matching(/cut off/) },
      ]);
      await expectRetryWorks(started);
      expect(readdirSync(started.home.project)).toEqual([]);
    },
  );

  test("passes on an error that arrives in mid-stream", async () => {
    const { model, ask } = await start();
    model.play({ ...say("So"), cut: "error" });
    expect((await ask("go")).at(-1)).toMatchObject({ cause: "provider", text: matching(/Overloaded/) });
  });
});

test("with only OLLAMA_HOST set, the server's first model is used", async () => {
  const model = await startModelServer(null);
  const { ask } = await connectWindow((await startApp(makeHome({ env: { OLLAMA_HOST: model.url } }))).link);
  model.play(say("Local."));
  expect((await ask("hi")).at(-1)).toMatchObject({ text: "Local." });
  expect(model.requests[0].body.model).toBe("scripted");
});
