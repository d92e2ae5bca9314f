// The launchers of macOS and Windows. The system's tools are stand-ins; what they are given is then run for real.
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import which from "which";
import { tandem } from "../support/app.ts";
import { pretending } from "../support/desktops/pretend.ts";
import { type Home, makeHome } from "../support/home.ts";

const ODD_NAME = "Zoë 王 'a' $b `c` 100% #d; e";
const PNG = readFileSync(new URL("../../src/ui/public/icon.png", import.meta.url));
const kindOf = (path: string) => execFileSync("file", ["--brief", path], { encoding: "utf8" });

const APP = "Applications/Tandem.app";
/** Leaves what that of macOS 26 does, with the script's text in place of its compiled form. */
const OSACOMPILE = `#!/bin/sh
[ "$1 $3" = "-o -e" ] || exit 1
mkdir -p "$2/Contents/Resources" && cd "$2/Contents"
printf %s "$4" >Resources/main.scpt
touch Resources/applet.icns Resources/Assets.car
printf '\\t<key>%s</key>\\n\\t<string>applet</string>\\n' CFBundleIconFile CFBundleIconName >Info.plist`;
const SEAL = "find . -type f -exec cksum {} + | sort";
const CODESIGN = `#!/bin/sh\n[ "$1 $2 $3" = "--force --sign -" ] && cd "$4" && ${SEAL} >~/signed`;

function makeMac(programs = {}) {
  const home = makeHome({ programs: { osacompile: OSACOMPILE, codesign: CODESIGN, ...programs } });
  return pretending(home, { platform: "darwin" });
}

/** As the applet does: it waits for the script's output to end, with none of the terminal's variables. */
function openApplet(home: Home, app = APP) {
  const [, script] = /^do shell script quoted form of \(\(POSIX path of \(path to me\)\) & "(.+)"\)$/.exec(
    home.read(`${app}/Contents/Resources/main.scpt`),
  );
  const env = { HOME: home.path, TANDEM_TEST: home.path, PATH: "/usr/bin:/bin" };
  return spawnSync(join(home.path, app, script), { cwd: "/", env, encoding: "utf8", timeout: 20_000 });
}

const SHORTCUT = "Roaming/Microsoft/Windows/Start Menu/Programs/Tandem.lnk";
const POWERSHELL = "bin/System32/WindowsPowerShell/v1.0/powershell.exe";
/** The members of Shell.Application that the script may use. A shortcut is saved as JSON. */
const WINDOWS_SHELL = `
class Link {
  [string]$File; [string]$Path; [string]$Arguments; [string]$WorkingDirectory; [string]$Description
  [int]$ShowCommand; [string]$Icon
  SetIconLocation([string]$path, [int]$index) { $this.Icon = $path }
  Save() { [IO.File]::WriteAllText($this.File, (ConvertTo-Json $this)) }
}
class Folder {
  [string]$Path
  [object] ParseName([string]$name) {
    $file = [IO.Path]::Combine($this.Path, $name)
    return [IO.File]::Exists($file) ? @{ GetLink = [Link]@{ File = $file } } : $null
  }
}
class Shell { [Folder] NameSpace([string]$path) { return [Folder]@{ Path = $path } } }
function New-Object($ComObject) { if ($ComObject -eq 'Shell.Application') { [Shell]::new() } }`;

function makeWindows(shell = WINDOWS_SHELL) {
  const powerShell = `#!/bin/sh\nexec ${which.sync("pwsh")} "$1" "$2" "$3" ". ~/shell.ps1; $4"`;
  const home = makeHome({ files: { "shell.ps1": shell }, programs: { [POWERSHELL.slice("bin/".length)]: powerShell } });
  Object.assign(home.env, {
    SystemRoot: join(home.path, "bin"),
    APPDATA: join(home.path, "Roaming"),
    LOCALAPPDATA: join(home.path, ODD_NAME),
    POWERSHELL_TELEMETRY_OPTOUT: "1",
    POWERSHELL_UPDATECHECK: "Off",
  });
  return pretending(home, { platform: "win32" });
}

async function expectRunningIn(home: Home, data: string): Promise<void> {
  onTestFinished(() => {
    for (const line of home.processes()) spawnSync("kill", [line.split(" ")[0]]);
  });
  await expect.poll(() => existsSync(join(data, "run/app.json"))).toBe(true);
  const link = await tandem({ ...home, command: undefined, env: { ...home.env, TANDEM_HOME: data } }, "link");
  expect(link.stdout).toMatch(/^http:\/\/127\.0\.0\.1/);
}

describe("macOS", () => {
  test("the applet has the icon, is signed last, and leaves Tandem running, also once it has been moved", async () => {
    const home = makeMac();
    home.env.TANDEM_HOME = join(home.path, `${ODD_NAME} "f" \\g`);
    expect(await tandem(home, "install-launcher")).toMatchObject({ code: 0, stdout: expect.stringContaining(APP) });
    const app = join(home.path, APP);
    const icon = join(app, "Contents/Resources/applet.icns");
    expect(kindOf(icon)).toBe(`Mac OS X icon, ${readFileSync(icon).length} bytes, "ic08" type\n`);
    expect(readFileSync(icon).subarray(16)).toEqual(PNG);
    expect(existsSync(join(app, "Contents/Resources/Assets.car"))).toBe(false);
    expect(home.read(`${APP}/Contents/Info.plist`).match(/CFBundle\w+/g)).toEqual(["CFBundleIconFile"]);
    expect(execFileSync("sh", ["-c", SEAL], { cwd: app, env: home.env, encoding: "utf8" })).toBe(home.read("signed"));

    renameSync(app, join(home.path, "My Tandem.app"));
    expect(openApplet(home, "My Tandem.app")).toMatchObject({ status: 0, stderr: "" });
    await expectRunningIn(home, home.env.TANDEM_HOME);
  });

  test("the applet says so when Node has gone", async () => {
    const home = makeMac();
    home.command.splice(1, 0, "--import", 'data:text/javascript,process.execPath = "/gone/node"');
    await tandem(home, "install-launcher");
    expect(openApplet(home)).toMatchObject({ status: 1, stderr: expect.stringMatching(/has moved.*install-launcher/) });
  });

  test("a tool that fails is quoted, and the earlier launcher stays", async () => {
    const home = makeMac();
    await tandem(home, "install-launcher");
    home.write("bin/codesign", "#!/bin/sh\necho 'detritus not allowed' >&2; exit 1");
    expect(await tandem(home, "install-launcher")).toMatchObject({
      code: 1,
      stderr: "tandem: codesign could not make the launcher (detritus not allowed).",
    });
    expect(readdirSync(join(home.path, "Applications"))).toEqual(["Tandem.app"]);
    expect(existsSync(join(home.path, APP, "Contents/Resources/start-tandem"))).toBe(true);
  });
});

describe("Windows", () => {
  test("the shortcut has the icon and starts Tandem, whatever is in its paths", async () => {
    const home = makeWindows();
    home.env.TANDEM_HOME = join(home.path, `data of ${ODD_NAME}`);
    expect(await tandem(home, "install-launcher")).toMatchObject({
      code: 0,
      stdout: expect.stringContaining(SHORTCUT),
    });
    const link = JSON.parse(home.read(SHORTCUT));
    expect(link).toMatchObject({ WorkingDirectory: home.path, ShowCommand: 7 });
    expect(kindOf(link.Icon)).toMatch(/^MS Windows icon resource - 1 icon, 256x256 with PNG image data, 256 x 256/);
    const env = { HOME: home.path, TANDEM_TEST: home.path, PATH: "/usr/bin:/bin" };
    spawn(link.Path, /^"([^"]+)"$/.exec(link.Arguments).slice(1), { cwd: link.WorkingDirectory, env, stdio: "ignore" });
    await expectRunningIn(home, home.env.TANDEM_HOME);
  });

  test("PowerShell 7's modules are kept from Windows PowerShell", async () => {
    const home = makeWindows("function New-Object { throw ('Has them: ' + $env:PSModulePath.Contains('/seven')) }");
    Object.assign(home.env, { PSModulePath: "/seven" });
    expect((await tandem(home, "install-launcher")).stderr).toMatch(/Has them: False/);
  });

  test("PowerShell's refusal is quoted, and leaves no empty shortcut in the menu", async () => {
    const home = makeWindows("function New-Object { throw 'Forbidden by policy' }");
    expect(await tandem(home, "install-launcher")).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/^tandem: .*could not make the launcher.*Forbidden by policy/s),
    });
    expect(existsSync(join(home.path, SHORTCUT))).toBe(false);
  });
});

describe.each([
  ["macOS", makeMac, APP],
  ["Windows", makeWindows, SHORTCUT],
])("%s", (_, make, path) => {
  test("installing twice and removing leaves nothing", async () => {
    const home = make();
    for (const _ of [1, 2]) expect((await tandem(home, "install-launcher")).code).toBe(0);
    expect((await tandem(home, "install-launcher", "--remove")).stdout).toBe(`Removed ${join(home.path, path)}.`);
    expect(execFileSync("find", [".", "-iname", "*tandem*"], { cwd: home.path, encoding: "utf8" })).toBe("");
    expect((await tandem(home, "install-launcher", "--remove")).stdout).toMatch(/^There is no launcher/);
  });

  test("another program of the same name is neither replaced nor removed", async () => {
    const home = make();
    const file = path === APP ? `${APP}/Contents/Info.plist` : path;
    home.write(file, "theirs");
    for (const flags of [[], ["--remove"]]) {
      const refusal = { code: 1, stderr: expect.stringMatching(/is another program's/) };
      expect(await tandem(home, "install-launcher", ...flags)).toMatchObject(refusal);
    }
    expect(home.read(file)).toBe("theirs");
  });
});
