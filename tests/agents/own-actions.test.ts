import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { startPlain } from "../support/agents/plain.ts";

const COMMAND = { toolCallId: "a", title: "Build", kind: "execute", rawInput: { command: "make all" } };
const report = (fields: object) => ({ update: { sessionUpdate: "tool_call", title: "", ...fields } });
const end = (status: string, text = "") => ({
  update: {
    sessionUpdate: "tool_call_update",
    toolCallId: "a",
    status,
    content: [{ type: "content", content: { type: "text", text } }],
  },
});
const edit = (path: string, oldText: string | null, newText: string) => ({ type: "diff", path, oldText, newText });

test("what an agent runs by itself is a row of its own, with secrets masked, and never reaches a shell", async () => {
  const { play, state } = await startPlain();
  const token = `ghp_${"a1B2c3".repeat(6)}`;
  const rows = await play(
    report(COMMAND),
    end("completed", `\`\`\`sh\nbuilt with ${token}\n\`\`\``),
    report({ toolCallId: "b", title: "Left open" }),
  );
  expect(rows).toMatchObject([
    { kind: "action", agent: "plain", input: "make all", output: "built with [masked by Tandem]", status: "done" },
    { kind: "action", title: "Left open", status: "interrupted" },
  ]);
  expect(state.dock.agentShells).toEqual([]);
});

test("the parts of its edit become one diff for each file, at their lines", async () => {
  const { play, home } = await startPlain([], { files: { "api/a.txt": "1\n2\n3\n4\n5\n6" } });
  const [a, b] = ["a.txt", "b.txt"].map((name) => join(home.project, name));
  const content = [edit(a, "2\n", "two\nmore\n"), edit(a, "5\n", "five\n"), edit(b, null, "new\n")];
  const [{ changes }] = await play(report({ toolCallId: "a", kind: "edit", content }), end("completed"));
  expect(changes).toMatchObject([
    {
      path: a,
      added: 3,
      removed: 2,
      hunks: [
        { oldStart: 2, newStart: 2 },
        { oldStart: 5, newStart: 6, lines: ["-5", "+five"] },
      ],
    },
    { path: b, created: true, added: 1 },
  ]);
});

test("its request is one card in every approval mode, and the answer holds for that request alone", async () => {
  const { begin, state, calls, heard, idle, lastRow, conversationId } = await startPlain([], {
    settings: { codeExecution: { approvalMode: "auto-all" } },
  });
  const answer = async (approved: boolean | "stop", ...steps: object[]) => {
    await begin(report(COMMAND), ...steps);
    await expect.poll(() => state.approvals).toHaveLength(1);
    const [card] = state.approvals;
    expect(card).toMatchObject({ action: "own", text: "Build\nmake all", itemId: (await lastRow()).id });
    await (approved === "stop"
      ? calls.stopTurn({ conversationId })
      : calls.answerApproval({ approvalId: card.id, approved }));
    await idle();
    expect(state.approvals).toEqual([]);
    return card;
  };
  const ask = { toolCallId: "a" };
  expect((await answer(true, { ask }, end("completed"))).warning).toBe(
    "plain does this by itself, outside Tandem's sandbox.",
  );
  expect(await lastRow()).toMatchObject({ status: "done" });
  await answer(false, { ask }, end("failed"));
  expect(await lastRow()).toMatchObject({ status: "denied" });
  expect((await answer(true, { ask, kinds: ["allow_always"] })).warning).toContain("for later requests too");
  await answer("stop", { ask });
  await expect.poll(() => heard("answer")).toEqual(["allow_once", "reject_once", "allow_always", "cancelled"]);
});

test.each([
  { content: [{ type: "content", content: { type: "text", text: "# Plan\n1. One" } }] },
  { rawInput: { plan: "# Plan\n1. One" } },
])("a request to carry out a plan shows that plan as text, with no word of the sandbox: %j", async (fields) => {
  const { begin, state } = await startPlain();
  await begin({ ask: { toolCallId: "a", kind: "switch_mode", title: "Go ahead?", ...fields } });
  await expect.poll(() => state.approvals).toMatchObject([{ text: "Go ahead?\n# Plan\n1. One", warning: null }]);
});

test("a command cannot pass for a call to Tandem by its name", async () => {
  const { begin, state } = await startPlain();
  const command = "mcp__tandem__shell_execute";
  await begin({ ask: { toolCallId: "a", kind: "execute", title: command, rawInput: { command } } });
  await expect.poll(() => state.approvals).toHaveLength(1);
});

test("a request for a file that the file tools may not touch is refused without a card, and the agent hears why", async () => {
  const { play, heard, home, ask, prompted } = await startPlain([], {
    files: { ".ssh/id": "key", "api/.git/config": "" },
  });
  symlinkSync(join(home.path, ".ssh"), join(home.project, "keys"));
  symlinkSync(join(home.path, "not-yet"), join(home.project, "dangling"));
  const cases = [
    ["read", join(home.path, ".ssh/id"), "outside the conversation's folder"],
    ["search", "keys/id", "a symlink leads out of it"],
    ["edit", ".git/hooks/pre-commit", "git directory"],
    ["delete", join(home.data, "settings.json"), "outside"],
    ["edit", "dangling", "leads nowhere"],
    ["move", "keys/../.bashrc", "“..”"],
  ];
  const rows = await play(
    ...cases.map(([kind, path]) => ({ ask: { toolCallId: path, kind, title: kind, locations: [{ path }] } })),
  );
  expect(rows).toMatchObject(cases.map(([, , why]) => ({ status: "refused", refusal: expect.stringContaining(why) })));
  expect(heard("answer")).toEqual(cases.map(() => "reject_once"));
  await ask("Why?");
  expect(prompted().join()).toMatch(/Tandem refused this request.*git directory/s);
});
