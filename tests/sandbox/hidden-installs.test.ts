import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import {
  constants,
  copyFileSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { CLI, type HomeOptions, makeHome } from "../support/home.ts";
import { connectMcp } from "../support/mcp.ts";

const CHECKOUT = dirname(dirname(CLI));
const LIBC = "libc.so.6";

/** A folder under /tmp, which the sandbox has its own of, with a file that must stay out of its sight. */
function hiddenFolder() {
  const folder = mkdtempSync("/tmp/tandem-install-");
  writeFileSync(join(folder, "secret"), "secret");
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return folder;
}

/** A copy that cannot start without a library under /tmp, as one from conda cannot without those beside it. */
function copyWithOwnLibrary(program: string, copy: string) {
  // As long as the name that it replaces.
  const library = `/tmp/${randomBytes(3).toString("base64url")}`;
  const system = /libc\.so\.6 => (\S+)/.exec(execFileSync("ldd", [program], { encoding: "utf8" }))?.[1] as string;
  copyFileSync(system, library, constants.COPYFILE_EXCL);
  onTestFinished(() => rmSync(library));
  const bytes = readFileSync(program);
  bytes.write(library, bytes.indexOf(`\0${LIBC}\0`) + 1);
  writeFileSync(copy, bytes, { mode: 0o755 });
  expect(execFileSync("ldd", [copy], { encoding: "utf8" })).toContain(library);
  return copy;
}

async function start(options: HomeOptions, command?: [string, string]) {
  const { call } = await connectMcp(makeHome(options), ["--headless"], command);
  return (text: string) => call("shell_execute", { command: text });
}

const pathWith = (folder: string) => ({ ".bashrc": `PS1='$ '; PATH=${folder}:$PATH` });
const SEES_NO_SECRET = { status: "finished", exit_code: 0, output: "hidden" };
const lookIn = (folder: string) => `[ ! -e ${folder}/secret ] && echo hidden`;

test("a Node in a hidden folder starts the shell, which sees nothing else there and is told so", async () => {
  const folder = hiddenFolder();
  const node = copyWithOwnLibrary(process.execPath, join(folder, "node"));
  const run = await start({ files: pathWith(folder) }, [node, CLI]);
  const first = await run(lookIn(folder));
  expect(first).toMatchObject(SEES_NO_SECRET);
  expect(first.message).toMatch(/^Node lies in \/tmp\/\S+, which is hidden .*"Extra Readable Paths"/);
  expect(await run("node -p process.execPath")).toMatchObject({ output: node });
});

test.each([
  ["with a library of its own", (path: string) => copyWithOwnLibrary("/bin/bash", path)],
  ["as a symlink", (path: string) => symlinkSync("/bin/bash", path)],
])("a shell in a hidden folder starts, %s", async (_name, install) => {
  const folder = hiddenFolder();
  install(join(folder, "bash"));
  const run = await start({ settings: { codeExecution: { shell: join(folder, "bash") } } });
  expect(await run(lookIn(folder))).toMatchObject(SEES_NO_SECRET);
});

test("a shell that needs more of its hidden folder is refused with the cause, and the remedy works", async () => {
  const folder = hiddenFolder();
  const shell = join(folder, "bash");
  writeFileSync(join(folder, "settings"), "");
  writeFileSync(shell, `#!/bin/sh\n. ${folder}/settings\nexec /bin/bash "$@"\n`, { mode: 0o755 });
  const refusal = await (await start({ settings: { codeExecution: { shell } } }))("echo hello");
  expect(refusal.status).toBe("refused");
  expect(refusal.message).toContain(`${folder}/settings`);
  expect(refusal.message).toMatch(/hidden from the sandbox.*"Extra Readable Paths"/);

  const result = await (await start({ settings: { codeExecution: { shell, readablePaths: [folder] } } }))("echo hello");
  expect([result.output, result.message]).toEqual(["hello", undefined]);
});

test("Tandem in a hidden folder starts the shell, also with its packages behind symlinks", async () => {
  const folder = hiddenFolder();
  execFileSync("cp", ["-r", join(CHECKOUT, "dist"), join(CHECKOUT, "package.json"), folder]);
  symlinkSync(join(CHECKOUT, "node_modules"), join(folder, "store"));
  symlinkSync("store", join(folder, "node_modules"));
  const run = await start({}, [process.execPath, join(folder, "dist/cli.js")]);
  expect(await run(lookIn(folder))).toMatchObject(SEES_NO_SECRET);
});

test("a symlink on the PATH that lies in a hidden folder, as fnm's does, leads to what is visible and no further", async () => {
  const folder = hiddenFolder();
  symlinkSync(dirname(process.execPath), join(folder, "current"));
  mkdirSync(join(folder, "private"));
  symlinkSync("private", join(folder, "other"));
  const env = { PATH: `${folder}/current:${folder}/other:/usr/bin:/bin` };
  const { call } = await connectMcp(makeHome({ env, files: { ".profile": `PATH=${env.PATH}` } }));
  const command = `ls ${folder}; ${folder}/current/node -p 6*7`;
  expect(await call("shell_execute", { command })).toMatchObject({ output: "current\n42" });
});
