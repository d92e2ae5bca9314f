import fc from "fast-check";
import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { InputQueue } from "../../../src/terminal/prompt/input-queue.ts";
import { keyEffect } from "../../../src/terminal/prompt/keys.ts";
import { Typing } from "../../../src/terminal/prompt/typing.ts";
import { Screen } from "../../../src/terminal/screen/screen.ts";

const OPTIONS = { seed: 7770, numRuns: 300 };
const RUNNING = { phase: "running", owner: "agent", touched: true } as const;

beforeEach(() => void vi.useFakeTimers({ toFake: ["performance"] }));
afterEach(() => void vi.useRealTimers());

/** A screen on which each key is echoed as a simple line editor would. */
function open(shown: string, toEditor: boolean) {
  const screen = new Screen({ cols: 60, rows: 5, scrollback: 10, colours: () => ({ foreground: "", background: "" }) });
  const typing = new Typing(screen, { holdsPersonsLine: false });
  let line = "";
  screen.write(shown);
  if (toEditor) typing.noteInputStart(0);
  const note = (keys: string) => typing.noteKeys(keys, keyEffect(keys, false), toEditor);
  const press = (...keys: string[]) => {
    for (const key of keys) {
      note(key);
      if (key === "\r") screen.write("\r\n");
      else if (!key.startsWith("\x1b")) {
        line = key === "\x15" ? "" : key === "\x7f" ? line.slice(0, -1) : line + key;
        screen.write(`\r\x1b[K${shown}${line}`);
      }
    }
    return line;
  };
  return { screen, typing, note, press };
}

const edits = fc.array(fc.constantFrom("a", "é", "日", "\x7f", "\x7f", "\x15", "\x1b[I"), { maxLength: 20 });

describe("at a prompt", () => {
  test("a draft is seen exactly when the line holds text", () => {
    fc.assert(
      fc.property(fc.constantFrom("$ ", "~/api (main) ❯ ", "a a "), edits, (prompt, keys) => {
        const { typing, press } = open(prompt, true);
        const line = press(...keys);
        expect(typing.seesDraft()).toBe(line !== "");
      }),
      OPTIONS,
    );
  });

  test.each([
    ["text after the cursor", "\x01", "ls\b\b"],
    ["a line from the history", "\x1b[A", "make test"],
    ["zsh's search below the line", "\x7f", "\x1b7\r\nbck-i-search: _\x1b8"],
    ["the first key of a sequence", "\x1b", ""],
  ])("%s is a draft", (_name, key, drawn) => {
    const { typing, note, screen } = open("$ ", true);
    note(key);
    screen.write(drawn);
    expect(typing.seesDraft()).toBe(true);
  });

  test("a background job's output is no draft", () => {
    const { typing, screen } = open("$ ", true);
    screen.write("done\r\n");
    expect(typing.seesDraft()).toBe(false);
  });

  test("an entered line is told from a half-typed one, and is read back without its prompt", () => {
    const { typing, press } = open("$ ", true);
    const state = { phase: "prompt", draft: true, certain: true } as const;
    press("l", "s");
    expect(typing.lineIn(state)).toBe("half-typed");
    press("\r");
    expect([typing.lineIn(state), typing.submitted()]).toEqual(["entered", "ls"]);
    expect(typing.lineIn({ phase: "continuing" })).toBe("half-typed");
  });
});

describe("in a program", () => {
  test("a line is half typed until its echo is due, and then exactly when it holds text", () => {
    fc.assert(
      fc.property(edits, (keys) => {
        const { typing, press } = open(">>> ", false);
        const line = press("a", ...keys);
        expect(typing.lineIn(RUNNING)).toBe("half-typed");
        vi.advanceTimersByTime(500);
        expect(typing.lineIn(RUNNING)).toBe(line === "" ? "none" : "half-typed");
        press("\r");
        expect(typing.lineIn(RUNNING)).toBe("none");
      }),
      OPTIONS,
    );
  });

  test("a single key that answered a question leaves no line", () => {
    const { typing, note, screen } = open("Continue? ", false);
    note("y");
    screen.write("y\r\nWorking");
    vi.advanceTimersByTime(500);
    expect(typing.lineIn(RUNNING)).toBe("none");
  });
});

describe("input that a command left unread", () => {
  const writes = fc.array(
    fc.record({ sender: fc.constantFrom("person", "agent", "emulator"), text: fc.stringMatching(/^[a-c\r]{1,4}$/) }),
    { maxLength: 10 },
  );
  function openQueue(mode: { canonical: boolean; echo: boolean }) {
    const kernel: number[] = [];
    const queue = new InputQueue({
      write: (bytes) => void kernel.push(...bytes),
      lineMode: () => ({ ...mode, rawEnter: false }),
      takeUnreadInput: () => Buffer.from(kernel.splice(0)),
    });
    queue.beginTracking();
    return { kernel, queue };
  }

  test("only the person's reaches the prompt, whole and in order", () => {
    fc.assert(
      fc.property(writes, fc.nat(20), fc.boolean(), (all, readBytes, canonical) => {
        const { kernel, queue } = openQueue({ canonical, echo: true });
        for (const { sender, text } of all) queue.write(sender, Buffer.from(text));
        kernel.splice(0, readBytes);
        queue.endTracking();
        const unread = all.flatMap(({ sender, text }) => [...text].map((key) => (sender === "person" ? key : "")));
        expect(Buffer.from(kernel).toString()).toBe(unread.slice(readBytes).join(""));
      }),
      OPTIONS,
    );
  });

  test("a password that nobody read does not reach the prompt", () => {
    const { kernel, queue } = openQueue({ canonical: true, echo: false });
    queue.write("person", Buffer.from("hunter2\r"));
    queue.endTracking();
    expect(kernel).toEqual([]);
  });

  test.each([
    ["ab", true],
    ["ab\r", false],
    ["ab\x15", false],
    ["é\x7f", false],
    ["one two\x17", true],
    ["one\x17", false],
  ])("after %j the kernel holds a line of the person's: %s", (keys, holdsLine) => {
    const { queue } = openQueue({ canonical: true, echo: true });
    queue.write("person", Buffer.from(keys));
    expect(queue.holdsPersonsLine).toBe(holdsLine);
  });
});
