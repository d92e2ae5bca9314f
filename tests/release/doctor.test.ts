import { chmodSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import Database from "libsql";
import { expect, test } from "vitest";
import { spawnApp, startApp, tandem } from "../support/app.ts";
import { type Home, type HomeOptions, makeHome } from "../support/home.ts";
import { startModelServer } from "../support/models/server.ts";

/** Runs the doctor, and splits its report by section. Every fault and note must come with a remedy. */
async function doctor(home: Home) {
  const { code, stdout, stderr } = await tandem(home, "doctor");
  expect(stderr).toBe("");
  expect(stdout).not.toMatch(/^ {2}(FAULT|note) .*\n(?! +→ \S)/m);
  expect(code, stdout).toBe(stdout.includes("FAULT") ? 1 : 0);
  const sections = stdout.split("\n\n").map((text) => [text.split(/\s/)[0], text]);
  return { code, stdout, ...Object.fromEntries(sections) };
}

function homeWithPrograms(programs: Record<string, string>, options: HomeOptions = {}) {
  const home = makeHome(options);
  for (const [name, script] of Object.entries(programs)) {
    home.write(`bin/${name}`, `#!/bin/sh\n${script}\n`);
    chmodSync(join(home.path, "bin", name), 0o755);
  }
  home.env.PATH = `${join(home.path, "bin")}:${home.env.PATH}`;
  return home;
}

test.each(["bash", "zsh", "fish"])("a sound system with %s has no fault, and is left as it was", async (shell) => {
  const home = makeHome({ env: { SHELL: `/bin/${shell}` }, files: { ".bash_history": "earlier" } });
  home.env.TMPDIR = join(home.path, "tmp");
  mkdirSync(home.env.TMPDIR);
  const report = await doctor(home);
  expect(report.code, report.stdout).toBe(0);
  expect(report.Window).toMatch(/note {2}There is no display[\s\S]*ok +The window is \S+ \(Chromium \d+/);
  expect(report.Shells).toMatch(new RegExp(`ok +Your shell, /bin/${shell},.*\n +ok +The agent's shell, \\S+bash,`));
  expect(report.Sandbox).toMatch(/ok +A command could write its project folder, but not/);
  expect(report.Checkpoints).toMatch(/ok +\S+git can store a checkpoint/);
  expect(report.Providers).toMatch(/^Providers\n +note +No model is connected.*\n.*$/);
  expect(readdirSync(home.data, { recursive: true })).toEqual(["run"]);
  // fish makes a folder of its own there, named for the user.
  expect(readdirSync(home.env.TMPDIR).filter((name) => /^(?!fish\.).*tandem/.test(name))).toEqual([]);
  expect(home.read(".bash_history")).toBe("earlier\n");
});

test.each([
  ["exits", "echo 'no such plugin'; exit 1", /ends as soon as it starts.*\n +→ Look for an "exit"/],
  ["asks a question", "read -p 'Update now? '", /does not reach its prompt.*"Update now\?"/],
])("a start-up file that %s is found by starting the shell", async (_, rc, finding) => {
  const { Shells } = await doctor(makeHome({ files: { ".bashrc": rc, ".profile": "" } }));
  expect(Shells).toMatch(/FAULT Your shell[\s\S]*FAULT The agent's shell/);
  expect(Shells).toMatch(finding);
});

test("what is merely absent or turned off is a note", async () => {
  const settings = { terminal: { shell: "dash" }, codeExecution: { sandbox: false, enabled: false } };
  const report = await doctor(makeHome({ settings }));
  expect(report.code).toBe(0);
  expect(report.Shells).toMatch(/note +Your shell, \S+dash, has no integration[\s\S]*note +Code execution is off/);
  expect(report.Sandbox).toMatch(/note .*turned off/);
});

test("a missing git is a note, and one that does not work a fault", async () => {
  const options = {
    settings: { codeExecution: { sandbox: false } },
    files: { ".bashrc": "PATH=~/bin", ".profile": "PATH=~/bin" },
  };
  const broken = homeWithPrograms({ git: "echo 'no developer tools' >&2; exit 1" }, options);
  expect((await doctor(broken)).Checkpoints).toMatch(/FAULT \S+git cannot store a checkpoint .*no developer tools/);
  const home = makeHome(options);
  home.env.PATH = join(home.path, "bin");
  mkdirSync(home.env.PATH);
  for (const name of readdirSync("/usr/bin").filter((one) => one !== "git"))
    symlinkSync(join("/usr/bin", name), join(home.env.PATH, name));
  expect((await doctor(home)).Checkpoints).toMatch(/note +git is not installed.*cannot be undone/);
});

test("one run names every fault", async () => {
  const refuse = (why: string) => `echo '${why}' >&2; exit 1`;
  const home = homeWithPrograms(
    { bwrap: refuse("No permissions to create new namespace"), "google-chrome": refuse("libnss3.so is missing") },
    { settings: { terminal: { shell: "/bin/absent", fontSize: "large" } }, env: { TANDEM_MODEL: "nobody" } },
  );
  home.write("app/tandem.db", "Not a database. ".repeat(100));
  const report = await doctor(home);
  expect(report.Settings).toMatch(/FAULT .*terminal\.fontSize must be.*\n +→ Edit \S+settings\.json/);
  expect(report.Database).toMatch(/FAULT .*not a database.*\n +→ .*Move the database away together with its -wal file/);
  expect(report.Window).toMatch(/FAULT \S+google-chrome does not run: libnss3/);
  expect(report.Shells).toMatch(/FAULT The shell \/bin\/absent does not exist.*\n.*terminal\.shell.*\n +ok +The agent/);
  expect(report.Sandbox).toMatch(/FAULT .*not sandboxed.*\n +→ .*No permissions.*user namespaces/);
  expect(report.Providers).toMatch(/FAULT TANDEM_MODEL must be provider\/model/);
  expect(report.stdout).toMatch(/\n6 faults\.$/);
});

test("a sandbox that starts but confines nothing is a fault", async () => {
  const runUnconfined = 'while [ "$1" != -- ]; do shift; done; shift; exec "$@"';
  const { Sandbox } = await doctor(homeWithPrograms({ bwrap: runUnconfined }));
  expect(Sandbox).toMatch(/FAULT .*not sandboxed.*\n +→ The sandbox does not hold: .* write outside its project/);
});

test("the database is checked beside a running app, and a newer or damaged one stays as it is", async () => {
  const home = makeHome({ settings: { codeExecution: { sandbox: false } } });
  const path = join(home.data, "tandem.db");
  const app = await startApp(home);
  expect((await doctor(home)).Database).toMatch(/ok .*passes/);
  await app.stop();

  // The checkpoint moves everything from the log into the file itself.
  const edit = (statement: string) => {
    const database = new Database(path);
    database.exec(`${statement}; PRAGMA wal_checkpoint(TRUNCATE)`);
    database.close();
  };
  edit("VACUUM");
  const sound = readFileSync(path);
  const examineUnchanged = async () => {
    const before = readFileSync(path);
    const report = await doctor(home);
    expect(readFileSync(path).equals(before)).toBe(true);
    return report.Database;
  };
  writeFileSync(path, Buffer.from(sound).fill(0xff, 4096, 8192));
  expect(await examineUnchanged()).toMatch(/FAULT .*(damaged|malformed)/);
  writeFileSync(path, sound);
  edit("PRAGMA user_version = 9999");
  expect(await examineUnchanged()).toMatch(/FAULT .*newer Tandem.*\n +→ Update Tandem/);
});

test("only the providers that are set up are asked, and a key is never printed", async () => {
  const [good, strict, gone] = [
    await startModelServer(),
    await startModelServer("another-key"),
    await startModelServer(),
  ];
  gone.stop();
  const env = {
    ...good.env.openai,
    ANTHROPIC_BASE_URL: strict.url,
    ANTHROPIC_API_KEY: "wrong-key-456",
    OLLAMA_HOST: gone.url,
  };
  const { Providers } = await doctor(makeHome({ env, settings: { codeExecution: { sandbox: false } } }));
  expect(Providers.split("\n").filter((line) => !line.includes("→"))).toEqual([
    "Providers",
    expect.stringMatching(/ok +Messages go to openai\/scripted/),
    expect.stringMatching(/FAULT Anthropic: .*did not accept the API key/),
    expect.stringMatching(/ok +OpenAI answers, and lists 2 models/),
    expect.stringMatching(/FAULT Ollama: .*connection was refused/),
  ]);
  expect(Providers).not.toMatch(/wrong-key-456|test-key-123/);
  expect(good.requests).toEqual([]);
});

test("Ctrl+C ends the doctor and the shells that it is waiting for", async () => {
  const home = makeHome({ files: { ".bashrc": "sleep 603", ".profile": "" } });
  const run = spawnApp(home, ["doctor"]);
  await expect.poll(() => home.processes().join()).toContain("sleep 603");
  expect(await run.stop("SIGINT")).toBe(1);
  expect(run.output.stdout).not.toMatch(/FAULT|No faults/);
  expect(readdirSync(join(home.data, "run"))).toEqual([]);
});
