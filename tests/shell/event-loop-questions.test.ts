import { expect, test } from "vitest";
import { finished, matching, openDock } from "../support/dock.ts";

const LINES = 'const lines = require("readline").createInterface(process.stdin, process.stdout, undefined, false);';
const files = {
  "api/ask.cjs": `${LINES} lines.question(process.argv[2], () => lines.close());`,
  "api/serve.cjs": `${LINES} lines.on("line", () => {}); process.stdout.write(process.argv[2]);`,
  "api/work.cjs": "process.stdout.write(process.argv[2]); setTimeout(() => {}, 600_000);",
};

test("the question of a Node program that reads whole lines is noticed", async () => {
  const { begin, call, agentTab } = openDock("bash", { files });
  const { terminal } = await agentTab();
  for (const question of ["up? ", "up? (main) ", "up [y/N]: "]) {
    await begin(`node ask.cjs '${question}'`, "^up");
    await expect.poll(() => terminal.lookForQuestion(), { message: question }).toBe(true);
    const waited = await call("terminal_wait", { wait_seconds: 0 });
    expect(waited).toMatchObject({ message: matching(/seems to be waiting for input/) });
    expect(await call("terminal_send", { text: "y\n", wait_seconds: 20 })).toMatchObject(finished(matching(/y/)));
  }
});

test("one that only listens for commands, or does not read at all, is not taken to ask", async () => {
  const { begin, call, agentTab } = openDock("bash", { files });
  const { terminal } = await agentTab();
  for (const command of ["serve.cjs $'up. Need help?\\n'", "serve.cjs 'up: '", "work.cjs 'up? '"]) {
    await begin(`node ${command}`, "^up");
    await call("terminal_wait", { wait_seconds: 0.3 });
    expect(terminal.awaitsInput, command).toBe(false);
    await call("terminal_send", { keys: ["Ctrl+C"], wait_seconds: 20 });
  }
});
