import { describe, expect, test } from "vitest";
import { openPowerShell } from "../support/powershell.ts";
import { asOnWindows } from "../support/windows.ts";

const HIDDEN = { status: "hidden_input", text: "" };
const PROFILE = `
function Unlock { param([Parameter(Mandatory)] [securestring] $Word) }
$null = New-Module { function Connect { Read-Host -as Say } }`;

describe.each([
  ["here", () => undefined],
  ["as on Windows", asOnWindows],
])("%s", (_name, platform) => {
  test("each way of asking for a password is hidden input, until it is answered", async () => {
    const { tab, inTab, dock, snapshot } = openPowerShell(PROFILE, { platform: platform() });
    const cases: [string, RegExp][] = [
      ["$null = Read-Host -AsSecureString Say", /\nSay:$/],
      ["$null = Read-Host Say it -MaskInput", /\nSay it:$/],
      ["'Say'; $null = Read-Host -AsSecureString", /\nSay$/],
      ["$null = Connect", /\nSay:$/],
      ["$null = Get-Credential ada", /user ada:$/],
      ["$null = Get-Credential -UserName ada -Message Hello", /user ada:$/],
      ["$null = Microsoft.PowerShell.Utility\\Read-Host -AsSecureString Password", /\nPassword:$/],
    ];
    for (const [line, question] of cases) {
      await tab.free();
      tab.type(`${line}; 'then'; Start-Sleep 100\r`);
      await tab.sees(question);
      await expect.poll(() => inTab("terminal_read"), { message: line }).toMatchObject(HIDDEN);
      expect(await inTab("terminal_send", { text: "guess\n" })).toMatchObject({ status: "hidden_input" });
      expect((await snapshot(tab.id))?.text).toBeUndefined();
      await expect.poll(() => dock.state.tabs[0].hiddenInput).toBe(true);
      tab.type("hunter2\r");
      await tab.sees(/\nthen$/);
      expect((await inTab("terminal_read")).text).toMatch(/\*{7}\n+then$/);
      tab.type("\x03");
    }
    expect(tab.screen()).not.toMatch(/hunter2|guess/);
  });

  test("a mandatory parameter's password is known by its stars", async () => {
    const { tab, inTab } = openPowerShell(PROFILE, { platform: platform() });
    await tab.free();
    tab.type("Unlock\r");
    await tab.sees(/\nWord:$/);
    tab.type("h");
    await expect.poll(() => inTab("terminal_read")).toMatchObject(HIDDEN);
  });

  test("the prompt, a running cmdlet and a plain question are not, also after a cancelled password", async () => {
    const { tab, inTab, run } = openPowerShell("", { platform: platform() });
    const result = run("Read-Host -AsSecureString Say");
    expect(await result).toMatchObject({ status: "hidden_input", output: "" });
    tab.type("\x03");
    await tab.free();
    expect((await inTab("terminal_read")).text).toMatch(/\$$/);
    tab.type("Read-Host Your name; Start-Sleep 100\r");
    await tab.sees(/\nYour name:$/);
    expect((await inTab("terminal_read")).text).toMatch(/\nYour name:$/);
    tab.type("Ada\r");
    await tab.sees(/\nAda$/);
    expect((await inTab("terminal_read")).text).toMatch(/\nYour name: Ada\nAda$/);
  });
});

test("a program's own password prompt is hidden input, and so is one in the profile", async () => {
  const { tab, inTab } = openPowerShell("$null = Read-Host -AsSecureString 'Vault password'");
  await tab.sees(/Vault password:$/);
  expect(await inTab("terminal_read")).toMatchObject(HIDDEN);
  tab.type("hunter2\r");
  await tab.free();
  tab.type("bash -c 'read -s -p Say x'\r");
  await tab.sees(/\nSay$/);
  expect(await inTab("terminal_read")).toMatchObject(HIDDEN);
});
