import { expect, test } from "vitest";
import { openDock } from "../support/dock.ts";

test("a shell that goes straight on to a typed-ahead line is not taken for one stuck in its start-up", async () => {
  const { terminal, free } = await openDock("bash").agentTab();
  await free();
  const marks = (...kinds: string[]) => {
    const { secret } = terminal.shell.channel;
    terminal.onOutput(Buffer.from(kinds.map((kind) => `\x1b]7770;${secret};${kind}\x07`).join("")));
  };
  marks("start", "prompt;0;/");
  const hasStarted = terminal.awaitStartUp(new AbortController().signal);
  // In one piece, as they come over a connection.
  marks("ready;0", "start", "prompt;0;/");
  expect(terminal.shell.prompt.state.phase).toBe("drawing");
  expect(await hasStarted).toBe(true);
});
