import { EventEmitter, once } from "node:events";
import { chmodSync } from "node:fs";
import { Socket } from "node:net";
import { join } from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import { expect, onTestFinished, test, vi } from "vitest";
import { Launcher } from "../../../src/dock/launcher.ts";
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

test.each(["PSModulePath", "PSMODULEPATH"])("Windows PowerShell does not inherit %s", (name) => {
  const spec = { cwd: "C:\\", env: { [name]: "C:\\Program Files\\PowerShell\\7\\Modules" }, role: "person" } as const;
  const launch = (program: string) => describeLaunch({ ...spec, program }, "C:\\run", terminalPlatform("win32"));
  expect(launch("PowerShell.exe").env).not.toHaveProperty(name);
  expect(launch("pwsh.exe").env).toMatchObject(spec.env);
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
  const resize = vi.fn(() => {
    throw new Error("Cannot resize a pty that has already exited");
  });
  const _agent = { inSocket: new Socket(), _conoutSocketWorker: { dispose: vi.fn() } };
  const events = new EventEmitter();
  const [onData, onExit] = ["data", "exit"].map((name) => (listener: () => void) => events.on(name, listener));
  const child = Object.assign(events, { pid: 0, onData, onExit, kill: vi.fn(), resize, _agent });
  const spawn = vi.fn().mockReturnValue(child);
  const listener = { onOutput: vi.fn(), onExit: vi.fn() };
  return { child, spawn, listener, pty: openWindowsPty(LAUNCH, SIZE, listener, spawn) };
}

test("node-pty's own ConPTY is asked for, and a missing status is a failure", () => {
  const { spawn, child, listener } = unconnected();
  expect(spawn.mock.calls[0][2]).toMatchObject({ useConptyDll: true });
  child.emit("exit", { exitCode: undefined });
  expect(listener.onExit).toHaveBeenCalledWith(1);
});

test("a resize waits for the console's first output, and one that comes too late is no fault", async () => {
  const { pty, child } = unconnected();
  pty.resize({ cols: 100, rows: 30 });
  await nextTurn();
  expect(child.resize).not.toHaveBeenCalled();
  child.emit("data", "\x1b[c");
  await nextTurn();
  expect(child.resize.mock.calls).toEqual([[100, 30]]);
});

test("a broken pipe does not end the host, and a program's end leaves no pipe or thread", () => {
  const { child } = unconnected();
  const { inSocket, _conoutSocketWorker: worker } = child._agent;
  expect(() => inSocket.emit("error", new Error("write EAGAIN"))).not.toThrow();
  expect(() => child.emit("error", new Error("read EPIPE"))).not.toThrow();
  child.emit("exit", { exitCode: 0 });
  expect([inSocket.destroyed, worker.dispose.mock.calls.length]).toEqual([true, 1]);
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

test("a program without a terminal is ended with all below it by taskkill, unless it has ended by itself", async () => {
  const taskkill = "windows/System32/taskkill.exe";
  const home = makeHome({
    files: { [taskkill]: '#!/bin/sh\necho "$@" >>"$SystemRoot/asked"; kill -9 $(pgrep -P "$2") "$2"' },
  });
  chmodSync(join(home.path, taskkill), 0o755);
  vi.stubEnv("SystemRoot", join(home.path, "windows"));
  onTestFinished(() => void vi.unstubAllEnvs());
  const launcher = new Launcher({ values: {} as never }, home.path, terminalPlatform("win32"));
  const start = (script: string) =>
    launcher.startPiped({ program: "sh", args: ["-c", script], cwd: home.path, env: home.env });

  const brief = start("exit 3");
  expect(await brief.ended).toBe("exited with status 3");
  await brief.end();
  const lasting = start("sleep 600 & echo $$; wait");
  const [pid] = await once(lasting.stdout, "data");
  await lasting.end();
  await lasting.ended;
  expect(home.read("windows/asked")).toBe(`/pid ${Number(String(pid))} /t /f\n`);
});
