import { mkdirSync, renameSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { finished, matching, openDock, person } from "../support/dock.ts";

test("a request for a tab always has its card, and the turn goes on with the answer", async () => {
  const { call, card, personTab, dock } = openDock("bash", { settings: { terminal: { whenSharing: "read-run" } } });
  const tab = personTab();
  await tab.run("echo private");
  const request = (access: string, terminal = tab.id) => call("terminal_request", { terminal, access, reason: "Why" });

  const denied = request("read");
  expect(await card()).toMatchObject({ text: "bash — api", purpose: "Why" });
  (await card()).answer(false, { reason: "Not now." });
  expect(await denied).toMatchObject({ status: "denied", message: matching(/Not now\./) });
  expect(await call("terminal_read", { terminal: tab.id })).toMatchObject({ status: "refused" });

  const less = request("read-run");
  expect((await card()).choices?.map(({ label }) => label)).toEqual(["Read + run", "Read only"]);
  (await card()).answer(true, { choice: "read" });
  expect(await less).toMatchObject({ status: "ok", access: "read" });
  expect(await call("terminal_read", { terminal: tab.id })).toMatchObject({ text: matching(/private/) });
  expect(await request("read")).toMatchObject({ status: "ok" });

  const byEye = request("read-run");
  await card();
  dock.tabs.share(tab.id, "read-run");
  expect(await byEye).toMatchObject({ status: "ok", access: "read-run" });

  const other = personTab();
  const closed = request("read", other.id);
  await card();
  dock.tabs.close(other.id, true);
  expect(await closed).toMatchObject({ status: "refused", message: matching(/closed/) });
  expect(await request("read", "agent")).toMatchObject({ status: "refused", message: matching(/your own/) });
  expect(await request("read", "t-none")).toMatchObject({ status: "refused", message: matching(/no terminal/) });
});

test("an edit for the person's tab is held to one line that shows all", async () => {
  const { call, card, personTab } = openDock("bash");
  const tab = personTab("read-run");
  const result = call("terminal_run", { terminal: tab.id, command: "echo asked" });
  const shown = await card();
  expect(() => shown.answer(true, { text: "echo a\necho b" })).toThrow("one line");
  expect(() => shown.answer(true, { text: "echo \u202ea" })).toThrow("U+202E");
  shown.answer(true, { text: "echo  'as  edited'" });
  expect(await result).toMatchObject({ ...finished("as  edited"), edited_command: "echo  'as  edited'" });
  expect(tab.screen()).toMatch(/^\$ echo {2}'as {2}edited'\nas {2}edited$/m);
});

test("a command for a new tab opens it only on approval, and gives the agent that command alone", async () => {
  const settings = { codeExecution: { rules: { allow: ["read", "echo"] } } };
  const { call, run, card, dock, home } = openDock("bash", { settings, files: { "api/web/a": "" } });
  const inNew = (command: string, wait_seconds = 20) =>
    call("terminal_run", { terminal: "new", command, wait_seconds });
  await run("cd web");
  expect(await inNew("echo a\necho b")).toMatchObject({ status: "refused", message: matching(/one line/) });
  const denied = inNew("echo a");
  (await card()).answer(false);
  expect(await denied).toMatchObject({ status: "denied" });
  expect(dock.tabs.all).toEqual([]);

  const starting = inNew("echo asked", 0);
  const shown = await card();
  expect(shown).toMatchObject({ cwd: join(home.project, "web"), warning: "Runs in your shell, not the sandbox." });
  shown.answer(true, { text: 'read -r a; echo "$a $PWD"' });
  const { terminal, command_id, status, edited_command } = await starting;
  expect([status, edited_command]).toEqual(["running", 'read -r a; echo "$a $PWD"']);
  const tab = person(dock.tabs.all[0]);
  tab.type("yes\r");
  expect(await call("terminal_wait", { terminal })).toMatchObject(finished(`yes\nyes ${home.project}/web`));

  await tab.free();
  tab.type("echo private; cat\r");
  await tab.sees(/^private$/m);
  expect(await call("terminal_wait", { terminal })).toMatchObject({ output: "", message: matching(/to wait for\.$/) });
  expect(await call("terminal_read", { terminal, command_id })).toMatchObject({ text: matching(/^yes\nyes \S+\s*$/) });
  for (const [name, input] of [
    ["terminal_read", {}],
    ["terminal_run", { command: "echo" }],
    ["terminal_send", { text: "a" }],
  ] as const)
    expect(await call(name, { terminal, ...input })).toMatchObject({ message: matching(/not shared/) });
  expect((await call("terminal_list")).terminals).toMatchObject([{}, { id: terminal, access: "none" }]);

  dock.tabs.share(terminal, "read");
  dock.tabs.share(terminal, "none");
  expect(await call("terminal_read", { terminal, command_id })).toMatchObject({ status: "refused" });
});

test("nothing runs in another folder than the card showed", async () => {
  const { call, card, home, dock } = openDock("bash", { rc: "PS1='$ '; cd /usr" });
  const moved = call("terminal_run", { terminal: "new", command: "pwd" });
  (await card()).answer(true);
  const second = await card();
  expect(second).toMatchObject({ cwd: "/usr", reason: matching(/not where/) });
  second.answer(true);
  expect(await moved).toMatchObject(finished("/usr"));

  const swapped = call("terminal_run", { terminal: "new", command: "pwd" });
  const shown = await card();
  mkdirSync(join(home.path, "other"));
  renameSync(home.project, join(home.path, "old"));
  symlinkSync("other", home.project);
  shown.answer(true);
  expect(await swapped).toMatchObject({ status: "refused", message: matching(/changed after/) });
  expect(dock.tabs.all).toHaveLength(1);
});

test("a shell without integration is refused before any card", async () => {
  const { call } = openDock("dash");
  const result = await call("terminal_run", { terminal: "new", command: "pwd" });
  expect(result).toMatchObject({ status: "refused", message: matching(/no integration/) });
});
