import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { CLI, makeHome } from "../support/home.ts";
import { connectMcp } from "../support/mcp.ts";

/** Has Tandem's main thread note each folder that it lists, and each other thread that it starts. */
const WATCHER = `
const fs = require("node:fs");
const note = (line) => fs.appendFileSync(process.env.HOME + "/seen", line + "\\n");
for (const api of [fs, fs.promises]) for (const name of ["readdir", "readdirSync", "opendir", "opendirSync"]) {
  const real = api[name];
  if (real) api[name] = (path, ...rest) => (note(path), real(path, ...rest));
}
process.on("worker", () => note("thread"));
require("node:module").syncBuiltinESMExports();`;

async function open(script: string) {
  const home = makeHome({ files: { "watcher.cjs": WATCHER, "api/a.txt": "a", seen: "" } });
  const outside = (text: string) => execFileSync("bash", ["-ec", text], { cwd: home.project, env: home.env });
  outside(script);
  const { call } = await connectMcp(home, ["--headless"], [process.execPath, "-r", `${home.path}/watcher.cjs`, CLI]);
  const write = async (path: string) => (await call("file_write", { path, content: "x" })).status;
  return { home, outside, call, write };
}

test("a read searches nothing, and no write, edit or command has the host's thread walk the project", async () => {
  const { home, call, write } = await open("git init -q; mkdir -p data/{1..50}/inner");
  const seen = () => home.read("seen").split("\n");
  expect(await call("file_read", { path: "a.txt" })).toMatchObject({ status: "ok" });
  expect(seen()).toContain(home.path);
  expect(seen().filter((line) => line === "thread" || line.startsWith(home.project))).toEqual([]);

  expect(await Promise.all(["b", "c", "d"].map(write))).toEqual(["ok", "ok", "ok"]);
  expect(seen().filter((line) => line === "thread")).toHaveLength(1);
  expect(await call("file_edit", { path: "a.txt", old_text: "a", new_text: "b" })).toMatchObject({ status: "ok" });
  expect(await call("shell_execute", { command: "true" })).toMatchObject({ exit_code: 0 });
  expect(seen().filter((line) => line.startsWith(`${home.project}/data`))).toEqual([]);
});

test("a write is refused where a repository takes hooks or config from, however far off that repository is", async () => {
  const { write } = await open(`mkdir data; (cd data; seq 5100 | xargs mkdir); git init -q --bare a/b/c/d/e/remote.git
    git init -q libs/r; git -C libs/r config core.hooksPath ../../hooks`);
  for (const path of ["hooks/pre-commit", "a/b/c/d/e/remote.git/hooks/update"])
    expect(await write(path)).toBe("refused");
  expect(await write("libs/r/hooks/free")).toBe("ok");
});

test("writes follow the repositories as they change", async () => {
  const { outside, write } = await open("git init -q libs/r; git -C libs/r config core.hooksPath ../../hooks");
  expect(await write("hooks/pre-commit")).toBe("refused");
  outside(`git -C libs/r config --unset core.hooksPath; git init -q new; git -C new config core.hooksPath .husky
    git init -q other; git -C other config core.hooksPath ../later`);
  expect([await write("hooks/pre-commit"), await write("new/.husky/pre-commit")]).toEqual(["ok", "refused"]);
  await expect.poll(() => write("later/pre-commit"), { timeout: 80_000, interval: 500 }).toBe("refused");
});
