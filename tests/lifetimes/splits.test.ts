import { expect, test } from "vitest";
import { AGENT_PANE, MAX_PANES, panesOf } from "../../src/common/pane-layout.ts";
import { openDock } from "../support/dock.ts";

test("the host refuses a split of a closed tab and a pane too many, and starts no shell for either", async () => {
  const { dock, home, personTab } = openDock("bash");
  const { id } = personTab("read-run");
  expect(() => dock.tabs.split("t-gone", "right", home.project)).toThrow("That tab has been closed.");
  expect(() => dock.tabs.place("t-gone", id, "right")).toThrow("That tab has been closed.");
  for (let count = 1; count < MAX_PANES; count++) dock.tabs.split(id, count % 2 ? "right" : "down", home.project);
  expect(() => dock.tabs.split(id, "right", home.project)).toThrow("at most 8 panes");
  expect(() => dock.tabs.place(AGENT_PANE, id, "right")).toThrow("at most 8 panes");
  const { tabs, splits } = dock.state;
  expect(splits.map(panesOf)).toEqual([tabs.map((tab) => tab.id)]);
  expect(tabs.map(({ shared }) => shared)).toEqual(["read-run", ...Array(MAX_PANES - 1).fill("none")]);
  expect(dock.launcher.all).toHaveLength(MAX_PANES);
});

test("a pane split from the Agent tab does not start where the agent has gone", async () => {
  const { dock, home, run } = openDock("bash");
  expect(await run("mkdir chosen && cd chosen")).toMatchObject({ exit_code: 0 });
  const { terminalId } = dock.tabs.split(AGENT_PANE, "right", home.project);
  expect(dock.tabs.find(terminalId)?.spec.cwd).toBe(home.project);
  expect(dock.state.splits.map(panesOf)).toEqual([[AGENT_PANE, terminalId]]);
});
