import { expect, onTestFinished, test } from "vitest";
import { AcpAgents } from "../../src/chat/agents/acp-agents.ts";
import { AgentPrograms } from "../../src/chat/agents/agent-programs.ts";
import { Conversations } from "../../src/chat/conversations.ts";
import { Turns } from "../../src/chat/turns.ts";
import { heardBy, plainAgent } from "../support/agents/plain.ts";
import { openDock } from "../support/dock.ts";
import { openStore } from "../support/stored.ts";

/** The chat without its server, so that the deadlines can be short. */
function openChat(name: string, flags: string[], deadlines: object, idleMs?: number) {
  const { dock, access, home } = openDock("bash");
  const { store } = openStore(`${home.data}/tandem.db`);
  const conversations = new Conversations(store);
  const settings = { agents: new Map([[name, { ...plainAgent("no-server", ...flags), env: {}, keepEnv: [] }]]) };
  const programs = new AgentPrograms({
    settings,
    dock,
    access,
    port: 0,
    deadlines: { lateToolServer: 0, ...deadlines },
  });
  const turns = new Turns({
    conversations,
    store,
    chooseAgent: (one) => agents.agent(one, programs.entry(name)),
    dock,
    access,
  });
  const agents = new AcpAgents({ programs, conversations, turns, access, idleMs });
  onTestFinished(() => turns.stopAll().then(() => agents.close()));
  const { id } = conversations.create(home.project);
  return {
    home,
    send: (...steps: object[]) => turns.send(id, crypto.randomUUID(), JSON.stringify(steps), undefined),
    texts: () =>
      conversations
        .transcript(id)
        .items.map(({ text }) => text)
        .join("\n"),
    isRunning: () => home.processes().join().includes("plain-agent"),
  };
}

test("an agent that never answers is given up on, and ended", async () => {
  const { send, texts, isRunning } = openChat("plain", ["silent"], { start: 500 });
  send({ say: "Hi." });
  await expect.poll(texts).toContain("Starting plain…");
  await expect.poll(texts).toMatch(/plain gave no answer in 0\.5 seconds\.\nRetry starts it again\.$/);
  expect(isRunning()).toBe(false);
});

test("silence in a turn is named until the agent goes on", async () => {
  const { send, texts, home } = openChat("plain", [], { quiet: 100 });
  send({ file: "go" }, { say: "Back." });
  await expect.poll(texts).toContain("plain has sent nothing for a while. If it is stuck, press Stop.");
  home.write("go", "");
  await expect.poll(texts).toMatch(/^Back\.$/m);
  expect(texts()).not.toContain("sent nothing");
});

test("a known agent, which has no other shell, is sent nothing if it does not start the MCP server", async () => {
  const { send, texts, home, isRunning } = openChat("opencode", [], { toolServer: 100 });
  send({ say: "Hi." });
  await expect.poll(texts).toContain("opencode has not started Tandem's MCP server");
  expect(heardBy(home, "session/prompt")).toEqual([]);
  expect(isRunning()).toBe(false);
});

test("an idle agent ends, and one at work does not", async () => {
  const { send, texts, home, isRunning } = openChat("plain", [], { quiet: 600 }, 200);
  send({ file: "go" }, { say: "Done." });
  // By then it has been at work for three times the idle limit.
  await expect.poll(texts).toContain("sent nothing");
  home.write("go", "");
  await expect.poll(texts).toMatch(/^Done\.$/m);
  await expect.poll(isRunning).toBe(false);
});
