import fc from "fast-check";
import { expect, test } from "vitest";
import { fitHistory, historyTokens } from "../../src/agent/builtin/context.ts";
import { toModelMessages } from "../../src/agent/builtin/history.ts";
import { buildRequest } from "../../src/agent/builtin/request.ts";
import { untrusted } from "../../src/common/text.ts";
import type { Item } from "../../src/protocol/conversations.ts";

/** Each turn is a message, then replies of two calls whose outputs have these sizes. */
function conversation(turns: number[][]): Item[] {
  return turns.flatMap((sizes, turn): Item[] => [
    { kind: "user", id: `u${turn}`, text: `request ${turn}` },
    ...sizes.map((size, index): Item => {
      const id = `t${turn}-${index}`;
      const outcome = { result: { status: "ok", text: "" }, text: "😀".repeat(size / 4) } as const;
      return { kind: "tool", id, step: `s${turn}-${index >> 1}`, callId: id, name: "read", input: { id }, outcome };
    }),
  ]);
}

test("any history fits its budget, keeps the latest message and parts no reply", () => {
  const turns = fc.array(fc.array(fc.nat(30_000), { maxLength: 12 }), { minLength: 1, maxLength: 12 });
  fc.assert(
    fc.property(turns, fc.integer({ min: 1000, max: 60_000 }), (sizes, budget) => {
      const items = conversation(sizes);
      const fitted = fitHistory(items, budget);
      expect(historyTokens(fitted)).toBeLessThanOrEqual(budget);
      expect(fitted).toContain(items.findLast(({ kind }) => kind === "user"));
      const steps = new Set(fitted.map((item) => item.step));
      const idsOf = (all) => all.filter((item) => item.step && steps.has(item.step)).map(({ id }) => id);
      expect(idsOf(fitted)).toEqual(idsOf(items));
      expect(fitted.at(-1)?.id).toBe(items.at(-1)?.id);
      expect(JSON.stringify(toModelMessages(fitted))).not.toMatch(/\\ud[89a-f]/);
    }),
  );
});

test("a notice between the parts of a reply does not part it, in a trim or in the messages", () => {
  const [user, first, second, ...rest] = conversation([[4, 4], [4]]);
  const notice: Item = { kind: "notice", id: "n", cause: "small-context", text: "Small." };
  const items = [
    user,
    { kind: "assistant", id: "a", step: first.step, text: "x".repeat(9000) },
    notice,
    first,
    second,
    ...rest,
  ];
  expect(
    toModelMessages(items)
      .map(({ role }) => role)
      .slice(0, 4),
  ).toEqual(["user", "assistant", "tool", "user"]);
  expect(fitHistory(items, 1000).filter(({ step }) => step === first.step)).toEqual([]);
});

test("old output gives way before any message does", () => {
  const items = conversation(Array.from({ length: 10 }, () => [9000]));
  const fitted = fitHistory(items, 15_000);
  expect(fitted.map(({ id }) => id)).toEqual(items.map(({ id }) => id));
  expect(fitted[1].outcome.text).toContain("left out to fit the context");
  expect(fitted.slice(-4)).toEqual(items.slice(-4));
});

test.each([10, 85, 300])(
  "what is left of cut output stays marked as untrusted, after fields of %i characters",
  (size) => {
    const items = conversation(Array.from({ length: 10 }, () => [9000]));
    items[1].outcome.text = `${"f".repeat(size)}\n${untrusted("x".repeat(9000))}`;
    const { text } = fitHistory(items, 15_000)[1].outcome;
    expect(text.length).toBeLessThan(300);
    expect(text).toMatch(/^f+\n(\[.*\]\n)?<untrusted-terminal-text>\nx+\n(\[.*\]\nx+\n)?<\/untrusted-terminal-text>$/);
  },
);

test("as a conversation grows, most requests begin with the one before, which keeps it cached", () => {
  const all = conversation(Array.from({ length: 400 }, () => [1500]));
  const requests = Array.from({ length: 300 }, (_, index) =>
    JSON.stringify(fitHistory(all.slice(0, 200 + 2 * index), 50_000)).slice(0, -1),
  );
  const continuing = requests.filter((request, index) => request.startsWith(requests[index - 1]));
  expect(continuing.length).toBeGreaterThan(260);
});

test("another provider's call ids are made fit for Anthropic", () => {
  const items = conversation([[4, 4, 4]]).map((item, index) => ({
    ...item,
    callId: index === 1 ? "functions.read:0" : "call_0",
  }));
  const { messages } = buildRequest({ provider: "anthropic", model: "m", url: "", key: "" }, "", items, "c");
  const ids = messages.flatMap(({ role, content }) => (role === "tool" ? content.map((part) => part.toolCallId) : []));
  expect(ids).toEqual(["t0-0", "call_0", "t0-2"]);
});

test("half of a character in a stored message or result never reaches a provider", () => {
  const [user, tool] = conversation([[4]]);
  const items = [
    { ...user, text: "asked \ud83d" },
    { ...tool, outcome: { ...tool.outcome, text: "\ude80 printed" } },
  ];
  expect(toModelMessages(items)).toMatchObject([
    { content: "asked \ufffd" },
    { role: "assistant" },
    { content: [{ output: { value: "\ufffd printed" } }] },
  ]);
});
