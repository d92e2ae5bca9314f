import { spawn } from "node:child_process";
import { once } from "node:events";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import type { CommandNews } from "../../src/protocol/conversations.ts";
import { describeProcess } from "../../src/terminal/terminal.ts";
import { endHolder } from "../../src/window/profile.ts";
import { finished, matching, openDock } from "../support/dock.ts";
import { makeHome } from "../support/home.ts";
import { seeProcessesAsMac } from "../support/macos/kernel.ts";

const python = (code: string) => `python3 -c 'import time; ${code}'`;
const FILES = { "api/notes": "text", "api/ask.sh": "sleep 600 &\nread -p 'Go on? '\nkill $!" };

describe.each(["bash", "zsh"] as const)("on macOS, in %s", (shell) => {
  async function openAgentTab(isWithheld?: (name: string) => boolean) {
    seeProcessesAsMac(isWithheld);
    const opened = openDock(shell, { files: FILES });
    return { ...opened, tab: await opened.agentTab() };
  }

  test("a command that waits for a line is noticed, and takes its answer", async () => {
    const { run, call, tab } = await openAgentTab();
    for (const command of [
      shell === "bash" ? "read -p 'Your name ' name" : "read 'name?Your name '",
      "read name",
      "rm -i notes",
      "bash ask.sh",
      "head -1 | tr a-z A-Z",
      "echo one | xargs -p echo",
      python('input("Port [80]: ")'),
      python('input("Press Enter to go on")'),
    ]) {
      await run(command, 0);
      await expect.poll(() => tab.terminal.lookForQuestion(), { message: command }).toBe(true);
      const waited = await call("terminal_wait", { wait_seconds: 0 });
      expect(waited, command).toMatchObject({ message: matching(/seems to be waiting for input/) });
      const answered = await call("terminal_send", { text: "n", keys: ["Enter"], wait_seconds: 20 });
      expect(answered, command).toMatchObject({ status: "finished", exit_code: 0 });
    }
  });

  test("a command that waits for anything else is not taken to ask", async () => {
    const { begin, call, tab } = await openAgentTab();
    for (const command of [
      "printf 'up: '; sleep 600",
      "printf 'up: '; found=$(sleep 600)",
      "echo up; sleep 600 | cat",
      "echo up; tail -f notes",
      "echo up; read line < <(sleep 600)",
      "printf 'up? '; while :; do :; done",
      python('print("up"); time.sleep(600)'),
      python('print("up 10% [00:05<00:45]", end="", flush=True); time.sleep(600)'),
    ]) {
      await begin(command, "^up");
      await call("terminal_wait", { wait_seconds: 0.3 });
      expect(tab.terminal.lookForQuestion(), command).toBe(false);
      const ended = await call("terminal_send", { keys: ["Ctrl+C"], wait_seconds: 20 });
      expect(ended, command).toMatchObject({ status: "finished" });
    }
    // Last, since Ctrl+C does not end zsh's wait.
    await begin("sleep 600 & echo up; wait", "^up");
    await call("terminal_wait", { wait_seconds: 0.3 });
    expect(tab.terminal.lookForQuestion()).toBe(false);
  });

  test("the question of another user's program, as under sudo, is noticed", async () => {
    const { begin, tab } = await openAgentTab((name) => name === "rm");
    await begin("rm -i notes", "\\?");
    await expect.poll(() => tab.terminal.lookForQuestion()).toBe(true);
  });
});

test("on macOS, the agent hears of a question in a background tab", async () => {
  seeProcessesAsMac();
  const { access, call, conversation, home } = openDock("bash", { files: FILES });
  const news: CommandNews[] = [];
  access.unattended.on("news", () => news.push(...access.unattended.take(conversation.id)));
  const command = "until [ -e ../go ]; do sleep 0.02; done; rm -i notes";
  await call("shell_execute", { command, background: true, wait_seconds: 0 });
  home.write("go", "");
  await expect.poll(() => news).toMatchObject([{ event: "waiting", tail: matching(/notes'\?$/) }]);
});

test("on macOS, a shared tab runs a command, hides a password, and ends with its job", async () => {
  seeProcessesAsMac();
  const { call, card, dock, home, personTab } = openDock("zsh");
  const tab = personTab("read-run");
  const result = call("terminal_run", { terminal: tab.id, command: "echo $((6 * 7))" });
  (await card()).answer(true);
  expect(await result).toMatchObject(finished("42"));
  await tab.free();
  tab.type(`bash -c 'trap "" HUP; read -s -n 9 -p "Say it "; sleep 600'\r`);
  await tab.sees(/\nSay it$/);
  await expect.poll(() => call("terminal_read", { terminal: tab.id })).toMatchObject({ status: "hidden_input" });
  await dock.close();
  expect(home.processes()).toEqual([]);
});

test("on macOS, the browser that a lock names is ended, and a stranger with its number is not", async () => {
  seeProcessesAsMac();
  const load = async () => (pid: number) => describeProcess(pid)?.argv;
  const lockFor = async (isBrowser: boolean) => {
    const home = makeHome({ files: { "Application Support/window/.keep": "" } });
    const folder = join(home.path, "Application Support/window");
    const flag = `--user-data-dir=${folder}${isBrowser ? "" : "-other"}`;
    const child = spawn("sh", ["-c", "echo; read line", flag]);
    onTestFinished(() => void child.kill());
    await once(child.stdout, "data");
    symlinkSync(`zoes-mac.local-${child.pid}`, join(folder, "SingletonLock"));
    await endHolder({ folder, lock: "process" }, load);
    return describeProcess(child.pid as number);
  };
  expect(await lockFor(true)).toBeUndefined();
  expect(await lockFor(false)).toMatchObject({ name: "sh" });
});
