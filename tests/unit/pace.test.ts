import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { Pace } from "../../src/server/pace.ts";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

/** When something that was gathered from the second call on is sent, with calls ending this often for this long. */
function sentAfter(gapMs: number, lastingMs: number, meanwhile = (_: Pace) => {}): number | undefined {
  const pace = new Pace();
  const endCall = () => pace.note({ type: "put", item: { kind: "tool", outcome: {} } });
  endCall();
  vi.advanceTimersByTime(gapMs);
  endCall();
  const began = performance.now();
  let elapsedMs: number | undefined;
  pace.gather(10, () => {
    elapsedMs = performance.now() - began;
  });
  meanwhile(pace);
  for (let time = gapMs; time <= lastingMs; time += gapMs) {
    vi.advanceTimersByTime(gapMs);
    endCall();
  }
  vi.runAllTimers();
  return elapsedMs;
}

test.each([
  ["calls at a person's pace are shown as usual", 100, 1000, 10],
  ["a burst is shown once it is over", 5, 100, 140],
  ["a long burst is shown every half second", 5, 2000, 500],
])("%s", (_name, gapMs, lastingMs, expectedMs) => {
  expect(sentAfter(gapMs, lastingMs)).toBe(expectedMs);
});

test("a reply in another conversation does not wait for a burst", () => {
  expect(sentAfter(5, 2000, (pace) => pace.note({ type: "put", item: { kind: "assistant" } }))).toBe(10);
});
