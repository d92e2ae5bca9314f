import { expect, test } from "vitest";
import { fitHistory, historyTokens } from "../../src/agent/builtin/context.ts";
import { toModelMessages } from "../../src/agent/builtin/history.ts";
import { isOverBudget } from "../../src/agent/builtin/summary.ts";
import type { Item } from "../../src/protocol/conversations.ts";
import { largeCall, largeCalls } from "../support/long-transcript.ts";

const BUDGET = 150_000;

function step(history: Item[]) {
  expect(isOverBudget(history, BUDGET)).toBe(false);
  return toModelMessages(fitHistory(history, BUDGET));
}

test("a later step reads no earlier output again, and sends what a fresh start would", () => {
  let reads = 0;
  const watched = largeCalls(40).map(({ outcome: { result, text }, ...call }) => {
    const get = () => ++reads && text;
    return { ...call, outcome: Object.defineProperty({ result, text }, "text", { get }) };
  });
  step(watched);
  expect(reads).toBeGreaterThanOrEqual(40);
  reads = 0;
  const note: Item = { kind: "note", id: "n", text: "One row more." };
  expect(step([...watched, note])).toEqual(step([...largeCalls(40), note]));
  expect(reads).toBe(0);
  expect(step([...watched, largeCall(40)])).toEqual(step(largeCalls(41)));
});

test("a reply that has grown is counted afresh", () => {
  const reply: Item = { kind: "assistant", id: "a", step: "a", text: "" };
  const before = historyTokens([reply]);
  reply.text += "x".repeat(300);
  expect(historyTokens([reply])).toBe(before + 100);
});
