import { existsSync, mkdirSync, rmSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { Command } from "../../src/terminal/command/command.ts";
import { type TerminalPlatform, terminalPlatform } from "../../src/terminal/platform.ts";
import { LOAD_KEY } from "../../src/terminal/prompt/keys.ts";
import { Terminal } from "../../src/terminal/terminal.ts";
import { finished, matching, openDock, person } from "../support/dock.ts";
import { freeze, makeHome, SHELLS, type Shell } from "../support/home.ts";
import { asOnWindows } from "../support/windows.ts";

async function open(shell: Shell, platform: TerminalPlatform) {
  const home = makeHome();
  mkdirSync(home.data);
  const terminal = new Terminal({
    shell: { program: `/bin/${shell}`, cwd: home.project, env: home.env, role: "person" },
    screen: { cols: 80, rows: 24, scrollback: 100, colours: () => ({ foreground: "", background: "", ansi: [] }) },
    runFolder: home.data,
    platform,
  });
  onTestFinished(() => terminal.close());
  const tab = person(terminal);
  await tab.free();
  const gate = join(terminal.mailboxPath, "gate");
  expect(statSync(gate).isFIFO()).toBe(platform.hasPipes);
  const start = (text: string, stillWanted = () => true) =>
    terminal.run(text, { signal: new AbortController().signal, stillWanted });
  const run = async (text: string) => {
    const command = (await start(text)) as Command;
    expect(command).toBeInstanceOf(Command);
    await expect.poll(() => command.hasEnded).toBe(true);
    return [command.output.slice(0, command.output.length), command.exitCode];
  };
  /** Returns once the shell has dealt with all that came before. */
  const settle = async () => {
    tab.type("expr 6 \\* 7\r");
    await tab.sees(/\n42\n\$$/);
    await tab.free();
  };
  return { home, tab, gate, start, run, settle };
}

describe.each(SHELLS)("%s", (shell) => {
  describe.each([
    ["Windows", asOnWindows],
    ["Linux", terminalPlatform],
  ])("with the gate for %s", (_name, platform) => {
    test("a command that is withdrawn at the gate does not run, and the next one does", async () => {
      const { home, start, run, settle } = await open(shell, platform());
      expect(await run("echo one; sh -c 'exit 3'")).toEqual(["one\n", 3]);
      expect(await start("touch refused", () => false)).toEqual({ kind: "withdrawn" });
      await settle();
      expect(existsSync(join(home.project, "refused"))).toBe(false);
      expect(await run("echo 'two ü'")).toEqual(["two ü\n", 0]);
    });

    test("an earlier yes does not answer a load key that comes late", async () => {
      const { home, tab, run, settle } = await open(shell, platform());
      await run("echo ran >>count");
      await tab.free();
      tab.type(LOAD_KEY);
      await settle();
      expect(home.read("api/count")).toBe("ran\n");
    });

    test.each(["gate", "command"])("with another file in the place of its %s, nothing is typed", async (name) => {
      const { tab, start, settle } = await open(shell, platform());
      const path = join(tab.terminal.mailboxPath, name);
      rmSync(path);
      writeFileSync(path, name === "gate" ? "go\n" : "echo stale\0");
      expect(await start("echo typed")).toEqual({ kind: "stuck-gate" });
      await settle();
      expect([tab.screen(), tab.terminal.isGateStuck]).toEqual(["$ expr 6 \\* 7\n42\n$", true]);
    });
  });

  test("a gate that goes while the load key is on its way says so", async () => {
    const { home, tab, gate, start } = await open(shell, asOnWindows());
    await freeze(tab.terminal.pid);
    const outcome = start("touch ran");
    await expect.poll(() => tab.terminal.shell.prompt.state.phase, { interval: 5 }).toBe("asking");
    rmSync(gate);
    mkdirSync(gate);
    process.kill(tab.terminal.pid, "SIGCONT");
    expect(await outcome).toEqual({ kind: "stuck-gate" });
    tab.type("\x15expr 6 \\* 7\r");
    await tab.sees(/\n42\n/);
    expect(existsSync(join(home.project, "ran"))).toBe(false);
  });

  test("every path is given to it in its own spelling, and every folder is taken back into the host's", async () => {
    // The whole disk once more under a drive's letter, so that the two spellings differ as they do in Git Bash.
    const drive = join(makeHome().path, "c");
    symlinkSync("/", drive);
    const paths = { toShell: (path: string) => drive + path, fromShell: (path: string) => path.replace(drive, "") };
    const { run, call, home, agentTab } = openDock(shell, { platform: asOnWindows({ posixPaths: () => paths }) });
    home.write("api/web/file", "");
    const cwd = join(home.project, "web");
    expect(await run("cd web; echo $PWD")).toMatchObject({ ...finished(drive + cwd), cwd });
    const { terminal } = await agentTab();
    expect(await run("echo $__tandem_mailbox")).toMatchObject(finished(drive + terminal.mailboxPath));
    const script = {
      bash: "ps -o args= -p $$",
      zsh: "echo $functions_source[__tandem_put_first]",
      fish: "ps -ww -o args= -p $fish_pid",
    };
    expect(await run(`${script[shell]} | cat`)).toMatchObject(finished(expect.stringContaining(`${drive}/`)));
    const started = await call("shell_execute", { command: "echo $PWD", background: true, wait_seconds: 20 });
    expect(started).toMatchObject({ ...finished(drive + cwd), cwd });
  });
});

const openWithBashTabs = (rc?: string) =>
  openDock("bash", { rc, platform: asOnWindows(), settings: { terminal: { shell: "bash" } } });

test("with Windows' choices, a shared bash tab waits for a half-typed line and then runs the command", async () => {
  // Nothing shows there that a key has been read, so the line may be looked at before this has rubbed it out.
  const rc = `PS1='$ '; bind -x '"\\C-t": sleep 0.3; READLINE_LINE='`;
  const { call, card, personTab } = openWithBashTabs(rc);
  const tab = personTab("read-run");
  const input = { terminal: tab.id, command: "echo one; (exit 3)" };
  await tab.free();
  tab.type("draft");
  expect(await call("terminal_run", input)).toMatchObject({ status: "busy", message: matching(/typing/) });
  tab.type("\x14");
  const result = call("terminal_run", input);
  (await card()).answer(true);
  expect(await result).toMatchObject(finished("one", 3));
});

test("with Windows' choices, a password prompt is known by its wording or by its command line", async () => {
  const { call, personTab, dock } = openWithBashTabs();
  const tab = personTab("read-run");
  const cases: [string, RegExp, boolean][] = [
    ["python3 -c 'import getpass; getpass.getpass()'", /\nPassword:$/, true],
    ["echo first; read -rs -p Say", /\nSay$/, true],
    ["read -p 'Your name: '", /\nYour name:$/, false],
  ];
  for (const [line, question, isHidden] of cases) {
    await tab.free();
    tab.type(`${line}\r`);
    await tab.sees(question);
    const { text } = await call("terminal_read", { terminal: tab.id });
    expect(text, line).toEqual(isHidden ? "" : matching(question));
    tab.type("\r");
  }
  expect(dock.state.tabs[0].mayMissHiddenInput).toBe(true);
});

test("with Windows' choices, a card for keys warns of what cannot be seen, and a key of the person's voids it", async () => {
  const { call, card, personTab } = openWithBashTabs();
  const tab = personTab("read-run");
  await tab.free();
  tab.type("echo up; head -1; sh\r");
  await tab.sees(/\nup$/);
  const result = call("terminal_send", { terminal: tab.id, text: "touch ran\n" });
  const asked = await card();
  expect(asked.warning).toMatch(/cannot see what reads it on this system/);
  tab.type("line\r");
  await tab.sees(/\nline\n[$#]$/);
  asked.answer(true);
  expect(await result).toMatchObject({ status: "refused", message: matching(/program changed/) });
  expect(tab.screen()).not.toContain("touch");
});
