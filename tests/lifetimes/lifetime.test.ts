import { chmodSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { finished, matching, openDock } from "../support/dock.ts";
import { SHELLS } from "../support/home.ts";

const HISTORY = Array.from({ length: 2500 }, (_, index) => `echo ${index}`).join("\n");

describe.each(["bash", "zsh"] as const)("%s", (shell) => {
  test("after the shell dies, the next has its folder and exported variables, and the agent is told", async () => {
    const { run, home } = openDock(shell, { rc: "export FROM_RC=1 GONE=1; cd /" });
    await run("mkdir deep; cd deep; export FROM_RC=2 ODD=$'a\\n\"b\" $c'; unset GONE; PLAIN=1");
    expect(await run("export LATE=3; echo going; exit 9")).toMatchObject({
      ...finished(matching(/^going/), 9),
      message: matching(/ended/),
    });
    expect(await run('echo "$FROM_RC|$ODD|$LATE|${GONE-unset}|${PLAIN-unset}"')).toMatchObject({
      ...finished('2|a\n"b" $c|3|unset|unset'),
      cwd: join(home.project, "deep"),
      message: matching(/new shell.*the same exported variables/),
    });
    expect((await run("true")).message).toBeUndefined();
  });

  test("a killed shell gives its status, and keeps what it exported before", async () => {
    const { run } = openDock(shell);
    await run("export BEFORE=yes");
    expect(await run("echo last words; kill -KILL $$")).toMatchObject(finished("last words", 137));
    expect(await run("echo $BEFORE")).toMatchObject({ ...finished("yes"), message: matching(/last prompt/) });
  });

  test("a shell that dies between calls loses nothing: not its status, its output, its variables or the screen", async () => {
    const { run, call, agentTab } = openDock(shell);
    const tab = await agentTab();
    const { command_id } = await run("set -e; export B=2; cd /usr; read; echo important; sh -c 'exit 7'", 0);
    tab.type("\r");
    await tab.status().toEqual({ kind: "exited", code: 7 });
    expect(await run("echo $B $PWD")).toMatchObject({
      ...finished("2 /usr"),
      message: matching(/same exported.*exit code 7/),
    });
    expect(await call("terminal_read", { command_id })).toMatchObject({ text: "\nimportant\n" });
    await (await agentTab()).sees(/\nimportant\n── new shell ──\n\$ echo/);
  });

  test("the last bytes before an exit are never lost", async () => {
    const { run } = openDock(shell);
    for (let round = 0; round < 15; round++) {
      expect(String((await run("exec seq 4000")).output).split("\n")).toHaveLength(4000);
    }
  });

  test("a folder that has gone is passed over, with a notice", async () => {
    const { run, home } = openDock(shell);
    await run("mkdir brief; cd brief; rmdir ../brief");
    await run("exit");
    expect(await run("pwd")).toMatchObject({ ...finished(home.project), message: matching(/brief no longer exists/) });
  });

  test("set -e stops its own command and no later one", async () => {
    const { run } = openDock(shell);
    expect(await run("set -e\nsh -c 'exit 4'\necho reached")).toMatchObject(finished("", 4));
    await run("LOCAL=here; set -eu");
    expect(await run("false; echo $LOCAL")).toMatchObject(finished("here"));
  });

  test("the agent never meets a pager or git's editor; the person still does", async () => {
    const files = { ".gitconfig": "[core]\npager = less\neditor = vim\n[user]\nname = T\nemail = t@example.org" };
    const { run, agentTab } = openDock(shell, { files, rc: "PS1='$ '; export PAGER=most-mine LESS=R" });
    await run("git init -q; seq 500 >list; git add list; git commit -qm first");
    expect(await run("git show")).toMatchObject(finished(matching(/\+500$/)));
    expect(await run("git commit -q --amend && git rebase -qi --root")).toMatchObject({
      status: "finished",
      exit_code: 0,
    });
    await run("echo x >>list; git commit -qam second");
    expect(
      await run("git -c sequence.editor='sed -i 2s/pick/drop/' rebase -qi --root; git log --format=%s"),
    ).toMatchObject(finished("first"));

    const tab = await agentTab();
    await tab.run('clear; echo "[$PAGER|${GIT_PAGER-unset}|${GIT_EDITOR-unset}]"');
    await tab.sees(/^\[most-mine\|unset\|unset\]$/m);
    tab.type("git show\r");
    await tab.sees(/^commit [\s\S]*\n:$/);
  });

  test("the person's history files are never written", async () => {
    const rc = {
      bash: "PS1='$ '; HISTFILE=~/.bash_history; HISTFILESIZE=5; shopt -s histappend; PROMPT_COMMAND='history -a'",
      zsh: "PS1='$ '; HISTFILE=~/.zsh_history; HISTSIZE=9; SAVEHIST=9; setopt share_history",
    }[shell];
    const { run, home, agentTab } = openDock(shell, {
      rc,
      files: { ".bash_history": HISTORY, ".zsh_history": HISTORY },
    });
    expect(await run(`source ~/.${shell}rc`)).toMatchObject(finished(""));
    await (await agentTab()).run(`source ~/.${shell}rc`);
    await run("echo secret");
    await run(`source ~/.${shell}rc; exit`);
    expect([home.read(".bash_history"), home.read(".zsh_history")]).toEqual([`${HISTORY}\n`, `${HISTORY}\n`]);
  });
});

test.each(SHELLS)("provider keys and the secret of the marks are out of reach in %s", async (shell) => {
  const rc = "export GEMINI_API_KEY=from-rc";
  const { run, home } = openDock(shell, { rc, env: { ANTHROPIC_API_KEY: "from-env" } });
  const parent = shell === "fish" ? "$fish_pid" : "$$";
  expect(await run(`env | grep -c API_KEY; grep -c API_KEY= /proc/${parent}/environ`)).toMatchObject(
    finished("0\n0", 1),
  );
  expect(readdirSync(join(home.data, "run"), { recursive: true }).join()).not.toContain("secret");
});

test.each([
  ["zsh", ".zprofile", "path=(~/tools $path)"],
  ["fish", ".config/fish/config.fish", "status is-interactive; and set -gx PATH ~/tools $PATH"],
])("the agent's shell is bash, with the PATH of a %s login", async (login, file, line) => {
  const { run, home } = openDock("bash", {
    files: { [file]: line, "tools/greet": "#!/bin/sh\necho found" },
    env: { SHELL: `/bin/${login}` },
    settings: { codeExecution: { shell: undefined } },
  });
  chmodSync(join(home.path, "tools/greet"), 0o755);
  expect(await run("greet; echo ${BASH_VERSION:+bash}")).toMatchObject(finished("found\nbash"));
});

test("what npm start adds to the environment stays out of the shells", async () => {
  const env = { npm_lifecycle_event: "start", npm_config_prefix: "/x", PATH: "/x/node_modules/.bin:/usr/bin:/bin" };
  const tab = openDock("bash", { env }).personTab();
  await tab.run('echo "[${npm_config_prefix-none} $PATH]"');
  await tab.sees(/^\[none \/usr\/bin:\/bin\]$/m);
});

test("a new folder gets a new shell, but never at the cost of a running program", async () => {
  const { run, begin, call, home, conversation } = openDock("bash");
  await begin("export KEPT=1; sh -c 'echo serving; exec sleep 600'", "serving");
  conversation.folder = home.path;
  expect(await run("pwd")).toMatchObject({ status: "busy" });
  expect(await call("terminal_send", { keys: ["Ctrl+C"], wait_seconds: 20 })).toMatchObject({ exit_code: 130 });
  expect(await run("pwd; echo $KEPT")).toMatchObject({
    ...finished(`${home.path}\n1`),
    message: matching(/folder.* changed/),
  });
});

test("closing ends the agent's jobs, even those that ignore a hang-up", async () => {
  const { run, dock, home } = openDock("bash");
  await run("nohup sleep 601 >/dev/null 2>&1 & (trap '' HUP; sleep 602) &");
  await expect.poll(() => home.processes().join()).toMatch(/sleep 601.*sleep 602/);
  await dock.close();
  expect(home.processes()).toEqual([]);
  expect(readdirSync(join(home.data, "run"))).toEqual([]);
});
