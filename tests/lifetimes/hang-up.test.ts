import { expect, test } from "vitest";
import { openDock } from "../support/dock.ts";
import { SHELLS } from "../support/home.ts";

test.each(SHELLS)("closing a tab of %s ends its jobs every time, but not a disowned one", async (shell) => {
  const { dock, home } = openDock(shell);
  const sleepers = () => home.processes().filter((line) => /^\d+ sleep/.test(line));
  for (let round = 0; round < 10; round++) {
    const { terminalId } = dock.tabs.open(home.project);
    const foreground = round % 2 ? "sleep 603\r" : "";
    dock.tabs.find(terminalId).type(Buffer.from(`sleep 601 & disown\rsleep 602 &\r${foreground}`));
    await expect.poll(sleepers).toHaveLength(foreground ? 3 : 2);
    dock.tabs.close(terminalId, true);
    await expect.poll(home.processes).toEqual([expect.stringMatching(/sleep 601$/)]);
    process.kill(Number.parseInt(sleepers()[0], 10));
  }
});
