import { execFileSync } from "node:child_process";
import { existsSync, renameSync, symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { MAX_BACKGROUND_TABS } from "../../src/dock/agent-shells/background-tabs.ts";
import { finished, matching, openDock } from "../support/dock.ts";
import { addressIn, pageAt, SERVER_FILES, START_SERVER } from "../support/servers.ts";

function open(sandbox: boolean, rc?: string) {
  const files = { ...SERVER_FILES, "web/.keep": "" };
  const opened = openDock("bash", { files, rc, settings: { codeExecution: { sandbox } } });
  const { call, dock, home } = opened;
  return {
    ...opened,
    web: `${home.path}/web`,
    start: (command: string) => call("shell_execute", { command, background: true, wait_seconds: 0 }),
    previous: () => dock.state.backgroundTabs.filter(({ command }) => command === null),
  };
}

test.each([false, true])("a job runs on in the old shell, which becomes a tab (sandboxed: %s)", async (sandbox) => {
  const { run, call, dock, home, web, conversation, previous } = open(sandbox);
  await run("export KEPT=1; sleep 601 &");
  const jobs = () => home.processes().filter((line) => line.endsWith("sleep 601"));
  await expect.poll(jobs).toHaveLength(1);
  conversation.folder = web;
  const result = await run("pwd; echo $KEPT");
  const [{ id: terminal, ...tab }] = previous();
  expect(result).toMatchObject({ ...finished(`${web}\n1`), message: expect.stringContaining(terminal) });
  expect(tab).toMatchObject({
    cwd: home.project,
    outOfDate: true,
    exitCode: null,
    confinement: { sandboxed: sandbox },
  });
  expect(jobs()).toHaveLength(1);

  expect(await call("terminal_read", { terminal })).toMatchObject({ text: matching(/sleep 601 &/) });
  expect(await call("terminal_run", { terminal, command: "id" })).toMatchObject({ status: "refused" });
  expect(await call("terminal_send", { terminal, text: "id\n" })).toMatchObject({ status: "refused" });
  expect(dock.shells.background.close(terminal, false)).toEqual({ running: "sleep" });
  dock.shells.background.close(terminal, true);
  await expect.poll(jobs).toEqual([]);
  expect(await run("pwd")).toMatchObject(finished(web));
});

test.each([
  [false, "(sleep 601 &)"],
  [true, "(sleep 601 &)"],
  [true, "setsid -f sleep 601"],
])("so does a daemon (sandboxed: %s): %s", async (sandbox, command) => {
  const { run, dock, home, web, conversation, previous } = open(sandbox);
  const daemons = () => home.processes().filter((line) => /^\d+ sleep 601$/.test(line));
  await run(command);
  await expect.poll(daemons).toHaveLength(1);
  conversation.folder = web;
  expect(await run("pwd")).toMatchObject(finished(web));
  expect(daemons()).toHaveLength(1);
  expect(dock.shells.background.close(previous()[0].id, false)).toEqual({ running: "sleep" });
});

test.each([false, true])("a start-up file's daemon keeps no shell (sandboxed: %s)", async (sandbox) => {
  const { run, web, conversation, previous } = open(sandbox, "[ -t 0 ] && (sleep 601 &)");
  await run("until pgrep -fx 'sleep 601'; do :; done");
  conversation.folder = web;
  expect(await run("pwd")).toMatchObject(finished(web));
  expect(previous()).toEqual([]);
});

test("a program in the Agent tab takes only Ctrl+C once the rules have changed", async () => {
  const { begin, call, settings } = open(true);
  await begin("sh -c 'echo up; exec cat'", "up");
  settings.set("codeExecution.networkIsolation", true);
  const send = (input: object) => call("terminal_send", { terminal: "agent", wait_seconds: 30, ...input });
  expect(await send({ text: "x\n" })).toMatchObject({ status: "refused", message: matching(/only Ctrl\+C/) });
  expect(await send({ keys: ["Ctrl+C"] })).toMatchObject({ exit_code: 130 });
});

test("nothing runs while a shell that was set aside has lost a guard on git's files", async () => {
  const { run, dock, home, web, conversation, previous } = open(true);
  execFileSync("git", ["init", "-q"], { cwd: home.project, env: home.env });
  await run("sleep 601 &");
  conversation.folder = web;
  expect(await run("pwd")).toMatchObject(finished(web));
  renameSync(`${home.project}/.git/config`, `${home.project}/config`);
  symlinkSync("../config", `${home.project}/.git/config`);
  expect(await run("pwd")).toMatchObject({ status: "busy", message: matching(/"Previous shell" can no longer guard/) });
  dock.shells.background.close(previous()[0].id, true);
  expect(await run("pwd")).toMatchObject(finished(web));
});

test("a server keeps its network when isolation is turned on, and lends the new shell nothing", async () => {
  const { run, start, call, dock, settings, previous } = open(true);
  await run("touch /tmp/shared");
  const { terminal } = await start(START_SERVER);
  const address = addressIn((await call("terminal_wait", { terminal, until: "listening.*\\n" })).output);
  settings.set("codeExecution.networkIsolation", true);
  expect(await run(`curl -s ${address} || test -e /tmp/shared`)).toMatchObject(finished("", 1));
  expect(await pageAt(address)).toBe("page one");
  expect(dock.state.agentShells).toMatchObject([{ confinement: { network: false }, outOfDate: false }]);
  expect(dock.state.backgroundTabs).toMatchObject(Array(2).fill({ confinement: { network: true }, outOfDate: true }));
  expect(dock.shells.background.close(previous()[0].id, false)).toEqual({ running: "node" });

  expect(await call("terminal_send", { terminal, text: "x\n" })).toMatchObject({
    status: "refused",
    message: matching(/only Ctrl\+C/),
  });
  expect(await call("terminal_send", { terminal, keys: ["Ctrl+C"], wait_seconds: 30 })).toMatchObject({
    exit_code: 130,
  });
});

test("a later change closes a shell that keeps nothing, and spares the one that does", async () => {
  const { run, start, call, home, web, conversation, previous } = open(true);
  const { terminal } = await start("until [ -e go ]; do sleep 0.02; done; touch made");
  for (const folder of [web, home.project, web]) {
    conversation.folder = folder;
    expect(await run("pwd")).toMatchObject(finished(folder));
  }
  for (let index = 0; index < MAX_BACKGROUND_TABS; index++) {
    const quick = { command: `echo ${index}`, background: true, wait_seconds: 30 };
    expect(await call("shell_execute", quick)).toMatchObject(finished(`${index}`));
  }
  expect(previous()).toHaveLength(1);
  home.write("api/go", "");
  expect(await call("terminal_wait", { terminal })).toMatchObject(finished(""));
  expect(existsSync(`${home.project}/made`)).toBe(true);
});

test("with no room for another tab, the old shell stays and runs nothing", async () => {
  const { run, start, call, web, conversation } = open(false);
  await run("sleep 601 &");
  for (let index = 1; index < MAX_BACKGROUND_TABS; index++) await start(`sleep 10${index}`);
  const { terminal } = await start("sh -c 'echo up; exec sleep 100'");
  await call("terminal_wait", { terminal, until: "up" });
  conversation.folder = web;
  expect(await run("pwd")).toMatchObject({ status: "busy", message: matching(/background tabs/) });
  await call("terminal_send", { terminal, keys: ["Ctrl+C"], wait_seconds: 30 });
  await expect.poll(() => run("pwd")).toMatchObject(finished(web));
});
