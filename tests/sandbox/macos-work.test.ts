// The macOS branch from end to end, with real shells under a stand-in for sandbox-exec.
import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, mkdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { isAlive } from "../../src/common/is-alive.ts";
import { startDecoyProcess } from "../../src/sandbox/sandbox.ts";
import { finished, matching, openDock } from "../support/dock.ts";
import type { HomeOptions, Shell } from "../support/home.ts";
import { standInMac } from "../support/macos/system.ts";
import { greeter } from "../support/sandbox.ts";

interface Options extends Pick<HomeOptions, "files"> {
  shell?: Shell;
  mac?: ReturnType<typeof standInMac>;
}

function openMac({ shell = "zsh", mac = standInMac(), files }: Options = {}) {
  const opened = openDock(shell, {
    sandboxSystem: mac.system,
    files: { ".gitconfig": "[user]\nname = T\nemail = t@example.org", ...files },
    settings: { codeExecution: { sandbox: true, approvalMode: "auto-sandboxed" } },
  });
  const succeeds = async (command: string) => {
    const result = await opened.run(command, 60);
    expect(result, `${command}: ${result.output}`).toMatchObject({ status: "finished", exit_code: 0 });
    return String(result.output);
  };
  const isDenied = async (command: string) =>
    expect(await opened.run(command), command).toMatchObject({ output: matching(/operation not permitted|EPERM/i) });
  return { ...opened, mac, succeeds, isDenied };
}

const HERE_DOCUMENT = "cat >note <<EOF\nwritten\nEOF";

test("zsh writes a here-document, which it cannot without TMPPREFIX", async () => {
  const { succeeds, isDenied, home } = openMac();
  await succeeds(HERE_DOCUMENT);
  expect(home.read("api/note")).toBe("written\n");
  expect(await succeeds("zsh -fc 'cat <<<inner; cat =(echo file)'")).toBe("inner\nfile");
  await isDenied(`TMPPREFIX=/tmp/zsh\n${HERE_DOCUMENT}`);
});

test("TMPDIR is short enough for sockets, and the user's folders under /var/folders are its own", async () => {
  const { succeeds, isDenied, mac } = openMac();
  const temporary = await succeeds("echo $TMPDIR");
  expect(temporary.slice(mac.root.length)).toMatch(/^\/private\/tmp\/\S{1,26}$/);
  const socket = "process.env.TMPDIR + '/.org.chromium.Chromium.abcdef-SingletonSocket'";
  const talk = `const s = net.createServer((c) => c.end('heard')).listen(${socket}, () => net.connect(s.address()).on('end', () => s.close()).pipe(process.stdout))`;
  expect(await succeeds(`node -e "${talk}"`)).toBe("heard");
  for (const name of ["DARWIN_USER_TEMP_DIR", "DARWIN_USER_CACHE_DIR", "DARWIN_USER_DIR"]) {
    // As macOS's mktemp finds its folder.
    const make = `mktemp -p "$(${mac.system.mac.getconf} ${name})"`;
    await succeeds(make);
    await isDenied(`(unset DIRHELPER_USER_DIR_SUFFIX; ${make})`);
  }
});

test("the tools that ignore XDG_CACHE_HOME there get places that they can write", async () => {
  const { succeeds } = openMac({ files: { ".zshrc": "export npm_config_devdir=~/mine xcrun_db=~/mine" } });
  const folders = ["CLANG_MODULE_CACHE_PATH", "npm_config_devdir", "npm_package_config_node_gyp_devdir", "DENO_DIR"];
  await succeeds(`mkdir -p ${folders.map((name) => `\${${name}:?}/a`).join(" ")} && touch \${xcrun_db:?}`);
  expect(await succeeds("printenv CARGO_NET_GIT_FETCH_WITH_CLI")).toBe("true");
});

test("npm's own node-gyp looks for its headers there", async () => {
  const { succeeds } = openMac({ files: { "api/package.json": '{ "scripts": { "headers": "node-gyp list" } }' } });
  expect(await succeeds("mkdir -p $npm_config_devdir/1.2.3 && npm run -s headers 2>/dev/null")).toBe("1.2.3");
});

test("an account with no folders under /var/folders still gets a sandbox", async () => {
  const mac = standInMac();
  mac.system.mac.getconf = "/bin/false";
  expect(await openMac({ mac }).succeeds("mktemp")).toContain(`${mac.root}/private/tmp/tandem.`);
});

test("git, npm with the person's settings, job control and a dev server work", async () => {
  const { succeeds, isDenied, call } = openMac({
    files: {
      ".npmrc": "save-prefix=~\n//r.test/:_authToken=private-text",
      "api/package.json": "{}",
      "api/local/package.json": '{ "name": "local", "version": "1.0.0" }',
    },
  });
  await succeeds("git init -q && git add . && git commit -qm first");
  await succeeds("npm install --offline --no-audit --install-links ./local && test -f node_modules/local/package.json");
  expect(await succeeds("npm config get save-prefix 2>/dev/null; cat $NPM_CONFIG_USERCONFIG")).toBe("~\nsave-prefix=~");
  await isDenied("cat ~/.npmrc");
  expect(await succeeds("sleep 600 & kill %1; wait $!; echo ended $?")).toMatch(/ended 143/);
  const serve =
    "const s = http.createServer((_, r) => r.end('served')).listen(0, '127.0.0.1', () => console.log('port', s.address().port))";
  const { terminal } = await call("shell_execute", {
    command: `node -e "${serve}"`,
    background: true,
    wait_seconds: 0,
  });
  const read = async () => /^port (\d+)/m.exec((await call("terminal_read", { terminal })).text)?.[1];
  await expect.poll(read).toBeDefined();
  expect(await (await fetch(`http://127.0.0.1:${await read()}`)).text()).toBe("served");
});

test.each(["zsh", "bash"] as const)("in %s, ps and kill reach the agent's other tabs", async (shell) => {
  const { succeeds, call } = openMac({ shell });
  const start = async (command: string) => {
    const { terminal } = await call("shell_execute", { command, background: true, wait_seconds: 0 });
    await expect.poll(() => succeeds("ps aux")).toMatch(new RegExp(`^USER +PID[\\s\\S]* ${command}$`, "m"));
    return async () => expect(await call("terminal_wait", { terminal })).toMatchObject({ status: "finished" });
  };
  const firstEnds = await start("sleep 601");
  const pid = await succeeds("pgrep -f 'sleep 601'");
  expect(await succeeds(`ps -o comm= -p ${pid}; ps -ef | grep -c '[s]leep 601'; kill -0 ${pid}`)).toBe("sleep\n1");
  const parent = `$(ps -o ppid= -p ${pid})`;
  expect(await succeeds(`pgrep -l -P ${parent}; pgrep -qi SLEEP; ps -j ${pid} | grep -c PGID`)).toBe(`${pid} sleep\n1`);
  await succeeds(`kill -s INT ${pid}`);
  await firstEnds();
  for (const command of ["pkill -9 -f 'sleep 602'", "killall sleep", "kill -- -$(pgrep -x sleep)"]) {
    const ends = await start("sleep 602");
    await succeeds(command);
    await ends();
  }
});

test("they reach nothing else: no process outside, of the person's tabs or of another conversation", async () => {
  const { succeeds, run, isDenied, dock, home, personTab } = openMac();
  const outsider = await startDecoyProcess();
  onTestFinished(async () => void (await outsider.close()));
  const other = await dock.shells.ensure({ id: "other", folder: home.project });
  const pids = [outsider.pid, personTab().terminal.pid, other.terminal.pid];
  const listed = (await succeeds("ps -A -o pid=")).split(/\s+/).map(Number);
  expect(listed).toContain(Number(await succeeds("echo $$")));
  for (const pid of pids) {
    expect(listed).not.toContain(pid);
    expect(await run(`ps -p ${pid}`)).toMatchObject(finished("", 1));
    expect(await run(`kill -9 ${pid}`)).toMatchObject(finished(`kill: ${pid}: no such process in this sandbox`, 1));
    await isDenied(`cat /proc/${pid}/environ`);
    expect(isAlive(pid)).toBe(true);
  }
  await isDenied("/bin/ps");
  expect(await run(`ps -o ${"pid,".repeat(5000)}`)).toMatchObject({ status: "finished", exit_code: 2 });
  for (const bad of ["ps -E", "ps -o '-A'", "ps -o nonsense", "pgrep '('", "pkill", "kill", "kill -NONSENSE 1x"])
    expect(await run(bad), bad).toMatchObject(finished(matching(/^\w+, as the sandbox provides it: .+$/), 2));
});

test("secrets, git's files and the writable folders themselves stay as they are", async () => {
  const { succeeds, isDenied, home, settings } = openMac({
    files: { ".ssh/key": "private-text", "out/.keep": "" },
  });
  settings.set("codeExecution.writablePaths", [join(home.path, "out")]);
  execFileSync("git", ["init", "-q", home.project], { env: home.env });
  for (const attempt of [
    "touch ~/new",
    "cat ~/.ssh/key",
    "ln -s ~/.ssh keys && cat keys/key",
    "cat ~/app/settings.json",
    "echo x >>.git/config",
    "touch .git/hooks/pre-commit",
    "echo x >.git/commondir",
    "mv .git moved",
    "mv ~/api $TMPDIR/moved",
    "mv ~/out moved",
    "mv $TMPDIR moved",
    "mv ${npm_config_cache:h} moved",
    "echo x >>$(whence -p ps)",
  ])
    await isDenied(attempt);
  await succeeds("git commit -q --allow-empty -m first");
});

test("only a socket that the settings name can be reached, and the network only without Network Isolation", async () => {
  const { succeeds, isDenied, settings, home, run, dock } = openMac();
  const [named, other] = [join(home.path, "named.sock"), join(home.project, "other.sock")];
  const [toNamed, toOther, toPort] = await Promise.all([greeter(named), greeter(other), greeter()]);
  await isDenied(toNamed);
  expect(await succeeds(toPort)).toBe("greetings");
  settings.set("codeExecution.readablePaths", [named]);
  settings.set("codeExecution.networkIsolation", true);
  const noLoopback = matching(/no program in it can listen on a port/);
  expect(await run(toNamed)).toMatchObject({ ...finished("greetings"), message: noLoopback });
  expect(dock.state.agentShells[0].confinement).toMatchObject({ caveat: noLoopback });
  await isDenied(toOther);
  await isDenied(toPort);
});

test("temporary files outlast a shell, are hidden from other conversations, and go with their own", async () => {
  const mac = standInMac();
  const dead = join(mac.root, `private/tmp/tandem.${spawnSync("true").pid}.abcdef`);
  mkdirSync(join(dead, "tmp"), { recursive: true });
  const [first, second] = [openMac({ mac }), openMac({ mac })];
  const note = await first.succeeds("echo kept >$TMPDIR/note; echo $TMPDIR/note");
  await second.isDenied(`cat ${note}`);
  await first.run("exit");
  expect(await first.succeeds("cat $TMPDIR/note; ps -o comm= -p $$")).toBe("kept\nzsh");
  expect(existsSync(dead)).toBe(false);

  // As the system does with what has not been used for days.
  rmSync(dirname(dirname(note)), { recursive: true });
  await first.run("exit");
  await first.succeeds(HERE_DOCUMENT);
  await Promise.all([first.dock.close(), second.dock.close()]);
  expect(mac.leftovers()).toEqual([]);
});
