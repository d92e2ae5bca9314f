import { existsSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { ListRootsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { describe, expect, test } from "vitest";
import { startApp, tandem } from "../support/app.ts";
import { finished, matching } from "../support/dock.ts";
import { CLI, type Home, makeHome } from "../support/home.ts";
import { clientNamed, connectMcp } from "../support/mcp.ts";

const FILES = { "api/a.txt": "api", "web é/a.txt": "web", "a.txt": "home" };
const A_TXT = { path: "a.txt" };

/** `roots` gives paths under the home folder. */
function connectWithRoots(home: Home, cwd: string, flags: string[], roots: () => string[] | Promise<string[]>) {
  const client = clientNamed("desktop");
  client.registerCapabilities({ roots: { listChanged: true } });
  client.setRequestHandler(ListRootsRequestSchema, async () => ({
    roots: (await roots()).map((name) => ({ uri: pathToFileURL(join(home.path, name)).href })),
  }));
  return connectMcp({ ...home, project: cwd }, flags, undefined, client);
}

describe.each([[["--headless"]], [[]]])("with %j", (flags) => {
  async function prepare() {
    const home = makeHome({ files: FILES });
    if (flags.length === 0) await startApp(home);
    return home;
  }

  test("a server started in / takes the first root that is a project, and follows a change of roots", async () => {
    const home = await prepare();
    let roots = ["gone", "a.txt", ".", "web é", "api"];
    const { client, call } = await connectWithRoots(home, "/", flags, () => roots);
    const [, second] = await Promise.all(
      ["A=1", "cat a.txt; echo $A"].map((command) => call("shell_execute", { command })),
    );
    expect(second).toMatchObject(finished("web\n1"));

    for (roots of [["api", "web é"], []]) {
      await client.sendRootsListChanged();
      expect(await call("file_read", A_TXT)).toMatchObject({ text: "web\n" });
    }

    roots = ["api"];
    await client.sendRootsListChanged();
    expect(await call("file_write", { path: "new.txt", content: "" })).toMatchObject({
      status: "refused",
      message: matching(/changed from .*web é to .*api, so nothing was done/),
    });
    expect(await call("shell_execute", { command: "cat a.txt | tee b.txt" })).toMatchObject(finished("api"));
    expect([home.read("api/b.txt"), existsSync(join(home.project, "new.txt"))]).toEqual(["api\n", false]);
  });

  test("--folder comes before the current folder, and that before the roots", async () => {
    const home = await prepare();
    for (const [cwd, more, text] of [
      [home.project, ["--folder", "../web é"], "web\n"],
      ["/", ["--folder", "~"], "home\n"],
      [join(home.path, "web é"), [], "web\n"],
      [home.path, [], "api\n"],
    ] as const) {
      const { call } = await connectWithRoots(home, cwd, [...flags, ...more], () => ["api"]);
      expect(await call("file_read", A_TXT), `${cwd} ${more}`).toMatchObject({ text });
    }
  });
});

test.each([
  ["fails to give", () => Promise.reject(new Error("No roots today"))],
  ["never gives", () => new Promise<string[]>(() => {})],
])("a client that %s its roots works where it started the server", async (_how, roots) => {
  const home = makeHome({ files: FILES });
  const { call } = await connectWithRoots(home, home.path, ["--headless"], roots);
  expect(await call("file_read", A_TXT)).toMatchObject({ text: "home\n" });
});

test("a bad folder or client is named, and nothing is served or printed", async () => {
  const home = makeHome({ files: FILES });
  for (const [args, cause] of [
    [["--folder", "gone"], /There is no folder .*\/gone\./],
    [["--headless", "--folder", "a.txt"], /a\.txt is not a folder/],
    [["--folder", ""], /--folder.*must not be empty/],
    [["--print-config", "codex", "--folder", "gone"], /There is no folder/],
    [["--print-config", "constructor"], /no set-up for "constructor".*claude, codex, gemini, opencode/],
  ] as const)
    expect(await tandem(home, "mcp", ...args)).toEqual({ code: 1, stdout: "", stderr: matching(cause) });
});

test("a printed set-up has whole paths and the other options, and stores nothing", async () => {
  const home = makeHome({ env: { TANDEM_HOME: `it's "mine"` } });
  const { stdout } = await tandem(home, "mcp", "--print-config", "claude", "--text-only", "--folder", "api");
  const TANDEM_HOME = join(home.path, `it's "mine"`);
  expect(JSON.parse(stdout).mcpServers.tandem).toEqual({
    command: process.execPath,
    args: [CLI, "mcp", "--text-only", "--folder", home.project],
    env: { TANDEM_HOME },
    alwaysLoad: true,
  });
  expect(existsSync(TANDEM_HOME)).toBe(false);
});
