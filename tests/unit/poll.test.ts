import { expect, test } from "vitest";
import { poll } from "../../src/common/waiting.ts";

test("a poll gives the first thing that it finds, and looks no further", async () => {
  const answers = [undefined, false, "found", "later"];
  expect(await poll(() => answers.shift(), { timeoutMs: 60_000, intervalMs: 1 })).toBe("found");
  expect(answers).toEqual(["later"]);
});

test("a poll looks once even with no time to wait", async () => {
  expect(await poll(() => "there", { timeoutMs: 0, intervalMs: 600_000 })).toBe("there");
});

test("a poll gives up at its deadline, and not before", async () => {
  const start = performance.now();
  expect(await poll(() => false, { timeoutMs: 20, intervalMs: 1 })).toBeUndefined();
  expect(performance.now() - start).toBeGreaterThanOrEqual(20);
});
