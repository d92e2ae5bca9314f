import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { MAX_BACKGROUND_TABS } from "../../src/dock/background-tabs.ts";
import { finished, matching, openDock } from "../support/dock.ts";
import { addressIn, pageAt, SERVER_FILES, START_SERVER } from "../support/servers.ts";

function open(sandbox: boolean) {
  const files = { ...SERVER_FILES, "web/.keep": "" };
  const opened = openDock("bash", { files, settings: { codeExecution: { sandbox } } });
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
  const { terminal } = await start("echo up; sleep 100");
  await call("terminal_wait", { terminal, until: "up" });
  conversation.folder = web;
  expect(await run("pwd")).toMatchObject({ status: "busy", message: matching(/background tabs/) });
  await call("terminal_send", { terminal, keys: ["Ctrl+C"], wait_seconds: 30 });
  await expect.poll(() => run("pwd")).toMatchObject(finished(web));
});
