import { rmSync } from "node:fs";
import { expect, test } from "vitest";
import { MAX_BACKGROUND_TABS } from "../../src/dock/agent-shells/background-tabs.ts";
import { MAX_IDLE_SHELLS } from "../../src/dock/agent-shells/idle-shells.ts";
import type { CommandNews } from "../../src/protocol/conversations.ts";
import type { Terminal } from "../../src/terminal/terminal.ts";
import { callTool } from "../../src/tools/toolbox.ts";
import { finished, matching, openDock, person } from "../support/dock.ts";
import { SHELLS } from "../support/home.ts";

const AWAIT_GO = "until [ -e ../go ]; do sleep 0.02; done";

function withBackground(...args: Parameters<typeof openDock>) {
  const opened = openDock(...args);
  const { access, call, conversation } = opened;
  const news: CommandNews[] = [];
  access.unattended.on("news", () => news.push(...access.unattended.take(conversation.id)));
  return {
    ...opened,
    news: () => expect.poll(() => news),
    start: (command: string, wait_seconds?: number) =>
      call("shell_execute", { command, background: true, wait_seconds }),
    callAs: async (id: string, name: string, input: unknown) => {
      const caller = { conversation: { ...conversation, id }, itemId: "row", signal: new AbortController().signal };
      return (await callTool(name, input, access, caller)).result;
    },
  };
}

test.each([...SHELLS.map((shell) => [shell, false] as const), ["zsh", true] as const])(
  "%s (sandboxed: %s): a background tab has the shell's folder and variables, and leaves it free",
  async (shell, sandbox) => {
    const { start, run, call, home } = withBackground(shell, {
      files: { "api/sub/file": "" },
      settings: { codeExecution: { sandbox } },
    });
    await run("cd sub; export COLOUR=teal");
    const { terminal } = await start("echo $COLOUR $PWD; head -1");
    expect(await call("terminal_wait", { terminal, until: "sub" })).toMatchObject({
      output: `teal ${home.project}/sub`,
    });
    expect(await run("echo free")).toMatchObject(finished("free"));
    expect(await call("terminal_list")).toMatchObject({
      terminals: [{ id: "agent" }, { id: terminal, access: "own", name: matching(/background/) }],
    });
    expect(await call("terminal_send", { terminal, text: "hi\n", wait_seconds: 30 })).toMatchObject(finished("hi\nhi"));
    expect(await call("terminal_send", { terminal, text: "id\n" })).toMatchObject({ status: "refused" });
    expect(await call("terminal_run", { terminal, command: "id" })).toMatchObject({ status: "refused" });
  },
);

test("a server that fails at once does so in the result", async () => {
  const { start } = withBackground("bash");
  expect(await start("echo port in use; (exit 98)")).toMatchObject(finished("port in use", 98));
});

test("in the background the wait is short unless one is given", async () => {
  const { start, callAs, home } = withBackground("bash");
  const command = `echo up; ${AWAIT_GO}`;
  const patient = start(command, 60);
  // Two default waits in a row outlast one that began with the first.
  for (let round = 0; round < 2; round++)
    expect(await callAs("other", "shell_execute", { command, background: true })).toMatchObject({ status: "running" });
  home.write("go", "");
  expect(await patient).toMatchObject(finished("up"));
});

test("a background command follows the approval mode, and a denial opens no tab", async () => {
  const { start, card, dock } = withBackground("bash", { settings: { codeExecution: { approvalMode: "ask" } } });
  const result = start("sleep 100");
  const shown = await card();
  expect(shown).toMatchObject({ text: "sleep 100", terminalName: "New background tab" });
  shown.answer(false);
  expect(await result).toMatchObject({ status: "denied" });
  expect(dock.state.backgroundTabs).toEqual([]);
});

test("another conversation can neither see nor use the tab, which ends with its own", async () => {
  const { start, callAs, dock, conversation, home } = withBackground("bash");
  const { terminal } = await start("sleep 100");
  expect(await callAs("other", "terminal_list", {})).toMatchObject({ terminals: [{ id: "agent" }] });
  expect(await callAs("other", "terminal_read", { terminal })).toMatchObject({ status: "refused" });
  expect(await callAs("other", "terminal_send", { terminal, keys: ["Ctrl+C"] })).toMatchObject({ status: "refused" });
  await dock.shells.close(conversation.id);
  expect([dock.state.backgroundTabs, home.processes()]).toEqual([[], []]);
});

test("background tabs are limited, and finished ones give way", async () => {
  const { start, call, dock } = withBackground("bash");
  const tabs = () => expect.poll(() => dock.state.backgroundTabs.map(({ activity }) => activity.kind));
  for (let run = 0; run < 2; run++) {
    await start("true", 30);
    await tabs().toEqual(["idle"]);
  }
  for (let index = 0; index < MAX_BACKGROUND_TABS; index++) await start(`sleep 10${index}`, 0);
  await tabs().toEqual(Array(MAX_BACKGROUND_TABS).fill("running"));
  expect(await start("sleep 200")).toMatchObject({ status: "refused", message: matching(/limit/) });
  expect(await call("shell_execute", { command: "true", background: "yes" })).toMatchObject({ status: "refused" });
});

test("a command is not run in another folder when the shell's has gone", async () => {
  const { start, run, home, dock } = withBackground("bash");
  await run("mkdir gone; cd gone");
  rmSync(`${home.project}/gone`, { recursive: true });
  expect(await start("touch planted")).toMatchObject({ status: "refused", message: matching(/gone/) });
  expect(dock.state.backgroundTabs).toEqual([]);
});

test("an unattended command's question and its end are each news once, with secrets masked", async () => {
  const { start, news, home, dock } = withBackground("bash");
  const token = `ghp_${"a1B2c3".repeat(6)}`;
  home.write("token", token);
  const { terminal } = await start(`${AWAIT_GO}; read -p 'Go on? '; cat ../token; (exit 4)`);
  home.write("go", "");
  await news().toMatchObject([{ event: "waiting", terminal, place: "background", tail: "Go on?" }]);
  dock.launcher.find(terminal)?.type(Buffer.from("y\r"));
  await news().toMatchObject([
    {},
    { event: "ended", exitCode: 4, masked: 1, tail: expect.not.stringContaining(token) },
  ]);
});

test("a later question is news too, and a repeated prompt is not", async () => {
  const { start, news, dock } = withBackground("bash");
  const { terminal } = await start("read -p 'In [1]: '; read -p 'In [2]: '; read -p 'Overwrite? '", 0);
  const tab = person(dock.launcher.find(terminal) as Terminal);
  await news().toMatchObject([{ event: "waiting", tail: "In [1]:" }]);
  tab.type("\r");
  await tab.sees(/\nIn \[2\]:$/);
  // A later tab's question is noticed no sooner than this one would be.
  await start("read -p 'Other? '", 0);
  await news().toMatchObject([{}, { tail: "Other?" }]);
  tab.type("\r");
  await news().toMatchObject([{}, {}, { event: "waiting", terminal, tail: matching(/Overwrite\?$/) }]);
});

test("a password prompt is news without the screen's text, and what the agent has heard is none", async () => {
  const { run, call, start, news, home } = withBackground("bash");
  const { terminal } = await start("echo heard", 0);
  await call("terminal_wait", { terminal });
  await run(`${AWAIT_GO}; echo canary; read -s -p 'Password: '`, 0);
  home.write("go", "");
  await news().toMatchObject([{ event: "hidden-input", place: "own", tail: "" }]);
});

test("a command in a tab that is no longer shared brings no news", async () => {
  const { call, card, personTab, dock, news, home, start } = withBackground("bash");
  const tab = personTab("read-run");
  const result = call("terminal_run", { terminal: tab.id, command: AWAIT_GO, wait_seconds: 0 });
  (await card()).answer(true);
  await result;
  dock.tabs.share(tab.id, "none");
  home.write("go", "");
  await tab.free();
  await start("echo later", 0);
  await news().toMatchObject([{ command: "echo later" }]);
});

test("old conversations' idle shells are closed, and come back with their folder and variables", async () => {
  const { callAs, dock, home } = withBackground("bash");
  const run = (id: string, command: string, more = {}) => callAs(id, "shell_execute", { command, ...more });
  await run("oldest", "mkdir sub; cd sub; export KEPT=yes");
  await run("running", "sleep 100", { wait_seconds: 0 });
  await run("job", "sleep 100 &");
  await run("server", "sleep 100", { background: true });
  await run("typing", "true");
  dock.shells.all.get("typing")?.terminal.type(Buffer.from("git sta"));
  for (let index = 0; index < 3 * MAX_IDLE_SHELLS; index++) await run(`old-${index}`, "true");

  const busy = ["running", "job", "server", "typing"];
  expect([...dock.shells.all.keys()].slice(0, busy.length)).toEqual(busy);
  expect(dock.shells.all.size).toBe(busy.length + MAX_IDLE_SHELLS + 1);
  await expect
    .poll(() => home.processes().filter((line) => line.includes("bash")).length)
    .toBe(dock.shells.all.size + 1);
  expect(await run("oldest", "echo $KEPT $PWD")).toMatchObject({
    ...finished(`yes ${home.project}/sub`),
    message: matching(/closed.*unused/),
  });
});
