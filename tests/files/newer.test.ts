import { appendFileSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { OWN_CHANGE_MS } from "../../src/access/files/seen-files.ts";
import { callTool } from "../../src/tools/toolbox.ts";
import { startApp } from "../support/app.ts";
import { matching, openDock } from "../support/dock.ts";
import { makeHome } from "../support/home.ts";
import { connectMcp } from "../support/mcp.ts";
import { say, startModelServer, use } from "../support/models/server.ts";
import { connectWindow } from "../support/window-client.ts";

const NEWER = { status: "refused", message: matching(/has changed since you last read.*Read all of it again/) };
const OK = { status: "ok" };
const WRITE = { path: "f", content: "the agent's\n" };

/** A dock whose agent has read the file f. */
async function afterRead(codeExecution = {}) {
  const dock = openDock("bash", { files: { "api/f": "one\ntwo" }, settings: { codeExecution } });
  const read = (range = {}) => dock.call("file_read", { path: "f", ...range });
  await read();
  return {
    ...dock,
    read,
    write: () => dock.call("file_write", WRITE),
    personSaves: () => appendFileSync(join(dock.home.project, "f"), "mine\n"),
  };
}

test("a write over the person's change is refused until the file has been read again", async () => {
  const { read, write, personSaves, home } = await afterRead();
  personSaves();
  expect([await write(), await write()]).toMatchObject([NEWER, NEWER]);
  expect(home.read("api/f")).toBe("one\ntwo\nmine\n");
  await read();
  expect(await write()).toMatchObject(OK);
  personSaves();
  expect(await write()).toMatchObject(NEWER);
});

test("a file that was never read, was saved unchanged, or has gone is written", async () => {
  const { call, write, home } = await afterRead();
  home.write("api/unread", "the person's");
  expect(await call("file_write", { path: "unread", content: "x" })).toMatchObject(OK);
  home.write("api/f", "one\ntwo\n");
  expect(await write()).toMatchObject(OK);
  rmSync(join(home.project, "f"));
  expect(await write()).toMatchObject(OK);
});

test("neither a read of other pages, an edit nor a command makes up for reading the change", async () => {
  const { read, write, call, run, personSaves } = await afterRead();
  personSaves();
  await read({ lines: 1 });
  expect(await write()).toMatchObject(NEWER);
  expect(await call("file_edit", { path: "f", old_text: "one", new_text: "1" })).toMatchObject(OK);
  expect(await write()).toMatchObject(NEWER);
  await run("sed -i s/two/2/ f");
  expect(await write()).toMatchObject(NEWER);
  await read({ lines: 2 });
  await read({ first_line: 3 });
  expect(await write()).toMatchObject(OK);
});

test.each([false, true])("the agent's own changes are no obstacle (sandbox %s)", async (sandbox) => {
  const { write, call, run, personSaves, home } = await afterRead({ sandbox });
  home.write("api/format.sh", "sed -i s/a/A/ ?");
  const ownChanges = [
    () => call("file_edit", { path: "f", old_text: "one", new_text: "1" }),
    () => run("echo more >>f"),
    () => run("sh format.sh"),
    () => call("shell_execute", { command: "echo more >>f", background: true, wait_seconds: 15 }),
    async () => {
      await run("until [ -e go ]; do sleep 0.02; done; echo more >>f", 0);
      home.write("api/go", "");
      await call("terminal_wait");
    },
    async () => {
      await run("read -r line; echo $line >>f", 0);
      await call("terminal_send", { text: "more", keys: ["Enter"], wait_seconds: 15 });
    },
  ];
  for (const change of ownChanges) {
    const before = home.read("api/f");
    await change();
    expect(home.read("api/f")).not.toBe(before);
    expect(await write(), String(change)).toMatchObject(OK);
  }
  await run("echo more >>f");
  personSaves();
  expect(await write()).toMatchObject(NEWER);
});

test("what the person runs in the Agent tab is the person's", async () => {
  const { write, agentTab } = await afterRead();
  await (await agentTab()).run("echo mine >>f");
  expect(await write()).toMatchObject(NEWER);
});

test("a change made while the agent's server runs is the person's", async () => {
  const { write, read, call, begin, personSaves } = await afterRead();
  await call("shell_execute", { command: "sleep 600", background: true, wait_seconds: 0 });
  personSaves();
  expect(await write()).toMatchObject(NEWER);
  await read();
  await begin("sh -c 'echo up; exec sleep 600'", "up");
  personSaves();
  await call("terminal_send", { keys: ["Ctrl+C"], wait_seconds: 15 });
  expect(await write()).toMatchObject(NEWER);
});

test("a change during a long command may be the person's", async () => {
  const { write, run, call, personSaves, home } = await afterRead();
  await run("until [ -e go ]; do sleep 0.02; done", 0);
  const now = performance.now.bind(performance);
  const clock = vi.spyOn(performance, "now").mockImplementation(() => now() + OWN_CHANGE_MS);
  onTestFinished(() => clock.mockRestore());
  personSaves();
  home.write("api/go", "");
  expect(await call("terminal_wait")).toMatchObject({ status: "finished" });
  expect(await write()).toMatchObject(NEWER);
});

test("a change by a program of the person's that has the file open is theirs, even during a command", async () => {
  const { write, run, personTab } = await afterRead();
  const tab = personTab();
  await tab.free();
  tab.type(`sh -c 'until [ -e go ]; do sleep 0.02; done; echo mine >>$0; touch saved; cat' ./f\r`);
  await tab.status().toMatchObject({ kind: "running" });
  await run("touch go; until [ -e saved ]; do sleep 0.02; done");
  expect(await write()).toMatchObject(NEWER);
});

test("a change made while a command's card waits is the person's, though the command changes the file too", async () => {
  const { write, read, call, card, personSaves, personTab, settings } = await afterRead();
  const tab = personTab("read-run");
  for (const terminal of ["agent", tab.id]) {
    for (const saves of [true, false]) {
      await read();
      settings.set("codeExecution.approvalMode", "ask");
      const result = call("terminal_run", { terminal, command: "echo more >>f" });
      const asked = await card();
      if (saves) personSaves();
      asked.answer(true);
      expect(await result).toMatchObject({ status: "finished" });
      settings.set("codeExecution.approvalMode", "auto-all");
      expect(await write()).toMatchObject(saves ? NEWER : OK);
    }
  }
});

test("another conversation's write is not this agent's own", async () => {
  const { write, access, home } = await afterRead();
  const other = {
    conversation: { id: "other", folder: home.project },
    itemId: "",
    signal: new AbortController().signal,
  };
  expect((await callTool("file_write", { path: "f", content: "x" }, access, other)).result).toMatchObject(OK);
  expect(await write()).toMatchObject(NEWER);
});

test.each([[["--headless"]], [[]]])("an MCP client with the flags %j is held to the same", async (flags) => {
  const home = makeHome({ files: { "api/f": "one" } });
  if (flags.length === 0) await startApp(home);
  const { call } = await connectMcp(home, flags);
  await call("file_read", { path: "f" });
  await call("shell_execute", { command: "echo more >>f" });
  expect(await call("file_write", WRITE)).toMatchObject(OK);
  home.write("api/f", "mine");
  expect(await call("file_write", WRITE)).toMatchObject(NEWER);
});

test("a read counts after a restart, and is forgotten with its conversation", async () => {
  const model = await startModelServer();
  const home = makeHome({
    files: { "api/f": "one" },
    env: model.env.openai,
    settings: { codeExecution: { approvalMode: "auto-all" } },
  });
  const first = await startApp(home);
  model.play(use("file_read", { path: "f" }), say("Read."), use("file_write", WRITE), say("Tried."));
  await (await connectWindow(first.link)).ask("Read f");
  await first.stop("SIGKILL");
  home.write("api/f", "mine");

  const { ask, calls, conversationId } = await connectWindow((await startApp(home, ["--no-open"])).link);
  await ask("Write f");
  expect(model.requests.at(-1)?.toolResults.at(-1)).toMatch(/has changed since you last read/);
  expect(home.read("api/f")).toBe("mine");
  await calls.deleteConversation({ conversationId });
  expect(readdirSync(join(home.data, "files/seen"))).toEqual([]);
});
