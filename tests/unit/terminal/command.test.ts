import fc from "fast-check";
import { expect, test } from "vitest";
import { CapturedCommands, Command } from "../../../src/terminal/command/command.ts";

const textOf = ({ output }: Command, from = 0) => output.slice(from, output.length);

function begin(owner: "agent" | "person", text: string, captured = new CapturedCommands()) {
  const command = new Command(owner, text, 80);
  if (owner === "agent") captured.add(command);
  const events: string[] = [];
  for (const name of ["started", "output", "ended"] as const) command.on(name, () => events.push(name));
  return { command, events };
}

test("a command of several lines starts once, and holds neither its echo nor the shell's own text", () => {
  const { command, events } = begin("agent", "echo one\necho two");
  command.write("echo one\r\necho two\r\n");
  events.length = 0;
  for (const word of ["one", "two"]) {
    command.start("/api", 80);
    command.write(`${word}\r\n`);
    command.pause();
    command.write("> ");
  }
  command.end(3);
  expect(events).toEqual(["started", "output", "output", "ended"]);
  expect([textOf(command), command.exitCode, command.folder]).toEqual(["one\ntwo\n", 3, "/api"]);
});

test("the person's command has no output until it is captured", () => {
  const { command, events } = begin("person", "python3");
  command.start("/", 80);
  command.write("private\r\n");
  new CapturedCommands().add(command);
  command.write("shared\r\n");
  expect([textOf(command), events]).toEqual(["shared\n", ["started", "output"]]);
});

test.each([
  ["# nothing", "", "", 0],
  ["fi", "zsh: parse error near `fi'\r\n", "zsh: parse error near `fi'\n", 2],
])("%j, which never starts, does not get the status of the command before", (text, printed, output, exitCode) => {
  const { command, events } = begin("agent", text);
  command.write(`${text}\r\n${printed}`);
  command.end(127);
  expect([textOf(command), command.exitCode]).toEqual([output, exitCode]);
  expect(events).not.toContain("started");
});

test("each reader gets every line once, however the others read", () => {
  const steps = fc.array(fc.record({ lines: fc.nat(250), readers: fc.subarray([0, 1]) }), { maxLength: 8 });
  fc.assert(
    fc.property(steps, (all) => {
      const { command } = begin("agent", "seq");
      const readers = [0, 1].map(() => ({ cursor: command.newCursor(), text: "" }));
      command.start("/", 80);
      let count = 0;
      for (const step of [...all, { lines: 0, readers: [0, 1] }]) {
        for (let line = 0; line < step.lines; line++) command.write(`${count++}\r\n`);
        for (const reader of step.readers.map((index) => readers[index])) {
          reader.text += textOf(command, reader.cursor.offset);
          reader.cursor.moveToEnd();
        }
      }
      const whole = Array.from({ length: count }, (_, line) => `${line}\n`).join("");
      expect(readers.map(({ text }) => text)).toEqual([whole, whole]);
    }),
    { seed: 7770, numRuns: 100 },
  );
});

test("a reader that has had the echo misses nothing of an output that begins alike", () => {
  const { command } = begin("agent", "echo");
  const cursor = command.newCursor();
  command.write("echo\r\n");
  cursor.moveToEnd();
  command.start("/", 80);
  command.write("echo\r\n");
  expect(textOf(command, cursor.offset)).toBe("echo\n");
});

test("past the limit the oldest commands lose their output, but not one that is still running", () => {
  const captured = new CapturedCommands();
  const [running, oldest, ...rest] = Array.from({ length: 201 }, (_, index) => {
    const { command } = begin("agent", "true", captured);
    command.start("/", 80);
    command.write("text");
    if (index > 0) command.end(0);
    return command;
  });
  expect([captured.find(oldest.id), textOf(oldest)]).toEqual([undefined, ""]);
  for (const command of [running, ...rest]) expect(textOf(captured.find(command.id))).toBe("text");
});
