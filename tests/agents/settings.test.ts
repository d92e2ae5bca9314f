import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { AgentSetUps } from "../../src/access/files/agent-set-ups.ts";
import { harnessed, listAgents } from "../../src/agent/acp/catalogue.ts";
import { parseSettings } from "../../src/store/settings-text.ts";
import { makeHome } from "../support/home.ts";

const read = (settings: object) => {
  const { agents, problems } = parseSettings(JSON.stringify(settings));
  return { agents: Object.fromEntries(agents), problems };
};

describe('"agents" in settings.json', () => {
  const mine = { command: "mine", args: ["--acp"], env: { PORT: "80" }, keepEnv: [] };

  test.each([
    { agents: { mine } },
    {
      agents: {
        mine: { type: "custom", command: " mine ", args: "--acp", env: { PORT: 80 }, keepEnv: null },
        off: null,
      },
    },
    { "agents.mine": mine },
    { "agents.mine.command": "mine", agents: { mine: { args: ["--acp"] } }, "agents.mine.env": { PORT: "80" } },
  ])("%j", (settings) => expect(read(settings)).toEqual({ agents: { mine }, problems: [] }));

  test.each([
    [{ agents: [] }, "agents must be a { … } object"],
    [{ agents: { mine: "mine --acp" } }, "agents.mine must be a { … } object"],
    [{ agents: { mine: { args: "--acp --fast" } } }, "agents.mine.args must be a list with one text for each argument"],
    [{ agents: { mine: { env: { KEY: ["hush"] } } } }, "agents.mine.env must be a { … } object of names and texts"],
    [{ agents: { mine: { command: "a\0hush" } } }, "agents.mine.command must be a program's name"],
    [{ agents: { mine: { cmd: "hush" } } }, "agents.mine.cmd is not a setting"],
  ])("%j names its fault, and no value", (settings, problem) => {
    expect(read(settings).problems).toEqual([expect.stringContaining(problem)]);
    expect(read(settings).problems.join()).not.toContain("hush");
  });

  test("a known agent keeps its harness under another name or through npx", () => {
    const { agents } = parseSettings(
      '{"agents": {"work": {"command": "npx", "args": ["@google/gemini-cli", "--acp"]}, "other": {}}}',
    );
    expect(listAgents(agents).slice(-2)).toMatchObject([
      { name: "work", reach: "held", known: { name: "gemini" } },
      { name: "other", reach: "unknown", command: "other" },
    ]);
  });

  test.each([
    [{ command: "other", args: ["acp", "--provider", "opencode"] }, "unknown"],
    [{ command: "other", args: ["--model", "google/gemini", "--acp"] }, "unknown"],
    [{ command: "npx", args: ["--yes", "opencode-ai@latest", "acp"] }, "held"],
    [{ command: "mise", args: ["exec", "--", "gemini", "--acp"] }, "held"],
    [{ command: "/opt/bin/gemini" }, "held"],
  ])("an option's value does not make %j a known agent", (mine, reach) => {
    expect(listAgents(parseSettings(JSON.stringify({ agents: { mine } })).agents).at(-1).reach).toBe(reach);
  });

  test("further arguments for a known agent leave it speaking the protocol", () => {
    const agents = { gemini: { args: ["-m", "pro"] }, opencode: { args: ["acp", "--pure"] } };
    expect(listAgents(parseSettings(JSON.stringify({ agents })).agents).slice(2)).toMatchObject([
      { args: ["--acp", "-m", "pro"] },
      { args: ["acp", "--pure"] },
    ]);
  });

  test("a harness's JSON is laid over the person's own, with its rules last", () => {
    const [entry] = listAgents(new Map());
    const harness = { jsonEnv: { CONFIG: { permission: { bash: "deny" } } } };
    const { env } = harnessed(
      entry,
      harness,
      { CONFIG: '{"permission": {"bash": "allow", "*": "allow"}, "model": "m"}' },
      "",
    );
    expect(env.CONFIG).toBe('{"model":"m","permission":{"*":"allow","bash":"deny"}}');
    expect(() => harnessed(entry, harness, { CONFIG: "[" }, "")).toThrow("CONFIG must hold one { … } object");
  });
});

describe("a project's set-up for an agent", () => {
  const PLACES = [".x/settings.json", ".x/plugins"];
  const open = (files = {}) => {
    const home = makeHome({ files });
    const setUps = new AgentSetUps(join(home.data, "records"));
    return { home, setUps, look: () => setUps.findUnallowed(home.project, PLACES) };
  };

  test("needs no leave while it can run nothing", async () => {
    const { look } = open({
      "api/.x/settings.json": '\ufeff{"permissions": {"allow": ["Bash"]}}',
      "api/.x/notes.md": "hi",
    });
    expect(await look()).toBeUndefined();
  });

  test("needs leave again after each change that could run something", async () => {
    const { home, setUps, look } = open({ "api/.x/settings.json": '{"hooks": 1}' });
    expect(await look()).toMatchObject({ paths: [".x/settings.json"] });
    setUps.allow((await look()).digest);
    home.write("api/.x/settings.json", '{"hooks": 1, "permissions": {}}');
    expect(await look()).toBeUndefined();
    home.write("api/.x/settings.json", '{"hooks": 1, "permissions": {"additionalDirectories": ["/"]}}');
    expect(await look()).toMatchObject({ paths: [".x/settings.json"] });
    home.write("api/.x/plugins/deep/a.js", "run()");
    expect(await look()).toMatchObject({ paths: PLACES });
    expect(() => setUps.allow("../settings.json")).toThrow("does not name");
  });

  test("is looked through to its end, whatever its symlinks", async () => {
    const { home, look } = open();
    mkdirSync(join(home.project, ".x/plugins"), { recursive: true });
    symlinkSync("/dev/zero", join(home.project, ".x/settings.json"));
    for (const name of ["a", "b"]) symlinkSync(".", join(home.project, ".x/plugins", name));
    expect(await look()).toMatchObject({ paths: [".x/settings.json"] });
    for (let index = 0; index < 5000; index++) writeFileSync(join(home.project, `.x/plugins/${index}`), "");
    await expect(look()).rejects.toThrow(/holds over 5000 files/);
  });
});
