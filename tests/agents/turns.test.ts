import { expect, test } from "vitest";
import { connectTo, homeWithPlainAgent, plainAgent, startPlain } from "../support/agents/plain.ts";
import { say, startModelServer } from "../support/models/server.ts";

const shell = (command: string) => ({ tool: "shell_execute", input: { command } });
const report = (toolCallId: string, fields: object) => ({
  update: { sessionUpdate: "tool_call", toolCallId, title: "", ...fields },
});
const change = (toolCallId: string, fields: object) => ({
  update: { sessionUpdate: "tool_call_update", toolCallId, ...fields },
});
const plan = (...statuses: string[]) => ({
  update: {
    sessionUpdate: "plan",
    entries: statuses.map((status, index) => ({ content: `step ${index}`, status, priority: "low" })),
  },
});

test("replies, reasoning and a plan become rows, and the plan changes in place", async () => {
  const { play } = await startPlain();
  const rows = await play(
    { think: "Hm" },
    { think: "m." },
    plan("in_progress", "pending"),
    { say: "One, " },
    { say: "two." },
    plan("completed", "completed"),
  );
  expect(rows).toMatchObject([
    { kind: "reasoning", text: "Hmm." },
    { kind: "plan", entries: [{ text: "step 0", status: "completed" }, { status: "completed" }] },
    { kind: "assistant", text: "One, two." },
  ]);
});

test("a call and its report are one row, whichever comes first, and need no card of the agent's", async () => {
  const { play, heard, home } = await startPlain();
  const title = "mcp__tandem__shell_execute";
  const rows = await play(
    report("a", { title }),
    { ask: { toolCallId: "a" } },
    shell("pwd"),
    change("a", { status: "completed" }),
    shell("echo second"),
    report("b", { title, status: "completed" }),
  );
  expect(rows).toMatchObject([
    { kind: "tool", outcome: { result: { output: home.project } } },
    { kind: "tool", outcome: { result: { output: "second" } } },
  ]);
  expect(heard("answer")).toEqual(["allow_once"]);
});

test("a report that names the tool in its own way, or only has its arguments, gives way to the call's row for good", async () => {
  const { play } = await startPlain();
  const rows = await play(
    report("own", { title: "Build", rawInput: { command: "make" } }),
    ...[{ title: "shell_execute" }, { title: "Tandem: Shell Execute" }, { rawInput: { command: "echo 2" } }].flatMap(
      (fields, index) => [
        report(`${index}`, { title: "Checking", ...fields }),
        shell(`echo ${index}`),
        change(`${index}`, { status: "completed" }),
      ],
    ),
  );
  expect(rows).toMatchObject([
    { kind: "action", title: "Build" },
    ...["0", "1", "2"].map((output) => ({ kind: "tool", outcome: { result: { output } } })),
  ]);
});

test("word of an earlier turn's call goes to its row, and an id that is used again is a new call", async () => {
  const { play, transcript, begin, state } = await startPlain();
  const title = "mcp__tandem__shell_execute";
  await play(report("a", { title }), shell("true"), report("b", { title: "Index" }), report("c", { title }));
  const late = [change("a", { status: "failed" }), change("b", { status: "completed" })];
  expect(await play(...late, { say: "Next." })).toMatchObject([{ text: "Next." }]);
  expect((await transcript()).filter(({ kind }) => kind === "action")).toMatchObject([
    { title: "Index", status: "done" },
  ]);
  await begin({ ask: { toolCallId: "c", kind: "execute", rawInput: { command: "make" } } });
  await expect.poll(() => state.approvals).toHaveLength(1);
});

test("what an agent begins after its turn does not stay in progress once the agent has ended", async () => {
  const { play, home, lastRow } = await startPlain();
  await play({ unawaited: [{ file: "go" }, report("a", { title: "Index" }), { file: "quit", exit: 1 }] });
  home.write("go", "");
  await expect.poll(lastRow).toMatchObject({ title: "Index", status: "running" });
  home.write("quit", "");
  await expect.poll(lastRow).toMatchObject({ title: "Index", status: "interrupted" });
});

test("a mode that the agent has left is not forced on it again after a restart", async () => {
  const home = homeWithPlainAgent(["loads"]);
  const first = await connectTo(home);
  const { conversationId } = first;
  await first.calls.setAgentOption({ conversationId, optionId: "model", value: "large" });
  await first.calls.setAgentOption({ conversationId, optionId: "tandem:mode", value: "plan" });
  await first.play({ update: { sessionUpdate: "current_mode_update", currentModeId: "code" } });
  await first.app.stop();
  const { ask, state } = await connectTo(home, ["--no-open"]);
  await ask("Go on");
  expect(state.agentControls[conversationId].options.map(({ value }) => value)).toEqual(["large", "low", "code"]);
});

test("calls run side by side, so that one can answer the other's question", async () => {
  const { begin, heard, home, idle, lastRow } = await startPlain();
  const answer = { unawaited: [{ file: "go" }, { tool: "terminal_send", input: { keys: ["Ctrl+C"] } }] };
  await begin(answer, shell("sh -c 'echo started; exec sleep 600'"), { say: "Over." });
  await expect.poll(lastRow).toMatchObject({ progress: { tail: expect.stringContaining("started") } });
  home.write("go", "");
  await idle();
  expect(heard("result").map(({ structuredContent }) => structuredContent.exit_code)).toContain(130);
});

test("Stop interrupts the command of an agent that neither cancels its call nor ends its turn, and ends that agent", async () => {
  const { begin, calls, conversationId, lastRow, home, transcript, play } = await startPlain(["stubborn"]);
  await play(shell("export KEPT=yes"));
  await begin(shell("sh -c 'echo started; exec sleep 600'"), { hang: true });
  await expect.poll(lastRow).toMatchObject({ progress: { tail: expect.stringContaining("started") } });
  const stopped = calls.stopTurn({ conversationId });
  await expect.poll(lastRow).toMatchObject({ outcome: { result: { exit_code: 130 } } });
  await stopped;
  expect((await transcript()).at(-1)).toMatchObject({ cause: "stopped" });
  await expect.poll(() => home.processes().join()).not.toMatch(/plain-agent|sleep 60/);
  expect((await play(shell("echo $KEPT"))).at(-1).outcome.result.output).toBe("yes");
});

test("after its turn an agent gets no tool and no approval, and what it does by itself is still shown", async () => {
  const { play, home, heard, lastRow } = await startPlain();
  const own = { kind: "execute", rawInput: { command: "make" } };
  await play({
    unawaited: [
      { file: "go" },
      shell("touch late"),
      { ask: { toolCallId: "a", ...own } },
      report("b", { ...own, status: "completed" }),
    ],
  });
  home.write("go", "");
  await expect.poll(lastRow).toMatchObject({ kind: "action", input: "make", status: "done" });
  expect(heard("result")[0].structuredContent).toMatchObject({ status: "refused", message: /turn .* is over/ });
  expect(heard("answer")).toEqual(["cancelled"]);
  expect(() => home.read("api/late")).toThrow("ENOENT");
});

test("a message that only looks like a slash command is an ordinary one", async () => {
  const { ask, prompted, calls, state, conversationId } = await startPlain();
  await calls.prepareAgent({ conversationId });
  await expect.poll(() => state.agentControls[conversationId]?.commands).toHaveLength(1);
  await ask("/tmp is full");
  expect(prompted()).toEqual([
    expect.stringContaining("You are running inside Tandem"),
    "[Not a slash command.] /tmp is full",
  ]);
});

test("a slash command goes alone, and Tandem's instructions wait for the next message", async () => {
  const { ask, prompted, state, conversationId } = await startPlain();
  await ask("/review main");
  expect(prompted()).toEqual(["/review main"]);
  expect(state.agentControls[conversationId].commands).toEqual([
    { name: "review", description: "Review the changes", hint: "branch" },
  ]);
  await ask("/etc/hosts is wrong");
  expect(prompted()).toEqual([expect.stringContaining("You are running inside Tandem"), "/etc/hosts is wrong"]);
  await ask("Thanks");
  expect(prompted()).toEqual(["Thanks"]);
});

test("an agent that can load its state gets only the new message after a restart, with its chosen options", async () => {
  const home = homeWithPlainAgent(["loads"]);
  const first = await connectTo(home);
  const { conversationId } = first;
  await first.ask("First");
  for (const [optionId, value] of [
    ["model", "large"],
    ["tandem:mode", "plan"],
  ])
    expect(await first.calls.setAgentOption({ conversationId, optionId, value })).toEqual({ ok: true });
  expect(await first.calls.setAgentOption({ conversationId, optionId: "model", value: "huge" })).toMatchObject({
    ok: false,
  });
  await first.app.stop();

  const { ask, prompted, heard, state } = await connectTo(home, ["--no-open"]);
  const texts = (await ask("Second")).map(({ text }) => text).filter(Boolean);
  expect(texts).toEqual(["First", "Heard.", "Second", "Heard."]);
  expect(prompted()).toEqual(["Second"]);
  expect(heard("session/load")).toMatchObject([{ sessionId: heard("session/prompt")[0].sessionId }]);
  expect(state.agentControls[conversationId].options.map(({ value }) => value)).toEqual(["large", "low", "plan"]);
});

test.each([[[]], [["loads", "forgets"]]])(
  "one that cannot (%j) is given the transcript, and the chat says so",
  async (flags) => {
    const home = homeWithPlainAgent(flags);
    const first = await connectTo(home);
    await first.play(shell("echo $((6*7))"), { say: "That is it." });
    await first.app.stop();
    const { ask, prompted } = await connectTo(home, ["--no-open"]);
    expect(await ask("Second")).toContainEqual(
      expect.objectContaining({
        cause: "agent-note",
        text: "plain could not resume where it was, so it was given the transcript.",
      }),
    );
    expect(prompted()).toEqual([
      expect.stringContaining("inside Tandem"),
      expect.stringMatching(
        /The person wrote:.*shell_execute.*<untrusted-terminal-text>\n42\n<\/untrusted.*That is it\./s,
      ),
      expect.stringContaining("Tandem has been restarted"),
      "Second",
    ]);
  },
);

test("each conversation keeps its own agent or model, and each hears what the other did there", async () => {
  const model = await startModelServer();
  const { TANDEM_MODEL: _override, ...env } = model.env.openai;
  const { calls, conversationId, ask, state, prompted, play, home } = await startPlain([], {
    env,
    settings: { models: { default: "openai/scripted" }, agents: { plain: plainAgent() } },
  });
  const choices = () => state.conversations.map(({ choice }) => choice?.model);
  model.play(say("From the model."));
  await ask("Hello");
  const { value: other } = await calls.createConversation({ likeConversationId: conversationId });
  await calls.pickAgent({ conversationId: other, name: "plain" });
  expect(choices()).toEqual(["agent/plain", "openai/scripted"]);
  expect(state.defaultChoice).toBe("agent/plain");
  model.play(say("Still the model."));
  expect((await ask("Again")).at(-1).text).toBe("Still the model.");
  await calls.deleteConversation({ conversationId: other });

  await calls.pickAgent({ conversationId, name: "plain" });
  const rows = await play(
    shell("echo by-agent"),
    report("a", { title: "Fetch docs", kind: "fetch", status: "completed" }),
    { say: "Agent." },
  );
  expect(rows[0].text).toBe("plain was given the transcript.");
  expect(prompted()[1]).toMatch(/Hello.*From the model\..*Still the model\./s);

  await calls.pickModel({ conversationId, provider: "openai", model: "scripted" });
  await expect.poll(() => home.processes().join()).not.toContain("plain-agent");
  model.play(say("Back."));
  await ask("And you?");
  expect(model.requests.at(-1).toolResults).toEqual([expect.stringContaining("by-agent")]);
  expect(JSON.stringify(model.requests.at(-1).body)).toMatch(/outside Tandem.*Fetch docs/);
});

test("a sign-in that an agent's own variable moves is hidden from the sandbox", async () => {
  const { play, heard, home } = await startPlain([], {
    files: { "work/auth.json": "hush", "other/plain.txt": "plain" },
    settings: { agents: { plain: { ...plainAgent(), env: { CODEX_HOME: "~/work" } } } },
  });
  const [row] = await play(shell("cat ~/work/auth.json ~/other/plain.txt 2>/dev/null"));
  expect(heard("start")[0].env.CODEX_HOME).toBe(`${home.path}/work`);
  expect(row.outcome.result.output).toBe("plain");
});

test("TANDEM_MODEL names an agent, which gets its own variables and none of Tandem's keys", async () => {
  const { ask, heard, home } = await startPlain([], {
    env: { TANDEM_MODEL: "agent/mine", OPENAI_API_KEY: "tandems-key", GEMINI_API_KEY: "lent-key" },
    files: { ".bashrc": "PS1='$ '; export FROM_RC=yes ANTHROPIC_API_KEY=rc-key" },
    settings: { agents: { mine: { ...plainAgent(), env: { OWN: "own-secret" }, keepEnv: ["GEMINI_API_KEY"] } } },
  });
  await ask("Hello");
  const [{ env, cwd }] = heard("start");
  expect(cwd).toBe(home.project);
  expect(env).toMatchObject({ FROM_RC: "yes", OWN: "own-secret", GEMINI_API_KEY: "lent-key" });
  expect(JSON.stringify(env)).not.toMatch(/tandems-key|rc-key/);
  expect(heard("initialize")[0].clientCapabilities).not.toMatchObject({ terminal: true });
});
