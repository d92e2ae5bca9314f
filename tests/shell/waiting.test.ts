import { expect, test } from "vitest";
import { callTool } from "../../src/tools/toolbox.ts";
import { finished, matching, openDock } from "../support/dock.ts";

test("a message that waits for the agent ends the wait, and the command goes on", async () => {
  const { access, conversation, agentTab, call } = openDock("bash");
  const tab = await agentTab();
  const steering = new AbortController();
  const caller = { conversation, itemId: "row", signal: new AbortController().signal, steered: steering.signal };
  const waiting = callTool("shell_execute", { command: "echo begun; read line; echo got $line" }, access, caller);
  await tab.sees(/^begun$/m);
  steering.abort();
  expect((await waiting).result).toMatchObject({ status: "running", output: "begun", message: matching(/a message/) });
  tab.type("it\r");
  expect(await call("terminal_wait")).toMatchObject(finished("it\ngot it"));
});
