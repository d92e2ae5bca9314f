import { readdirSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { finished, openDock } from "../support/dock.ts";
import { SHELLS, untilStill } from "../support/home.ts";

const ASK = { settings: { codeExecution: { approvalMode: "ask" } } };

async function open(shell: (typeof SHELLS)[number], where: string) {
  const session = openDock(shell, ASK);
  const tab = where === "a shared tab" ? session.personTab("read-run") : { id: "agent", ...(await session.agentTab()) };
  await tab.free();
  const held = () => expect.poll(() => session.access.approvals.all.map(({ isHeld }) => isHeld));
  return { ...session, tab, held };
}

describe.each([...SHELLS.map((shell) => [shell, "a shared tab"] as const), ["bash", "the Agent tab"] as const])(
  "%s in %s",
  (shell, where) => {
    test("a half-typed line holds the card, which then needs a fresh click", async () => {
      const { call, card, tab, held, home } = await open(shell, where);
      const result = call("terminal_run", { terminal: tab.id, command: "touch agents" });
      const asked = await card();
      expect(asked).toMatchObject({ isHeld: false, terminalId: tab.terminal.id });
      tab.type("touch mine");
      asked.answer(true);
      await held().toEqual([true]);
      tab.type("\r");
      await held().toEqual([false]);
      await tab.run("true");
      expect(readdirSync(home.project)).toEqual(["mine"]);
      asked.answer(true);
      expect(await result).toMatchObject(finished(""));
      expect(readdirSync(home.project)).toEqual(["agents", "mine"]);
    });

    test("a line begun just after the click voids the approval, and a held card can be denied", async () => {
      const { call, card, tab, held, home } = await open(shell, where);
      const result = call("terminal_run", { terminal: tab.id, command: "touch agents" });
      const first = await card();
      first.answer(true);
      tab.type("draft");
      await held().toEqual([true]);
      tab.type("\x15");
      await tab.run("true");
      tab.type("another");
      const second = await card();
      expect(second.id).not.toBe(first.id);
      second.answer(false);
      expect(await result).toMatchObject({ status: "denied" });
      expect(readdirSync(home.project)).toEqual([]);
    });

    test("a line that goes on after its Enter holds the card too", async () => {
      const { call, card, tab, held, home } = await open(shell, where);
      const result = call("terminal_run", { terminal: tab.id, command: "echo agents" });
      const asked = await card();
      tab.type("echo 'open\r");
      asked.answer(true);
      await held().toEqual([true]);
      await untilStill(home);
      tab.type("\x03");
      await held().toEqual([false]);
      (await card()).answer(true);
      expect(await result).toMatchObject(finished("agents"));
    });

    test("a half-typed line in a program holds the card of a send", async () => {
      const { call, card, tab, held } = await open(shell, where);
      const started = call("terminal_run", { terminal: tab.id, command: "head -2", wait_seconds: 0 });
      (await card()).answer(true);
      await started;
      await expect.poll(() => tab.terminal.foreground.process?.name).toBe("head");
      const result = call("terminal_send", { terminal: tab.id, text: "agents\n", wait_seconds: 30 });
      const asked = await card();
      tab.type("mine");
      asked.answer(true);
      await held().toEqual([true]);
      tab.type("\r");
      await held().toEqual([false]);
      expect(tab.screen()).not.toContain("agents");
      asked.answer(true);
      const { status, output } = await result;
      expect([status, new Set(String(output).split("\n"))]).toEqual(["finished", new Set(["mine", "agents"])]);
    });
  },
);
