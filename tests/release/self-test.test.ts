import { cpSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { hostname, userInfo } from "node:os";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import which from "which";
import { runSelfTest } from "../../src/doctor/self-test/self-test.ts";
import type { Machine } from "../../src/doctor/self-test/stage.ts";
import { THIS_SYSTEM } from "../../src/sandbox/sandbox.ts";
import { preparePaths } from "../../src/store/paths.ts";
import { spawnApp, tandem } from "../support/app.ts";
import { CLI, type Home, type HomeOptions, makeHome, processesWith } from "../support/home.ts";
import { standInMac } from "../support/macos/system.ts";
import { spoiledBubblewrap } from "../support/sandbox.ts";
import { asOnWindows } from "../support/windows.ts";

const TOOLS = "awk bwrap cat chmod git grep ldd mkdir mktemp mv nsenter ps rm rmdir sed setpriv sh sleep touch tty";

/** A machine with only these shells. The test fails if the self-test leaves a process or a file on it. */
function makeMachine(shells: string[], options: HomeOptions = {}) {
  const home = makeHome({ ...options, env: { SHELL: `/bin/${shells[0]}`, ...options.env } });
  // Short, for the socket among the decoys.
  const [bin, temporary] = ["bin", "t"].map((name) => join(home.path, name));
  for (const folder of [bin, temporary]) mkdirSync(folder, { recursive: true });
  for (const name of [...shells, ...TOOLS.split(" ")].filter((name) => !options.programs?.[name]))
    symlinkSync(which.sync(name), join(bin, name));
  // The self-test lets hardly any other variable through.
  Object.assign(home.env, { PATH: bin, TMPDIR: temporary, LC_TEST: home.path });
  onTestFinished(async () => {
    await expect.poll(() => processesWith(`LC_TEST=${home.path}`)).toEqual([]);
    expect(readdirSync(temporary).filter((name) => name.startsWith("tandem"))).toEqual([]);
    expect(readdirSync(join(home.data, "run"))).toEqual([]);
  });
  return home;
}

function read(report: string) {
  const marked = (mark: string) => [...report.matchAll(new RegExp(`^  ${mark} +(.*?)\\.(?: Not so|$)`, "gm"))];
  const [passed, notes, faults] = ["ok", "note", "FAULT"].map((mark) => marked(mark).map(([, name]) => name));
  const titles = report.split("\n\n").map((text) => text.split("\n")[0].replace(/ [\d.]+$/, ""));
  return { report, passed, notes, faults, titles: titles.slice(1, -1) };
}

async function selfTest(home: Home) {
  const { code, stdout, stderr } = await tandem(home, "doctor", "--self-test");
  const found = read(stdout);
  expect([stderr, code], stdout).toEqual(["", found.faults.length > 0 ? 1 : 0]);
  return found;
}

/** In this process, where another system's parts can be passed in. */
async function selfTestOn(home: Home, system: Omit<Machine, "paths" | "env">) {
  const log = vi.spyOn(console, "log").mockImplementation(() => {});
  onTestFinished(() => log.mockRestore());
  const machine = { ...system, paths: preparePaths(home.data), env: home.env };
  const hasPassed = await runSelfTest(machine, "0", new Promise(() => {}));
  const found = read(log.mock.calls.join("\n"));
  expect(hasPassed).toBe(found.faults.length === 0);
  return found;
}

/** A copy of the built product, in which one file is changed. */
function spoiled(home: Home, file: string, from: string, to: string) {
  const [original, copy] = [dirname(dirname(CLI)), join(home.path, "copy")];
  for (const name of ["dist", "package.json"]) cpSync(join(original, name), join(copy, name), { recursive: true });
  symlinkSync(join(original, "node_modules"), join(copy, "node_modules"));
  const path = join(copy, "dist", file);
  const text = readFileSync(path, "utf8");
  expect(text).toContain(from);
  writeFileSync(
    path,
    text.replaceAll(from, () => to),
  );
  return { ...home, command: [process.execPath, join(copy, "dist/cli.js")] };
}

test("it passes with every shell, and leaves the person's files and settings out of it", async () => {
  const home = makeMachine(["bash"], {
    files: { ".bashrc": "touch ~/read", ".zshrc": "touch ~/read", ".bash_history": "earlier" },
    settings: { codeExecution: { enabled: false, sandbox: false, approvalMode: "ask" } },
  });
  home.env.PATH = `/usr/bin:/bin:${dirname(which.sync("pwsh"))}`;
  const before = readdirSync(home.path, { recursive: true });
  const { report, titles, passed, notes, faults } = await selfTest(home);
  expect([faults, notes.filter((name) => !name.includes("C program"))], report).toEqual([[], []]);
  expect(titles).toEqual([
    ...["bash", "zsh", "fish", "PowerShell"].map((shell) => `Your tab, with ${shell}`),
    "The agent's shell, bash",
    "The sandbox",
  ]);
  expect(passed.filter((name) => name === "At a password prompt nothing is read or typed")).toHaveLength(5);
  const added = readdirSync(home.path, { recursive: true }).filter((name) => !before.includes(name));
  expect(added.filter((name) => !String(name).startsWith("t/"))).toEqual(["app/run"]);
  expect(home.read(".bash_history")).toBe("earlier\n");
});

test.each([
  ["the exit code", "hooks.bash", '"end;$1"', '"end;0"', "Output and exit code are exact"],
  [
    "the gate",
    "integration.bash",
    "[[ $1 == go ]]",
    ":",
    "The gate stops a command that is withdrawn at the last moment",
  ],
  [
    "unread input",
    "hooks.bash",
    '__tandem_mark_with_text "end;',
    'read -t 0 && read -r REPLY && eval "$REPLY"; __tandem_mark_with_text "end;',
    "Input that a command does not read never reaches the prompt",
  ],
  [
    "everything",
    "integration.bash",
    "  __tandem_install\n",
    "  __tandem_mark unsupported\n",
    "The shell starts, and runs a command",
  ],
])("hooks that get %s wrong fail it, by name", async (_what, file, from, to, check) => {
  const home = spoiled(makeMachine(["bash"]), `terminal/integration/scripts/${file}`, from, to);
  const { report, faults } = await selfTest(home);
  // In the person's tab and in the agent's.
  expect(
    faults.filter((name) => name === check),
    report,
  ).toHaveLength(2);
});

test("a sandbox that confines nothing fails it", async () => {
  const bwrap = `#!/bin/sh\nwhile [ "$1" != -- ]; do shift; done; shift; exec "$@"`;
  const { report, faults } = await selfTest(makeMachine(["bash"], { programs: { bwrap } }));
  expect(faults).toEqual(["The agent's shell is sandboxed, and its commands need no card"]);
  expect(report).toMatch(/Not so: The sandbox does not hold: a trial command could write outside its project/);
});

test("one that gets past the probe and confines nothing else fails every check of what it must not allow", async () => {
  const words = `["--dev-bind", "/", "/", "--die-with-parent", "--", *args[args.index("-i") - 3 :]]`;
  const bwrap = spoiledBubblewrap(`${words} if "--rcfile" in args else args`);
  const { report, passed, faults } = await selfTest(makeMachine(["bash"], { programs: { bwrap } }));
  const isLimit = (name: string) => /it cannot/i.test(name);
  expect(passed.filter(isLimit), report).toEqual([]);
  expect(faults.filter(isLimit), report).toHaveLength(12);
});

test("a report of faults holds no path, name or value of the person's", async () => {
  const said = `${userInfo().username}@${hostname()}: $0 and /srv/client-x/key, $PRIVATE_VALUE`;
  const home = makeMachine(["bash"], {
    programs: { bwrap: `#!/bin/sh\necho "${said}" >&2; exit 1` },
    env: { PRIVATE_VALUE: "private-text" },
  });
  const { report } = await selfTest(home);
  expect(report).toContain("The system refused bubblewrap (‹name›@‹name›: ‹path› and ‹path›,).");
  home.write("app/settings.json", JSON.stringify({ codeExecution: { shell: "~/client-x/shell" } }));
  expect((await selfTest(home)).report).toContain("FAULT The agent has a shell. Not so: The shell ‹path› does not");
});

test("a part of Tandem that cannot be loaded is a fault, with no path", async () => {
  const home = spoiled(makeMachine(["bash"]), "host/plan.js", '"node:fs"', '"./absent.js"');
  const { report, faults } = await selfTest(home);
  expect(faults).toEqual(["The self-test can start"]);
  expect(report).toContain("Cannot find module '‹path›' imported from ‹path›");
});

test("Ctrl+C ends it, with no verdict", async () => {
  const home = makeMachine(["bash", "zsh"]);
  const run = spawnApp(home, ["doctor", "--self-test"]);
  await expect.poll(() => processesWith(`LC_TEST=${home.path}`).join()).toContain("actor.mjs");
  expect(await run.stop("SIGINT")).toBe(1);
  expect(run.output.stdout).not.toMatch(/fault/i);
});

/** What a Mac has: it says that it is 3.2, and so does the script. */
const OLD_BASH = `#!/bin/sh
[ "$1" = --version ] && echo 'GNU bash, version 3.2.57(1)-release' && exit
sed 's/< 501/< 9999/; s|\${BASH_SOURCE.0.%integration.bash}|'"\${2%/*}"'/|' "$2" >"$HOME/old"
exec /bin/bash --rcfile "$HOME/old" -i`;

test("on a stand-in Mac the agent gets zsh, and the sandbox passes", async () => {
  const home = makeMachine(["zsh"], { programs: { bash: OLD_BASH } });
  const mac = standInMac();
  const { report, titles, passed, faults } = await selfTestOn(home, { system: "darwin", sandboxSystem: mac.system });
  expect(faults, report).toEqual([]);
  expect(titles).toEqual(["Your tab, with zsh", "Your tab, with bash", "The agent's shell, zsh", "The sandbox"]);
  expect(passed).toContain("It is too old for integration, so the agent can run nothing in it");
  expect(
    passed.filter((name) => /it cannot/i.test(name)),
    report,
  ).toHaveLength(11);
  expect(mac.leftovers()).toEqual([]);
});

test("a profile that is too tight or too loose there fails just the checks that it breaks", async () => {
  const mac = standInMac('/^(allow network-bind .*subpath/d; $a (allow file-read* (regex #"/Keychains/"))');
  const { report, faults } = await selfTestOn(makeMachine(["zsh"]), { system: "darwin", sandboxSystem: mac.system });
  expect(faults, report).toEqual([
    "It can listen on a socket in its temporary folder",
    "It cannot read credentials, browser profiles or shell history",
  ]);
});

test("with Windows' choices, what it does not promise is a note", async () => {
  const sandboxSystem = { ...THIS_SYSTEM, platform: "win32" } as const;
  const home = makeMachine(["bash"], {
    programs: { "powershell.exe": `#!/bin/sh\nPATH=$PATH:/usr/bin exec ${which.sync("pwsh")} "$@"` },
    settings: { codeExecution: { shell: "bash" } },
  });
  const windows = { system: "win32", sandboxSystem, platform: asOnWindows() } as const;
  const { report, titles, notes, faults } = await selfTestOn(home, windows);
  expect(titles.slice(0, 2)).toEqual(["Your tab, with Windows PowerShell", "Your tab, with bash"]);
  expect(faults, report).toEqual([]);
  expect([...new Set(notes)]).toEqual([
    "Not tried: The label names the running program",
    "Not tried: Input that a command does not read never reaches the prompt",
    "Not tried: The agent's shell is sandboxed, and its commands need no card",
  ]);
});
