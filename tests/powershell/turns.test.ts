import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { finished, matching } from "../support/dock.ts";
import { openPowerShell } from "../support/powershell.ts";

const busy = (why: RegExp) => ({ status: "busy", exit_code: null, message: matching(why) });

describe.each(["Emacs", "Windows", "Vi"])("in %s mode", (mode) => {
  test("a half-typed line is never touched, and Enter or Ctrl+U lets the command go ahead", async () => {
    const { tab, inTab, run, card, dock } = openPowerShell(`Set-PSReadLineOption -EditMode ${mode}`);
    await tab.free();
    tab.type("'dra");
    expect(await inTab("terminal_run", { command: "'one'" })).toMatchObject(busy(/person is typing/));
    expect(tab.screen()).toBe("$ 'dra");
    for (const keys of ["ft'\r", "\x15"]) {
      const result = inTab("terminal_run", { command: "'two'" });
      await expect.poll(() => dock.state.tabs[0].waitingCommand).toBe("'two'");
      tab.type(keys);
      (await card()).answer(true);
      expect(await result).toMatchObject(finished("two"));
      await tab.free();
      tab.type("ab");
      await tab.sees(/\$ ab$/);
    }
    tab.type("\x7f\x7f");
    await tab.free();
    if (mode !== "Emacs") tab.type("\x1b");
    await tab.free();
    expect(await run("'three'")).toMatchObject(finished("three"));
    expect(tab.screen()).toMatch(/^\$ 'draft'\ndraft\n\$ 'two'\ntwo\n\$ 'two'\ntwo\n\$ 'three'\nthree/);
  });
});

test("the line editor itself declines a line that holds something unseen", async () => {
  const { tab, inTab, card, dock } = openPowerShell(
    "Set-PSReadLineKeyHandler Ctrl+t { [Microsoft.PowerShell.PSConsoleReadLine]::Insert('  '); [Microsoft.PowerShell.PSConsoleReadLine]::SetCursorPosition(0) }",
  );
  const result = inTab("terminal_run", { command: "'typed'" });
  const asked = await card();
  tab.type("\x14");
  await tab.free();
  asked.answer(true);
  await tab.status().toEqual({ kind: "typing" });
  dock.tabs.share(tab.id, "none");
  expect([(await result).status, tab.screen()]).toEqual(["refused", "$"]);
});

test.each([
  ["on a second line", "if ($true) {\r", />>$/, /person is typing/],
  ["searching the history", "\x12", /i-search/, /person is typing/],
  ["in a cmdlet", "'up'; Start-Sleep 100\r", /\nup$/, /person is running `'up'; Start-Sleep 100`/],
  ["at a Python prompt", "python3 -q\r", />>>$/, /person is running `python3 -q`/],
  ["at a nested prompt", "$Host.EnterNestedPrompt()\r", /\n\$$/, /person is running `\$Host/],
  ["in another PowerShell", "pwsh -NoLogo\r", /\n\$$/, /pwsh has taken the shell's place/],
  [
    "in a remote session",
    "Enter-PSHostProcess -Id (Start-Process pwsh '-NoProfile', '-c', 'New-Item up >$null; sleep 100' -PassThru | % { while (!(Test-Path up)) { sleep 0.1 }; $_.Id })\r",
    /\[Process:\d+\].*>$/,
    /person is running `Enter-PSHostProcess/,
  ],
])("with the person %s, the agent is told which, and there is no card", async (_name, keys, shown, why) => {
  const { tab, inTab, access } = openPowerShell();
  await tab.free();
  tab.type(keys);
  await tab.sees(shown);
  let cards = 0;
  access.approvals.on("change", () => cards++);
  expect(await inTab("terminal_run", { command: "touch typed" })).toMatchObject(busy(why));
  expect([cards, tab.screen()]).toEqual([0, expect.not.stringContaining("typed")]);
});

test.each([
  ["another folder", "Set-Location .."],
  ["a drive that is not of files", "Set-Location Env:"],
])("after a move to %s while the card waits, nothing is typed", async (_name, line) => {
  const { tab, inTab, card } = openPowerShell();
  const result = inTab("terminal_run", { command: "'typed'" });
  const asked = await card();
  await tab.run(line);
  asked.answer(true);
  expect(await result).toMatchObject({ status: "refused", message: matching(/folder or program changed/) });
  await tab.run("6 * 7");
  expect(tab.screen()).toBe(`$ ${line}\n$ 6 * 7\n42\n$`);
});

test("a line that is begun while the card waits holds the card", async () => {
  const { tab, inTab, card, access } = openPowerShell();
  const result = inTab("terminal_run", { command: "'typed'" });
  const asked = await card();
  tab.type("'mine");
  await expect.poll(() => access.approvals.all[0]).toMatchObject({ isHeld: true });
  tab.type("'\r");
  await expect.poll(() => access.approvals.all[0]).toMatchObject({ isHeld: false });
  asked.answer(true);
  expect(await result).toMatchObject(finished("typed"));
  expect(tab.screen()).toMatch(/^\$ 'mine'\nmine\n\$ 'typed'\n/);
});

test("what the agent sends and nobody reads is not run, and the person's type-ahead is kept", async () => {
  const { tab, approved, inTab, home } = openPowerShell();
  const command = `"got $(Read-Host Name)"; while (!(Test-Path done)) { Start-Sleep 0.02 }`;
  expect(await approved("terminal_run", { command, wait_seconds: 0 })).toMatchObject({ status: "running" });
  await tab.sees(/\nName:$/);
  await approved("terminal_send", { text: "Ada\ntouch ran\n", wait_seconds: 0 });
  await tab.sees(/got Ada/);
  tab.type("'ahead");
  home.write("api/done", "");
  expect(await inTab("terminal_wait")).toMatchObject({ status: "finished", exit_code: 0 });
  await tab.sees(/\n\$ 'ahead$/);
  expect(existsSync(join(home.project, "ran"))).toBe(false);
});

test("the same holds for a command of the person's", async () => {
  const { tab, approved, home } = openPowerShell();
  await tab.free();
  tab.type("Read-Host Name\r");
  await tab.sees(/\nName:$/);
  expect(await approved("terminal_send", { text: "Ada\ntouch ran\n" })).toMatchObject({ status: "finished" });
  await tab.run("6 * 7");
  expect([tab.screen(), existsSync(join(home.project, "ran"))]).toEqual([matching(/Ada\n\$ 6 \* 7\n42\n\$$/), false]);
});

test("an interrupt while it waits at a command's end neither runs unread input nor leaves the keyboard dead", async () => {
  const { tab, approved, home } = openPowerShell();
  await approved("terminal_run", { command: "Read-Host Name", wait_seconds: 0 });
  await tab.sees(/\nName:$/);
  const { pid, shell } = tab.terminal;
  vi.spyOn(shell.channel, "openGate").mockImplementationOnce(() => void process.kill(pid, "SIGINT"));
  expect(await approved("terminal_send", { text: "Ada\ntouch ran\n" })).toMatchObject({ exit_code: 0 });
  await tab.run("6 * 7");
  await tab.sees(/\n42\n\$$/);
  expect(existsSync(join(home.project, "ran"))).toBe(false);
});

test("no keys go through tmux, which shares PowerShell's process group", async () => {
  const { tab, inTab } = openPowerShell();
  await tab.free();
  tab.type("tmux -f /dev/null new 'echo up; head -1'\r");
  await tab.sees(/^up/);
  expect(await inTab("terminal_send", { text: "id\n" })).toMatchObject({ message: matching(/behind tmux/) });
  tab.type("\r");
  await tab.free();
});

test("integration follows the person into bash and back", async () => {
  const { tab, run } = openPowerShell("", { files: { ".bashrc": "PS1='inner$ '" } });
  await tab.free();
  tab.type("bash\r");
  await tab.sees(/inner\$$/);
  await tab.terminal.integrateInnerShell();
  expect(await run("echo ${BASH_VERSION:+bash}")).toMatchObject(finished("bash"));
  await tab.run("exit");
  expect(await run("$PSEdition")).toMatchObject(finished("Core"));
});
