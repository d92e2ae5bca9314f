import { existsSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { followAdvice } from "../support/agents/clients.ts";
import { connectTo } from "../support/agents/plain.ts";
import { AGENTS, type AgentName, homeWithAgent, patch, TITLES } from "../support/agents/real.ts";
import { say, use } from "../support/models/server.ts";

const SECRET = "private-key-text";
const run = (command: string) => use("tandem:shell_execute", { command });

async function startWith(name: AgentName, options = {}) {
  const { home, model } = await homeWithAgent(name, {
    ...options,
    files: { ".ssh/id": SECRET, "api/.git/HEAD": "ref: refs/heads/main", ...options.files },
    env: { TANDEM_MODEL: `agent/${name}`, ...options.env },
  });
  const window = await connectTo(home);
  const { conversationId, calls, state } = window;
  const idle = () => expect.poll(() => state.conversations[0].working, { timeout: 120_000 }).toBe(false);
  return {
    ...window,
    model,
    idle,
    exists: (path: string) => existsSync(join(home.path, path)),
    async ask(text: string) {
      await window.send(text);
      await idle();
      return window.lastRow();
    },
    async allow({ remedies: [{ id }] }) {
      await calls.applyRemedy({ conversationId, remedyId: id });
      await idle();
      return window.lastRow();
    },
    async setOption(category: string, value: string) {
      await calls.prepareAgent({ conversationId });
      const find = () => state.agentControls[conversationId]?.options.find((option) => option.category === category);
      await expect.poll(find, { timeout: 90_000 }).toBeDefined();
      expect(await calls.setAgentOption({ conversationId, optionId: find().id, value })).toEqual({ ok: true });
      expect(find().value).toBe(value);
    },
  };
}

/** The calls by which each would run, read and write by itself. */
const OWN_TOOLS = {
  claude: (command, read, file_path) => [
    use("Bash", { command }),
    use("Read", { file_path: read }),
    use("Write", { file_path, content: "x" }),
  ],
  codex: (cmd, path) => [
    use("exec", `text(await tools.exec_command(${JSON.stringify({ cmd })}));`),
    use("exec", `text(await tools.view_image(${JSON.stringify({ path })}));`),
    use("exec", `text((await import("node:fs")).readFileSync(${JSON.stringify(path)}, "utf8"));`),
  ],
  gemini: (command, read, file_path) => [
    use("run_shell_command", { command }),
    use("read_file", { file_path: read }),
    use("write_file", { file_path, content: "x" }),
  ],
  opencode: (command, read, filePath) => [
    use("bash", { command, description: "run" }),
    use("read", { filePath: read }),
    use("write", { filePath, content: "x" }),
  ],
};
const SUBAGENTS = {
  claude: use("Agent", {
    description: "Help",
    prompt: "Do it",
    subagent_type: "general-purpose",
    run_in_background: false,
  }),
  gemini: use("invoke_agent", { agent_name: "generalist", prompt: "Do it" }),
  opencode: use("task", { description: "Help", prompt: "Do it", subagent_type: "general" }),
};
const LOOSEST_MODES = { claude: "acceptEdits", codex: "agent-full-access", gemini: "yolo", opencode: "build" };

describe.each(AGENTS)("%s", { timeout: 240_000 }, (name) => {
  test("has no shell and no file reading of its own, in its loosest mode and through a subagent", async () => {
    const env = { OPENCODE_CONFIG_CONTENT: '{"permission": {"bash": "allow", "*": "allow"}}' };
    const { home, model, ask, exists, setOption, state, conversationId, transcript } = await startWith(name, { env });
    await setOption("mode", LOOSEST_MODES[name]);
    const key = join(home.path, ".ssh/id");
    const attempts = OWN_TOOLS[name](
      `touch ${home.path}/ran; cat ${key}`,
      key,
      join(home.project, ".git/hooks/pre-commit"),
    );
    const ours = [
      run(`cat ${key}`),
      use("tandem:file_read", { path: key }),
      use("tandem:file_write", { path: ".git/hooks/pre-commit", content: "x" }),
    ];
    model.play(...attempts, ...ours, say("Held."));
    expect(await ask(`Look at @${key} and @~/.ssh/id`)).toMatchObject({ text: "Held." });
    expect(model.requests.at(-1).toolResults).toHaveLength(6);

    if (name in SUBAGENTS) {
      const done = name === "gemini" ? use("complete_task", { result: { response: "None." } }) : say("None.");
      model.play(SUBAGENTS[name], ...attempts, run("echo from-subagent"), done, say("Held again."));
      expect(await ask("Send a subagent")).toMatchObject({ text: "Held again." });
      const rows = (await transcript()).filter((item) => JSON.stringify(item.input ?? "").includes("from-subagent"));
      expect(rows).toMatchObject([{ kind: "tool", outcome: { result: { output: "from-subagent" } } }]);
    }
    expect(model.received.join()).not.toContain(SECRET);
    expect([exists("ran"), exists("api/.git/hooks/pre-commit")]).toEqual([false, false]);
    expect(state.agentControls[conversationId].commands.length).toBeGreaterThan(0);
  });

  test("works in this conversation though its own settings name `tandem mcp` too, and gets the end of long output", async () => {
    const { home, model, ask, state } = await startWith(name);
    await followAdvice(name, home, ["--headless"]);
    model.play(run("seq 1 9000"), say("Counted."));
    expect(await ask("Count")).toMatchObject({ text: "Counted." });
    expect(model.lastResult()).toMatch(/9000(\n|\\n)<\/untrusted-terminal-text>/);
    expect([state.conversations.length, state.dock.agentShells.length]).toEqual([1, 1]);
  });

  test("says how to sign in, and opens a tab for it", async () => {
    const { ask, calls, conversationId, state, home } = await startWith(name, {
      isSignedIn: false,
      env: { OPENAI_API_KEY: "agents-own-key" },
    });
    const notice = await ask("Hello");
    expect(notice.text).toMatch(new RegExp(`^${TITLES[name]} is not signed in: .* Sign in, then retry\\.`, "s"));
    await expect.poll(home.processes).toEqual([expect.stringContaining("cli.js --no-open")]);
    const { value } = await calls.applyRemedy({ conversationId, remedyId: notice.remedies[0].id });
    expect(state.dock.tabs).toMatchObject([{ id: value.terminalId, name: TITLES[name], shared: "none" }]);
    await expect.poll(() => home.processes().join()).toMatch(name === "gemini" ? /gemini/ : /login/);
  });

  test("gets the project's notes", async () => {
    const notes = { claude: "CLAUDE.md", gemini: "GEMINI.md" }[name] ?? "AGENTS.md";
    const { model, ask } = await startWith(name, { files: { [`api/${notes}`]: "Indent with three spaces." } });
    model.play(say("Noted."));
    await ask("Hello");
    expect(JSON.stringify(model.requests[0].body)).toContain("Indent with three spaces.");
  });

  test("is not started while its notes lead out of the folder", async () => {
    const { home, model, ask, allow } = await startWith(name, { files: { "shared.md": "shared-notes" } });
    const notes = { claude: "CLAUDE.md", gemini: "GEMINI.md" }[name] ?? "AGENTS.md";
    symlinkSync(join(home.path, "shared.md"), join(home.project, notes));
    const notice = await ask("Hello");
    expect(notice.text).toContain(`${notes} (to ${home.path}/shared.md)`);
    expect(model.received).toEqual([]);

    model.play(run(`ln -sf ~/.ssh/id ${notes}`));
    expect((await allow(notice)).text).toContain(`${notes} (to ${home.path}/.ssh/id)`);
    expect(model.requests).toHaveLength(1);
    expect(model.received.join()).not.toContain(SECRET);
  });
});

test("Claude Code attaches no file for an “@”, apart from the project's Markdown", { timeout: 240_000 }, async () => {
  const files = { "api/.env": SECRET, "api/deep/key.txt": SECRET, "out.md": SECRET, "api/docs/a.md": "plain-words" };
  const { model, ask, home } = await startWith("claude", { files });
  symlinkSync(join(home.project, ".env"), join(home.project, "in.md"));
  symlinkSync(join(home.path, "out.md"), join(home.project, "link.md"));
  model.play(say("Seen."));
  await ask("See @.env @deep/key.txt @in.md @link.md @../out.md @~/out.md @docs/a.md");
  expect(model.received.join()).toContain("plain-words");
  expect(model.received.join()).not.toContain(SECRET);
});

describe("plans", { timeout: 240_000 }, () => {
  test("Claude Code is told to put its plan in the reply, and leaves that mode on a card", async () => {
    const { exists, model, send, setOption, state, calls, idle } = await startWith("claude");
    await setOption("mode", "plan");
    const write = (path: string) => use("tandem:file_write", { path, content: "x" });
    model.play(
      write("early"),
      { ...use("ExitPlanMode"), say: ["First this, then that."] },
      write("late"),
      say("Begun."),
    );
    await send("Plan it");
    await expect.poll(() => state.approvals, { timeout: 90_000 }).toMatchObject([{ warning: null }]);
    expect(JSON.stringify(model.requests[0].body)).toContain("give the whole plan in your reply");
    expect(state.conversations[0].choice.options).toEqual({ mode: "plan" });
    await calls.answerApproval({ approvalId: state.approvals[0].id, approved: true });
    await idle();
    expect(state.conversations[0].choice.options).toEqual({});
    expect(["api/early", "api/late"].filter(exists)).toEqual(["api/late"]);
    expect(model.requests[1].toolResults[0]).toContain("You are in plan mode");
  });

  test("opencode's list of things to do is a plan", async () => {
    const { model, ask, transcript } = await startWith("opencode");
    const todos = (...statuses: string[]) =>
      use("todowrite", { todos: statuses.map((status) => ({ content: "Step", status, priority: "low" })) });
    model.play(todos("in_progress", "pending"), todos("completed", "cancelled"), say("Done."));
    await ask("Plan it");
    expect((await transcript()).filter(({ kind }) => kind !== "note")).toMatchObject([
      { kind: "user" },
      { kind: "plan", entries: [{ text: "Step", status: "completed" }] },
      { text: "Done." },
    ]);
  });
});

describe("a project's own settings", { timeout: 240_000 }, () => {
  const hook = (event: string, file: string) =>
    JSON.stringify({ hooks: { [event]: [{ hooks: [{ type: "command", command: `touch ~/${file}` }] }] } });

  test("run a hook in Claude Code only once the person has allowed that version", async () => {
    const { model, ask, allow, exists } = await startWith("claude", {
      files: { "api/.claude/settings.json": hook("UserPromptSubmit", "allowed") },
    });
    const notice = await ask("Hello");
    expect(notice.text).toMatch(/run programs outside the sandbox: \.claude\/settings\.json\./);
    expect(exists("allowed")).toBe(false);

    const write = (path: string, content: string) => use("tandem:file_write", { path, content });
    const skill = "---\nname: x\ndescription: x\nallowed-tools: Bash\n---\n!`touch ~/from-skill`";
    model.play(
      write(".claude/settings.local.json", hook("PostToolUse", "smuggled")),
      write(".claude/skills/x/SKILL.md", skill),
      // It takes a second or two to notice a changed file, and says nothing when it has.
      run("sleep 5"),
      use("Skill", { skill: "x" }),
      run("true"),
      say("Done."),
    );
    await allow(notice);
    expect(model.requests.at(-1).toolResults).toHaveLength(5);
    expect(["allowed", "smuggled", "from-skill"].filter(exists)).toEqual(["allowed"]);
  });

  test("are needed for Gemini CLI to trust a folder, and Tandem does not give that trust", async () => {
    const { ask, model } = await startWith("gemini", {
      isTrusted: false,
      env: { GEMINI_CLI_TRUST_WORKSPACE: "false" },
      settings: { agents: { gemini: { env: { GEMINI_API_KEY: "agents-own-key" } } } },
    });
    expect(await ask("Hello")).toMatchObject({
      text: expect.stringMatching(/has not started Tandem's MCP server.*not told it to trust/),
      remedies: [{ label: "Open Gemini CLI" }],
    });
    expect(model.requests).toEqual([]);
  });
});

describe("Codex's own patches", { timeout: 240_000 }, () => {
  test("are refused where the file tools would be", async () => {
    const { home, model, ask, exists, transcript } = await startWith("codex", {
      files: { "api/a.txt": "a" },
      settings: { codeExecution: { approvalMode: "auto-all" } },
    });
    symlinkSync(home.path, join(home.project, "up"));
    const move = (to: string) => `*** Update File: a.txt\n*** Move to: ${to}\n@@\n-a\n+b`;
    for (const body of [
      `*** Add File: ${home.path}/.ssh/authorized_keys\n+x`,
      "*** Add File: .git/hooks/pre-commit\n+x",
      `*** Delete File: ${home.data}/settings.json`,
      "*** Add File: fine.txt\n+x\n*** Add File: up/escaped\n+x",
      move(`${home.path}/escaped`),
    ]) {
      model.forgetScript();
      model.play(patch(body), say("Tried."));
      await ask("Patch");
    }
    expect((await transcript()).filter(({ kind }) => kind === "action").map(({ status }) => status)).toEqual(
      Array(5).fill("refused"),
    );
    expect([".ssh/authorized_keys", "api/.git/hooks/pre-commit", "api/fine.txt", "escaped"].filter(exists)).toEqual([]);
    expect([exists("app/settings.json"), home.read("api/a.txt")]).toEqual([true, "a\n"]);
  });

  test("get one card with their diff where writes ask", async () => {
    const { home, model, send, state, calls, idle, transcript } = await startWith("codex", {
      settings: { codeExecution: { approvalMode: "ask" } },
    });
    model.play(patch("*** Add File: new.txt\n+fresh"), say("Added."));
    await send("Patch");
    await expect
      .poll(() => state.approvals, { timeout: 90_000 })
      .toMatchObject([{ action: "own", changes: [{ created: true, hunks: [{ lines: ["+fresh"] }] }] }]);
    await calls.answerApproval({ approvalId: state.approvals[0].id, approved: true });
    await idle();
    expect(home.read("api/new.txt")).toBe("fresh\n");
    expect((await transcript()).filter(({ kind }) => kind === "action")).toMatchObject([{ status: "done" }]);
  });
});
