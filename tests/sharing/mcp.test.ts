import { once } from "node:events";
import { expect, test } from "vitest";
import { WebSocket } from "ws";
import { startApp } from "../support/app.ts";
import { openTandem, textOf } from "../support/browser.ts";
import { finished, matching } from "../support/dock.ts";
import { makeHome } from "../support/home.ts";
import { connectMcp } from "../support/mcp.ts";
import { connectWindow } from "../support/window-client.ts";

const BINARY_OPCODE = 2;

test("the official client lists, is refused a read, reads a shared tab and runs an approved command", async () => {
  const { page, home, button, screen, transcript, newTab, enter, barredRows } = await openTandem();
  await newTab();
  await enter("echo $((6 * 7))");
  await expect.poll(screen).toContain("\n42\n");
  const { call } = await connectMcp(home, []);

  const { terminals } = await call("terminal_list");
  expect(terminals).toEqual([
    { id: "agent", name: "Agent", cwd: home.project, access: "own" },
    { id: expect.any(String), name: "bash — api", cwd: home.project, access: "none" },
  ]);
  const terminal = terminals[1].id;
  expect(await call("terminal_read", { terminal })).toMatchObject({
    status: "refused",
    text: "",
    message: matching(/not shared/),
  });
  await button("Share with agent").click();
  await button("Read + run").click();
  await button("Stop sharing").waitFor();
  expect(await call("terminal_read", { terminal })).toMatchObject({ status: "ok", text: "$ echo $((6 * 7))\n42\n$" });

  const result = call("terminal_run", { terminal, command: "echo from outside" });
  await textOf(page.getByRole("region", { name: "Approval needed" })).toMatch(
    /Asked by “test-client \(MCP\)” echo from outside Runs in your shell/,
  );
  await button("Approve").click();
  expect(await result).toMatchObject(finished("from outside"));
  await expect.poll(barredRows).toEqual(["$ echo from outside", "from outside"]);

  expect(await call("shell_execute", { command: "pwd" })).toMatchObject(finished(home.project));
  await button(/^test-client \(MCP\)/).click();
  await textOf(transcript).toMatch(/Read terminal · bash — api · 3 lines.*Run in bash — api echo from outside.*pwd/);
});

test("with no app running it says how to start one, and works once one has started", async () => {
  const home = makeHome({ settings: { codeExecution: { approvalMode: "auto-all" } } });
  const { call } = await connectMcp(home, []);
  const notRunning = { status: "refused", message: matching(/not running\. Start it with "tandem"/) };
  expect(await call("shell_execute", { command: "echo hi" })).toMatchObject(notRunning);
  const app = await startApp(home);
  expect(await call("shell_execute", { command: "echo hi" })).toMatchObject(finished("hi"));
  const cutShort = call("shell_execute", { command: "sleep 600" });
  await expect.poll(() => home.processes().join()).toContain("sleep 600");
  await app.stop("SIGKILL");
  expect(await cutShort).toMatchObject({ message: matching(/quit during this call/) });
  expect(await call("terminal_list")).toMatchObject(notRunning);
});

test("a client's card goes when it cancels or leaves, and Stop interrupts its command", async () => {
  const home = makeHome({ settings: { codeExecution: { approvalMode: "ask" } } });
  const { state, calls } = await connectWindow((await startApp(home)).link);
  const { call, client } = await connectMcp(home, []);
  const cards = () => expect.poll(() => state.approvals.length);

  const cancel = new AbortController();
  call("shell_execute", { command: "true" }, { signal: cancel.signal }).catch(() => {});
  await cards().toBe(1);
  cancel.abort();
  await cards().toBe(0);

  const stopped = call("shell_execute", { command: "sleep 600" });
  await cards().toBe(1);
  const [{ id: approvalId, conversationId }] = state.approvals;
  await calls.answerApproval({ approvalId, approved: true });
  await expect.poll(() => home.processes().join()).toContain("sleep 600");
  await calls.stopTurn({ conversationId });
  expect(await stopped).toMatchObject({ exit_code: 130 });

  call("shell_execute", { command: "true" }).catch(() => {});
  await cards().toBe(1);
  await client.close();
  await cards().toBe(0);
  await expect.poll(() => state.dock.agentShells).toEqual([]);
});

test("what tandem mcp connects with has the agent's powers only", async () => {
  const home = makeHome();
  const { origin } = await startApp(home);
  const { agentSecret } = JSON.parse(home.read("app/run/app.json"));
  const headers = { authorization: `Bearer ${agentSecret}` };
  const address = origin.replace("http", "ws");

  expect((await fetch(`${origin}/api/open`, { method: "POST", headers })).status).toBe(401);
  expect((await fetch(`${origin}/api/token`, { method: "POST", headers: { ...headers, origin } })).status).toBe(401);
  for (const refused of [
    new WebSocket(address, ["tandem", agentSecret], { origin, headers }),
    new WebSocket(`${address}/agent`),
    new WebSocket(`${address}/agent`, { origin, headers }),
  ].map((socket) => once(socket, "error"))) {
    expect(String(await refused)).toContain("401");
  }

  const socket = new WebSocket(`${address}/agent`, { headers });
  await once(socket, "open");
  socket.send(
    JSON.stringify({ t: "q", m: "changeSetting", a: [{ key: "codeExecution.approvalMode", value: "auto-all" }] }),
  );
  expect((await once(socket, "close"))[0]).toBe(1008);
  expect(() => home.read("app/settings.json")).toThrow(/ENOENT/);
});

/** A window that shows the conversation and the shell of a client, whose calls print n1, n2 and so on. */
async function watchCalls() {
  const { page, home, screen, transcript, barredRows } = await openTandem();
  const { call } = await connectMcp(home, []);
  let count = 0;
  const next = () => call("shell_execute", { command: `echo n${++count}` });
  await next();
  await page.getByRole("button", { name: /test-client/ }).click();
  await page.keyboard.press("Control+j");
  await expect.poll(screen).toBe("$ echo n1\nn1\n$");
  const expectLastCall = async () => {
    await expect.poll(screen).toMatch(new RegExp(`\\nn${count}\\n\\$$`));
    await expect.poll(async () => (await barredRows()).slice(-2)).toEqual([`$ echo n${count}`, `n${count}`]);
    await textOf(transcript).toMatch(new RegExp(`exit 0 n${count}$`));
  };
  return { page, screen, next, expectLastCall };
}

test("the window follows a burst of calls while it lasts, and ends with every one", async () => {
  const { screen, next, expectLastCall } = await watchCalls();
  let isSeen = false;
  const seen = expect
    .poll(screen)
    .toMatch(/\nn\d\d+\n/)
    .finally(() => {
      isSeen = true;
    });
  while (!isSeen) await next();
  await seen;
  await expectLastCall();
});

test("a window that was busy through a burst of calls gets them together, not one by one", async () => {
  const { page, next, expectLastCall } = await watchCalls();
  const tools = await page.context().newCDPSession(page);
  let terminalFrames = 0;
  tools.on("Network.webSocketFrameReceived", ({ response }) => {
    if (response.opcode === BINARY_OPCODE) terminalFrames++;
  });
  await tools.send("Network.enable");
  await tools.send("Debugger.enable");
  const paused = once(tools, "Debugger.paused");
  const resumed = page.evaluate("debugger");
  await paused;
  for (let count = 0; count < 150; count++) await next();
  await tools.send("Debugger.resume");
  await resumed;
  await expectLastCall();
  expect(terminalFrames).toBeGreaterThan(0);
  expect(terminalFrames).toBeLessThan(50);
});
