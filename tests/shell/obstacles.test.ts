import { describe, expect, test } from "vitest";
import { finished, matching, openDock } from "../support/dock.ts";
import { SHELLS, untilStill } from "../support/home.ts";

const PROMPTLY_MS = 15_000;

describe.each(["bash", "zsh"] as const)("%s", (shell) => {
  test.each(["exec sh", `exec ${shell}`, "sh"])(
    "after %s the agent is told what is in the way, and can leave it",
    async (command) => {
      const { run, call } = openDock(shell);
      const name = command.split(" ").at(-1);
      const started = Date.now();
      expect(await run(command, 80)).toMatchObject({
        status: "running",
        message: matching(new RegExp(`^${name} .*no shell integration`)),
      });
      expect(Date.now() - started).toBeLessThan(PROMPTLY_MS);
      expect(await run("echo no")).toMatchObject({ status: "busy", message: matching(/no shell integration/) });
      expect(await call("terminal_send", { text: "exit", keys: ["Enter"], wait_seconds: 20 })).toMatchObject({
        status: "finished",
      });
      expect(await run("echo back")).toMatchObject(finished("back"));
    },
  );

  test("after the person's exec sh, the tab still works for them and the agent types nothing", async () => {
    const { run, agentTab } = openDock(shell);
    const tab = await agentTab();
    await tab.free();
    tab.type("PS1='sh> ' exec sh\r");
    await tab.sees(/^sh>$/m);
    expect(await run("echo intruder")).toMatchObject({ status: "busy", message: matching(/^sh has taken/) });
    tab.type("echo $((6 * 7))\r");
    await tab.sees(/sh> echo \$\(\(6 \* 7\)\)\n42\nsh>$/);
  });

  test("a start-up file that asks a question is reported, and the person can answer it", async () => {
    const { run, call, agentTab } = openDock(shell, { rc: "printf 'Update now? '; read -r ANSWER" });
    const started = Date.now();
    expect(await run("echo $ANSWER")).toMatchObject({
      status: "busy",
      message: matching(/start-up file is waiting for input/),
    });
    expect(Date.now() - started).toBeLessThan(PROMPTLY_MS);
    expect(await call("terminal_read")).toMatchObject({ text: "Update now?" });
    (await agentTab()).type("later\r");
    expect(await run("echo $ANSWER")).toMatchObject(finished("later"));
  });

  test("Ctrl+C in a slow start-up file leaves the integration in place", async () => {
    const { run, agentTab } = openDock(shell, { rc: "sh -c 'echo slow; exec sleep 600'; sleep 600" });
    const tab = await agentTab();
    await tab.sees(/slow/);
    tab.type("\x03");
    expect(await run("echo alive")).toMatchObject(finished("alive"));
  });

  test("a start-up file that starts tmux is reported, and tmux works for the person", async () => {
    const { run, agentTab } = openDock(shell, {
      rc: "PS1='$ '; [ -n \"$TMUX\" ] || exec tmux -S ~/tmux.socket new sh",
    });
    expect(await run("true")).toMatchObject({ status: "busy", message: matching(/start-up file.*tmux/) });
    const tab = await agentTab();
    tab.type("echo in${TMUX:+side}\r");
    await tab.sees(/inside/);
    tab.type("exit\r");
    await tab.status().toMatchObject({ kind: "exited" });
  });
});

test("a shell without integration is refused, and still works for the person", async () => {
  const { run, agentTab } = openDock("dash");
  expect(await run("echo no")).toMatchObject({ status: "refused", message: matching(/no integration/) });
  const tab = await agentTab();
  tab.type("echo $((2 + 3))\r");
  await tab.sees(/5\n/);
});

test("a shell that does not exist is refused with the setting's name", async () => {
  const { run } = openDock("bash", { settings: { codeExecution: { shell: "/no/such/shell" } } });
  expect(await run("true")).toMatchObject({
    status: "refused",
    message: matching(/\/no\/such\/shell does not exist.*Agent's Shell/),
  });
});

describe.each(SHELLS)("%s", (shell) => {
  test("a half-typed line makes the agent wait, then hear that it is busy, and stays as it was", async () => {
    const { run, dock, agentTab } = openDock(shell);
    const tab = await agentTab();
    await tab.free();
    tab.type("echo mi");
    const result = run("echo agent");
    await expect.poll(() => dock.state.agentShells[0].waitingCommand).toBe("echo agent");
    expect(await result).toMatchObject({ status: "busy", exit_code: null, message: matching(/typing.*may retry/) });
    expect(dock.state.agentShells[0].waitingCommand).toBeNull();
    tab.type("ne\r");
    await tab.sees(/^\$ echo mine\nmine\n\$$/);
  });

  test.each([
    ["Backspace", "ab", "\x7f\x7f"],
    ["Ctrl+W", "word", "\x17"],
    ["Ctrl+C", "ab", "\x03"],
    ["Ctrl+A, Ctrl+K", "ab", "\x01\x0b"],
    ["Ctrl+C at a continuation prompt", "echo 'a\r", "\x03"],
  ])("emptying the line with %s frees the prompt", async (_name, draft, keys) => {
    const { run, agentTab, home } = openDock(shell);
    const tab = await agentTab();
    await tab.free();
    tab.type(draft);
    await tab.sees(draft.endsWith("\r") ? /'a(\n.*>)?$/ : new RegExp(draft));
    await tab.status().toEqual({ kind: "typing" });
    await untilStill(home);
    tab.type(keys);
    expect(await run("echo agent")).toMatchObject(finished("agent"));
  });

  test.each([
    ["a draft behind the cursor", ["   echo x", "\x01"]],
    ["an empty continuation line", ["echo 'a\r", "b", "\x15"]],
    ["a pending Ctrl+V", ["\x16"]],
    ["a history search", ["\x12", "z", "\x7f"]],
    ["a recalled line", ["\x1b[A"]],
  ])("the agent keeps out of %s", async (_name, strokes) => {
    const { run, agentTab } = openDock(shell);
    const tab = await agentTab();
    await tab.run("true");
    for (const keys of strokes) tab.type(keys);
    expect(await run("echo agent")).toMatchObject({ status: "busy" });
    expect(tab.screen()).not.toMatch(/agent|7770/);
  });

  test("while the person's program runs, the agent neither runs nor sends anything", async () => {
    const { run, call, home, agentTab } = openDock(shell);
    const tab = await agentTab();
    await tab.free();
    tab.type("cat >../got\r");
    await tab.status().toEqual({ kind: "running", owner: "person", command: "cat >../got" });
    expect(await run("echo agent")).toMatchObject({
      status: "busy",
      message: matching(/person is running `cat >\.\.\/got`/),
    });
    expect(await call("terminal_send", { keys: ["Ctrl+C"] })).toMatchObject({ status: "refused" });
    const waiting = run("echo agent");
    tab.type("mine\r\x04");
    expect(await waiting).toMatchObject(finished("agent"));
    expect(home.read("got")).toBe("mine\n");
  });

  test("keys that leave the line empty are not typing: Escape in vi mode, a yank of nothing, an arrow", async () => {
    const { run, agentTab } = openDock(shell);
    const tab = await agentTab();
    await tab.free();
    tab.type("\x19");
    tab.type("\x1b[C");
    expect(
      await run(
        { bash: "set -o vi", zsh: "bindkey -v", fish: "fish_vi_key_bindings; functions -e fish_mode_prompt" }[shell],
      ),
    ).toMatchObject(finished(""));
    await tab.free();
    tab.type("\x1b");
    expect(await run("echo agent")).toMatchObject(finished("agent"));
  });

  test("Escape on an empty line is not typing when it changes the prompt's sign for vi's mode", async () => {
    const rc = {
      bash: `PS1='$ '; set -o vi; bind 'set show-mode-in-prompt on'; bind 'set vi-cmd-mode-string [N] '`,
      zsh: "PS1='$ '; bindkey -v; KEYTIMEOUT=1; zle-keymap-select() { PS1='[N] $ '; zle reset-prompt }; zle -N zle-keymap-select",
      fish: "function fish_prompt; echo '$ '; end; fish_vi_key_bindings",
    }[shell];
    const { run, agentTab } = openDock(shell, { rc });
    const tab = await agentTab();
    await tab.free();
    await tab.sees(/\$$/);
    tab.type("\x1b");
    await tab.sees(/\[N\]/);
    // Whether Tandem's own look came before the new sign or after it is chance.
    expect(tab.terminal.shell.prompt.typing.seesDraft()).toBe(false);
    expect(await run("echo agent")).toMatchObject(finished("agent"));
  });

  test("focus reports are not typing", async () => {
    const tab = await openDock(shell).agentTab();
    await tab.free();
    tab.type("\x1b[I");
    expect(tab.terminal.activity).toEqual({ kind: "idle" });
  });
});
