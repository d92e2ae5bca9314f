import { readdirSync, rmSync, symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { startApp } from "../support/app.ts";
import { matching } from "../support/dock.ts";
import { makeHome } from "../support/home.ts";
import { latch, run, say, startModelServer, use } from "../support/models/server.ts";
import { storeConversations } from "../support/stored.ts";
import { connectWindow } from "../support/window-client.ts";

async function start(approvalMode = "auto-all") {
  const model = await startModelServer();
  const home = makeHome({ env: model.env.openai, settings: { codeExecution: { approvalMode, sandbox: false } } });
  const app = await startApp(home);
  return { model, home, app, ...(await connectWindow(app.link)) };
}

test.each(["ask", "auto-sandboxed"])(
  "in mode %s an unsandboxed command waits for its card, and Deny is reported",
  async (mode) => {
    const { model, home, state, calls, send, idle } = await start(mode);
    model.play(run("touch denied"), run("touch approved"), say("Done."));
    await send("go");
    for (const [text, approved] of [
      ["touch denied", false],
      ["touch approved", true],
    ] as const) {
      await expect.poll(() => state.approvals).toMatchObject([{ text, cwd: home.project }]);
      expect(readdirSync(home.project)).toEqual([]);
      const approvalId = state.approvals[0].id;
      // The second answer comes too late, and changes nothing.
      await Promise.all([approved, true].map((answer) => calls.answerApproval({ approvalId, approved: answer })));
    }
    await idle();
    expect(model.requests[2].toolResults).toEqual([matching(/^status: denied/), matching(/^status: finished/)]);
    expect(readdirSync(home.project)).toEqual(["approved"]);
  },
);

test("Stop takes back a waiting card", async () => {
  const { model, home, state, calls, conversationId, send, transcript } = await start("ask");
  model.play(run("touch late"));
  await send("go");
  await expect.poll(() => state.approvals).toHaveLength(1);
  const approvalId = state.approvals[0].id;
  await calls.stopTurn({ conversationId });
  await calls.answerApproval({ approvalId, approved: true });
  expect(state.approvals).toEqual([]);
  expect(await transcript()).toMatchObject([{}, { outcome: { result: { status: "refused" } } }, { cause: "stopped" }]);
  expect(readdirSync(home.project)).toEqual([]);
});

test("Stop ends a streaming reply and interrupts the command that the turn left running", async () => {
  const { model, state, calls, conversationId, send, transcript } = await start();
  model.play(run("sleep 600", 0.2), say("Waiting", latch().opened));
  await send("go");
  await expect.poll(async () => (await transcript()).at(-1)).toMatchObject({ text: "Waiting" });
  await calls.stopTurn({ conversationId });
  expect((await transcript()).slice(2)).toMatchObject([{ text: "Waiting" }, { cause: "stopped" }]);
  await expect.poll(() => state.dock.agentShells[0].activity).toEqual({ kind: "idle" });
});

test.each(["SIGTERM", "SIGKILL"] as const)(
  "after %s in mid-command the conversation is whole and goes on",
  async (signal) => {
    const { model, home, app, send } = await start();
    model.play(run("sleep 600"));
    await send("first message");
    await expect.poll(() => home.processes().join()).toContain("sleep 600");
    await app.stop(signal);
    await expect.poll(home.processes).toEqual([]);

    const again = await connectWindow((await startApp(home, ["--no-open"])).link);
    expect(again.state.conversations).toMatchObject([{ title: "first message", folder: home.project, working: false }]);
    expect(await again.transcript()).toMatchObject([
      { text: "first message" },
      { kind: "tool", outcome: {} },
      { cause: "interrupted" },
    ]);
    model.play(say("Here."));
    expect((await again.ask("second")).at(-1)).toMatchObject({ text: "Here." });
    expect(model.requests[1].toolResults).toEqual([matching(/interrupted/)]);
  },
);

test("a turn that never ends stops at the step limit", async () => {
  const { model, calls, state, ask } = await start();
  expect(state.settings.values["models.maxSteps"]).toBe(500);
  await calls.changeSetting({ key: "models.maxSteps", value: 7 });
  model.play(...Array.from({ length: 60 }, () => use("terminal_list")));
  expect((await ask("go")).at(-1)).toMatchObject({ cause: "step-limit" });
  expect(model.requests).toHaveLength(7);
});

test("repeating a failing call stops a turn, unless something works in between", async () => {
  const { model, ask } = await start();
  const times = (count: number, ...replies) => Array.from({ length: count }, () => replies).flat();
  const missing = use("file_read", { path: "missing" });
  model.play(...times(6, missing, use("terminal_list")), say("Done."));
  expect((await ask("go")).at(-1)).toMatchObject({ text: "Done." });
  model.play(...times(9, run("date +%N; false"), missing));
  expect((await ask("again")).at(-1)).toMatchObject({ cause: "repeating" });
  expect(model.requests).toHaveLength(13 + 9);
});

test("with code execution off, the agent is refused and no shell starts", async () => {
  const { model, calls, state, ask } = await start();
  await calls.changeSetting({ key: "codeExecution.enabled", value: false });
  model.play(run("true"), say("I cannot."));
  await ask("go");
  expect(model.lastResult()).toMatch(/refused[\s\S]*Enable Code Execution/);
  expect(state.dock.agentShells).toEqual([]);
});

test("the model is told once when the person has changed its shell's folder", async () => {
  const { model, home, state, calls, conversationId, ask, type } = await start();
  const lastMessage = () => model.requests.at(-1)?.body.messages.at(-1).content;
  model.play(
    run("mkdir -p own/theirs && cd own"),
    ...["One.", "Two.", "Three.", "Four.", "Five."].map((text) => say(text)),
  );
  await ask("move");
  await ask("its own cd is no news");
  expect(lastMessage()).toBe("its own cd is no news");

  await calls.attachView({ viewId: 1, terminalId: state.dock.agentShells[0].id, size: { cols: 80, rows: 24 } });
  type(1, "cd theirs\r");
  await expect.poll(() => state.dock.agentShells[0].cwd).toBe(`${home.project}/own/theirs`);
  await ask("where?");
  expect(lastMessage()).toBe(
    `where?\n\n[The person has changed your shell's folder from "${home.project}/own" to "${home.project}/own/theirs".]`,
  );
  await ask("again");
  expect(lastMessage()).toBe("again");
  await calls.setFolder({ conversationId, path: "own" });
  await ask("after /cd");
  expect(lastMessage()).toContain(`to "${home.project}/own".]`);
});

test("the model is told once that its folder has gone, and gets no AGENTS.md from elsewhere", async () => {
  const { model, home, ask } = await start();
  const sent = async () => {
    model.play(say("Noted."));
    await ask("go");
    return model.requests.at(-1)?.body.messages.map(({ content }) => content);
  };
  await sent();
  home.write("AGENTS.md", "Of the home folder.");
  rmSync(home.project, { recursive: true });
  const messages = await sent();
  expect(messages.at(-1)).toBe(`go\n\n[The conversation's folder, "${home.project}", no longer exists.]`);
  expect(messages[0]).not.toContain("AGENTS.md");
  expect((await sent()).at(-1)).toBe("go");
  home.write("api/file", "");
  expect((await sent()).at(-1)).toMatch(/exists again/);
  expect((await sent()).at(-1)).toBe("go");
});

test("the folder's AGENTS.md is in each turn's instructions, masked, unless it leads out of the folder", async () => {
  const { model, home, ask } = await start();
  const instructionsOf = async () => {
    model.play(say("Noted."));
    await ask("go");
    return model.requests.at(-1)?.body.messages[0].content;
  };
  expect(await instructionsOf()).not.toContain("AGENTS.md");
  home.write("api/AGENTS.md", "Test with make check.\nDB_PASSWORD=hunter2hunter2\n");
  expect(await instructionsOf()).toMatch(/AGENTS\.md follows[\s\S]*make check\.\nDB_PASSWORD=\[masked by Tandem\]/);
  home.write("elsewhere", "canary");
  rmSync(`${home.project}/AGENTS.md`);
  symlinkSync("../elsewhere", `${home.project}/AGENTS.md`);
  expect(await instructionsOf()).toMatch(
    /could not be read: [^\n]*symlink leads out of it\. sandbox_request asks the person for it\.$/,
  );
});

test("with 1,000 conversations, a change sends only the conversation that changed", async () => {
  const model = await startModelServer();
  const home = makeHome({ env: model.env.openai });
  storeConversations(
    home,
    Array.from({ length: 1000 }, (_, index) => ({ title: `Topic ${index}`, items: ["hello"] })),
  );
  const { state, texts, calls, idle } = await connectWindow((await startApp(home, ["--no-open"])).link);
  texts.length = 0;
  model.play(say("Hello."));
  await calls.sendMessage({ conversationId: "c3", messageId: "m", text: "go" });
  await idle();
  await calls.deleteConversation({ conversationId: "c999" });
  await calls.renameConversation({ conversationId: "c998", title: "Renamed" });
  expect(state.conversations.slice(0, 3).map(({ title }) => title)).toEqual(["Topic 3", "Renamed", "Topic 997"]);
  expect(state.conversations).toHaveLength(999);
  expect(texts.join().length).toBeLessThan(3000);
});
