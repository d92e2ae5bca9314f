import type { Locator } from "playwright-core";
import { expect, test } from "vitest";
import { openTandem, textOf } from "../../support/browser.ts";
import { say, use } from "../../support/models/server.ts";
import { inTab, openSharedTab } from "../../support/shared-tab.ts";

/** Whether a click in the middle of it would reach it. */
const isInSight = (locator: Locator) =>
  locator.evaluate((element) => {
    const { x, y, width, height } = element.getBoundingClientRect();
    return element.contains(document.elementFromPoint(x + width / 2, y + height / 2));
  });

test.each([1280, 800])("at %i px the Agent tab and the selected tab stay in sight among seven", async (width) => {
  const { page, tabs, agentTab, button, startShell, newTab } = await openTandem();
  await page.setViewportSize({ width, height: 720 });
  await startShell();
  for (let count = 0; count < 6; count++) await newTab();
  expect(await page.getByRole("tablist").evaluate((strip) => strip.scrollLeft)).toBeGreaterThan(0);
  for (let index = 6; index > 0; index--) {
    const tab = tabs.nth(index);
    const parts = [agentTab.getByText("Agent"), button("Close terminal", agentTab), tab.locator(".tab-icon")];
    for (const part of [...parts, button("Close terminal", tab)]) await expect.poll(() => isInSight(part)).toBe(true);
    await page.keyboard.press("Control+PageUp");
  }
});

test("tabs with one label have numbers, which stay as others come, go and move", async () => {
  const { page, tabs, button, newTab, enter } = await openTandem();
  const names = () => tabs.evaluateAll((all) => all.slice(1).map((tab) => tab.ariaLabel?.split(",")[0]));
  await newTab();
  expect(await names()).toEqual(["bash — api"]);
  await newTab();
  await newTab();
  await button("Close terminal", tabs.nth(2)).click();
  await expect.poll(names).toEqual(["bash — api (1)", "bash — api (3)"]);
  await tabs.last().press("Shift+ArrowLeft");
  await expect.poll(names).toEqual(["bash — api (3)", "bash — api (1)"]);
  const drawn = await page
    .locator(".tab-number")
    .evaluateAll((all) => all.map((one) => getComputedStyle(one, "::after").content));
  expect(drawn).toEqual(['"3"', '"1"']);
  await newTab();
  await enter("cd /usr");
  await expect.poll(names).toEqual(["bash — api (3)", "bash — api (1)", "bash — usr"]);
});

test("a card and the snapshot's chip give the number of a tab that has one", async () => {
  const { page, model, card, button, newTab, ask, tabs } = await openSharedTab();
  await newTab();
  await tabs.nth(1).click();
  await button(/^Terminal: bash — api \(1\) · /).waitFor();
  model.play(use("terminal_list"), inTab("terminal_run", { command: "true" }), say("Over."));
  await ask("go");
  await textOf(card).toContain("bash — api (1) · ~/api");
  await button("Deny").click();
  await page.getByText("Over.").waitFor();
});

test("a name keeps its joined emoji, loses what cannot be seen, and is cut between characters", async () => {
  const { page, tabs, newTab } = await openTandem();
  const family = "👨‍👩‍👧‍👦";
  const emoji = "👩🏽‍💻 🏳️‍🌈 🏴󠁧󠁢󠁳󠁣󠁴󠁿";
  await newTab();
  for (const [typed, kept] of [
    [`${emoji} a\u202eb\u200dc\u{e0041}`, `${emoji} abc`],
    [`${"x".repeat(58)}${family.repeat(3)}`, `${"x".repeat(58)}${family.repeat(2)}`],
  ]) {
    await tabs.last().press("F2");
    await page.getByRole("textbox", { name: "Terminal name" }).fill(typed);
    await page.keyboard.press("Enter");
    await textOf(tabs.last()).toBe(`${kept} — api`);
    await expect.poll(() => page.evaluate(() => document.activeElement?.ariaLabel)).toBe("Terminal input");
  }
});

test("each quick click on + opens a terminal, also once a new tab has taken its place", async () => {
  const { page, tabs, button, newTab } = await openTandem();
  await newTab();
  await button("New terminal").hover();
  for (const clickCount of [1, 2, 3]) {
    await page.mouse.down({ clickCount });
    await page.mouse.up({ clickCount });
    await expect.poll(() => tabs.count()).toBe(2 + clickCount);
  }
  await button("Hide dock").hover();
  await button("New terminal").dblclick();
  await expect.poll(() => tabs.count()).toBe(7);
  expect(await page.getByRole("dialog").count()).toBe(0);
});

test("a change in a terminal's rows has no tab styled again", async () => {
  const { page, newTab } = await openTandem();
  for (let count = 0; count < 3; count++) await newTab();
  const browser = page.context().browser();
  await browser.startTracing(page, { categories: ["devtools.timeline"] });
  await page
    .locator(".xterm-rows > div")
    .last()
    .evaluate((row) => {
      for (let count = 0; count < 50; count++) {
        row.replaceChildren(document.createElement("span"));
        row.getBoundingClientRect();
      }
    });
  const { traceEvents } = JSON.parse(String(await browser.stopTracing()));
  const styled = traceEvents.filter(({ name }) => name === "UpdateLayoutTree").map(({ args }) => args.elementCount);
  expect(styled.filter((count) => count === 1).length).toBeGreaterThan(45);
});
