import { describe, expect, test } from "vitest";
import { openDock, person } from "../support/dock.ts";
import { SHELLS } from "../support/home.ts";

describe.each([...SHELLS, "dash"] as const)("closing a %s tab", (shell) => {
  async function open() {
    const { dock, personTab } = openDock(shell, { env: { PS1: "$ " } });
    const tab = personTab();
    await tab.sees(/\$$/);
    return { tab, close: () => dock.tabs.close(tab.id, false), occupied: () => dock.state.tabs[0].occupied };
  }

  test("asks about a background job, until that has ended", async () => {
    const { tab, close, occupied } = await open();
    tab.type("sleep 600 &\r");
    await expect.poll(() => tab.terminal.foreground.everyProcess.at(-1)?.name).toBe("sleep");
    await expect.poll(() => tab.terminal.activity.kind).not.toBe("running");
    expect([occupied(), close()]).toEqual([true, { running: "sleep" }]);
    process.kill(tab.terminal.everyPid.at(-1) as number);
    await expect.poll(occupied).toBe(false);
    expect(close()).toBeNull();
  });

  test("asks about a suspended vim", async () => {
    const { tab, close } = await open();
    tab.type("vim -u NONE\r");
    await tab.sees(/^~/m);
    tab.type("iunsaved\x1b\x1a");
    await tab.sees(/(stopped|suspended).*\$$/is);
    await expect.poll(() => tab.terminal.foreground.isShell).toBe(true);
    expect(close()).toEqual({ running: "vim" });
  });
});

test("closing a background tab of the agent's asks about a job that its command left", async () => {
  const { dock, call } = openDock("bash");
  const { terminal: id } = await call("shell_execute", { command: "sleep 600 &", background: true, wait_seconds: 30 });
  await person(dock.shells.background.all[0].terminal).free();
  await expect.poll(() => dock.shells.background.close(id, false)).toEqual({ running: "sleep" });
});
