import { expect, test } from "vitest";
import { startApp } from "../../support/app.ts";
import { drive, openPage, openTandem, textOf } from "../../support/browser.ts";
import { makeHome } from "../../support/home.ts";
import { replies } from "../../support/long-transcript.ts";
import { run, say, startModelServer, use } from "../../support/models/server.ts";
import { lookAtCard, runAction } from "../../support/palette.ts";
import { storeConversations } from "../../support/stored.ts";

const APPROVE = "Control+Shift+Enter";

async function openWithCards(settings = {}) {
  const window = await openTandem({ settings: { codeExecution: { approvalMode: "ask" }, ...settings } });
  const { page, focus } = window;
  const card = page.getByRole("region", { name: "Approval needed" });
  /** The calls by which the page has answered a card. */
  await page.evaluate(() => {
    const { send } = WebSocket.prototype;
    window.answers = 0;
    WebSocket.prototype.send = function (data) {
      if (String(data).includes("answerApproval")) window.answers++;
      send.call(this, data);
    };
  });
  const goToCard = async () => {
    await card.waitFor();
    await page.keyboard.press("Control+Shift+y");
    await expect.poll(focus).toBe("Approval needed");
    await lookAtCard(page);
  };
  return { ...window, card, goToCard, answers: () => page.evaluate(() => window.answers) };
}

test("no stray, typed-ahead or held key answers a card", async () => {
  const { page, model, card, button, transcript, focus, ask, goToCard, answers } = await openWithCards();
  model.play(run("echo one"), run("echo two"), say("Done."));
  await ask("go");
  await card.waitFor();
  await lookAtCard(page);
  // In one go, as keys come that were typed while the page was busy.
  await page.evaluate(async () => {
    const keys = { key: "Enter", code: "Enter", ctrlKey: true, shiftKey: true, bubbles: true };
    const start = performance.now();
    for (let count = 0; count < 30; count++) {
      const key = Object.defineProperty(new KeyboardEvent("keydown", keys), "timeStamp", { value: start + 25 * count });
      document.activeElement.dispatchEvent(key);
      // Once the page is held up for longer than a card has to be seen.
      await new Promise((done) => setTimeout(done, count === 5 ? 600 : 25));
    }
  });
  expect(await focus()).toBe("Approval needed");
  await lookAtCard(page);
  for (const key of ["Enter", "Space", "y", "Control+Enter"]) await page.keyboard.press(key);
  // The palette has covered the card, and does not go back to a button.
  await button("Approve").focus();
  await runAction(page, "Approve the card");
  await page.keyboard.press("Enter");
  expect([await focus(), await answers()]).toEqual(["Approval needed", 0]);

  await lookAtCard(page);
  await page.keyboard.down("Control");
  await page.keyboard.down("Shift");
  await page.keyboard.down("Enter");
  await textOf(card).toContain("echo two");
  await lookAtCard(page);
  for (const key of ["Enter", "Enter"]) await page.keyboard.down(key);
  for (const key of ["Enter", "Shift", "Control"]) await page.keyboard.up(key);
  expect(await answers()).toBe(1);

  await goToCard();
  await page.keyboard.press("Control+Shift+x");
  await textOf(transcript).toContain("Done.");
  expect(model.requests.at(-1).toolResults.at(-1)).toMatch(/denied/);
  expect(await focus()).toBe("Message");
});

test("one press too many is no Enter to the command that was approved", async () => {
  const { page, model, card, screen, focus, ask, enter, goToCard } = await openWithCards();
  model.play(run(`read -rp 'Go on? ' word; echo "got <$word>"`), say("Done."));
  await ask("go");
  await goToCard();
  await page.keyboard.press(APPROVE);
  await expect.poll(screen).toMatch(/^Go on\?$/m);
  await card.waitFor({ state: "detached" });
  await expect.poll(focus).toBe("Terminal input");
  await page.keyboard.press(APPROVE);
  await enter("no");
  await expect.poll(screen).toMatch(/^got <\w*>$/m);
  expect(await screen()).toContain("got <no>");
});

test("a held card cannot be approved by key", async () => {
  const { page, model, tabs, card, button, screen, focus, ask, newTab, goToCard, answers } = await openWithCards({
    terminal: { whenSharing: "read-run" },
  });
  await newTab();
  await page.keyboard.press("Control+Shift+s");
  await button("Stop sharing").waitFor();
  model.play(
    use("terminal_run", { terminal: await tabs.last().getAttribute("data-id"), command: "echo ran" }),
    say("."),
  );
  await ask("go");
  await card.waitFor();
  await runAction(page, "Go to the terminal");
  await page.keyboard.type("half");
  await textOf(card).toContain("half typed");
  await goToCard();
  await page.keyboard.press(APPROVE);
  expect(await answers()).toBe(0);

  await runAction(page, "Go to the terminal");
  await page.keyboard.press("Control+u");
  await textOf(card).not.toContain("half typed");
  await goToCard();
  await page.keyboard.press(APPROVE);
  await expect.poll(screen).toBe("$ echo ran\nran\n$");
  expect(await focus()).toBe("Terminal input");
  await page.keyboard.press("Control+Shift+s");
  await button("Share with agent").waitFor();
});

test("a long card is shown from its start, and answered only with its buttons in view", async () => {
  const { page, model, card, button, transcript, ask, goToCard, answers } = await openWithCards();
  const top = async (locator) => Number((await locator.boundingBox())?.y);
  model.play(run(`echo first\n${"true\n".repeat(80)}echo last`), say("Done."));
  await ask("go");
  await goToCard();
  expect(await top(card.getByText("Run this command?"))).toBeGreaterThan(40);
  expect(await top(button("Approve"))).toBeGreaterThan(800);
  await page.keyboard.press(APPROVE);
  await expect.poll(() => top(button("Approve"))).toBeLessThan(700);
  expect(await answers()).toBe(0);
  await lookAtCard(page);
  await page.keyboard.press(APPROVE);
  await textOf(transcript).toContain("Done.");
});

test("another conversation's card is reached too", async () => {
  const { page, model, card, ask, goToCard } = await openWithCards();
  model.play(run("echo elsewhere"), say("Done."));
  await ask("go");
  await card.waitFor();
  await page.keyboard.press("Control+Alt+n");
  await textOf(card).toContain("Asked by");
  await goToCard();
  await page.keyboard.press(APPROVE);
  await expect.poll(() => model.requests.at(-1).toolResults.at(-1)).toContain("elsewhere");
});

test("in a long conversation, keys reach a message, the start and a card whose rows are not drawn", async () => {
  const model = await startModelServer();
  const home = makeHome({ env: model.env.openai, settings: { codeExecution: { approvalMode: "ask" } } });
  storeConversations(home, [{ title: "Long", items: ["The first message", ...replies(250)] }]);
  const { page, message, transcript, focus, ask } = drive(await openPage((await startApp(home, ["--no-open"])).link));
  const card = page.getByRole("region", { name: "Approval needed" });
  await transcript.waitFor();
  await message.press("ArrowUp");
  await expect.poll(() => message.inputValue()).toBe("The first message");

  await page.reload();
  model.play(run("echo far"), say("Done."));
  await ask("go");
  await card.waitFor();
  await page.keyboard.press("Control+Alt+Home");
  await textOf(transcript).toContain("The first message");
  expect(await card.count()).toBe(0);
  await page.keyboard.press("Control+Shift+y");
  await expect.poll(focus).toBe("Approval needed");
  await lookAtCard(page);
  await page.keyboard.press(APPROVE);
  await textOf(transcript).toContain("Done.");
});
