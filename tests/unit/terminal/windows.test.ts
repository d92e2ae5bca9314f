import { chmodSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { agentShell, loginShell } from "../../../src/dock/shell-choice.ts";
import { dialectOf } from "../../../src/terminal/integration/dialects.ts";
import { describeLaunch } from "../../../src/terminal/integration/launch.ts";
import { gitBashPaths } from "../../../src/terminal/integration/shell-paths.ts";
import { terminalPlatform } from "../../../src/terminal/platform.ts";
import { endSession } from "../../../src/terminal/process/end-session.ts";
import { openWindowsPty } from "../../../src/terminal/pty/windows-pty.ts";
import { makeHome } from "../../support/home.ts";

test.each([
  ["/c/Users/Zoë Li/api", "C:\\Users\\Zoë Li\\api"],
  ["/d", "D:\\"],
  ["/cygdrive/e/x", "E:\\x"],
  ["C:/Users/me", "C:\\Users\\me"],
  ["//server/share/x", "\\\\server\\share\\x"],
  ["/tmp", "C:\\Temp"],
  ["/tmp/a/b", "C:\\Temp\\a\\b"],
  ["/tmpfs", "C:\\Git\\tmpfs"],
  ["/bin", "C:\\Git\\usr\\bin"],
  ["/", "C:\\Git"],
])("Git Bash's folder %s is %s", (reported, folder) => {
  for (const bash of ["C:\\Git\\bin\\bash.exe", "C:\\Git\\usr\\bin\\bash.exe"])
    expect(gitBashPaths(bash, "C:\\Temp").fromShell(reported)).toBe(folder);
});

test("Git Bash is given no backslash, and PowerShell the system's own paths", () => {
  const launch = (program: string) =>
    describeLaunch({ program, cwd: "C:\\api", env: {}, role: "person" }, "C:\\run\\shell-1", terminalPlatform("win32"));
  expect(launch("bash.exe").env).toMatchObject({ PWD: "C:/api", TANDEM_MAILBOX: "C:/run/shell-1" });
  expect(launch("bash.exe").cwd).toBe("C:\\api");
  expect(launch("pwsh.exe").env.TANDEM_MAILBOX).toBe("C:\\run\\shell-1");
  // Windows PowerShell strips double quotes from its command line.
  expect(launch("powershell.exe").args.join(" ")).toMatch(/^-NoExit -Command [^"]+$/);
});

test.each(["pwsh", "pwsh.EXE", "pwsh-preview", "PowerShell.exe"])("%s is PowerShell", (program) => {
  expect(dialectOf(program)?.name).toBe("powershell");
});

/** Installs programs from the least wanted to the most, and expects each to be chosen in its turn. */
async function expectChoices(paths: string[], choose: (env: Record<string, string>) => string | Promise<string>) {
  const home = makeHome();
  const at = (path: string) => join(home.path, path);
  const install = (path: string) => {
    home.write(path, "#!/bin/sh\necho 'GNU bash, version 5.2.37'");
    chmodSync(at(path), 0o755);
  };
  // WSL's bash.
  for (const path of ["path/bash", "path/bash.exe", "scoop/cmd/git.exe"]) install(path);
  const env = {
    Path: `${at("path")}:${at("scoop/cmd")}`,
    PROGRAMFILES: at("programs"),
    LOCALAPPDATA: at("local"),
    SystemRoot: at("windows"),
  };
  for (const path of paths) {
    install(path);
    expect(await choose(env)).toBe(at(path));
  }
}

test("a tab on Windows runs PowerShell 7, else Windows PowerShell", () =>
  expectChoices(
    [
      "windows/System32/WindowsPowerShell/v1.0/powershell.exe",
      "path/powershell.exe",
      "programs/PowerShell/7/pwsh.exe",
      "path/pwsh.exe",
    ],
    (env) => loginShell(env, "win32"),
  ));

test("the agent on Windows gets Git's bash, wherever Git is installed", () =>
  expectChoices(["local/Programs/Git/bin/bash.exe", "programs/Git/bin/bash.exe", "scoop/bin/bash.exe"], (env) =>
    agentShell("", env, "win32"),
  ));

const LAUNCH = { program: "pwsh.exe", args: [], cwd: "C:\\", env: {} };
const SIZE = { cols: 80, rows: 24 };

/** As node-pty's terminal is before its console has connected, and between the program's end and the console's. */
function unconnected() {
  const resize = () => {
    throw new Error("Cannot resize a pty that has already exited");
  };
  const child = { pid: 0, onData: vi.fn(), onExit: vi.fn(), kill: vi.fn(), resize };
  const spawn = vi.fn().mockReturnValue(child);
  const listener = { onOutput: vi.fn(), onExit: vi.fn() };
  return { child, spawn, listener, pty: openWindowsPty(LAUNCH, SIZE, listener, spawn) };
}

test("node-pty's own ConPTY is asked for, and neither a late resize nor a missing status is a fault", () => {
  const { spawn, pty, child, listener } = unconnected();
  expect(spawn.mock.calls[0][2]).toMatchObject({ useConptyDll: true });
  expect(() => pty.resize(SIZE)).not.toThrow();
  child.onExit.mock.calls[0][0]({ exitCode: undefined });
  expect(listener.onExit).toHaveBeenCalledWith(1);
});

test("closing a terminal that has no process yet signals nobody", async () => {
  const { pty, child } = unconnected();
  const kill = vi.spyOn(process, "kill").mockReturnValue(true);
  onTestFinished(() => kill.mockRestore());
  await endSession(pty, { hasExited: false }, "person");
  expect(child.kill).toHaveBeenCalled();
  expect(kill).not.toHaveBeenCalledWith(0, expect.anything());
});

test("a program that cannot be started is a terminal that says so and ends", async () => {
  const listener = { onOutput: vi.fn(), onExit: vi.fn() };
  openWindowsPty(LAUNCH, SIZE, listener, () => {
    throw new Error("File not found: ");
  });
  await expect.poll(() => listener.onExit.mock.calls).toEqual([[1]]);
  expect(String(listener.onOutput.mock.calls[0][0])).toMatch(/^pwsh\.exe: File not found/);
});
