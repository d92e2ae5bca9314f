import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { connectTo, homeWithPlainAgent, plainAgent } from "../support/agents/plain.ts";
import { CLI, type Home, makeHome } from "../support/home.ts";
import { connectMcp } from "../support/mcp.ts";
import { run, say, startModelServer, use } from "../support/models/server.ts";
import { isSafe, pictureOf, shellIn } from "./project.ts";

const WHOLE = { ok: true, value: { isWhole: true } };
const command = (text: string) => ({ tool: "shell_execute", input: { command: text } });
const report = (fields: object) => ({ update: { sessionUpdate: "tool_call", title: "Work", ...fields } });
const done = (toolCallId: string) => ({
  update: { sessionUpdate: "tool_call_update", toolCallId, status: "completed" },
});

async function start(home: Home, args?: string[]) {
  const window = await connectTo(home, args);
  const request = (scope, conversationId = window.conversationId) => ({ conversationId, scope });
  const undo = async (scope, conversationId?: string) => {
    const preview = await window.calls.previewUndo(request(scope, conversationId));
    if (!preview.ok) return preview;
    const stepIds = preview.value.steps.filter(isSafe).map(({ id }) => id);
    return window.calls.undoChanges({ ...request(scope, conversationId), stepIds });
  };
  return { ...window, request, undo, sh: shellIn(home), picture: () => pictureOf(home.project) };
}

test("review and undo cover what an agent writes by itself, reported or not", async () => {
  const home = homeWithPlainAgent([], { files: { "api/edited": "1", "api/built": "1", "api/quiet": "1" } });
  const { play, calls, request, undo, picture, prompted } = await start(home);
  const first = picture();
  const rows = await play(
    // The write comes before its report, and beside another that is never reported.
    { write: { edited: "2\n", quiet: "2\n" } },
    report({ toolCallId: "a", kind: "edit", status: "completed", locations: [{ path: join(home.project, "edited") }] }),
    command("echo shared > shared"),
    report({ toolCallId: "b", kind: "execute", rawInput: { command: "make" } }),
    { write: { built: "2\n3\n" } },
    done("b"),
    command("true"),
    { write: { last: "new\n" } },
  );
  expect(rows.map(({ kind, changed }) => [kind, changed?.files])).toEqual([
    ["action", 1],
    ["tool", 1],
    ["action", 1],
    ["tool", undefined],
    ["changes", 5],
  ]);
  const turn = { kind: "turn", id: rows[4].id };
  expect(rows[4].changed.notes).toEqual([expect.stringContaining("no report from the agent")]);
  expect(await calls.viewChange({ ...request(turn), key: "quiet", isDoubtful: false })).toMatchObject({
    value: { change: { hunks: [{ lines: ["-1", "+2"] }] } },
  });
  expect(await undo({ kind: "row", id: rows[2].id })).toEqual(WHOLE);
  expect([home.read("api/built"), home.read("api/edited")]).toEqual(["1\n", "2\n"]);
  expect(await undo(turn)).toEqual(WHOLE);
  expect(picture()).toEqual(first);
  await play({ say: "Oh." });
  expect(prompted().join()).toMatch(/used Undo.*"last" \(deleted\)/);
});

test("what a known agent has not reported is the person's, even in a file that it then edits", async () => {
  const home = makeHome({
    settings: {
      models: { default: "agent/opencode" },
      agents: { opencode: plainAgent() },
      codeExecution: { approvalMode: "ask" },
    },
    files: { "api/both": "1", "api/notes": "1" },
  });
  const { play, calls, state, request, undo, sh } = await start(home);
  const edit = { toolCallId: "b", title: "Edit", kind: "edit", locations: [{ path: join(home.project, "both") }] };
  const playing = play(
    { write: { notes: "mine\n" } },
    report({ toolCallId: "a", kind: "other", status: "completed" }),
    { ask: edit },
    { write: { both: "1\nmine\nagent\n" } },
    done("b"),
    { write: { last: "mine\n" } },
  );
  await expect.poll(() => state.approvals).toHaveLength(1);
  sh("echo mine >> both");
  await calls.answerApproval({ approvalId: state.approvals[0].id, approved: true });
  const sum = (await playing).at(-1);
  expect(sum.changed).toEqual({ files: 1, added: 1, removed: 0, doubtful: 3 });
  const turn = { kind: "turn", id: sum.id };
  const { steps } = (await calls.previewUndo(request(turn))).value;
  expect(steps.filter(({ isDoubtful }) => isDoubtful).map(({ path }) => path)).toEqual(["both", "last", "notes"]);
  expect(await undo(turn)).toEqual(WHOLE);
  expect(sh("cat both last notes")).toBe("1\nmine\nmine\nmine\n");
});

test("what the person saves while a card waits is theirs, and no undo runs while the agent works", async () => {
  const home = homeWithPlainAgent([], { settings: { codeExecution: { approvalMode: "ask" } } });
  const { calls, state, sh, undo, transcript } = await start(home);
  const { call } = await connectMcp(home, []);
  const approve = async (meanwhile: () => unknown) => {
    await expect.poll(() => state.approvals).toHaveLength(1);
    await meanwhile();
    await calls.answerApproval({ approvalId: state.approvals[0].id, approved: true });
  };
  const first = call("shell_execute", { command: "echo a > agents" });
  await approve(() => sh("echo p > persons"));
  expect((await first).changed).toBe('1 file, +1 -0: "agents" (new)');
  const { id } = state.conversations.find(({ title }) => title.includes("MCP"));
  const scope = { kind: "row", id: (await transcript(id))[0].id };
  const second = call("shell_execute", { command: "true" });
  await approve(async () => expect((await undo(scope, id)).message).toMatch(/the agent is working/));
  await second;
  expect(await undo(scope, id)).toEqual(WHOLE);
  expect(sh("ls")).toBe("persons\n");
  // An MCP client hears of it with its next result, once.
  expect((await call("terminal_read")).message).toMatch(/used Undo.*"agents" \(deleted\)/);
  expect((await call("terminal_read")).message).toBeUndefined();

  await calls.deleteConversation({ conversationId: id });
  expect(readdirSync(join(home.data, "checkpoints"))).toEqual([]);
});

test("a review that spans two folders names the one that it leaves out", async () => {
  const home = homeWithPlainAgent([], { files: { "web/keep": "" } });
  const { play, calls, request, conversationId } = await start(home);
  await play(command("touch first"));
  await calls.setFolder({ conversationId, path: "~/web" });
  await play(command("touch second"));
  const notes = [expect.stringContaining(`The changes in ${home.project} are not included`)];
  const all = request({ kind: "conversation" });
  expect((await calls.reviewChanges(all)).value).toMatchObject({ files: [{ path: "second" }], notes });
  expect((await calls.previewUndo(all)).value).toMatchObject({ notes });
});

test("a commit that ends after its call has returned is still named in the turn's sum", async () => {
  const model = await startModelServer();
  const home = makeHome({ env: model.env.openai });
  const { ask, sh } = await start(home);
  sh("git init -q && git config user.name A && git config user.email a@example.com");
  model.play(
    run("echo 1 >a && git add a"),
    run("read word; git commit -qm one", 0.2),
    use("terminal_send", { keys: ["Enter"], wait_seconds: 0 }),
    () => {
      sh("until git rev-parse -q --verify HEAD; do sleep 0.05; done");
      return say("Committed.");
    },
  );
  expect((await ask("Commit")).findLast(({ kind }) => kind === "changes").changed.notes).toEqual([
    expect.stringContaining("commit"),
  ]);
});

test("after a kill in mid-restore the undo can be finished, and taken back", async () => {
  const home = homeWithPlainAgent();
  const killer = `import files from "node:fs";
    import { syncBuiltinESMExports } from "node:module";
    const { renameSync } = files;
    files.renameSync = (from, to) => (String(to).endsWith("/1010") ? process.kill(process.pid, "SIGKILL") : renameSync(from, to));
    syncBuiltinESMExports();`;
  const before = await start({
    ...home,
    command: [process.execPath, "--import", `data:text/javascript,${encodeURIComponent(killer)}`, CLI],
  });
  for (let index = 1000; index < 2500; index++) home.write(`api/${index}`, `old ${index}\n`);
  const first = before.picture();
  const rows = await before.play(command("sed -i s/old/new/ *"));
  const changed = before.picture();
  void before.undo({ kind: "turn", id: rows.at(-1).id }).catch(() => {});
  await before.app.exited;
  expect([home.read("api/1000"), home.read("api/2499")]).toEqual(["old 1000\n", "new 2499\n"]);

  const { lastRow, undo, picture } = await start(home, ["--no-open"]);
  await expect.poll(async () => (await lastRow()).text).toMatch(/It was not finished/);
  const { id, status, changed: summary } = await lastRow();
  expect([status, summary.notes]).toEqual(["partial", ["Tandem quit before it had restored every file."]]);
  expect(await undo({ kind: "rest", id })).toEqual(WHOLE);
  expect(picture()).toEqual(first);
  expect(await undo({ kind: "row", id })).toEqual(WHOLE);
  expect(picture()).toEqual(changed);
});

test("a turn that a kill cut short still gets its sum", async () => {
  const home = homeWithPlainAgent();
  const before = await start(home);
  await before.begin(command("echo a > a"), { hang: true });
  await expect.poll(() => before.heard("result")).toHaveLength(1);
  await before.app.stop("SIGKILL");
  const { transcript } = await start(home, ["--no-open"]);
  await expect
    .poll(async () => (await transcript()).slice(-2))
    .toMatchObject([{ kind: "changes", changed: { files: 1, added: 1 } }, { cause: "interrupted" }]);
});

test("without git the command runs, and the chat says why nothing is recorded", async () => {
  const home = makeHome({ settings: { codeExecution: { approvalMode: "auto-all", sandbox: false } } });
  mkdirSync(join(home.path, "bin"));
  for (const name of readdirSync("/usr/bin").filter((one) => one !== "git"))
    symlinkSync(join("/usr/bin", name), join(home.path, "bin", name));
  home.write(".bashrc", "PS1='$ '; PATH=~/bin\n");
  const { state, transcript } = await start({ ...home, env: { ...home.env, PATH: join(home.path, "bin") } });
  const { call } = await connectMcp(home, []);
  for (const name of "ab") expect((await call("shell_execute", { command: `touch ${name}` })).exit_code).toBe(0);
  const rows = await transcript(state.conversations.find(({ title }) => title.includes("MCP")).id);
  expect(rows.map(({ changed }) => changed?.notes)).toEqual([
    [expect.stringContaining("git is not installed")],
    undefined,
  ]);
});

test("a full disk is named, for the checkpoints and for the project, and the undo can be finished", async () => {
  const home = homeWithPlainAgent([], { settings: { codeExecution: { approvalMode: "auto-all", sandbox: false } } });
  const store = join(home.data, "checkpoints");
  mkdirSync(store);
  const script = 'for folder; do mount -t tmpfs -o size=2m tmpfs "$folder"; done; echo mounted; exec cat';
  const holder = spawn("unshare", ["--map-root-user", "--mount", "sh", "-ec", script, "sh", store, home.project], {
    env: home.env,
  });
  onTestFinished(() => void holder.kill());
  await once(holder.stdout, "data");
  const inside = (path: string) => `/proc/${holder.pid}/root${path}`;
  const fill = (folder: string) =>
    expect(() => writeFileSync(inside(`${folder}/filler`), Buffer.alloc(3 << 20))).toThrow(/ENOSPC/);
  const enter = ["nsenter", "--target", `${holder.pid}`, "--user", "--mount", "--preserve-credentials"];
  const { play, undo, lastRow } = await start({ ...home, command: [...enter, process.execPath, CLI] });
  writeFileSync(inside(`${home.project}/work`), "precious\n".repeat(9000));
  writeFileSync(inside(`${home.project}/.gitignore`), "filler\n");
  const turn = { kind: "turn", id: (await play(command("rm work"))).at(-1).id };

  fill(store);
  const [row] = await play(command("echo new > new"));
  expect(row.outcome.result.exit_code).toBe(0);
  expect(row.changed.notes).toEqual(["Changes are not being recorded, and cannot be undone: the disk is full."]);
  expect((await undo(turn)).message).toBe("Nothing can be restored: the disk is full.");
  rmSync(inside(`${store}/filler`));

  fill(home.project);
  await undo(turn);
  const partial = await lastRow();
  expect(partial).toMatchObject({ status: "partial", changed: { notes: ["Not restored: work (the disk is full)."] } });
  rmSync(inside(`${home.project}/filler`));
  expect(readdirSync(inside(home.project)).sort()).toEqual([".gitignore", "new"]);
  await undo({ kind: "rest", id: partial.id });
  expect(existsSync(inside(`${home.project}/work`))).toBe(true);
});
