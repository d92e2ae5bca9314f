import { existsSync, mkdirSync, rmSync, statSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { Command } from "../../src/terminal/command/command.ts";
import { LOAD_KEY } from "../../src/terminal/prompt/keys.ts";
import { Terminal } from "../../src/terminal/terminal.ts";
import { person } from "../support/dock.ts";
import { makeHome, SHELLS, type Shell } from "../support/home.ts";

// Loaded while the platform is still this one, so that a real pty stands where ConPTY would.
createRequire(import.meta.url)("@lydell/node-pty");

async function open(shell: Shell, platform: string) {
  const home = makeHome();
  mkdirSync(home.data);
  const real = process.platform;
  Object.defineProperty(process, "platform", { value: platform });
  let terminal: Terminal;
  try {
    terminal = new Terminal({
      shell: { program: `/bin/${shell}`, cwd: home.project, env: home.env, role: "person" },
      screen: { cols: 80, rows: 24, scrollback: 100, colours: () => ({ foreground: "", background: "", ansi: [] }) },
      runFolder: home.data,
    });
  } finally {
    Object.defineProperty(process, "platform", { value: real });
  }
  onTestFinished(() => terminal.close());
  const tab = person(terminal);
  await tab.free();
  const gate = join(terminal.mailboxPath, "gate");
  expect(statSync(gate).isFIFO()).toBe(platform !== "win32");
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
  describe.each(["win32", "linux"])("with the gate for %s", (platform) => {
    test("a command that is withdrawn at the gate does not run, and the next one does", async () => {
      const { home, start, run, settle } = await open(shell, platform);
      expect(await run("echo one; sh -c 'exit 3'")).toEqual(["one\n", 3]);
      expect(await start("touch refused", () => false)).toEqual({ kind: "withdrawn" });
      await settle();
      expect(existsSync(join(home.project, "refused"))).toBe(false);
      expect(await run("echo 'two ü'")).toEqual(["two ü\n", 0]);
    });

    test("an earlier yes does not answer a load key that comes late", async () => {
      const { home, tab, run, settle } = await open(shell, platform);
      await run("echo ran >>count");
      await tab.free();
      tab.type(LOAD_KEY);
      await settle();
      expect(home.read("api/count")).toBe("ran\n");
    });
  });

  test("a gate that has gone says no", async () => {
    const { home, tab, gate, start } = await open(shell, "win32");
    rmSync(gate);
    mkdirSync(gate);
    expect(await start("touch ran")).not.toBeInstanceOf(Command);
    tab.type("\x15expr 6 \\* 7\r");
    await tab.sees(/\n42\n/);
    expect(existsSync(join(home.project, "ran"))).toBe(false);
  });
});
