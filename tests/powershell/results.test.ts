import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { finished, matching } from "../support/dock.ts";
import { openPowerShell } from "../support/powershell.ts";

test("an approved command runs at the person's prompt, as if typed", async () => {
  const { tab, inTab, card, home } = openPowerShell();
  await tab.run("$mine = 'yes'");
  const command = `"$mine!"; 'a  b'; sh -c 'exit 4'`;
  const result = inTab("terminal_run", { command });
  const asked = await card();
  expect(asked).toMatchObject({ text: command, terminalName: "pwsh — api", cwd: home.project });
  expect(tab.screen()).toBe("$ $mine = 'yes'\n$");
  asked.answer(true);
  expect(await result).toMatchObject(finished("yes!\na  b", 4));
  await expect.poll(tab.screen).toBe(`$ $mine = 'yes'\n$ ${command}\nyes!\na  b\n$`);
});

test("each kind of failure has its own exit code, whatever came before", async () => {
  const { run } = openPowerShell("", { files: { "api/build.ps1": "try { throw 'caught' } catch {}; exit 7" } });
  const missing = matching(/^Get-Item: Cannot find path '[^\n]*nope' because it does not exist\.$/);
  const cases: [string, unknown, number][] = [
    ["Get-Item nope", missing, 1],
    ["sh -c 'echo out; echo err >&2; exit 3'", "out\nerr", 3],
    ["sh -c 'exit 3'", "", 3],
    ["Get-Item nope", missing, 1],
    ["Get-Item nope -ErrorAction Ignore", "", 1],
    ["$LASTEXITCODE", "3", 0],
    ["throw 'up'", "Exception: up", 1],
    ["sh -c 'exit 5'; throw 'up'; sh -c 'exit 6'", "Exception: up", 1],
    ["sh -c 'exit 5'; Get-Item nope", missing, 1],
    ["Get-Item nope; sh -c 'exit 5'", missing, 5],
    ["Get-Item nope || sh -c 'exit 6'", missing, 6],
    ["sh -c 'exit 5'; 'fine'", "fine", 0],
    ["sh -c 'echo piped; exit 8' | ForEach-Object { $_ }", "piped", 8],
    ["function f { sh -c 'exit 3' }; f", "", 0],
    ["./build.ps1", "", 7],
    ["./build.ps1", "", 7],
    ["& ./build.ps1; 1 / 0", matching(/divide by zero/), 1],
    ["no-such-program", matching(/^no-such-program: The term/), 1],
    ["Get-Item nope -ErrorAction Ignore", "", 1],
    ["# only a comment", "", 0],
    ["$PSNativeCommandUseErrorActionPreference = $true; sh -c 'exit 9'", matching(/non-zero exit code/), 9],
    ["$ErrorActionPreference = 'Stop'; sh -c 'exit 10'; 'unreached'", matching(/non-zero exit code/), 10],
    ["exit 11", "", 11],
  ];
  for (const [command, output, code] of cases)
    expect(await run(command), command).toMatchObject(finished(output, code));
});

test("a negative exit code, as a crash has on Windows, is not taken for success", async () => {
  const { run } = openPowerShell("", { files: { "api/crash.ps1": "exit -1073741819" } });
  expect(await run("./crash.ps1")).toMatchObject(finished("", -1073741819));
});

test("the status with which Ctrl+C ends a program on Windows is 130 too", async () => {
  const { run } = openPowerShell("", { files: { "api/stopped.ps1": "exit 0xC000013A" } });
  expect(await run("./stopped.ps1")).toMatchObject(finished("", 130));
});

test("none of a command that does not parse runs, and the line stays free", async () => {
  const { run, home, tab } = openPowerShell();
  for (const rest of ["'open", "if ($true) {", "1 +* 2", "'a' |", "echo `", "‘curly"])
    expect(await run(`touch ran; ${rest}`), rest).toMatchObject(finished(matching(/^At line:1 char:\d+\n/), 2));
  expect([tab.screen(), existsSync(join(home.project, "ran"))]).toEqual(["$", false]);
  expect(await run("'next'")).toMatchObject(finished("next"));
});

test("text arrives and comes back as it is", async () => {
  const { run, home } = openPowerShell();
  const long = "x".repeat(5000);
  const cases = [
    ["'naïve 日本語 🙂'", "naïve 日本語 🙂"],
    ["‘it’’s’; “a $(1 + 1)”", "it’s\na 2"],
    [`'%41 ; \\ " $x'`, '%41 ; \\ " $x'],
    ['"a`tb"; printf "no newline"', "a\tb\nno newline"],
    [`'${long}'`, long],
    ["1..3 | ForEach-Object { Write-Progress work -PercentComplete $_; Start-Sleep -Milliseconds 150; $_ }", "1\n2\n3"],
    ["'before'; prompt; 'after'", "before\n$ \nafter"],
  ];
  for (const [command, output] of cases) expect(await run(command)).toMatchObject(finished(output));
  const name = "it’s [a] 100%; ü";
  home.write(`api/${name}/file`, "");
  const cwd = join(home.project, name);
  expect(await run("Set-Location -LiteralPath (Get-ChildItem).FullName")).toMatchObject({ ...finished(""), cwd });
  expect(await run("[Console]::OutputEncoding = [Text.Encoding]::Latin1")).toMatchObject({ ...finished(""), cwd });
});

test.each([
  ["a cmdlet", "'up'; Start-Sleep 100; 'unreached'"],
  // PowerShell stops a line from another thread, which the program's own end can outrun.
  ["a program", "sh -c 'echo up; sleep 100'; Start-Sleep 100; 'unreached'"],
])("Ctrl+C stops %s with exit code 130", async (_name, command) => {
  const { run, tab } = openPowerShell();
  const result = run(command);
  await tab.sees(/\nup$/);
  tab.type("\x03");
  expect(await result).toMatchObject(finished(matching(/^up(\n\^C)?$/), 130));
  expect(await run("'next'")).toMatchObject(finished("next"));
});

test("only the agent's command goes without a pager", async () => {
  const { run, tab } = openPowerShell("$env:PAGER = 'most'");
  expect(await run('"$env:PAGER $env:GIT_EDITOR"; $env:MANPAGER = "chosen"')).toMatchObject(finished("cat true"));
  await tab.run('"$env:PAGER $(Test-Path env:GIT_EDITOR) $env:MANPAGER $ProgressPreference"');
  await tab.sees(/\nmost False chosen Continue\n/);
});

test("a snapshot has the person's last command, its exit code and its output", async () => {
  const { tab, snapshot } = openPowerShell();
  const after = async (line: string) => {
    await tab.run(line);
    return (await snapshot(tab.id))?.text;
  };
  expect(await after("sh -c 'echo brøken; exit 2'")).toContain(
    "Latest command: sh -c 'echo brøken; exit 2'\nExit code: 2\nOutput:\nbrøken\n",
  );
  expect(await after("Get-Item nope")).toMatch(
    /Latest command: Get-Item nope\nExit code: 1\nOutput:\nGet-Item: Cannot/,
  );
  expect(await after("'fine'")).toContain("Exit code: 0\nOutput:\nfine\n");
  expect(await after("1 +* 2")).toMatch(/Latest command: 1 \+\* 2\nExit code: 2\nOutput:\nParserError/);
});

test("the label names the program that runs and PowerShell's own folder", async () => {
  const { tab, dock, home } = openPowerShell();
  const info = () => expect.poll(() => dock.state.tabs[0]);
  home.write("web/file", "");
  await tab.run("Set-Location ../web");
  await info().toMatchObject({ label: "pwsh — web", occupied: false });
  await tab.run("Start-Process tail '-f', 'file'");
  await info().toMatchObject({ label: "pwsh — web", occupied: true });
  tab.type("'up'; Start-Sleep 100\r");
  await tab.sees(/\nup$/);
  await info().toMatchObject({ label: "pwsh — web", activity: { command: "'up'; Start-Sleep 100" } });
  tab.type("\x03");
  await tab.free();
  tab.type("/bin/sleep 100\r");
  await info().toMatchObject({ label: "sleep — web" });
});
