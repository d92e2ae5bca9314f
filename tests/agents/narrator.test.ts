import { expect, onTestFinished, test, vi } from "vitest";
import { listAgents } from "../../src/agent/acp/catalogue.ts";
import { Narrator } from "../../src/agent/acp/narrator.ts";

function listenToOpencode() {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const entry = listAgents(new Map()).find(({ name }) => name === "opencode");
  const narrator = new Narrator(entry, { origin: "test" }, ["shell_execute"]);
  const types: string[] = [];
  narrator.on("event", ({ type }) => types.push(type));
  const call = async (waitMs: number) => {
    void narrator.serve("shell_execute", {}, { cancelled: new AbortController().signal });
    await vi.advanceTimersByTimeAsync(waitMs);
  };
  const report = (title: string) => narrator.hear({ sessionUpdate: "tool_call", toolCallId: title, title });
  return { narrator, types, call, report };
}

test("a call that comes long before the text that led to it is still shown after that text", async () => {
  const { narrator, types, call, report } = listenToOpencode();
  await call(2000);
  narrator.hear({ sessionUpdate: "agent_message_chunk", content: { type: "text", text: "Looking." } });
  report("tandem_shell_execute");
  await vi.advanceTimersByTimeAsync(0);
  expect(types).toEqual(["text", "text", "served-call"]);
});

test("a subagent's call, which is never reported, hardly waits", async () => {
  const { types, call, report } = listenToOpencode();
  report("task");
  await call(300);
  expect(types).toEqual(["action", "served-call"]);
});

test("a version that reports no calls is waited for only once", async () => {
  const { types, call } = listenToOpencode();
  await call(5000);
  await call(300);
  expect(types).toEqual(["served-call", "served-call"]);
});
