import { chmodSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { shellEnvironment } from "../../src/dock/environment.ts";
import { finished, openDock } from "../support/dock.ts";
import { SHELLS } from "../support/home.ts";

const SYSTEM = `${dirname(process.execPath)}:/usr/bin:/bin`;

/** Folders that each hold a `tool` which says where it is. */
function toolsIn(...names: string[]) {
  const root = mkdtempSync(join(tmpdir(), "tandem-tools-"));
  onTestFinished(() => rmSync(root, { recursive: true }));
  for (const name of names) {
    mkdirSync(join(root, name, "bin"), { recursive: true });
    writeFileSync(join(root, name, "bin/tool"), `#!/bin/sh\necho "${name}"\n`);
    chmodSync(join(root, name, "bin/tool"), 0o755);
  }
  return root;
}

describe.each(SHELLS)("%s", (shell) => {
  test.each([
    ["VIRTUAL_ENV", (folder: string) => folder],
    ["CONDA_PREFIX", (folder: string) => folder],
    ["NVM_BIN", (folder: string) => `${folder}/bin`],
    ["DIRENV_DIR", (folder: string) => `-${folder}`],
  ])("what %s names comes before the start-up file's default", async (name, value) => {
    const active = "it's [on]";
    const root = toolsIn(active, "default");
    const reset = name === "DIRENV_DIR" ? "" : `export ${name}=${root}/default`;
    const { run } = openDock(shell, {
      rc: `export PATH=${root}/default/bin:"$PATH"\n${reset}`,
      env: { [name]: value(`${root}/${active}`), PATH: `${root}/${active}/bin:${SYSTEM}` },
    });
    expect(
      await run(`tool; printenv ${name}; printenv PATH | tr : '\\n' | grep -c 'on]'; env | grep -c ^TANDEM_ACT`),
    ).toMatchObject(finished(`${active}\n${value(`${root}/${active}`)}\n1\n0`, 1));
  });
});

test("other entries outlive a profile that sets PATH anew, behind the start-up file's own", async () => {
  const root = toolsIn("before", "after", "default");
  const { run } = openDock("bash", {
    files: { ".profile": `PATH=${root}/default/bin:/usr/bin:/bin` },
    env: { PATH: `${root}/before/bin:/usr/bin:/bin:${root}/after/bin` },
  });
  expect(await run("echo $PATH")).toMatchObject(
    finished(`${root}/default/bin:${root}/before/bin:/usr/bin:/bin:${root}/after/bin`),
  );
});

test("an environment that the agent has left stays left in its next shell", async () => {
  const root = toolsIn("venv");
  const { run } = openDock("bash", { env: { VIRTUAL_ENV: `${root}/venv`, PATH: `${root}/venv/bin:${SYSTEM}` } });
  expect(await run("tool; unset VIRTUAL_ENV; PATH=${PATH#*:}; exit")).toMatchObject(finished("venv"));
  expect(await run("echo ${VIRTUAL_ENV-none}; command -v tool")).toMatchObject(finished("none", 1));
});

test("only npm's own entries are taken off PATH", () => {
  const PATH = "/t/node_modules/.bin:/node_modules/.bin:/npm/node-gyp-bin:/project/node_modules/.bin:/bin";
  expect(shellEnvironment({ npm_lifecycle_event: "start", PATH }).PATH).toBe("/project/node_modules/.bin:/bin");
});

test("npm's folders also leave a PATH that is spelt as on Windows", () => {
  const env = shellEnvironment({
    npm_lifecycle_event: "start",
    Path: "/tandem/node_modules/.bin:/npm/node-gyp-bin:/bin",
  });
  expect([env.Path, env.PATH]).toEqual(["/bin", undefined]);
});
