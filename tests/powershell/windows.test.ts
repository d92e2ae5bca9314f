import { existsSync, mkdirSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import which from "which";
import { terminalPlatform } from "../../src/terminal/platform.ts";
import { finished, matching, openDock } from "../support/dock.ts";
import { freeze, makeHome } from "../support/home.ts";
import { openPowerShell, powerShellHome } from "../support/powershell.ts";
import { asOnWindows } from "../support/windows.ts";

const WINDOWS_MODE = "Set-PSReadLineOption -EditMode Windows";

test("with Windows' choices, a tab has its label, exact results, a draft's right of way and no unread input", async () => {
  const { tab, run, inTab, approved, dock, home } = openPowerShell(WINDOWS_MODE, { platform: asOnWindows() });
  expect(await run("'ü'; sh -c 'exit 3'")).toMatchObject(finished("ü", 3));
  await tab.free();
  tab.type("draft");
  expect(await inTab("terminal_run", { command: "'typed'" })).toMatchObject({ status: "busy" });
  tab.type("\x1b");
  expect(await run("Set-Location ..; throw 'up'")).toMatchObject({ ...finished("Exception: up", 1), cwd: home.path });
  expect(dock.state.tabs[0].label).toMatch(/^pwsh — tandem-test-/);
  await approved("terminal_run", { command: "Read-Host Name", wait_seconds: 0 });
  await tab.sees(/\nName:$/);
  expect(await approved("terminal_send", { text: "Ada\ntouch ran\n" })).toMatchObject({ status: "finished" });
  expect(await run("Test-Path ran")).toMatchObject(finished("False"));
});

test("Windows' own load key is bound too", async () => {
  const { powerShellLoadKey } = terminalPlatform("win32");
  const { tab, run } = openPowerShell(WINDOWS_MODE, { platform: asOnWindows({ powerShellLoadKey }) });
  await tab.free();
  // Once a key has shown, .NET has the cursor's position and asks no more.
  tab.type("x");
  await tab.sees(/x$/);
  tab.type("\x7f");
  await tab.sees(/\$$/);
  expect(await run("'typed'")).toMatchObject(finished("typed"));
});

test("a command that is withdrawn at the gate does not run, and a gate that goes types nothing", async () => {
  const { tab, run, home } = openPowerShell();
  const { terminal } = tab;
  const { signal } = new AbortController();
  expect(await run("'one'")).toMatchObject(finished("one"));
  expect(await terminal.run("touch ran", { signal, stillWanted: () => false })).toEqual({ kind: "withdrawn" });
  await tab.run("6 * 7");
  await tab.sees(/\n42\n\$$/);
  await freeze(terminal.pid);
  const outcome = terminal.run("touch ran", { signal });
  await expect.poll(() => terminal.shell.prompt.state.phase, { interval: 5 }).toBe("asking");
  rmSync(join(terminal.mailboxPath, "gate"));
  mkdirSync(join(terminal.mailboxPath, "gate"));
  process.kill(terminal.pid, "SIGCONT");
  expect(await outcome).toEqual({ kind: "stuck-gate" });
  await tab.run("6 * 8");
  expect([tab.screen(), existsSync(join(home.project, "ran"))]).toEqual([matching(/42\n\$ 6 \* 8\n48\n\$$/), false]);
});

test("on Windows a new tab is PowerShell and the agent's shell is Git's bash, with nothing set", async () => {
  const { path, write } = makeHome({
    programs: { "PowerShell/7/pwsh.exe": `#!/bin/sh\nexec '${which.sync("pwsh")}' "$@"` },
  });
  const root = join(path, "bin");
  write("bin/Git/bin/.keep", "");
  symlinkSync("/bin/bash", join(root, "Git/bin/bash.exe"));
  const { run, call, card, personTab, dock } = openDock("bash", {
    ...powerShellHome("$env:FROM_PROFILE = 'yes'", { env: { ProgramFiles: root } }),
    settings: { codeExecution: { shell: "" } },
    platform: asOnWindows(),
  });
  expect(await run('echo "$0 [$FROM_PROFILE]"')).toMatchObject(finished(`${root}/Git/bin/bash.exe []`));
  const result = call("terminal_run", { terminal: personTab("read-run").id, command: "$env:FROM_PROFILE" });
  (await card()).answer(true);
  expect(await result).toMatchObject(finished("yes"));
  expect(dock.state.tabs[0].label).toBe("pwsh — api");
});
