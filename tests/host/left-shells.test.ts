import { expect, test } from "vitest";
import { MAX_LEFT_COMMANDS } from "../../src/chat/left-shells.ts";
import { connectAgent } from "../support/agent-client.ts";
import { startApp } from "../support/app.ts";
import { matching } from "../support/dock.ts";
import { makeHome } from "../support/home.ts";
import { connectMcp } from "../support/mcp.ts";
import { latch, run, say, startModelServer } from "../support/models/server.ts";
import { connectWindow } from "../support/window-client.ts";

async function open() {
  const model = await startModelServer();
  const home = makeHome({ env: model.env.openai, settings: { codeExecution: { approvalMode: "auto-all" } } });
  const window = await connectWindow((await startApp(home)).link);
  const { state } = window;
  return {
    ...window,
    model,
    home,
    shells: () => expect.poll(() => state.dock.agentShells),
    sleepers: () => home.processes().filter((line) => /^\d+ sleep 6\d\d$/.test(line)),
    async conversationOf(client: string) {
      const find = () => state.conversations.find(({ title }) => title === `${client} (MCP)`)?.id;
      await expect.poll(find).toBeDefined();
      return find() as string;
    },
  };
}

test("a client killed in mid-command leaves its command running, and the shell goes when that ends", async () => {
  const { home, shells, sleepers, idle } = await open();
  const { call, pid } = await connectMcp(home, []);
  call("shell_execute", { command: "sleep 600" }).catch(() => {});
  await expect.poll(sleepers).toHaveLength(1);
  await shells().toMatchObject([{ confinement: { sandboxed: true } }]);
  process.kill(pid, "SIGKILL");
  await idle();
  process.kill(Number.parseInt(sleepers()[0], 10));
  await shells().toEqual([]);
  await expect.poll(() => home.processes().filter((line) => /bwrap/.test(line))).toEqual([]);
});

test("beyond the limit the oldest left commands are ended, with a word, and a background server is not", async () => {
  const { home, shells, sleepers, transcript, conversationOf } = await open();
  const server = await connectAgent(home, "server");
  await server.call("shell_execute", { command: "sleep 699", background: true, wait_seconds: 0 });
  await server.leave();
  for (let index = 0; index < MAX_LEFT_COMMANDS + 2; index++) {
    const agent = await connectAgent(home, `client ${index}`);
    void agent.call("shell_execute", { command: `sleep ${600 + index}` });
    await expect.poll(() => sleepers().join()).toContain(`sleep ${600 + index}`);
    await agent.leave();
  }
  await shells().toHaveLength(MAX_LEFT_COMMANDS + 1);
  await expect
    .poll(() =>
      sleepers()
        .map((line) => Number(line.slice(-3)))
        .sort(),
    )
    .toEqual([...Array.from({ length: MAX_LEFT_COMMANDS }, (_, index) => 602 + index), 699]);
  expect(await transcript(await conversationOf("client 0"))).toContainEqual(
    expect.objectContaining({ kind: "notice", text: matching(/closed this shell.*agent had gone/) }),
  );
});

test.each(["before", "after"])("a built-in turn that begins %s the client leaves keeps the shell", async (when) => {
  const { home, model, calls, idle, sleepers, shells, conversationOf } = await open();
  const agent = await connectAgent(home, "outside");
  await agent.call("shell_execute", {
    command: `kept=yes${when === "after" ? "; sleep 600" : ""}`,
    wait_seconds: when === "after" ? 0 : 30,
  });
  const conversationId = await conversationOf("outside");
  const left = latch();
  model.play({ ...run("echo $kept"), say: [left.opened] }, say("Done."));
  if (when === "after") await agent.leave();
  await idle();
  await calls.sendMessage({ conversationId, messageId: crypto.randomUUID(), text: "go on" });
  await expect.poll(() => model.requests).toHaveLength(1);
  if (when === "before") await agent.leave();
  else await expect.poll(sleepers).toHaveLength(1);
  for (const line of sleepers()) process.kill(Number.parseInt(line, 10));
  // Once this client's shell has gone, the other would have gone too.
  const witness = await connectAgent(home, "witness");
  await witness.call("shell_execute", { command: "true" });
  await shells().toHaveLength(2);
  await witness.leave();
  await shells().toMatchObject([{ conversationId }]);
  left.open();
  await idle();
  expect(model.lastResult()).toMatch(/\nyes\n/);
});
