import { expect, test } from "vitest";
import { openTandem, textOf } from "../../support/browser.ts";
import { run, say, use } from "../../support/models/server.ts";
import { shoot } from "../../support/palette.ts";
import { seriousViolations } from "../../support/terminal-page.ts";

const files = { "api/src/price.ts": "export function price(count: number): number {\n  return count * 3;\n}" };
const edit = (from: string, to: string) => use("file_edit", { path: "src/price.ts", old_text: from, new_text: to });
const sizeOf = async (locator) => (await locator.boundingBox()) ?? { width: 0, height: 0 };

test.each(["light", "dark"] as const)("at 800 px the sidebar and the panel take turns: %s", async (colorScheme) => {
  const settings = {
    codeExecution: { approvalMode: "ask" },
  };
  const { page, model, button, ask, enter, newTab } = await openTandem({
    files,
    settings,
    env: { TANDEM_MODEL: "openai/a-model-with-a-very-long-name-2026-05-01" },
  });
  const [sidebar, panel] = [page.getByRole("navigation"), page.getByRole("region", { name: "Artifact panel" })];
  await page.emulateMedia({ colorScheme });
  await page.setViewportSize({ width: 800, height: 720 });
  await newTab();
  model.play(run("npm test"), say("Done."));
  await ask("Run the tests");
  await button("Approve").waitFor();
  await page.keyboard.press("Control+Shift+y");
  expect(await seriousViolations(page)).toEqual([]);
  await shoot(page, `800-${colorScheme}`);

  await page.keyboard.press("Control+p");
  await enter("price");
  await sidebar.waitFor({ state: "hidden" });
  await textOf(panel).toContain("count * 3");
  expect((await sizeOf(panel)).width).toBe(360);
  expect((await sizeOf(page.getByRole("main"))).width).toBe(440);
  expect(await seriousViolations(page)).toEqual([]);
  await shoot(page, `800-panel-${colorScheme}`);

  await page.setViewportSize({ width: 560, height: 720 });
  const labels = await page
    .locator(".composer-bar .quiet-button span")
    .evaluateAll((all) => all.map((one) => [one.clientWidth, one.scrollWidth]));
  expect(labels.length).toBeGreaterThan(1);
  for (const [shown, whole] of labels) expect(shown).toBeGreaterThanOrEqual(Math.min(whole, 70));

  await page.keyboard.press("Control+b");
  await sidebar.waitFor();
  await button("Show panel").click();
  await sidebar.waitFor({ state: "hidden" });
  await page.setViewportSize({ width: 1280, height: 720 });
  await sidebar.waitFor();
  await panel.waitFor();
});

test.each(["light", "dark"] as const)(
  "at 1280 × 720 an edit opens no panel beside the dock: %s",
  async (colorScheme) => {
    const { page, model, dock, transcript, button, ask, newTab } = await openTandem({ files });
    const panel = page.getByRole("region", { name: "Artifact panel" });
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width: 1280, height: 720 });
    model.play(
      use("file_read", { path: "src/price.ts" }),
      edit("* 3", "* 4"),
      say("Four."),
      edit("* 4", "* 5"),
      say("Five."),
    );
    await ask("Raise the price");
    await textOf(transcript).toContain("Four.");
    await panel.waitFor();
    await newTab();
    await panel.waitFor({ state: "hidden" });
    await ask("Again");
    await textOf(transcript).toContain("Five.");
    expect(await panel.count()).toBe(0);
    expect((await sizeOf(dock)).height).toBe(300);
    expect((await sizeOf(page.locator(".transcript"))).height).toBeGreaterThanOrEqual(320);
    await shoot(page, `1280-${colorScheme}`);

    // What the person has asked for stays.
    await button("Show panel").click();
    await textOf(panel).toContain("* 5");
    expect((await sizeOf(panel)).height).toBe(720);
  },
);
