import { describe, expect, test } from "vitest";
import { finished, matching, openDock } from "../support/dock.ts";
import { startSshd } from "../support/sshd.ts";

describe("bash's own line as it exits", () => {
  test.each([
    ["echo bye; exit 3", "bye", 3],
    ["printf partial; exit 4", "partial", 4],
    ["echo exit; exit", "exit", 0],
    ["(exit 5); exit", "", 5],
    ["die() { echo failed >&2; exit 6; }; die", "failed", 6],
    ["trap 'echo exit; echo $?' EXIT; exit 7", "exit\n0", 7],
    ["echo one\nexit 8\necho two", "one", 8],
    ["echo 'echo exit; exit 9' >f; trap 'echo exit' EXIT; . ./f", "exit\nexit", 9],
    ["echo exit; exec false", "exit", 1],
    ["set -e; echo exit; false", "exit", 1],
    ["(echo exit; exit 2); echo exit", "exit\nexit", 0],
    ["PS4='+ '; set -x; exit 3", "+ exit 3", 3],
    ["set -v\nexit 3", "", 3],
  ])("is left out of %j, and nothing else is", async (command, output, code) => {
    expect(await openDock("bash").run(command)).toMatchObject(finished(output, code));
  });

  test("in the person's tab too, which keeps no trace and their own function", async () => {
    const { call, personTab, card } = openDock("bash");
    const tab = personTab("read-run");
    const run = async (command: string) => {
      await tab.free();
      const result = call("terminal_run", { terminal: tab.id, command });
      (await card()).answer(true);
      return result;
    };
    await run("true");
    await tab.run("type -t exit; exit() { echo staying; }");
    await tab.sees(/\nbuiltin\n/);
    expect(await run("exit")).toMatchObject(finished("staying"));
    expect(await run("exit; unset -f exit")).toMatchObject(finished("staying"));
    expect(await run("echo bye; exit 3")).toMatchObject(finished("bye", 3));
  });

  test("a shell with stopped jobs still leaves at the second try", async () => {
    const { run } = openDock("bash");
    await run("sh -c 'kill -STOP $$'");
    expect(await run("exit")).toMatchObject({ output: "There are stopped jobs." });
    expect(await run("exit")).toMatchObject({ message: matching(/shell itself ended/) });
  });
});

test("text that looks like one of Tandem's hooks stays", async () => {
  const { run } = openDock("bash");
  const line = '{ __tandem_end "$_" && : "$_"; } 2>/dev/null';
  expect(await run(`echo '${line}'`)).toMatchObject(finished(line));
  expect(await run("trap 'echo a' USR1; trap -p; echo end")).toMatchObject(
    finished(matching(/SIGUSR1\ntrap -- '\{ __tandem_after_source .*' RETURN\nend$/)),
  );
  await run("echo 'printf inside' >f; set -v");
  expect(await run(`echo '${line}'`)).toMatchObject(finished(line));
  expect(await run(". ./f; printf ' after'")).toMatchObject(finished("printf inside\ninside after"));
});

describe.each(["bash", "zsh", "fish"] as const)("%s", (shell) => {
  test("an alias is known from the next line on", async () => {
    const { run, home } = openDock(shell);
    expect(await run("alias hi='echo hello'\nhi")).toMatchObject(finished("hello"));
    home.write("api/more", "alias bye='echo \"so long\"'");
    expect(await run("source ./more\nbye 'a&b' # it's the end\nfalse")).toMatchObject(finished("so long a&b", 1));
  });

  test("spaces before a final carriage return stay", async () => {
    expect(await openDock(shell).run("printf '50%%  \\r'")).toMatchObject(finished("50%  "));
  });

  test("the person's command that the agent answered keeps its last sign, and gains none", async () => {
    const { call, personTab, card } = openDock(shell);
    const tab = personTab("read-run");
    for (const ending of ["", "  \\r"]) {
      await tab.free();
      tab.type(`sh -c 'echo ready; read a; printf "at 50%%${ending}"'\r`);
      await tab.sees(/\nready$/);
      const sent = call("terminal_send", { terminal: tab.id, text: "\n", wait_seconds: 20 });
      (await card()).answer(true);
      expect(await sent).toMatchObject(finished(ending ? "\nat 50%  " : "\nat 50%"));
    }
  });
});

describe.each(["bash", "zsh"] as const)("%s, after a line that sets an alias", (shell) => {
  test("the rest arrives as written, and what it sets lasts", async () => {
    const { run } = openDock(shell);
    const command = "alias a=echo\ntypeset KEPT='x\\n!y'\ncat <<'END'\n$1 '' \\\\ &\nEND\nunalias a\na 2>/dev/null";
    expect(await run(command)).toMatchObject(finished("$1 '' \\\\ &", 127));
    expect(await run('printf %s "$KEPT"')).toMatchObject(finished("x\\n!y"));
  });

  test("Ctrl+C stops all the lines", async () => {
    const { run, begin, call } = openDock(shell);
    await begin("alias a=echo\nsh -c 'echo up; exec sleep 600'\ntouch ran", "^up");
    expect(await call("terminal_send", { keys: ["Ctrl+C"], wait_seconds: 20 })).toMatchObject({ exit_code: 130 });
    expect(await run("ls")).toMatchObject(finished(""));
  });

  test.each(["echo 'open", "cat <<END\nnever ends", "if true; then", "echo a \\", "echo a &&", "fi"])(
    "none of it runs before %j",
    async (rest) => {
      const { run } = openDock(shell);
      expect(await run(`alias a=echo; touch ran\n${rest}`)).toMatchObject({ status: "finished", exit_code: 2 });
      expect(await run("ls")).toMatchObject(finished(""));
    },
  );
});

describe.each(["bash", "zsh"] as const)("in %s, a missing variable stops the later lines", (shell) => {
  test.each([
    'source /dev/null\n: "${GONE:?}"',
    'source /dev/null\nset -eu\n: "$GONE"',
    "source /dev/null\nset -o nounset\necho $GONE",
    "find . -name none\ncheck",
  ])("after %j", async (start) => {
    const { run } = openDock(shell);
    await run('check() { : "${GONE:?}"; }');
    expect((await run(`${start}\ntouch ran`)).exit_code).not.toBe(0);
    expect(await run("ls")).toMatchObject(finished(""));
  });
});

test.each(["''", "'<cut>'"])("zsh's sign stays out of a command that sets it to %s", async (sign) => {
  const { run } = openDock("zsh");
  expect(await run(`PROMPT_EOL_MARK=${sign}; printf 'partial  '`)).toMatchObject(finished("partial  "));
  expect(await run(`PROMPT_EOL_MARK=${sign}; echo 'whole '`)).toMatchObject(finished("whole "));
});

test("a zsh inside zsh does not inherit the mark in the sign", async () => {
  const { run } = openDock("zsh", { rc: "PROMPT='$ '; export PROMPT_EOL_MARK=+" });
  expect(await run("env | grep -c 7770.*pause")).toMatchObject(finished("0", 1));
});

test.each([
  ["bash", "C"],
  ["bash", "de"],
  ["zsh", "C"],
] as const)("%s over ssh, speaking %s, adds nothing to a result or a copy", async (shell, language) => {
  const { home, personTab, call, card } = openDock("bash");
  const ssh = await startSshd(home, { shell, rc: `export LANG=C.UTF-8 LANGUAGE=${language}` });
  const tab = personTab("read-run");
  await tab.free();
  tab.type(`${ssh.command} 2>/dev/null\r`);
  await tab.sees(/remote\$$/);
  const { terminal } = tab;
  await terminal.integrateInnerShell();
  await tab.run("printf 'a\\tb'");
  expect(terminal.printedOutput(terminal.bars.at(-1)?.commandId ?? "")?.text).toBe("a\tb");
  const result = call("terminal_run", { terminal: tab.id, command: "echo bye; exit 3" });
  (await card()).answer(true);
  expect(await result).toMatchObject(finished("bye", 3));
});
