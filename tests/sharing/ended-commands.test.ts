import { expect, test } from "vitest";
import { finished, matching, openDock } from "../support/dock.ts";

async function leftRunning(where: string) {
  const session = openDock("bash");
  const tab = where === "a shared tab" ? session.personTab("read-run") : { id: "agent", ...(await session.agentTab()) };
  session.access.unattended.on("news", () => {});
  const command = "read; echo last words; (exit 3)";
  const started = session.call("terminal_run", { terminal: tab.id, command, wait_seconds: 0 });
  if (tab.id !== "agent") (await session.card()).answer(true);
  expect(await started).toMatchObject({ status: "running" });
  tab.type("\r");
  await tab.free();
  return {
    tab,
    wait: (signal?: AbortSignal) => session.call("terminal_wait", { terminal: tab.id }, signal),
    news: () => session.access.unattended.take(session.conversation.id),
    ...session,
  };
}

test.each(["a shared tab", "the Agent tab"])(
  "in %s, the person's password prompt is not that of a command that has ended",
  async (where) => {
    const { tab, wait, news } = await leftRunning(where);
    tab.type("read -s -p 'Password: '\r");
    await expect.poll(() => tab.terminal.lookForHiddenInput()).toBe(true);
    for (let count = 0; count < 2; count++) {
      expect(await wait()).toMatchObject({ ...finished("", 3), message: matching(/held back .*hidden-input prompt/) });
      expect(news()).toEqual([]);
    }
    tab.type("secret\r");
    await tab.free();
    expect(await wait()).toMatchObject(finished(matching(/last words$/), 3));
    expect(await wait()).toMatchObject({ ...finished("", 3), message: matching(/had already ended[^;]*$/) });
  },
);

test("an end that the conversation has shown is not shown again after a cancelled wait", async () => {
  const { access, conversation, news } = await leftRunning("the Agent tab");
  expect(news()).toMatchObject([{ event: "ended", exitCode: 3 }]);
  const caller = { conversation, itemId: "row", signal: AbortSignal.abort() };
  await expect(access.wait(caller, "agent", 1)).rejects.toThrow();
  expect(news()).toEqual([]);
});
