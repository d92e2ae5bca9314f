import { expect, test } from "vitest";
import type { CommandNews } from "../../src/protocol/conversations.ts";
import { callTool } from "../../src/tools/toolbox.ts";
import { matching, openDock } from "../support/dock.ts";
import { untilStill } from "../support/home.ts";

/** The door, with an agent that can be woken and a chat that takes its news. */
function openWatched(shell: Parameters<typeof openDock>[0] = "bash") {
  const opened = openDock(shell);
  const { access, conversation } = opened;
  const news: CommandNews[] = [];
  const lapses: string[] = [];
  const take = () => void news.push(...access.watches.take(conversation.id));
  access.unattended.on("news", take);
  access.watches.on("news", take).on("lapsed", (_id, _watch, why) => lapses.push(why));
  const caller = { conversation, itemId: "row", signal: new AbortController().signal, canBeWoken: true };
  const call = async (name: string, input: object) => (await callTool(name, input, access, caller)).result;
  return {
    ...opened,
    news,
    lapses,
    take,
    callUnwakeable: opened.call,
    call,
    watch: (terminal: string, until?: string) => call("terminal_watch", { terminal, until }),
    next: async () => {
      await expect.poll(() => news.length, { timeout: 60_000 }).toBeGreaterThan(0);
      return news.shift();
    },
  };
}

test.each(["bash", "zsh", "fish"] as const)("%s: a pattern is found across commands, in output only", async (shell) => {
  const { personTab, watch, next, home, access } = openWatched(shell);
  home.write("api/log", `${"old\n".repeat(20)}Error: no db\nAPI_TOKEN=x7Kq92mZp4Lw8Rt5\n    at connect (db.js:4)\n`);
  const tab = personTab("read");
  await tab.run("echo Error before");
  expect(await watch(tab.id, "Error")).toMatchObject({ status: "ok" });
  await tab.run("true Error typed");
  await tab.run("cat log");
  expect(await next()).toMatchObject({
    event: "matched",
    wakes: true,
    masked: 1,
    tail: `${"old\n".repeat(5)}Error: no db\nAPI_TOKEN=[masked by Tandem]\n    at connect (db.js:4)`,
  });
  expect(access.watches.all).toEqual([]);
});

test("a shell without marks, a job behind the prompt, and output since the last result are all watched", async () => {
  const plain = openWatched("dash");
  const dash = plain.personTab("read");
  await dash.status().toEqual({ kind: "unknown" });
  expect(await plain.watch(dash.id)).toMatchObject({ status: "refused", message: matching(/no integration/) });
  await plain.watch(dash.id, "^42$");
  dash.type("echo; echo $((6*7))\r");
  expect(await plain.next()).toMatchObject({ event: "matched" });

  const { personTab, watch, next, home, call, agentTab } = openWatched();
  const tab = personTab("read");
  await tab.run("(until [ -e go ]; do sleep 0.05; done; echo crashed) &");
  await watch(tab.id, "crashed");
  home.write("api/go", "");
  expect(await next()).toMatchObject({ tail: matching(/crashed/) });

  const command = "until [ -e on ]; do sleep 0.05; done; echo ready; sleep 600";
  await call("shell_execute", { command, wait_seconds: 0 });
  home.write("api/on", "");
  await (await agentTab()).sees(/^ready$/m);
  await watch("agent", "^ready");
  expect(await next()).toMatchObject({ tail: "ready" });
});

test("a pattern printed a million times wakes once, and one line in a flood is not missed", async () => {
  const { personTab, watch, next, news, take } = openWatched();
  const tab = personTab("read");
  // From one program, so that no pause comes after the line.
  await tab.run("{ yes Error | head -500000; echo needle; yes Error | head -500000; echo over; } >flood");
  await watch(tab.id, "Error");
  await watch(tab.id, "Error");
  await watch(tab.id, "needle");
  tab.type("cat flood\r");
  const first = await next();
  expect(first?.tail.split("\n")).toEqual(Array(40).fill("Error"));
  expect(await next()).toMatchObject({ until: "needle", tail: matching(/^(Error\n){5}needle\nError/) });
  await expect.poll(() => tab.terminal.activity.kind, { timeout: 60_000 }).toBe("idle");
  take();
  expect(news).toEqual([]);
});

test("what cannot be watched is refused with the cause", async () => {
  const { personTab, watch, callUnwakeable, settings, access } = openWatched();
  const refused = (message: RegExp) => ({ status: "refused", message: matching(message) });
  const tab = personTab("read");
  await tab.free();
  expect(await watch(tab.id, "[a")).toMatchObject(refused(/Invalid regular expression/));
  expect(await watch(tab.id, "(x+)+$")).toMatchObject(refused(/backtracks/));
  expect(await watch(tab.id)).toMatchObject(refused(/No command is running/));
  expect(await watch(personTab().id, "a")).toMatchObject(refused(/not shared/));
  expect(await callUnwakeable("terminal_watch", { terminal: tab.id })).toMatchObject(refused(/Use terminal_wait/));
  for (let count = 0; count < 16; count++) await watch(tab.id, `line ${count}`);
  expect(await watch(tab.id, "one more")).toMatchObject(refused(/16 watches/));
  tab.type("read -s\r");
  await expect.poll(() => tab.terminal.lookForHiddenInput()).toBe(true);
  expect(await watch(tab.id, "a")).toMatchObject({ status: "hidden_input" });
  settings.set("codeExecution.wakeAgent", false);
  expect(await watch(tab.id, "a")).toMatchObject(refused(/Waking is turned off/));
  await expect.poll(() => access.watches.all).toEqual([]);
});

test("a pattern that runs away only on real output is given up, and the agent is woken to hear that", async () => {
  const { personTab, watch, next } = openWatched();
  const tab = personTab("read");
  await tab.free();
  expect(await watch(tab.id, "^id=(\\w+)+$")).toMatchObject({ status: "ok" });
  await tab.run(`echo id=${"a".repeat(60)}.`);
  expect(await next()).toMatchObject({ event: "too-slow", wakes: true, tail: "" });
});

test("a watch on the person's command outlasts a change of level, and ends with the sharing or the shell", async () => {
  const { personTab, watch, next, dock, lapses, take, news } = openWatched();
  const tab = personTab("read");
  const start = async () => {
    await tab.free();
    tab.type("read line; echo failed; false\r");
    await tab.status().toMatchObject({ kind: "running" });
    expect(await watch(tab.id)).toMatchObject({ status: "ok", message: matching(/the end of `read line/) });
  };
  await start();
  dock.tabs.share(tab.id, "read-run");
  tab.type("\r");
  expect(await next()).toMatchObject({ event: "ended", exitCode: 1, isPersons: true, wakes: true, tail: "\nfailed" });

  await start();
  dock.tabs.share(tab.id, "none");
  dock.tabs.share(tab.id, "read");
  tab.type("\r");
  await tab.free();
  await watch(tab.id, "never");
  tab.type("exit\r");
  await expect.poll(() => lapses).toEqual(["unreadable", "terminal-ended"]);
  take();
  expect(news).toEqual([]);
});

test("the agent's own command wakes it, unless the person ended the command or the watch", async () => {
  const { call, agentTab, next, access, dock, home } = openWatched();
  const tab = await agentTab();
  const endWith = async (command: string, keys: string) => {
    await call("shell_execute", { command: `echo up; ${command}`, until: "up" });
    await untilStill(home);
    tab.type(keys);
    return (await next())?.wakes;
  };
  expect(await endWith("read answer; false", "yes\r")).toBe(true);
  expect(await endWith("sleep 600", "\x03")).toBeUndefined();
  expect(await endWith("cat", "\x04")).toBeUndefined();
  expect(await endWith("read answer", "quit\r")).toBeUndefined();

  const { terminal } = await call("shell_execute", { command: "sleep 600", background: true, wait_seconds: 0 });
  dock.shells.background.close(terminal, true);
  expect(await next()).not.toHaveProperty("wakes");

  await call("shell_execute", { command: "echo up; read answer", until: "up" });
  access.watches.dismiss(access.watches.all[0].id);
  await call("terminal_wait", { wait_seconds: 0 });
  expect(access.watches.all).toEqual([]);
  tab.type("yes\r");
  expect(await next()).not.toHaveProperty("wakes");
});

test("an end is held while the person's next command is at a password prompt", async () => {
  const { call, agentTab, access, conversation } = openWatched();
  const tab = await agentTab();
  access.unattended.removeAllListeners("news").on("news", () => {});
  await call("shell_execute", { command: "echo up; read answer; echo failed", until: "up" });
  tab.type("yes\r");
  await tab.free();
  tab.type("read -s\r");
  await expect.poll(() => tab.terminal.lookForHiddenInput()).toBe(true);
  expect(access.watches.take(conversation.id)).toEqual([]);
  tab.type("secret\r");
  await tab.free();
  expect(access.watches.take(conversation.id)).toMatchObject([{ wakes: true, tail: "yes\nfailed" }]);
});
