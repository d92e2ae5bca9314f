import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { putAtPrompt } from "../../src/access/commands/put-at-prompt.ts";
import { finished, openDock } from "../support/dock.ts";
import { SHELLS } from "../support/home.ts";
import { openPowerShell } from "../support/powershell.ts";

/** In vi's command mode, `#` would enter the line and `v` open an editor. */
const COMMAND = `echo "v#é 日本" '$(x) !! \\q' >> ran.txt`;
const WRITTEN = "v#é 日本 $(x) !! \\q\n";
const VI = { bash: "set -o vi", zsh: "bindkey -v; KEYTIMEOUT=1", fish: "fish_vi_key_bindings" };
/** No bracketed paste, and a printable key that enters the line. */
const TRAPS = {
  bash: `bind 'set enable-bracketed-paste off'; bind '"#": accept-line'`,
  zsh: "unset zle_bracketed_paste; bindkey '#' accept-line",
  fish: "bind '#' execute; bind -e --preset \\e\\[200~",
};

async function open(shell: Parameters<typeof openDock>[0]) {
  const session = openDock(shell);
  const tab = session.personTab("read-run");
  const put = (text = COMMAND) => putAtPrompt(tab.terminal, text);
  const hasRun = () => existsSync(join(session.home.project, "ran.txt"));
  /** The command is on the line and has not run. Enter then runs it, once, as the person's. */
  const expectUnrun = async () => {
    await tab.sees(/>> ran\.txt$/m);
    expect([tab.terminal.activity, tab.terminal.personsLine, hasRun()]).toEqual([
      { kind: "typing" },
      "half-typed",
      false,
    ]);
    tab.type("\r");
    await tab.free();
    expect(session.home.read("api/ran.txt")).toBe(WRITTEN);
    expect(tab.terminal.lastStarted).toMatchObject({ owner: "person", text: COMMAND });
  };
  if (shell !== "dash") await tab.free();
  return { ...session, tab, put, hasRun, expectUnrun };
}

describe.each(SHELLS)("in %s", (shell) => {
  test("a command is left unrun, whatever the keys are bound to, and also in vi's two modes", async () => {
    for (const [setUp, keys] of [[TRAPS[shell]], [VI[shell]], [VI[shell], "\x1b"]]) {
      const { tab, put, expectUnrun } = await open(shell);
      // The trap would go off in a typed line, but only once this one has run.
      await tab.run(setUp);
      if (keys) tab.type(keys);
      await tab.free();
      await put();
      await expectUnrun();
    }
  });

  test("the line is the person's: they type on at its end or clear it, and the agent waits", async () => {
    const { tab, put, call, card, hasRun } = await open(shell);
    await put("echo one");
    await expect(put()).rejects.toThrow("There is already text at the prompt.");
    const refused = await call("terminal_run", { terminal: tab.id, command: "true" });
    expect(refused).toMatchObject({ status: "busy", message: expect.stringMatching(/typing/) });
    tab.type(" two\r");
    await tab.sees(/^one two$/m);
    await tab.free();
    await put();
    await tab.sees(/ran\.txt$/m);
    tab.type("\x15");
    await tab.free();
    const result = call("terminal_run", { terminal: tab.id, command: "echo agent" });
    (await card()).answer(true);
    expect(await result).toMatchObject(finished("agent"));
    expect(hasRun()).toBe(false);
  });

  test("a half-typed line, a running program and a password prompt get nothing", async () => {
    const { tab, put, home } = await open(shell);
    tab.type("echo half");
    await expect(put()).rejects.toThrow("There is already text at the prompt.");
    tab.type("\r");
    await tab.sees(/^half$/m);
    for (const [before, reason] of [
      ["", "The terminal is running cat."],
      ["stty -echo; printf Password:; ", "The terminal is waiting for a password."],
    ]) {
      await tab.free();
      tab.type(`sh -c '${before}exec cat > got.txt'\r`);
      await expect.poll(() => tab.terminal.program.name).toMatch(/^cat/);
      await expect(put()).rejects.toThrow(reason);
      tab.type("mine\r\x04");
      await tab.free();
      expect(home.read("api/got.txt")).toBe("mine\n");
    }
    expect(tab.screen()).not.toContain("ran.txt");
  });

  test("an Enter that is pressed while the command is on its way does not run it", async () => {
    const { tab, put, hasRun } = await open(shell);
    const { prompt } = tab.terminal.shell;
    prompt.once("change", () => {
      expect(prompt.state.phase).toBe("asking");
      tab.type("\r");
    });
    await expect(put()).rejects.toThrow("There is already text at the prompt.");
    await tab.run("echo after");
    await tab.sees(/^after$/m);
    expect([hasRun(), tab.screen().includes("ran.txt")]).toEqual([false, false]);
  });
});

test("a text that would not show all that it does is refused, and the prompt stays empty", async () => {
  const { tab, put } = await open("bash");
  const reasons = {
    "touch a\ntouch b": "more than one line",
    "touch a\r": "more than one line",
    "touch a\x0f": "U+000F",
    "touch\ta": "U+0009",
    "\x1b[201~touch a": "U+001B",
    "touch a\0b": "U+0000",
    "touch \u202ea": "U+202E",
    "touch\u200b a": "U+200B",
    "touch a\u2028b": "U+2028",
    [`touch ${"é".repeat(50_000)}`]: "longer than 100,000 bytes",
  };
  for (const [text, reason] of Object.entries(reasons)) await expect(put(text)).rejects.toThrow(reason);
  expect([tab.screen().trim(), tab.terminal.activity.kind]).toEqual(["$", "idle"]);
});

test("a continuation prompt, a shell without integration and a closed tab get nothing", async () => {
  const { tab, put } = await open("bash");
  tab.type("echo 'open\r");
  await tab.sees(/^>$/m);
  await expect(put()).rejects.toThrow("There is already text at the prompt.");
  await expect((await open("dash")).put()).rejects.toThrow("This shell has no integration");
  await expect(putAtPrompt(undefined, "ls")).rejects.toThrow("That terminal has been closed.");
});

test.each(["bash", "zsh -f"])("an inner %s gets the command only once it has integration", async (inner) => {
  const { tab, put, expectUnrun } = await open("bash");
  tab.type(`PS1='in$ ' ${inner === "bash" ? "bash --norc" : inner}\r`);
  await tab.sees(/^in\$$/m);
  await expect.poll(() => tab.terminal.innerShell).toBeDefined();
  await expect(put()).rejects.toThrow(/The terminal is running/);
  await tab.terminal.integrateInnerShell();
  await tab.free();
  await put();
  await expectUnrun();
});

test("PowerShell leaves it unrun too", async () => {
  const { tab } = openPowerShell();
  await tab.free();
  await putAtPrompt(tab.terminal, "echo (6 * 7)");
  await tab.sees(/echo \(6 \* 7\)$/m);
  expect(tab.terminal.activity.kind).toBe("typing");
  tab.type(" more\r");
  await tab.sees(/^42\nmore$/m);
});
