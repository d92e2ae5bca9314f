import { expect, onTestFinished, test, vi } from "vitest";
import { AcpAgents } from "../../src/chat/agents/acp-agents.ts";
import { AgentPrograms } from "../../src/chat/agents/agent-programs.ts";
import { Conversations } from "../../src/chat/conversations.ts";
import { Models } from "../../src/chat/models.ts";
import { Turns } from "../../src/chat/turns.ts";
import { StateFeed } from "../../src/server/state-feed.ts";
import { Keys } from "../../src/store/keys.ts";
import { openDock } from "../support/dock.ts";
import { openStore } from "../support/stored.ts";

function openFeed() {
  const opened = openDock("bash");
  const { dock, access, settings, home } = opened;
  const { store } = openStore(`${home.data}/tandem.db`);
  const conversations = new Conversations(store);
  const models = new Models(settings, new Keys(`${home.data}/keys.json`), {});
  const turns = new Turns({ conversations, store, chooseAgent: () => models.agent(), dock, access });
  const programs = new AgentPrograms({ settings: { agents: new Map() }, dock, access, port: 0 });
  const agents = new AcpAgents({ programs, conversations, turns, access });
  const feed = new StateFeed({ settings, dock, access, conversations, models, turns, agents });
  onTestFinished(() => feed.dispose());
  const state = feed.wholeState();
  feed.on("update", (update) => Object.assign(state, update));
  return { ...opened, feed, state };
}

test("output in one tab has no other tab looked at", async () => {
  const { personTab, feed, state } = openFeed();
  const [busy, quiet] = [personTab(), personTab()];
  await Promise.all([busy.free(), quiet.free()]);
  await expect.poll(() => state.dock.tabs.map(({ activity }) => activity.kind)).toEqual(["idle", "idle"]);
  feed.flush();
  const [ofBusy, ofQuiet] = [busy, quiet].map(({ terminal }) => vi.spyOn(terminal.screen, "title", "get"));
  await busy.run("seq 100000; cd ..");
  await expect.poll(() => state.dock.tabs.map(({ label }) => label)).not.toEqual(["bash — api", "bash — api"]);
  expect(ofBusy).toHaveBeenCalled();
  expect(ofQuiet).not.toHaveBeenCalled();
});

test("a tab whose background job ends in silence stops counting as occupied", async () => {
  const { personTab, state } = openFeed();
  const tab = personTab();
  await tab.run("sleep 600 &");
  await expect.poll(() => state.dock.tabs).toMatchObject([{ occupied: true, activity: { kind: "idle" } }]);
  process.kill(tab.terminal.everyPid.at(-1) as number);
  await expect.poll(() => state.dock.tabs).toMatchObject([{ occupied: false }]);
});
