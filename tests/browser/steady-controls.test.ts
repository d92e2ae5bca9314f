import type { Locator, Page } from "playwright-core";
import { expect, test } from "vitest";
import { openTandem, textOf } from "../support/browser.ts";
import { connectMcp } from "../support/mcp.ts";
import { latch, say } from "../support/models/server.ts";

const boxOf = async (control: Locator) =>
  (await control.boundingBox()) as { x: number; y: number; width: number; height: number };

async function press(page: Page, clickCount = 1) {
  await page.mouse.down({ clickCount });
  await page.mouse.up({ clickCount });
}

/** A double click whose first half has taken effect before the second, as it has at a person's speed. */
async function doubleClick(control: Locator, effect: () => Promise<unknown>) {
  await control.hover();
  await press(control.page());
  await effect();
  await press(control.page(), 2);
}

/** The page's clock stands still, so that a slow machine cannot make two events look far apart. */
const stopClock = (page: Page) =>
  page.evaluate(() => {
    const now = performance.now();
    performance.now = () => now;
  });

test.each(["read", "read-run"])("with %s remembered, a double click on the eye does one thing", async (whenSharing) => {
  const { page, tabs, button, screen, newTab, enter } = await openTandem({ settings: { terminal: { whenSharing } } });
  await newTab();
  for (const [index, [before, after]] of [
    ["Share with agent", "Stop sharing"],
    ["Stop sharing", "Share with agent"],
  ].entries()) {
    await doubleClick(button(before), () => button(after).waitFor());
    // Once this has been to the host and back, so has whatever the second click asked for.
    await enter(`expr 40 + ${index}`);
    await expect.poll(screen).toContain(`\n4${index}\n`);
    expect([await tabs.count(), await button(after).count(), await page.getByRole("dialog").count()]).toEqual([
      2, 1, 0,
    ]);
  }
});

test("a double click on Send does not stop the turn, nor one on Stop send the draft", async () => {
  const { page, model, message, button, transcript } = await openTandem();
  const more = latch();
  model.play(say("One", more.opened, " two", latch().opened));
  await message.fill("go");
  await doubleClick(button("Send"), () => textOf(transcript).toBe("go One"));
  more.open();
  await textOf(transcript).toBe("go One two");
  await message.fill("not yet");
  await doubleClick(button("Stop"), () => button("Send").waitFor());
  // Nor does a single click that comes just too late for the turn.
  await press(page);
  expect(await message.inputValue()).toBe("not yet");
  expect(model.requests).toHaveLength(1);
});

test("a double click closes one tab, enters one folder, and leaves open what it opened", async () => {
  const files = { "api/a/b/c/.keep": "" };
  const { page, tabs, button, screen, newTab, enter } = await openTandem({ files });
  for (let count = 0; count < 3; count++) await newTab();
  await stopClock(page);
  await doubleClick(button("Close terminal", tabs.nth(1)), () => expect.poll(() => tabs.count()).toBe(3));
  await enter("expr 6 + 36");
  await expect.poll(screen).toContain("42");
  expect(await tabs.count()).toBe(3);

  const dialog = page.getByRole("dialog");
  for (const opener of [button("Share with agent", tabs.last()), button("Settings"), button(/^Working folder/)]) {
    await page.keyboard.press("Escape");
    await dialog.waitFor({ state: "hidden" });
    await doubleClick(opener, () => dialog.waitFor());
    expect(await dialog.count()).toBe(1);
  }
  await doubleClick(button("a", dialog), () => button("b", dialog).waitFor());
  expect(await dialog.getByRole("textbox").inputValue()).toBe("~/api/a/");
});

test("quick clicks on find's arrows all count", async () => {
  const { page, button, screen, newTab, enter } = await openTandem();
  await newTab();
  await enter("yes hit | head -3");
  await expect.poll(screen).toMatch(/hit\n\$$/);
  await page.keyboard.press("Control+f");
  await page.keyboard.type("hit");
  const count = page.getByRole("search").getByRole("status");
  await textOf(count).toBe("4 of 4");
  await button("Previous match").dblclick();
  await textOf(count).toBe("2 of 4");
});

test("a tab's buttons stay where they are when it turns amber", async () => {
  const { page, home, tabs, button, newTab } = await openTandem({
    settings: { terminal: { whenSharing: "read-run" } },
  });
  await newTab();
  await button("Share with agent").click();
  await button("Stop sharing").waitFor();
  await page.mouse.move(600, 200);
  const places = () => Promise.all([button("Stop sharing"), button("Close terminal", tabs.last())].map(boxOf));
  const before = await places();
  const terminal = await tabs.last().getAttribute("data-id");
  const result = (await connectMcp(home, [])).call("terminal_run", { terminal, command: "echo a long command line" });
  await textOf(tabs.last()).toContain("Agent waiting for you echo a long command line");
  expect(await places()).toEqual(before);
  await button("Deny").click();
  await result;
});

test("no tab changes its width while the pointer is on a button in the strip", async () => {
  const { page, home, model, tabs, agentTab, button, ask, startShell, newTab, enter } = await openTandem();
  const start = latch();
  await startShell();
  await newTab();
  await enter("until [ -e go ]; do :; done; cd /usr/share/doc; sleep 600");
  await newTab();
  model.play({ ...say(start.opened), calls: [{ name: "shell_execute", input: { command: "touch go; sleep 600" } }] });
  await ask("go");
  const eye = button("Share with agent", tabs.last());
  await eye.hover();
  const before = await boxOf(eye);
  start.open();
  await textOf(agentTab).toContain("agent running");
  await textOf(tabs.nth(1)).toBe("sleep — doc");
  expect(await boxOf(eye)).toEqual(before);
  await page.mouse.move(600, 200);
  await expect.poll(async () => (await boxOf(eye)).x).toBeGreaterThan(before.x + 100);
  expect(home.read("api/go")).toBe("");
});

test("a card that has just slid under the pointer does not get the click that was meant for another", async () => {
  const { page, home, button } = await openTandem({ settings: { codeExecution: { approvalMode: "ask" } } });
  // Room for both cards.
  await page.setViewportSize({ width: 1200, height: 1100 });
  const [one, other] = [await connectMcp(home, []), await connectMcp(home, [])];
  const cardOf = (text: string) => page.getByRole("region", { name: "Approval needed" }).filter({ hasText: text });
  const meant = one.call("shell_execute", { command: "echo meant" });
  await button("Approve").hover();
  await stopClock(page);
  const unread = other.call("shell_execute", { command: "echo unread" });
  await cardOf("unread").locator(".primary:hover").waitFor();
  await press(page);
  await button("Deny", cardOf("unread")).click();
  expect((await unread).status).toBe("denied");
  await button("Deny", cardOf("meant")).click();
  await meant;
});

test("a maximised dock's tabs stay put as the snapshot's chip comes and goes", async () => {
  const { page, agentTab, button, focus, startShell, enter } = await openTandem();
  const chip = page.locator(".composer .chip");
  await startShell();
  await enter("echo one");
  await textOf(chip).toContain("1 line");
  await button("Maximise dock").click();
  await expect.poll(focus).toBe("Terminal input");
  const before = await boxOf(agentTab);
  await button("Remove terminal snapshot").click();
  await chip.waitFor({ state: "hidden" });
  expect((await boxOf(agentTab)).y).toBe(before.y);
});
