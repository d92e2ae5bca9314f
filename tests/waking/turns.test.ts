import { expect, test } from "vitest";
import { connectTo, startPlain } from "../support/agents/plain.ts";
import { makeHome } from "../support/home.ts";
import { latch, run, say, startModelServer, use } from "../support/models/server.ts";

const GATED = "until rm go 2>/dev/null; do sleep 0.05; done; echo broken; false";

async function startBuiltIn(codeExecution: object = { approvalMode: "auto-all", sandbox: false }) {
  const model = await startModelServer();
  const window = await connectTo(makeHome({ env: model.env.anthropic, settings: { codeExecution } }));
  const woken = async () => (await window.transcript()).filter((item) => item.kind === "news" && item.woke).length;
  return { ...window, model, woken, go: () => window.home.write("api/go", "") };
}

test("after five wakes the agent waits for the person, whose word starts the count again", async () => {
  const { model, ask, go, lastRow, woken } = await startBuiltIn({});
  const again = (round: number) => [run(GATED, 0), say(`Round ${round}.`)];
  model.play(...[0, 1, 2, 3, 4, 5].flatMap(again));
  await ask("keep building");
  for (let round = 1; round <= 5; round++) {
    go();
    await expect.poll(lastRow).toMatchObject({ text: `Round ${round}.` });
  }
  expect(JSON.stringify(model.requests.at(-1)?.body).match(/not be woken again/g)).toHaveLength(1);
  go();
  await expect.poll(lastRow).toMatchObject({ kind: "notice", cause: "wake-limit" });
  expect([model.requests.length, await woken()]).toEqual([12, 5]);

  model.play(...again(6), say("Awake."));
  await ask("go on");
  go();
  await expect.poll(lastRow).toMatchObject({ text: "Awake." });
});

test("in a woken turn an unsandboxed command or write asks, though the mode approves all", async () => {
  const { model, ask, go, state, calls, idle, home } = await startBuiltIn();
  model.play(
    run(GATED, 0),
    say("Started."),
    run("touch ran"),
    use("file_write", { path: "new", content: "" }),
    say("No."),
  );
  await ask("build");
  go();
  for (const action of ["run", "write"]) {
    await expect.poll(() => state.approvals).toMatchObject([{ action }]);
    await calls.answerApproval({ approvalId: state.approvals[0].id, approved: false });
  }
  await idle();
  model.play(run("ls"), say("Listed."));
  await ask("what is there?");
  expect(model.lastResult()).toContain("exit_code: 0");
  expect(model.lastResult().replace(home.project, "")).not.toMatch(/\bran\b|\bnew\b/);
});

test("an end during a turn is read at the next step, unless a result has told of it, and Stop ends the watches", async () => {
  const { model, send, ask, go, state, calls, conversationId, idle, woken, lastRow } = await startBuiltIn();
  const endsMeanwhile = async (reply: object) => {
    const held = latch();
    model.play(run(GATED, 0), { ...reply, after: held.opened }, say("Over."));
    await send("build");
    await expect.poll(() => state.watches).toHaveLength(1);
    go();
    await expect.poll(() => state.watches).toEqual([]);
    held.open();
    await idle();
    return JSON.stringify(model.requests.at(-1)?.body).match(/Meanwhile, your command/g)?.length;
  };
  expect(await endsMeanwhile(use("terminal_wait"))).toBeUndefined();
  expect(await endsMeanwhile(use("terminal_list"))).toBe(1);

  model.play(use("shell_execute", { command: GATED, background: true, wait_seconds: 0 }), say("Started."));
  await ask("once more");
  expect(state.watches).toHaveLength(1);
  await calls.stopTurn({ conversationId });
  expect(state.watches).toEqual([]);
  go();
  await expect.poll(lastRow).toMatchObject({ kind: "news", exitCode: 1 });
  await idle();
  expect([model.requests.length, await woken()]).toEqual([8, 0]);
});

test("a command in a tab that was opened for it wakes the agent, though that tab is not shared", async () => {
  const { model, send, go, state, calls, idle, lastRow } = await startBuiltIn();
  model.play(use("terminal_run", { terminal: "new", command: GATED, wait_seconds: 0 }), say("Started."), say("Awake."));
  await send("push");
  await expect.poll(() => state.approvals).toHaveLength(1);
  await calls.answerApproval({ approvalId: state.approvals[0].id, approved: true });
  await idle();
  go();
  await expect.poll(lastRow).toMatchObject({ text: "Awake." });
  expect(JSON.stringify(model.requests.at(-1)?.body)).toMatch(/exit code 1.*broken/);
});

test("a wake outlasts a queued /compact, and an edit ends the watches that it replaces", async () => {
  const { model, send, ask, go, state, calls, conversationId, idle, lastRow, woken } = await startBuiltIn();
  const held = latch();
  model.summaries.answer = () => say("A summary.");
  model.play(run(GATED, 0), say("Started.", held.opened), say("Awake."));
  await send("build");
  await expect.poll(lastRow).toMatchObject({ text: "Started." });
  await send("/compact");
  go();
  await expect.poll(() => state.watches).toEqual([]);
  held.open();
  await expect.poll(lastRow).toMatchObject({ text: "Awake." });
  expect(JSON.stringify(model.requests.at(-1)?.body)).toMatch(/A summary\..*exit code 1.*That woke you/);
  await idle();

  model.play(use("terminal_watch", { until: "kept" }), say("One."));
  await ask("watch this");
  model.play(use("terminal_watch", { until: "gone" }), run(GATED, 0), say("Two."), say("Other."));
  const { id: replaces } = (await ask("and that")).findLast(({ kind }) => kind === "user");
  expect(state.watches).toHaveLength(3);
  await calls.editMessage({ conversationId, messageId: "edit", replaces, text: "never mind" });
  await idle();
  expect(state.watches).toMatchObject([{ until: "kept" }]);
  go();
  await expect.poll(lastRow).toMatchObject({ kind: "news", exitCode: 1 });
  expect(await woken()).toBe(1);
});

test("an agent that speaks ACP is woken by its command and by its watch", async () => {
  const { play, home, heard, prompted, idle } = await startPlain();
  const command = `until [ -e first ]; do sleep 0.05; done; echo warning: slow; ${GATED}`;
  await play(
    { tool: "shell_execute", input: { command, wait_seconds: 0 } },
    { tool: "terminal_watch", input: { until: "^warning" } },
  );
  for (const [file, count, words] of [
    ["first", 2, /^\[From Tandem, not the person\] Your watch.*\n<untrusted-terminal-text>\nwarning: slow\n/],
    ["go", 3, /^\[From Tandem, not the person\].*exit code 1[\s\S]*broken/],
  ] as const) {
    home.write(`api/${file}`, "");
    await expect.poll(() => heard("session/prompt")).toHaveLength(count);
    expect(prompted()).toEqual([expect.stringMatching(words)]);
    await idle();
  }
});
