import { expect, test } from "vitest";
import { startPlain } from "../support/agents/plain.ts";
import { matching } from "../support/dock.ts";

const OPTIONS = { settings: { codeExecution: { approvalMode: "auto-all", sandbox: false } } };
const SLEEP = { tool: "shell_execute", input: { command: "sleep 600" } };
const textsOf = ({ prompt }) => prompt.map(({ text }) => text);

async function steer(...flags: string[]) {
  const window = await startPlain(flags, OPTIONS);
  await window.begin(SLEEP, { file: "go" }, { say: "Done." });
  await expect.poll(() => window.home.processes().join()).toContain("sleep 600");
  await window.send("Use pnpm instead");
  await expect.poll(() => window.heard("result")).toMatchObject([{ structuredContent: { status: "running" } }]);
  return window;
}

test("an agent that takes steering gets a message inside its turn, and only once", async () => {
  const { heard, home, idle, ask, prompted } = await steer("steers");
  expect(heard("_session/steering").map(textsOf)).toEqual([["Use pnpm instead"]]);
  home.write("go", "");
  await idle();
  await ask("Next");
  expect([prompted(), heard("session/prompt").length, heard("session/cancel")]).toEqual([["Next"], 2, []]);
});

test.each([[[]], [["steers", "late"]]])(
  "another (%s) is cancelled between two steps and prompted again, while its command goes on",
  async (flags) => {
    const { heard, home, idle, prompted, transcript } = await steer(...flags);
    await idle();
    expect(heard("session/cancel")).toHaveLength(1);
    expect(prompted()).toEqual([matching(/broke off/), matching(/sleep 600[\s\S]*running/), "Use pnpm instead"]);
    expect((await transcript()).filter(({ kind }) => kind === "notice")).toEqual([]);
    expect(home.processes().join()).toContain("sleep 600");
  },
);

test("an agent's own action is not cut short, and a slash command waits for a turn of its own", async () => {
  const { heard, home, begin, send, idle, lastRow } = await startPlain([], OPTIONS);
  const action = (status: string) => ({
    update: { sessionUpdate: "tool_call", toolCallId: "a", title: "Own", status },
  });
  await begin(action("in_progress"), { file: "go" }, { tool: "terminal_list" }, { file: "end" }, action("completed"), {
    hang: true,
  });
  await expect.poll(lastRow).toMatchObject({ kind: "action" });
  await send("/review");
  await send("Later");
  home.write("go", "");
  await expect.poll(() => heard("result")).toHaveLength(1);
  home.write("end", "");
  await expect
    .poll(() =>
      heard("session/prompt")
        .slice(1)
        .map((one) => textsOf(one).at(-1)),
    )
    .toEqual(["Later", "/review"]);
  await idle();
  expect(await lastRow()).toMatchObject({ text: "Heard." });
});

test("after an edit an agent gets a fresh state without what was replaced; its tokens and its repeats count", async () => {
  const { heard, calls, conversationId, ask, play, idle, prompted } = await startPlain(["loads"], OPTIONS);
  await ask("First");
  const second = (await ask("Wrong")).findLast(({ kind }) => kind === "user");
  await calls.editMessage({ conversationId, messageId: "edit", replaces: second.id, text: "Right" });
  await idle();
  expect([heard("session/new").length, heard("session/load")]).toEqual([2, []]);
  expect(prompted().slice(1)).toEqual([matching(/First[\s\S]*Heard\./), "Right"]);
  expect(prompted().join()).not.toContain("Wrong");

  const usage = { inputTokens: 10, cachedReadTokens: 90, outputTokens: 7, totalTokens: 107 };
  const rows = await play({ update: { sessionUpdate: "usage_update", used: 107, size: 1000 } }, { say: "Hi.", usage });
  expect(rows).toMatchObject([{ usage: { input: 100, output: 7, context: { used: 107, size: 1000 } } }]);

  const missing = { tool: "file_read", input: { path: "missing" } };
  expect((await play(...Array(5).fill(missing), { hang: true })).at(-1)).toMatchObject({ cause: "repeating" });
});
