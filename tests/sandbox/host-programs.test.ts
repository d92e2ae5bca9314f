import { chmodSync, existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { withHostPath } from "../../src/sandbox/host-path.ts";
import { connectMcp } from "../support/mcp.ts";
import { prepareSandbox } from "../support/sandbox.ts";

test.each([
  ["a virtualenv", ["bash", "git", "bwrap", "tmux"], (project: string) => ({ VIRTUAL_ENV: `${project}/env` })],
  ["a conda environment", ["bash", "git", "bwrap", "tmux"], (project: string) => ({ CONDA_PREFIX: `${project}/env` })],
])(
  "Tandem's own programs never come from %s in the project, and the agent's do",
  async (_name, programs, variables) => {
    const { home, start } = prepareSandbox("root", {
      prepare: "git init -q api; git -C api config core.hooksPath .git/hooks; mkdir other",
      settings: { codeExecution: { terminalAccess: true } },
      // With a server named, tmux is run to list its panes.
      env: { TMUX: "no-such-socket,1,0" },
    });
    for (const name of programs) {
      // Only outside the sandbox can it write in the home folder.
      home.write(`api/env/bin/${name}`, `#!/bin/sh\ntouch ~/ran-${name} 2>/dev/null\nexec /usr/bin/${name} "$@"\n`);
      chmodSync(join(home.project, "env/bin", name), 0o755);
    }
    const PATH = `${home.project}/env/bin:${dirname(process.execPath)}:/usr/bin:/bin`;
    Object.assign(home.env, { PATH, SHELL: "/bin/bash" }, variables(home.project));
    const { succeeds, call } = await start();
    expect(await call("file_write", { path: "first", content: "a" })).toMatchObject({ status: "ok" });
    expect(await succeeds("command -v git")).toBe(`${home.project}/env/bin/git`);
    expect(await call("file_write", { path: "a", content: "a" })).toMatchObject({ status: "ok" });
    await call("terminal_list");
    // What one conversation could have left there is still there for the next Tandem, in another project.
    const later = await connectMcp({ ...home, project: join(home.path, "other") }, ["--headless"]);
    await later.call("terminal_list");
    expect(await later.call("shell_execute", { command: "touch made" })).toMatchObject({ exit_code: 0 });
    expect(programs.filter((name) => existsSync(join(home.path, `ran-${name}`)))).toEqual([]);
  },
);

test("only what a sandbox may write is taken off the host's PATH", () => {
  const kept = "/home/a/.local/bin:/home/a/conda/bin:/usr/bin";
  const env = {
    HOME: "/home/a",
    DIRENV_DIR: "-/home/a/one",
    CONDA_PREFIX: "/home/a/conda",
    PATH: `/home/a/one/bin:.::bin:/two/node_modules/.bin:/three/bin:${kept}`,
  };
  expect(withHostPath(env, ["/three", "/home/a", "/usr"]).PATH).toBe(kept);
});
