import { execFileSync, spawnSync } from "node:child_process";
import { expect, onTestFinished, test, vi } from "vitest";
import { linuxProcesses } from "../../src/terminal/process/linux-processes.ts";
import { matching, openDock } from "../support/dock.ts";
import { seeProcessesAsMac } from "../support/macos/kernel.ts";

/** As where the platform's lookup fails. */
async function withoutProcesses<T>(call: () => Promise<T>): Promise<T> {
  const lookup = vi.spyOn(linuxProcesses, "statusOf").mockReturnValue(undefined);
  return call().finally(() => lookup.mockRestore());
}

test("a silent read is hidden input even if its reader cannot be seen", async () => {
  const { call, personTab } = openDock("bash");
  const tab = personTab("read");
  await tab.free();
  tab.type("read -s -n 9 -p 'Say it '\r");
  await tab.sees(/\nSay it$/);
  const read = () => call("terminal_read", { terminal: tab.id });
  await expect.poll(read).toMatchObject({ status: "hidden_input" });
  expect(await withoutProcesses(read)).toMatchObject({ status: "hidden_input", text: "" });
});

test("no keys go to a program that cannot be seen", async () => {
  const { call, personTab } = openDock("bash");
  const tab = personTab("read-run");
  await tab.free();
  tab.type("echo up; cat\r");
  await tab.sees(/\nup$/);
  expect(await withoutProcesses(() => call("terminal_send", { terminal: tab.id, text: "id\n" }))).toMatchObject({
    status: "refused",
    message: matching(/cannot tell what would get the keys/),
  });
});

test("a tmux session whose client cannot be seen may be in a private tab, and is not listed", async () => {
  const { call, personTab, home } = openDock("bash", { settings: { codeExecution: { terminalAccess: true } } });
  const { env } = home;
  execFileSync("tmux", ["-f", "/dev/null", "new", "-d", "echo private; cat"], { env });
  onTestFinished(() => void spawnSync("tmux", ["kill-server"], { env }));
  const tab = personTab();
  await tab.free();
  tab.type("tmux attach\r");
  await tab.sees(/private/);
  const { terminals } = await withoutProcesses(() => call("terminal_list"));
  expect(terminals).toMatchObject([{ id: "agent" }, { id: tab.id }]);
});

test("a prompt hook's password prompt is hidden input where the system does not show what a process waits for", async () => {
  const { call, personTab } = openDock("bash");
  const tab = personTab("read");
  await tab.free();
  tab.type(`bind -x '"\\C-t": stty icanon; read -s -p "Say it "'\r`);
  await tab.sees(/\n\$$/);
  await tab.free();
  tab.type("\x14");
  await tab.sees(/\nSay it$/);
  const read = () => call("terminal_read", { terminal: tab.id });
  await expect.poll(read).toMatchObject({ status: "hidden_input" });
  seeProcessesAsMac();
  expect(await read()).toMatchObject({ status: "hidden_input", text: "" });
});
