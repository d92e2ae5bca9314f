import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { clientWithTandem, shell } from "../support/agents/clients.ts";
import { AGENTS, type AgentName } from "../support/agents/real.ts";
import { startApp } from "../support/app.ts";
import { connectWindow } from "../support/window-client.ts";

const CONFIG_FILES: Record<AgentName, string> = {
  claude: ".claude.json",
  codex: ".codex/config.toml",
  gemini: ".gemini/settings.json",
  opencode: ".config/opencode/opencode.json",
};

/** Sets a client up to run `script` as it starts Tandem's server. */
async function clientStartingWith(script: string, name: AgentName, flags: string[]) {
  const programs = { "node-wrapper": `#!/bin/sh\n${script} && exec ${process.execPath} "$@"` };
  const client = await clientWithTandem(name, flags, { programs, files: { "web app/a.txt": "web" } });
  const { home } = client;
  const config = home.read(CONFIG_FILES[name]);
  expect(config).toContain(process.execPath);
  home.write(CONFIG_FILES[name], config.replace(process.execPath, join(home.path, "bin/node-wrapper")));
  return client;
}

describe.each(AGENTS)("%s", (name) => {
  test("works in the running app by the printed set-up, though it has no TANDEM_HOME itself", async () => {
    const { home, turn } = await clientWithTandem(name);
    const { state } = await connectWindow((await startApp(home)).link);
    const write = { name: "file_write", input: { path: "made.txt", content: "one\ntwo\n" } };
    const [, written, echoed] = await turn([shell("STAGE=test"), write, shell("echo at-$STAGE")], {
      env: { TANDEM_HOME: undefined },
    });
    expect(echoed).toMatch(/<untrusted-terminal-text>(\n|\\n)at-test(\n|\\n)<\/untrusted-terminal-text>/);
    expect(home.read("api/made.txt")).toBe("one\ntwo\n");
    expect(written).not.toContain("two");
    expect(state.conversations).toContainEqual(
      expect.objectContaining({
        title: expect.stringMatching(new RegExp(`^${name}.*\\(MCP\\)$`)),
        folder: home.project,
      }),
    );
  });

  test("works in the folder that --folder names", async () => {
    const { home, turn } = await clientStartingWith("cd /", name, ["--headless", "--folder", "web app"]);
    await turn([shell("cat a.txt >b.txt")]);
    expect(home.read("web app/b.txt")).toBe("web\n");
  });

  test("offers its model the tools at once, even if the server is slow to start and the app is not running", async () => {
    const { model, turn } = await clientStartingWith("sleep 4", name, []);
    await turn([], { args: name === "codex" ? ["--model", "one-that-calls-tools-directly"] : [] });
    expect(model.requests[0].tools.join(" ")).toContain("shell_execute");
  });

  test("leaves its command running in the app when it is interrupted", async () => {
    const { home, start } = await clientWithTandem(name);
    await startApp(home);
    const { interrupt, printed } = start([shell("touch begun; until [ -e go ]; do sleep 0.1; done; touch ended")]);
    await expect.poll(() => existsSync(join(home.project, "begun")), { timeout: 60_000 }).toBe(true);
    interrupt();
    await printed;
    home.write("api/go", "");
    await expect.poll(() => existsSync(join(home.project, "ended"))).toBe(true);
  });
});

test("codex does not start without the server that its set-up requires", async () => {
  const { model, start } = await clientStartingWith("false", "codex", []);
  expect(await start([]).printed).toMatch(/required MCP server.*tandem/);
  expect(model.requests).toEqual([]);
});

// Codex gives no roots.
test.each<[AgentName, string]>([
  ["claude", "/"],
  ["gemini", "~"],
  ["opencode", "/"],
])("a server that %s starts in %s works in its root", async (name, folder) => {
  const { home, turn } = await clientStartingWith(`cd ${folder}`, name, ["--headless"]);
  await turn([shell("pwd >where")]);
  expect(home.read("api/where")).toBe(`${home.project}\n`);
});
