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

test("closing a tab of bash while a hook prepares its prompt ends its jobs", async () => {
  const { dock, home, personTab } = openDock("bash", {
    rc: `PROMPT_COMMAND='[ -z "$slow" ] || : "$(echo hooked >/dev/tty; sleep 0.2)"'`,
  });
  const tab = personTab();
  await tab.run("sleep 601 & disown");
  await tab.run("sleep 602 &");
  await expect.poll(() => home.processes().filter((line) => /^\d+ sleep/.test(line))).toHaveLength(2);
  tab.type("slow=yes\r");
  await tab.sees(/hooked/);
  dock.tabs.close(tab.id, true);
  await expect.poll(home.processes).toEqual([expect.stringMatching(/sleep 601$/)]);
  process.kill(Number.parseInt(home.processes()[0], 10));
});
