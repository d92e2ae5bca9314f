import { expect, test } from "vitest";
import { callTool } from "../../src/tools/toolbox.ts";
import { finished, matching, openDock } from "../support/dock.ts";

test("a message that waits for the agent ends the wait, and the command goes on", async () => {
  const { access, conversation, agentTab, call } = openDock("bash");
  const tab = await agentTab();
  const steering = new AbortController();
  const caller = { conversation, itemId: "row", signal: new AbortController().signal, steered: steering.signal };
  const waiting = callTool("shell_execute", { command: "echo begun; read line; echo got $line" }, access, caller);
  await tab.sees(/^begun$/m);
  steering.abort();
  expect((await waiting).result).toMatchObject({ status: "running", output: "begun", message: matching(/a message/) });
  tab.type("it\r");
  expect(await call("terminal_wait")).toMatchObject(finished("it\ngot it"));
});

const SERVE = "echo listening on $((4000+1)); sleep 600";
const appeared = (output: string) => ({ status: "running", output, message: matching(/pattern appeared/) });

test("every kind of run returns at its pattern, which the command's own text does not satisfy", async () => {
  const { call, personTab, card } = openDock("bash");
  const input = { command: `sleep 0.3; ${SERVE}`, until: "listening on" };
  expect(await call("shell_execute", { ...input, background: true })).toMatchObject(appeared("listening on 4001"));
  expect(await call("shell_execute", input)).toMatchObject(appeared("listening on 4001"));
  const tab = personTab("read-run");
  await tab.free();
  const running = call("terminal_run", { terminal: tab.id, ...input });
  (await card()).answer(true);
  expect(await running).toMatchObject(appeared("listening on 4001"));
  expect(await call("shell_execute", { command: "touch ran", until: "(" })).toMatchObject({
    status: "refused",
    message: matching(/until: Invalid regular expression.*Unterminated group/),
  });
});

test.each(["bash", "zsh", "fish"] as const)("%s: each conversation can wait on what the person runs", async (shell) => {
  const { call, personTab, access, home } = openDock(shell);
  const tab = personTab("read");
  const wait = (input: object = {}) => call("terminal_wait", { terminal: tab.id, ...input });
  await tab.free();
  expect(await wait()).toMatchObject({ status: "refused", message: matching(/the person is running none/) });
  tab.type("sh -c 'echo early; read line; printf late; exit 3'\r");
  await tab.sees(/^early$/m);
  expect(await wait({ until: "early" })).toMatchObject({
    ...appeared("early"),
    message: matching(/the person's command `sh -c.*pattern appeared/),
  });
  const other = {
    conversation: { id: "other", folder: home.project },
    itemId: "",
    signal: AbortSignal.timeout(60_000),
  };
  const others = callTool("terminal_wait", { terminal: tab.id }, access, other);
  tab.type("go\r");
  await tab.free();
  expect(await wait()).toMatchObject(finished("go\nlate", 3));
  expect((await others).result).toMatchObject(finished("early\ngo\nlate", 3));
});

test("Stop leaves the person's command in the Agent tab alone", async () => {
  const { call, agentTab } = openDock("bash");
  const tab = await agentTab();
  await tab.free();
  tab.type("read line; echo got $line\r");
  await tab.status().toMatchObject({ kind: "running" });
  const stop = new AbortController();
  const waiting = call("terminal_wait", {}, stop.signal);
  stop.abort();
  expect(await waiting).toMatchObject({ status: "running" });
  tab.type("it\r");
  expect(await call("terminal_wait")).toMatchObject(finished("it\ngot it"));
});

test("a wait gives away neither a secret, by its pattern, nor what was cleared away while the tab was unshared", async () => {
  const { call, personTab, dock, home } = openDock("bash");
  home.write("api/env", "API_TOKEN=x7Kq92mZp4Lw8Rt5\n");
  const tab = personTab("read");
  const wait = (input: object) => call("terminal_wait", { terminal: tab.id, wait_seconds: 0.4, ...input });
  await tab.free();
  tab.type("cat env; cat\r");
  await tab.sees(/API_TOKEN/);
  const guess = await wait({ until: "TOKEN=x7K" });
  expect(guess).toMatchObject({ output: "API_TOKEN=[masked by Tandem]", message: matching(/waits longer/) });
  dock.tabs.share(tab.id, "none");
  tab.type("private\r");
  await tab.sees(/private\nprivate/);
  tab.terminal.clear();
  dock.tabs.share(tab.id, "read");
  expect(await wait({})).toMatchObject({ status: "running", output: "" });
});

test("the list tells two tabs of one name apart, and a snapshot names its terminal", async () => {
  const { call, personTab, snapshot } = openDock("bash");
  const tabs = [personTab("read"), personTab("read-run"), personTab("none"), personTab("read")];
  for (const [index, tab] of tabs.slice(0, 3).entries()) {
    await tab.free();
    tab.type(`sleep 60${index}\r`);
    await tab.status().toMatchObject({ kind: "running" });
  }
  await tabs[3].run("false");
  const { terminals } = await call("terminal_list");
  expect(terminals).toMatchObject([
    { id: "agent" },
    { running: "sleep 600" },
    { running: "sleep 601" },
    { access: "none" },
    { last_command: "false", last_exit_code: 1 },
  ]);
  expect(JSON.stringify(terminals)).not.toContain("sleep 602");
  expect(snapshot(tabs[1].id)?.text).toContain(`(id "${tabs[1].id}", access "read-run")`);
});
