import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import which from "which";
import { scriptPath } from "../../src/terminal/integration/dialects.ts";
import { finished, matching, openDock } from "../support/dock.ts";
import { openPowerShell, powerShellHome } from "../support/powershell.ts";

test("the person's prompt sees the same status as without Tandem", async () => {
  const { tab, run } = openPowerShell('function prompt { "$? $LASTEXITCODE $($Error.Count) $ " }');
  await run("sh -c 'exit 3'");
  await tab.sees(/\nFalse 3 0 \$$/);
  expect(await run('"$? $LASTEXITCODE"')).toMatchObject(finished("False 3"));
  await tab.sees(/\nTrue 3 0 \$$/);
  await tab.run("Get-Item nope");
  await tab.sees(/\nFalse 3 1 \$$/);
});

test("a prompt that a command replaces or wraps shows, and is no part of any output", async () => {
  const { tab, run } = openPowerShell();
  const cases: [string, RegExp][] = [
    ["function prompt { Write-Host 'top'; 'new> ' }", /\ntop\nnew>$/],
    [". $PROFILE", /\n\$$/],
    ["$old = (Get-Command prompt).ScriptBlock; function prompt { 'a' + (& $old) }", /\na\$$/],
    ["$null = New-Module { $theirs = $function:prompt; function prompt { 'b' + (& $theirs) } }", /\nba\$$/],
    ["python3 -m venv --without-pip env; ./env/bin/Activate.ps1", /\n\(env\) ba\$$/],
    ["deactivate", /\nba\$$/],
    ["function prompt { throw 'broken' }", /\nPS>$/],
    ["Remove-Item function:prompt", /\nPS>$/],
    ["Import-Module PSReadLine -Force; Set-PSReadLineOption -EditMode Vi", /\nPS>$/],
  ];
  for (const [command, prompt] of cases) {
    expect(await run(`${command}; 'done'`), command).toMatchObject(finished("done"));
    await tab.sees(prompt);
  }
  expect(await run("'last'")).toMatchObject(finished("last"));
});

test.each(["prompt", "PSConsoleHostReadLine"])("the hook on %s is put back once removed", async (name) => {
  const { run } = openPowerShell();
  expect(await run(`Remove-Item alias:${name}; sh -c 'exit 3'`)).toMatchObject({ status: "finished", exit_code: 3 });
  expect(await run("'next'")).toMatchObject(finished("next"));
});

test("a prompt that the line editor redraws ends no command and loses no draft", async () => {
  const { tab, run, inTab } = openPowerShell(`
    function prompt { "top\`n$ " }
    Set-PSReadLineOption -ExtraPromptLineCount 1
    Set-PSReadLineKeyHandler Enter { [Microsoft.PowerShell.PSConsoleReadLine]::InvokePrompt(); [Microsoft.PowerShell.PSConsoleReadLine]::AcceptLine() }`);
  await tab.run("'mine'");
  tab.type("draft\x0c");
  await expect.poll(tab.screen).toMatch(/top\n\$ draft$/);
  expect(await inTab("terminal_run", { command: "'typed'" })).toMatchObject({ status: "busy" });
  tab.type("\x15");
  expect(await run("'typed'")).toMatchObject(finished("typed"));
});

test("strict mode, preferences and functions of the person's neither break it nor are changed", async () => {
  const { run, tab } = openPowerShell(`
    Set-StrictMode -Version Latest
    $ErrorActionPreference = 'Stop'
    function Get-History { throw 'theirs' }
    function Read-Host { 'theirs' }
    $line = $text = $running = 'theirs'
    $PSDefaultParameterValues['*:Verbose'] = $true
    $WhatIfPreference = $true`);
  expect(await run("Read-Host; $line; $running; $Error.Count")).toMatchObject(finished("theirs\ntheirs\ntheirs\n0"));
  expect(await run("$unset")).toMatchObject(finished(matching(/cannot be retrieved/), 1));
  expect(await run("sh -c 'exit 3'")).toMatchObject(finished("", 3));
  expect(tab.screen()).not.toMatch(/VERBOSE|What if/);
});

test("a profile that fails still leaves a shell with marks", async () => {
  const { run } = openPowerShell("throw 'bad profile'");
  expect(await run("'fine'")).toMatchObject(finished("fine"));
});

test.each(["InlineView", "ListView"])(
  "a prediction in %s is not run, and the history has only what ran",
  async (view) => {
    const history = ".local/share/powershell/PSReadLine/ConsoleHost_history.txt";
    const { run, tab, home } = openPowerShell(
      `Set-PSReadLineOption -PredictionSource History -PredictionViewStyle ${view}`,
      {
        files: { [history]: "'one'; 'predicted'" },
      },
    );
    await tab.free();
    tab.type("'o");
    await tab.sees(/predicted/);
    tab.type("\x7f\x7f");
    expect(await run("'one'")).toMatchObject(finished("one"));
    expect(await run("(Get-History).CommandLine")).toMatchObject(finished("'one'"));
    expect(home.read(history)).toBe("'one'; 'predicted'\n'one'\n(Get-History).CommandLine\n");
  },
);

test("the secret is in no variable, transcript or file", async () => {
  const { run, tab, home } = openPowerShell("$null = Start-Transcript ~/transcript");
  const { output } = await run('Get-Variable | ForEach-Object { "$($_.Value)" }; env; $null = Stop-Transcript');
  const { secret } = tab.terminal.shell.channel;
  expect(output).toContain("TERM_PROGRAM=Tandem");
  expect(output + home.read("transcript")).not.toContain(secret);
  expect(() => readFileSync(join(tab.terminal.mailboxPath, "secret"))).toThrow(/ENOENT/);
});

test.each([
  ["in constrained language mode", "$ExecutionContext.SessionState.LanguageMode = 'ConstrainedLanguage'"],
  ["without PSReadLine", "Remove-Module PSReadLine"],
])("%s the tab works for the person, and the agent runs nothing", async (_name, profile) => {
  const { tab, inTab } = openPowerShell(profile);
  await tab.status().toEqual({ kind: "unknown" });
  await tab.sees(/^\$$/);
  expect(await inTab("terminal_run", { command: "'typed'" })).toMatchObject({
    status: "refused",
    message: matching(/no integration/),
  });
  tab.type("6 * 7\r");
  await expect.poll(tab.screen).toBe("$ 6 * 7\n42\n$");
});

test("it is refused as the agent's own shell, and as a login shell gives the agent its environment", async () => {
  const pwsh = which.sync("pwsh");
  const refused = openDock("bash", { settings: { codeExecution: { shell: pwsh } } });
  expect(await refused.run("true")).toMatchObject({ message: matching(/not as the agent's shell/) });
  const { run } = openDock("bash", powerShellHome("$env:FROM_PROFILE = 'yes'", { env: { SHELL: pwsh } }));
  expect(await run("echo $FROM_PROFILE")).toMatchObject(finished("yes"));
});

test("the script has nothing that Windows PowerShell 5.1 cannot read", async () => {
  expect(readFileSync(scriptPath("integration.ps1"), "latin1")).toMatch(/^[\n -~]*$/);
  const { run, home } = openPowerShell();
  cpSync(scriptPath("integration.ps1"), join(home.project, "ours.ps1"));
  home.write("api/newer.ps1", '$a ?? 1; a && b; $a ? 1 : 2; "`e"');
  const newer =
    "$_.Kind -match '^(Question|AndAnd|OrOr|Clean$)' -or ($_.Kind -eq 'StringExpandable' -and $_.Text -cmatch '`[eu]')";
  const count = (file: string) =>
    run(
      `$t = $null; $null = [Management.Automation.Language.Parser]::ParseFile("$PWD/${file}", [ref]$t, [ref]$null); @($t | ? { ${newer} }).Count`,
    );
  expect(await count("newer.ps1")).toMatchObject(finished("4"));
  expect(await count("ours.ps1")).toMatchObject(finished("0"));
});
