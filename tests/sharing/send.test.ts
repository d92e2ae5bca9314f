import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { matching, openDock } from "../support/dock.ts";
import { SHELLS } from "../support/home.ts";

const CANCEL = { keys: ["Ctrl+C"] };
const refused = (message: RegExp) => ({ status: "refused", message: matching(message) });

async function running(shell: Parameters<typeof openDock>[0], script: string) {
  const opened = openDock(shell, { files: { "api/program": script } });
  const tab = opened.personTab("read-run");
  await tab.sees(/[$#]$/);
  tab.type("bash program\r");
  await tab.sees(/\nup/);
  const send = (input: object) => opened.call("terminal_send", { terminal: tab.id, wait_seconds: 30, ...input });
  const approved = async (input: object) => {
    const result = send(input);
    (await opened.card()).answer(true);
    return result;
  };
  return { ...opened, tab, send, approved };
}

test.each(SHELLS)("%s: the person's program gets an approved answer, and the agent what follows", async (shell) => {
  const { send, card, tab } = await running(shell, 'echo up; read answer; printf "got $answer"; exit 3');
  const result = send({ text: "yes", keys: ["Enter"] });
  const shown = await card();
  expect(shown).toMatchObject({ action: "send", text: "yes", keys: ["Enter"], program: "bash program" });
  expect(tab.terminal.activity).toMatchObject({ owner: "person" });
  shown.answer(true);
  expect(await result).toMatchObject({ status: "finished", exit_code: 3, output: "yes\ngot yes" });
});

test.each(SHELLS)("%s: what the person's program leaves unread never reaches the prompt", async (shell) => {
  const { approved, tab, home } = await running(
    shell,
    "echo up; exec tail -f --pid=$(sleep 100 >&- & echo $! | tee pid) /dev/null",
  );
  await expect.poll(() => tab.terminal.foreground.process?.name).toBe("tail");
  expect(await approved({ text: "touch planted\nhalf", wait_seconds: 0 })).toMatchObject({ status: "running" });
  process.kill(Number(home.read("api/pid")));
  await tab.run("touch own");
  expect(["planted", "own"].map((name) => existsSync(`${home.project}/${name}`))).toEqual([false, true]);
});

test("nothing is sent once another program of the same command line has the terminal", async () => {
  const { send, card, tab, home } = await running("bash", "echo up; head -1; echo next; cat > got");
  await expect.poll(() => tab.terminal.foreground.members.at(-1)?.name).toBe("head");
  const result = send({ text: "for head\n" });
  const shown = await card();
  tab.type("mine\r");
  await tab.sees(/next/);
  shown.answer(true);
  expect(await result).toMatchObject(refused(/program changed/));
  tab.type("\x04");
  await tab.free();
  expect(home.read("api/got")).toBe("");
});

test("a password prompt takes no key, before the card or after it", async () => {
  const { send, card, tab } = await running("bash", "echo up; read; read -s -p 'Password: '");
  const result = send({ text: "guess\n" });
  const shown = await card();
  tab.type("\r");
  await tab.sees(/Password:/);
  shown.answer(true);
  expect(await result).toMatchObject({ status: "hidden_input" });
  expect(await send(CANCEL)).toMatchObject({ status: "hidden_input" });
  expect(tab.terminal.activity.kind).toBe("running");
});

test("a send is refused without a card where it could not be shown or placed", async () => {
  const { send, tab, dock, approved } = await running("bash", "echo up; exec cat");
  expect(await send({ text: "a\x03" })).toMatchObject(refused(/U\+0003/));
  tab.type("half");
  expect(await send({ text: "x\n" })).toMatchObject({ status: "busy", message: matching(/typing/) });
  dock.tabs.share(tab.id, "read");
  expect(await send(CANCEL)).toMatchObject(refused(/Read only/));
  dock.tabs.share(tab.id, "none");
  expect(await send(CANCEL)).toMatchObject(refused(/not shared/));
  dock.tabs.share(tab.id, "read-run");
  expect(await approved(CANCEL)).toMatchObject({ exit_code: 130 });
  expect(await send({ text: "id\n" })).toMatchObject(refused(/No program/));
  tab.type("PS1='dash> ' dash\r");
  await tab.sees(/dash>$/);
  expect(await send({ text: "id\n" })).toMatchObject(refused(/cannot tell/));
});

test("a shell without integration takes no sends", async () => {
  const { send } = await running("dash", "echo up; exec cat");
  expect(await send(CANCEL)).toMatchObject(refused(/no integration/));
});

test("one card at a time, and ending the share takes it away", async () => {
  const { send, card, tab, dock, access } = await running("bash", "echo up; exec cat");
  const first = send(CANCEL);
  await card();
  expect(await send(CANCEL)).toMatchObject(refused(/pending/));
  dock.tabs.share(tab.id, "none");
  expect(await first).toMatchObject(refused(/no longer shared.*Nothing was typed/));
  expect([access.approvals.all, tab.terminal.activity.kind]).toEqual([[], "running"]);
});

test.each([
  ["npm run dev", "npm run dev"],
  ["PORT=1 npm run dev", "PORT=1 npm run dev"],
  ["a-script-with-a-long-name", "a-script-with-a-long-name"],
  ["cd . && npm run dev", "npm run dev, in: cd . && npm run dev"],
])("the card for keys to `%s` names the program once", async (line, program) => {
  const { personTab, call, card } = openDock("bash", {
    files: {
      "api/package.json": JSON.stringify({ scripts: { dev: "echo up; cat" } }),
      ".npmrc": "update-notifier=false",
    },
    programs: { "a-script-with-a-long-name": "#!/bin/sh\necho up; read answer" },
  });
  const tab = personTab("read-run");
  await tab.free();
  tab.type(`${line}\r`);
  await tab.sees(/\nup/);
  const result = call("terminal_send", { terminal: tab.id, ...CANCEL });
  const shown = await card();
  shown.answer(false);
  await result;
  expect(shown.program).toBe(program);
});
