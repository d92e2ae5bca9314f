import fc from "fast-check";
import { expect, test } from "vitest";
import {
  holdsKeys,
  isFree,
  nextPromptState,
  type PromptEvent,
  type PromptState,
} from "../../../src/terminal/prompt/prompt-state.ts";

const OPTIONS = { seed: 7770, numRuns: 500 };
const START: PromptState = { phase: "starting", touched: false };
const keys = (effect: string) => ({ type: "keys", effect }) as PromptEvent;
const toEvent = (event: string | PromptEvent) => (typeof event === "string" ? { type: event } : event) as PromptEvent;
const after = (...events: (string | PromptEvent)[]) => events.map(toEvent).reduce(nextPromptState, START);
const AT_PROMPT = ["ended", "ready"];

// In runs, since single events at random would seldom get as far as a granted command.
const RUNS = [
  AT_PROMPT,
  ["asked", "granted"],
  [{ type: "looked", draft: false }, "asked", "granted", "started"],
  ...["asked", "granted", "withdrawn", "declined", "started", "ended", "ready", "continuation"].map((type) => [type]),
  ...["report", "kill", "edit", "text"].map((effect) => [keys(effect)]),
  [{ type: "looked", draft: true }],
  [{ type: "looked", draft: false }],
];
const histories = fc
  .array(fc.constantFrom(...RUNS), { maxLength: 40, size: "max" })
  .map((runs) => runs.flat().map(toEvent));

/** Calls `check` at each step of many histories. As in the product, keys do not reach the machine while it holds them. */
function inEveryStep(check: (before: PromptState, event: PromptEvent, now: PromptState) => void, reset = () => {}) {
  fc.assert(
    fc.property(histories, (events) => {
      reset();
      let state: PromptState = START;
      for (const event of events) {
        if (event.type === "keys" && holdsKeys(state)) continue;
        const next = nextPromptState(state, event);
        check(state, event, next);
        state = next;
      }
    }),
    OPTIONS,
  );
}

test("an agent's command goes from a free prompt to a free prompt", () => {
  const steps = [...AT_PROMPT, "asked", "granted", "started", ...AT_PROMPT];
  const phases = steps.map((_, index) => after(...steps.slice(0, index + 1)).phase);
  expect(phases).toEqual(["drawing", "prompt", "asking", "loading", "running", "drawing", "prompt"]);
  expect(after(...steps.slice(0, 5))).toMatchObject({ owner: "agent" });
  expect(isFree(after(...steps))).toBe(true);
});

test.each([
  ["text at the prompt", [...AT_PROMPT, keys("text")]],
  ["a key that may have emptied the line", [...AT_PROMPT, keys("text"), keys("kill")]],
  ["type-ahead before the first prompt", [keys("text"), ...AT_PROMPT]],
  ["type-ahead during the agent's command", [...AT_PROMPT, "asked", "granted", "started", keys("text"), ...AT_PROMPT]],
  ["a command of the person's", [...AT_PROMPT, keys("text"), "started", ...AT_PROMPT]],
  ["a line editor that says that it holds text", [...AT_PROMPT, "asked", "declined"]],
  ["a command that was withdrawn at the gate", [...AT_PROMPT, "asked", "withdrawn"]],
])("after %s, the prompt is free only once a look has found it empty", (_name, events) => {
  expect(isFree(after(...events))).toBe(false);
  expect(isFree(after(...events, { type: "looked", draft: true }))).toBe(false);
  expect(isFree(after(...events, { type: "looked", draft: false }))).toBe(true);
});

test("a further letter gives the very same state, so that nothing stands between a key and its echo", () => {
  const typing = after(...AT_PROMPT, keys("text"));
  expect(nextPromptState(typing, keys("text"))).toBe(typing);
});

test("the agent gets the line editor only from a free prompt, and owns only a command that it loaded", () => {
  let commands = 0;
  inEveryStep((before, _event, now) => {
    if (now.phase === before.phase) return;
    if (now.phase === "asking") expect(isFree(before)).toBe(true);
    if (now.phase === "loading") expect(before.phase).toBe("asking");
    if (now.phase !== "running") return;
    expect(now.owner).toBe(before.phase === "loading" ? "agent" : "person");
    if (now.owner === "agent") commands++;
  });
  expect(commands).toBeGreaterThan(20);
});

test("no prompt is free while a key of the person's is unaccounted for", () => {
  let isUnaccounted = false;
  inEveryStep(
    (before, event, now) => {
      if (event.type === "keys" && event.effect !== "report") isUnaccounted = true;
      if (event.type === "looked" && !event.draft && before.phase === "prompt") isUnaccounted = false;
      if (isUnaccounted) expect(isFree(now)).toBe(false);
    },
    () => {
      isUnaccounted = false;
    },
  );
});

test("from any state, a focus report changes nothing, a new prompt gives the keys back, and an exit is final", () => {
  inEveryStep((before, event, now) => {
    expect(nextPromptState(now, keys("report"))).toBe(now);
    expect(holdsKeys(nextPromptState(now, { type: "ended" }))).toBe(false);
    const exited = nextPromptState(before, { type: "exited", code: 3 });
    expect(nextPromptState(exited, event)).toEqual({ phase: "exited", code: 3 });
  });
});
