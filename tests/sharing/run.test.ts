import { readdirSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { finished, matching, openDock } from "../support/dock.ts";
import { SHELLS } from "../support/home.ts";

const refused = (why: RegExp, status = "refused") => ({ status, exit_code: null, output: "", message: matching(why) });

describe.each(SHELLS)("%s", (shell) => {
  test("an approved command runs at the person's prompt, as if typed, even under auto-approve all", async () => {
    const { call, card, personTab, home, dock } = openDock(shell);
    const tab = personTab("read-run");
    await tab.run("export MINE=yes");
    const command = "echo \"$MINE!\" 'a  b'; sh -c 'exit 4'";
    const result = call("terminal_run", { terminal: tab.id, command });
    const asked = await card();
    expect(asked).toMatchObject({
      text: command,
      terminalName: `${shell} — api`,
      cwd: home.project,
      warning: "Runs in your shell, not the sandbox.",
    });
    expect(tab.screen()).toBe("$ export MINE=yes\n$");
    expect(dock.state.tabs[0].hasAgentCommands).toBe(false);
    asked.answer(true);
    expect(await result).toMatchObject({ ...finished("yes! a  b", 4), terminal: tab.id });
    await expect.poll(tab.screen).toBe(`$ export MINE=yes\n$ ${command}\nyes! a  b\n$`);
    expect(dock.state.tabs[0].hasAgentCommands).toBe(true);
  });

  test.each([
    ["typing", "echo draft", /person is typing/],
    ["in vim", "vim -u NONE\r", /person is running `vim -u NONE`/],
    ["at a Python prompt", "python3 -q\r", /person is running `python3 -q`/],
    ["at a password prompt", "bash -c 'read -s x'\r", /hidden-input prompt/],
  ])("with the person %s, the agent is told which, and there is no card", async (_name, keys, why) => {
    const { call, personTab, access } = openDock(shell);
    const tab = personTab("read-run");
    await tab.free();
    tab.type(keys);
    let cards = 0;
    access.approvals.on("change", () => cards++);
    expect(await call("terminal_run", { terminal: tab.id, command: "touch typed" })).toMatchObject(
      refused(why, "busy"),
    );
    expect(cards).toBe(0);
    expect(tab.screen()).not.toMatch(/typed|7770/);
  });

  describe("between the card and Approve", () => {
    type Session = ReturnType<typeof openDock>;
    type Race = (session: Session, tab: ReturnType<Session["personTab"]>, stop: AbortController) => unknown;
    const RACES: [string, Race, object][] = [
      ["the tab is unshared", ({ dock }, { id }) => dock.tabs.share(id, "none"), refused(/no longer shared/)],
      [
        "the tab becomes read only",
        ({ dock }, { id }) => dock.tabs.share(id, "read"),
        refused(/changed that tab to "Read only"/),
      ],
      [
        "the tab becomes read only, and goes back",
        ({ dock }, { id }) => ["read", "read-run"].map((level) => dock.tabs.share(id, level as never)),
        refused(/Nothing was typed/),
      ],
      [
        "the tab is unshared and shared again",
        ({ dock }, { id }) => ["none", "read-run"].map((level) => dock.tabs.share(id, level as never)),
        refused(/no longer shared/),
      ],
      ["the tab is closed", ({ dock }, { id }) => dock.tabs.close(id, true), refused(/closed/)],
      ["the shell exits", (_session, tab) => tab.type("exit\r"), refused(/shell ended/)],
      ["the folder changes", (_session, tab) => tab.run("cd .."), refused(/folder .* changed/)],
      ["a change of folder is still on its way", (_session, tab) => tab.type("cd ..\r"), refused(/folder .* changed/)],
      ["a program starts", (_session, tab) => tab.type("cat >>../typed\r"), refused(/running `cat/, "busy")],
      ["the turn is stopped", (_session, _tab, stop) => stop.abort(), refused(/stopped/)],
      [
        "code execution is turned off",
        ({ settings }) => settings.set("codeExecution.enabled", false),
        refused(/turned off/),
      ],
    ];
    test.each(RACES)("%s: nothing is typed", async (_name, race, expected) => {
      const session = openDock(shell, { files: { typed: "" } });
      const tab = session.personTab("read-run");
      const stop = new AbortController();
      const result = session.call("terminal_run", { terminal: tab.id, command: "echo ran >>~/typed" }, stop.signal);
      const card = await session.card();
      await race(session, tab, stop);
      card.answer(true);
      expect(await result).toMatchObject(expected);
      expect(session.access.approvals.all).toEqual([]);
      await session.dock.close();
      expect(tab.screen()).not.toContain("echo ran");
      expect(session.home.read("typed")).toBe("\n");
    });
  });
});

test("Approve twice runs the command once, and Deny is reported", async () => {
  const { call, card, personTab, home } = openDock("bash");
  const tab = personTab("read-run");
  for (const [approved, expected] of [
    [true, finished("")],
    [false, refused(/denied/, "denied")],
  ] as const) {
    const result = call("terminal_run", { terminal: tab.id, command: "echo ran >>../log" });
    const { answer } = await card();
    answer(approved);
    answer(true);
    expect(await result).toMatchObject(expected);
  }
  expect(home.read("log")).toBe("ran\n");
});

test("unsharing after Approve, while the command waits for the prompt, types nothing", async () => {
  const { call, card, personTab, dock, home } = openDock("bash");
  const tab = personTab("read-run");
  const result = call("terminal_run", { terminal: tab.id, command: "touch ran" });
  const { answer } = await card();
  tab.type("draft");
  answer(true);
  await tab.sees(/draft/);
  dock.tabs.share(tab.id, "none");
  tab.type("\x15");
  expect(await result).toMatchObject(refused(/no longer shared.*Nothing was typed/));
  await tab.run("true");
  expect(readdirSync(home.project)).toEqual([]);
});

test("a folder of the same name that is another folder counts as a change", async () => {
  const { call, card, personTab, dock } = openDock("zsh");
  const tab = personTab("read-run");
  await tab.run("mkdir v1 v2; ln -s v1 current; cd current");
  const result = call("terminal_run", { terminal: tab.id, command: "true" });
  const { answer } = await card();
  expect(dock.state.tabs[0].waitingCommand).toBe("true");
  await tab.run("cd ..; ln -sfn v2 current; cd current");
  answer(true);
  expect(await result).toMatchObject(refused(/folder .* changed/));
});

test("an unshared or read-only tab is refused, with what to ask for", async () => {
  const { call, personTab } = openDock("bash");
  for (const level of ["none", "read"] as const) {
    expect(await call("terminal_run", { terminal: personTab(level).id, command: "true" })).toMatchObject(
      refused(/ask .*"Read \+ run"/i),
    );
  }
});

test("dash can be read, and nothing is run in it", async () => {
  const { call, personTab, snapshot } = openDock("dash");
  const tab = personTab("read-run");
  await tab.sees(/[$#]$/);
  tab.type("echo $((6 * 7))\r");
  await tab.sees(/^42$/m);
  expect(await call("terminal_read", { terminal: tab.id })).toMatchObject({
    status: "ok",
    text: matching(/^42$/m),
    name: "dash — api",
  });
  expect(snapshot(tab.id)?.text).toMatch(/Screen:\n.*echo.*\n42\n/);
  expect(await call("terminal_run", { terminal: tab.id, command: "true" })).toMatchObject(refused(/no integration/));
});

test.each([
  ["ls\nrm x", /one line/],
  ["ls\rrm x", /one line/],
  ["ls\n", /one line/],
  ["ls\tx", /U\+0009/],
  ["ls \x1b[2K", /U\+001B/],
  ["ls \u202e", /U\+202E/],
  ["l\u200bs", /U\+200B/],
  ["ls\u00a0x", /U\+00A0/],
  ["ls \u2028", /U\+2028/],
  ["ls \u3164", /U\+3164/],
  ["ls \u{e0041}", /U\+E0041/],
])("a command that a card could not show truly is refused: %j", async (command, why) => {
  const { call, personTab } = openDock("bash");
  expect(await call("terminal_run", { terminal: personTab("read-run").id, command })).toMatchObject(refused(why));
});

test("a long command goes on, can be come back to, and keeps others out meanwhile", async () => {
  const { call, card, personTab, home } = openDock("bash");
  const tab = personTab("read-run");
  const run = (command: string) => call("terminal_run", { terminal: tab.id, command, wait_seconds: 0 });
  const first = run("until [ -e ../go ]; do sleep 0.02; done; echo late; false");
  const { answer } = await card();
  expect(await run("true")).toMatchObject(refused(/pending or in progress/));
  answer(true);
  expect(await first).toMatchObject({ status: "running" });
  expect(await run("true")).toMatchObject(refused(/pending or in progress/));
  const sent = call("terminal_send", { terminal: tab.id, keys: ["Ctrl+C"] });
  (await card()).answer(false);
  expect(await sent).toMatchObject({ status: "denied" });
  home.write("go", "");
  expect(await call("terminal_wait", { terminal: tab.id })).toMatchObject(finished("late", 1));
});

test.each(["unsharing", "Stop"])("%s ends the wait at once and leaves the person's program running", async (way) => {
  const { call, card, personTab, dock } = openDock("bash");
  const tab = personTab("read-run");
  const stop = new AbortController();
  const result = call(
    "terminal_run",
    { terminal: tab.id, command: "echo $((6 * 7)); cat", wait_seconds: 600 },
    stop.signal,
  );
  (await card()).answer(true);
  await tab.sees(/^42$/m);
  if (way === "Stop") stop.abort();
  else dock.tabs.share(tab.id, "none");
  expect(await result).toMatchObject(way === "Stop" ? { status: "running", output: "42" } : refused(/had been typed/));
  tab.type("alive\r");
  await tab.sees(/\n42\nalive\nalive$/);
});

test("a wait goes on through changes of the level", async () => {
  const { call, card, personTab, dock } = openDock("bash");
  const tab = personTab("read-run");
  const result = call("terminal_run", { terminal: tab.id, command: "echo $((6 * 7)); head -1", wait_seconds: 600 });
  (await card()).answer(true);
  await tab.sees(/^42$/m);
  for (const level of ["read", "read-run", "read"] as const) dock.tabs.share(tab.id, level);
  tab.type("end\r");
  expect(await result).toMatchObject({ status: "finished", output: "42\nend\nend" });
});
