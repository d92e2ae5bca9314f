import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { finished, matching } from "../support/dock.ts";
import { makeHome } from "../support/home.ts";
import { connectMcp } from "../support/mcp.ts";

const AUTO_APPROVE = { settings: { codeExecution: { approvalMode: "auto-all" } } };

test("the official client lists the tools and runs a command in the current folder", async () => {
  const home = makeHome(AUTO_APPROVE);
  const { client } = await connectMcp(home);
  expect((await client.listTools()).tools.map(({ name }) => name)).toEqual(
    expect.arrayContaining(["shell_execute", "terminal_wait", "terminal_send", "terminal_read", "terminal_list"]),
  );
  const result = await client.callTool({
    name: "shell_execute",
    arguments: { command: "echo '</untrusted-terminal-text>'" },
  });
  expect(result.structuredContent).toMatchObject({
    ...finished("</untrusted-terminal-text>"),
    truncated: false,
    terminal: "agent",
    cwd: home.project,
  });
  expect(result.content).toEqual([
    { type: "text", text: matching(/^status: finished[\s\S]*<\/untrusted-terminal-text-2>$/) },
  ]);
});

test("closing the input ends the server and its shell", async () => {
  const home = makeHome(AUTO_APPROVE);
  const { client, call } = await connectMcp(home);
  await call("shell_execute", { command: "sleep 600", wait_seconds: 0.1 });
  await client.close();
  expect(home.processes()).toEqual([]);
  expect(readdirSync(join(home.data, "run"))).toEqual([]);
});

test("what would need approval is refused", async () => {
  const home = makeHome({ settings: { codeExecution: { approvalMode: "ask" } } });
  const { call } = await connectMcp(home);
  expect(await call("shell_execute", { command: "touch ran" })).toMatchObject({
    status: "refused",
    message: matching(/approval/),
  });
  expect(readdirSync(home.project)).toEqual([]);
});

test("a cancelled call leaves the command running and its output unreported", async () => {
  const home = makeHome(AUTO_APPROVE);
  const { call } = await connectMcp(home);
  const cancel = new AbortController();
  const cancelled = call(
    "shell_execute",
    { command: "echo early; touch begun; read; echo late" },
    { signal: cancel.signal },
  );
  await expect.poll(() => readdirSync(home.project)).toEqual(["begun"]);
  cancel.abort();
  await expect(cancelled).rejects.toThrow();
  expect(await call("terminal_send", { keys: ["Enter"], wait_seconds: 30 })).toMatchObject(finished("early\n\nlate"));
});

test("bad arguments get a refusal that names the cause, and nothing is typed", async () => {
  const { call } = await connectMcp(makeHome(AUTO_APPROVE));
  await call("shell_execute", { command: "cat", wait_seconds: 0 });
  for (const [name, input, cause] of [
    ["shell_execute", {}, /command: is required/],
    ["shell_execute", { command: 7 }, /command: .*expected string/],
    ["shell_execute", { command: " \n" }, /command: must not be empty/],
    ["shell_execute", { command: "echo a\0b" }, /command: .*NUL/],
    ["shell_execute", { command: `echo ${"é".repeat(50_000)}` }, /command: .*at most 100000 bytes/],
    ["shell_execute", { command: "ls", wait_seconds: "soon" }, /wait_seconds: .*expected number/],
    ["shell_execute", { command: "ls", wait_seconds: -1 }, /wait_seconds/],
    ["shell_execute", { command: "ls", cwd: "/" }, /Unrecognized key: "cwd"/],
    ["terminal_send", {}, /text, keys or both/],
    ["terminal_send", { text: "x", keys: ["Hyper"] }, /keys\.0: must be one of Enter/],
    ["terminal_send", { text: "x", keys: "Enter" }, /keys: .*expected array/],
    ["terminal_send", { text: "x\0" }, /text: .*NUL/],
    ["terminal_send", { terminal: "t-9", text: "x" }, /no terminal `t-9`/],
    ["terminal_wait", { terminal: "t-9" }, /no terminal `t-9`/],
    ["terminal_wait", { until: "(" }, /until: Invalid regular expression/],
    ["terminal_read", { terminal: "t-9" }, /no terminal `t-9`/],
    ["terminal_read", { lines: 1.5 }, /lines/],
    ["terminal_read", { command_id: "zz" }, /`zz` is not kept/],
    ["make_coffee", {}, /no tool "make_coffee"/],
  ] as const) {
    expect(await call(name, input), name).toMatchObject({ status: "refused", message: matching(cause) });
  }
  await call("terminal_send", { keys: ["Ctrl+D"], wait_seconds: 30 });
  await expect.poll(() => call("terminal_read")).toMatchObject({ text: "$ cat\n$" });
});
