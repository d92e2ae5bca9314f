import { hostname } from "node:os";
import { describe, expect, test } from "vitest";
import { finished, matching, openDock } from "../support/dock.ts";
import { untilStill } from "../support/home.ts";
import { startSshd } from "../support/sshd.ts";

type SshOptions = Parameters<typeof startSshd>[1];

function sharedTab(shell: Parameters<typeof openDock>[0] = "bash") {
  const opened = openDock(shell);
  const tab = opened.personTab("read-run");
  const request = (command: string, wait_seconds = 30) =>
    opened.call("terminal_run", { terminal: tab.id, command, wait_seconds });
  return {
    ...opened,
    tab,
    request,
    info: () => expect.poll(() => opened.dock.state.tabs[0]),
    click: () => tab.terminal.integrateInnerShell(),
    async approved(command: string, waitSeconds?: number) {
      const result = request(command, waitSeconds);
      (await opened.card()).answer(true);
      return result;
    },
  };
}

async function connected(options?: SshOptions) {
  const opened = sharedTab();
  const ssh = await startSshd(opened.home, options);
  await opened.tab.free();
  opened.tab.type(`${ssh.command}\r`);
  await opened.tab.sees(/remote\$$/);
  return { ...opened, ssh };
}

async function followed(options?: SshOptions) {
  const opened = await connected(options);
  await opened.click();
  await opened.tab.free();
  return opened;
}

test("a line begun while a set-up goes unanswered is still the person's when that is given up", async () => {
  const { tab, click, call } = await connected();
  tab.type("python3\r");
  await tab.sees(/>>>$/);
  const clicked = click();
  await tab.status().toEqual({ kind: "starting" });
  tab.type("half");
  await expect(clicked).rejects.toThrow(/No shell answered/);
  expect(await call("terminal_send", { terminal: tab.id, text: "ls\n" })).toMatchObject({
    status: "busy",
    message: matching(/typing/),
  });
});

describe.each(["bash", "zsh"] as const)("%s over ssh", (shell) => {
  test("commands run there, with their output and exit code", async () => {
    const { tab, ssh, approved, request, card, call } = await followed({ shell, rc: "alias local=false" });
    expect(tab.screen()).toMatch(/remote\$ # Tandem's integration is on[^\n]*\nremote\$$/);
    const first = request("echo $HOME; (exit 3)");
    const shown = await card();
    expect(shown).toMatchObject({ host: `${hostname()} via staging`, cwd: ssh.remote.path });
    shown.answer(true);
    expect(await first).toMatchObject(finished(ssh.remote.path, 3));
    expect(await approved("printf '%s\\t%s' 'é! \\x41 100%' \"$GIT_PAGER\"")).toMatchObject(
      finished("é! \\x41 100%\tcat"),
    );
    expect(await approved("cd api")).toMatchObject({ ...finished(""), cwd: ssh.remote.project });
    expect(await approved(`echo ${"x".repeat(6000)} | wc -c`)).toMatchObject(finished("6001"));
    expect(await approved("echo 'open")).toMatchObject({ status: "finished", exit_code: 2 });
    expect(await approved("env | grep -ci __tandem")).toMatchObject(finished("0", 1));
    expect(await call("terminal_list")).toMatchObject({ terminals: [{}, { name: matching(/— api on .*staging$/) }] });
  });

  test.each(["at exit", "at once"])("the set-up stays out of a history file that is written %s", async (when) => {
    const atOnce = shell === "zsh" ? "setopt share_history" : "PROMPT_COMMAND='history -a'";
    const rc = when === "at once" ? atOnce : "";
    const { tab, ssh, approved, info } = await followed({ shell, rc });
    const before = ssh.files();
    await approved("echo kept");
    await tab.run("exit");
    await info().toMatchObject({ host: null, activity: { kind: "idle" } });
    const history = `.${shell}_history`;
    expect(ssh.files()).toEqual([...new Set([...before, history])].sort());
    expect(ssh.remote.read(history).replace(/^: \d+:\d+;/gm, "")).toBe("echo kept\nexit\n");
  });

  test("a silent read is hidden input whatever its prompt", async () => {
    const { tab, call, approved } = await followed({ shell });
    expect(await approved("read -s KEY; echo", 600)).toMatchObject({ status: "hidden_input" });
    tab.type("mine\r");
    await tab.free();
    tab.type("read -rs KEY; echo; echo got it; sleep 100\r");
    await tab.status().toMatchObject({ kind: "running", command: matching(/^read/) });
    const hidden = { status: "hidden_input" };
    expect(await call("terminal_read", { terminal: tab.id })).toMatchObject(hidden);
    expect(await call("terminal_send", { terminal: tab.id, text: "guess\n" })).toMatchObject(hidden);
    tab.type("mine\r");
    await tab.sees(/\ngot it/);
    expect(await call("terminal_read", { terminal: tab.id })).toMatchObject({ status: "ok" });
  });

  test("over a slow connection the person's line is never joined, and frees the prompt when rubbed out", async () => {
    const { tab, request, approved } = await followed({ shell, delayMs: 80 });
    const { channel } = tab.terminal.shell.prompt;
    expect(channel.lagMs).toBeGreaterThan(150);
    // On a busy machine, one round trip can take far longer than the one that was measured.
    channel.lagMs = 1000;
    tab.type("ab");
    expect(await request("echo one")).toMatchObject({ status: "busy", message: matching(/typing/) });
    tab.type("\x7f\x7f");
    await tab.free();
    expect(await approved("echo two")).toMatchObject(finished("two"));
    tab.type("\x1b[A");
    expect(await request("echo three")).toMatchObject({ status: "busy", message: matching(/typing/) });
  });
});

const ZSH_PLUGINS = ["autosuggestions", "syntax-highlighting"].map(
  (name) => `. /usr/share/zsh-${name}/zsh-${name}.zsh`,
);

test.each([
  ["bash", "set -o vi -a -u -C"],
  ["bash", "PROMPT_COMMAND='PS1=\"\\w\\nremote$ \"'; HISTCONTROL=ignoreboth"],
  ["zsh", "bindkey -v; setopt nounset rcquotes ksharrays allexport; RPROMPT=right"],
  ["zsh", ZSH_PLUGINS.join("; ")],
] as const)("a remote %s with `%s` is followed too", async (shell, rc) => {
  const { tab, home, click, approved } = sharedTab();
  const ssh = await startSshd(home, { shell, rc });
  await tab.free();
  tab.type(`${ssh.command}\r`);
  await tab.sees(/\nremote\$/);
  await click();
  expect(await approved("echo one; false")).toMatchObject(finished("one", 1));
  await tab.run("true");
  expect(await approved("env | grep -c '^__tandem_secret'")).toMatchObject(finished("0", 1));
});

test("before the click nothing is typed, and the agent is told to ask for it", async () => {
  const { tab, request, access, info } = await connected();
  await info().toMatchObject({ innerShell: "ssh", host: null });
  const screen = tab.screen();
  const told = { status: "busy", message: matching(/Turn on integration/) };
  expect(await request("id")).toMatchObject(told);
  expect([tab.screen(), access.approvals.all]).toEqual([screen, []]);
});

test("before the click, keys go to a program behind ssh with a card that names the host", async () => {
  const { tab, call, card, click, approved } = await connected();
  const send = async (input: object) => {
    const result = call("terminal_send", { terminal: tab.id, wait_seconds: 600, ...input });
    const shown = await card();
    expect(shown).toMatchObject({ host: "staging", program: matching(/^ssh /), warning: matching(/would run it/) });
    shown.answer(true);
    return result;
  };
  tab.type("sh -c 'echo serving; exec sleep 100'\r");
  await tab.sees(/\nserving/);
  expect(await send({ keys: ["Ctrl+C"] })).toMatchObject({ status: "running", output: matching(/remote\$ ?$/) });
  expect(await send({ text: "echo $((6 * 7))\n" })).toMatchObject({ output: matching(/\n42\n/) });
  tab.type("read -s -p 'Password: '\r");
  await tab.sees(/\nPassword:$/);
  expect(await call("terminal_send", { terminal: tab.id, text: "guess\n" })).toMatchObject({ status: "hidden_input" });
  tab.type("\r");
  await tab.sees(/remote\$$/);
  await click();
  expect(await approved("echo followed")).toMatchObject(finished("followed"));
});

test("keys sent over a slow connection get their answer, not the prompt that stood there before", async () => {
  const { tab, call, card } = await connected({ delayMs: 450 });
  const result = call("terminal_send", { terminal: tab.id, text: "echo $((6 * 7))\n", wait_seconds: 600 });
  (await card()).answer(true);
  expect(await result).toMatchObject({ status: "running", output: matching(/\n42\n/) });
});

test.each([
  ["with", followed],
  ["without", connected],
])("%s integration, nothing is sent once another remote program may have the terminal", async (_, open) => {
  const { tab, ssh, call, card } = await open();
  const refusedAfter = async (change: () => Promise<void>) => {
    const result = call("terminal_send", { terminal: tab.id, text: "yes\n" });
    const shown = await card();
    await change();
    shown.answer(true);
    expect(await result).toMatchObject({ status: "refused", message: matching(/program changed/) });
  };
  tab.type("echo one; head -1; echo two; until [ -e go ]; do sleep 0.02; done; read -p 'Delete all? '\r");
  await tab.sees(/\none/);
  await refusedAfter(async () => {
    tab.type("mine\r");
    await tab.sees(/\ntwo/);
  });
  await refusedAfter(async () => {
    ssh.remote.write("go", "");
    await tab.sees(/\nDelete all\?$/);
  });
  expect(tab.screen()).not.toContain("yes");
});

test("an agent that runs ssh itself hears at once that it needs the click", async () => {
  const { tab, home, approved, click, call } = sharedTab();
  const ssh = await startSshd(home);
  expect(await approved(ssh.command, 600)).toMatchObject({
    status: "running",
    message: matching(/Turn on integration/),
  });
  await Promise.all([click(), click()]);
  expect(await approved("echo $HOME")).toMatchObject(finished(ssh.remote.path));
  await tab.run("exit 4");
  const ended = await call("terminal_wait", { terminal: tab.id });
  expect(ended).toMatchObject({ status: "finished", exit_code: 4, output: matching(/exit 4/) });
  expect(ended.output).not.toContain("__tandem");
});

test("the click types nothing into a half-typed line, an open quote, a password prompt or a program", async () => {
  const { tab, click, ssh } = await connected();
  const refuses = async (keys: string, shown: RegExp, reason: RegExp) => {
    tab.type(keys);
    await tab.sees(shown);
    await expect(click()).rejects.toThrow(reason);
    await untilStill(ssh.remote);
    tab.type("\x03");
    await tab.sees(/remote\$$/);
  };
  await refuses("rm -r ", /rm -r$/, /clear your line/);
  await refuses("echo 'a\r", /\n>$/, /clear your line/);
  await refuses("read -s -p 'Password: '\r", /\nPassword:$/, /password prompt/);
  await refuses("sh -c 'echo reading; exec cat'\r", /\nreading$/, /Wait for that shell's prompt/);
  expect(tab.screen()).not.toContain("stty");
});

test("a shell that cannot have integration says so, and goes on working", async () => {
  const { tab, click, info } = await connected({ shell: "dash" });
  await expect(click()).rejects.toThrow(/bash 5.1 or newer/);
  await info().toMatchObject({ host: null, activity: { kind: "running" } });
  tab.type("echo still $((1 + 1))\r");
  await tab.sees(/still 2/);
});

test("the other side cannot end the ssh command or pass for the local shell", async () => {
  const { tab, approved, info, ssh } = await followed();
  const local = tab.terminal.shells.own.channel.secret;
  const everything = await approved("set; env");
  expect(everything.output).toContain("__tandem_mark");
  expect(tab.terminal.lastFollowed?.output.slice(0, 1e6)).not.toContain(local);
  await approved("__tandem_mark 'greeting;5;;localhost'; __tandem_mark hello; __tandem_mark 'leave;/'");
  await info().toMatchObject({ host: matching(/staging$/) });
  expect(tab.terminal.shells.own.activity).toEqual({ kind: "running", owner: "person", command: ssh.command });
});

test("an unshared tab does not tell where ssh has led", async () => {
  const { tab, dock, call, home, ssh } = await followed();
  dock.tabs.share(tab.id, "none");
  const answers = [await call("terminal_list"), await call("terminal_run", { terminal: tab.id, command: "id" })];
  expect(answers).toMatchObject([{ terminals: [{}, { name: "ssh — api", cwd: home.project }] }, { cwd: home.project }]);
  expect(JSON.stringify(answers)).not.toMatch(new RegExp(`staging|${ssh.remote.path}`));
});

test("a command that loses its connection ends with ssh's status, and stays readable", async () => {
  const { tab, ssh, approved, call } = await followed();
  expect(await approved("echo begun; sleep 100", 0)).toMatchObject({ status: "running" });
  await tab.sees(/\nbegun/);
  ssh.drop();
  await expect.poll(() => tab.terminal.host).toBeNull();
  expect(await call("terminal_wait", { terminal: tab.id })).toMatchObject({
    exit_code: 255,
    message: matching(/connection ended/),
  });
});

test("a remote command is said to wait for input only when it shows a prompt", async () => {
  const { tab, ssh, approved, call } = await followed();
  const working = await approved("until [ -e go ]; do sleep 0.02; done; read -p 'Name? '", 0.2);
  expect(working).toMatchObject({ status: "running", message: matching(/still running\. /) });
  ssh.remote.write("go", "");
  await tab.sees(/\nName\?$/);
  const asking = await call("terminal_wait", { terminal: tab.id, wait_seconds: 0.2 });
  expect(asking).toMatchObject({ message: matching(/waiting for input/) });
});

test("a drop is noticed when the local line goes on to another program", async () => {
  const { tab, home, click, info, request, card } = sharedTab();
  const ssh = await startSshd(home);
  await tab.free();
  tab.type(`${ssh.command}; cat > got\r`);
  await tab.sees(/remote\$$/);
  await click();
  const result = request("echo remote only");
  const shown = await card();
  ssh.drop();
  await info().toMatchObject({ host: null, label: "cat — api" });
  shown.answer(true);
  expect(await result).toMatchObject({ status: "refused", message: matching(/host/) });
  tab.type("\x04");
  await tab.free();
  expect(home.read("api/got")).toBe("");
});

test("a second hop is named with the first, and Ctrl+C reaches a program there", async () => {
  const { tab, ssh, click, info, call, card, approved } = await followed();
  tab.type(`${ssh.command}\r`);
  await info().toMatchObject({ innerShell: "ssh" });
  await tab.sees(/staging\n(.*\n)*remote\$ ssh .*\nremote\$$/);
  await click();
  await info().toMatchObject({ host: matching(/via staging via .*staging$/), activity: { kind: "idle" } });
  await tab.free();
  tab.type("sh -c 'echo serving; exec sleep 100'\r");
  await tab.sees(/\nserving/);
  const sent = call("terminal_send", { terminal: tab.id, keys: ["Ctrl+C"], wait_seconds: 30 });
  const shown = await card();
  expect(shown).toMatchObject({ program: matching(/sleep 100/), host: matching(/staging via/) });
  shown.answer(true);
  expect(await sent).toMatchObject({ status: "finished", exit_code: 130 });
  await tab.run("exit");
  await info().toMatchObject({ host: `${hostname()} via staging` });
  expect(await approved("echo back")).toMatchObject(finished("back"));
});

test.each([
  ["bash", "bash"],
  ["bash", "exec zsh"],
  ["zsh", "bash"],
  ["zsh", "zsh"],
  ["fish", "bash"],
  ["dash", "bash"],
] as const)("from %s, integration follows into `%s`", async (outer, inner) => {
  const { tab, click, info, approved, home } = sharedTab(outer);
  home.write(inner.endsWith("zsh") ? ".zshrc" : ".bashrc", "PS1='$ '; [ -z \"$INNER\" ] || PS1='inner$ '");
  await tab.sees(/[$#]$/);
  tab.type(`export INNER=1\r${inner}\r`);
  await tab.sees(/inner\$$/);
  await info().toMatchObject({ innerShell: inner.replace("exec ", "") });
  await click();
  await info().toMatchObject({ innerShell: null, host: null, activity: { kind: "idle" } });
  await tab.run("only_here=yes");
  expect(await approved("echo $only_here; false")).toMatchObject(finished("yes", 1));
  tab.type("exit\r");
  await expect.poll(() => tab.terminal.shell === tab.terminal.shells.own).toBe(true);
});
