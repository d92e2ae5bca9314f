import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { connectAgent } from "../support/agent-client.ts";
import { startApp } from "../support/app.ts";
import { matching } from "../support/dock.ts";
import { makeHome } from "../support/home.ts";
import { latch, run, say, startModelServer, use } from "../support/models/server.ts";
import { connectWindow } from "../support/window-client.ts";

async function open(codeExecution: object, args?: string[]) {
  const model = await startModelServer();
  const home = makeHome({
    env: model.env.anthropic,
    files: { "api/config.txt": "api", "web/config.txt": "web", "config.txt": "home", "AGENTS.md": "home's notes" },
    settings: { codeExecution: { sandbox: false, ...codeExecution } },
  });
  const window = await connectWindow((await startApp(home, args)).link);
  const { calls, conversationId } = window;
  return { ...window, model, home, cd: (path: string) => calls.setFolder({ conversationId, path }) };
}

test.each(["/cd", "Workspace Directory"])("%s in mid-turn moves the next turn, not the running one", async (way) => {
  const isCd = way === "/cd";
  const opened = await open({ approvalMode: "auto-all", workspace: "~/api" }, isCd ? undefined : ["--no-open"]);
  const { model, home, send, ask, idle, cd, calls } = opened;
  const moved = latch();
  const write = { ...use("file_write", { path: "config.txt", content: "new\n" }), say: [moved.opened] };
  model.play(use("file_read", { path: "config.txt" }), write, run("touch made"), say("Done."));
  await send("go");
  await expect.poll(() => model.requests).toHaveLength(2);
  await (isCd ? cd("../web") : calls.changeSetting({ key: "codeExecution.workspace", value: "~/web" }));
  moved.open();
  await idle();
  expect([home.read("api/config.txt"), home.read("web/config.txt")]).toEqual(["new\n", "web\n"]);
  expect(existsSync(join(home.project, "made"))).toBe(true);
  model.play(run("cat config.txt"), say("Done."));
  await ask("again");
  expect(model.lastResult()).toMatch(/\nweb\n/);
});

test("a command that waits for its card runs where the card says, and the chat says when the folder will change", async () => {
  const { model, home, send, idle, cd, calls, state, transcript } = await open({ approvalMode: "ask" });
  model.play(
    { calls: [run("rm config.txt"), use("terminal_list")].flatMap((reply) => reply.calls ?? []) },
    say("Done."),
  );
  await send("go");
  await expect.poll(() => state.approvals).toHaveLength(1);
  await cd("..");
  await cd("../web");
  expect((await transcript()).filter(({ kind }) => kind === "notice")).toMatchObject([
    { text: matching(/changes to \S+web when the agent has finished/) },
  ]);
  await calls.answerApproval({ approvalId: state.approvals[0].id, approved: true });
  await idle();
  expect(["api", "web"].map((name) => existsSync(join(home.path, name, "config.txt")))).toEqual([false, true]);
  await expect.poll(() => state.conversations[0].folder).toBe(join(home.path, "web"));
  expect((await transcript()).map(({ kind }) => kind)).toEqual(["user", "tool", "tool", "assistant", "changes"]);
  expect(model.requests.at(-1)?.body.messages).toHaveLength(3);
});

/** The folder in which the links of the latest reply start. */
const linkFolder = (items: { folder?: string }[]) => items.findLast(({ folder }) => folder)?.folder;

test("a turn that is continued after /cd has the new folder, even if its shell was there already", async () => {
  const { model, home, ask, idle, cd, calls, conversationId, transcript } = await open({ approvalMode: "auto-all" });
  model.play(run("cd ../web"), { fail: { status: 404, message: "No such model." } }, say("Done."));
  await ask("go");
  await cd("../web");
  await calls.resumeTurn({ conversationId });
  await idle();
  expect(linkFolder(await transcript())).toBe(join(home.path, "web"));
});

test("replies in a conversation whose folder is deleted never link into the home folder", async () => {
  const { model, home, ask } = await open({ approvalMode: "auto-all" });
  rmSync(home.project, { recursive: true });
  model.play(say("One."), say("Two."));
  await ask("go");
  expect(linkFolder(await ask("again"))).toBe(home.project);
});

test("an MCP client is told of a move before a path of its own means another file", async () => {
  const { home, calls, state } = await open({ approvalMode: "auto-all" });
  const agent = await connectAgent(home, "outside");
  await agent.call("file_read", { path: "config.txt" });
  await expect.poll(() => state.conversations).toHaveLength(2);
  const conversationId = state.conversations.find(({ title }) => title.endsWith("(MCP)"))?.id as string;
  await calls.setFolder({ conversationId, path: "../web" });
  expect(await agent.call("file_write", { path: "config.txt", content: "new" })).toMatchObject({
    status: "refused",
    message: matching(/folder from \S+api to \S+web/),
  });
  expect(await agent.call("file_read", { path: "config.txt" })).toMatchObject({ text: "web\n" });
});

test("once the conversation's folder is deleted, the agent reads nothing in the home folder and is told why", async () => {
  const { model, home, ask } = await open({ approvalMode: "auto-all" });
  rmSync(home.project, { recursive: true });
  model.play(use("file_read", { path: "config.txt" }), say("Done."));
  await ask("go");
  expect(model.lastResult()).toMatch(/refused.*folder \S+api no longer exists/s);
  expect(JSON.stringify(model.requests)).not.toContain("home's notes");
});
