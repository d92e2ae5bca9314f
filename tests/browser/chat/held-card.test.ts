import { expect, test } from "vitest";
import { openTandem, textOf } from "../../support/browser.ts";
import { say, use } from "../../support/models/server.ts";
import { seriousViolations } from "../../support/terminal-page.ts";

test.each([1200, 800])("at %i px, a half-typed line holds the card, whose buttons stay put", async (width) => {
  const settings = { terminal: { whenSharing: "read-run" } };
  const { page, model, tabs, pane, button, screen, focus, ask, newTab } = await openTandem({ settings });
  const card = page.getByRole("region", { name: "Approval needed" });
  const places = () => Promise.all(["Deny", "Approve"].map((name) => button(name).boundingBox()));
  await page.setViewportSize({ width, height: 720 });
  await newTab();
  await button("Share with agent").click();
  await button("Stop sharing").waitFor();
  const terminal = await tabs.last().getAttribute("data-id");
  model.play({ ...say("A line.\n\n".repeat(12)), ...use("terminal_run", { terminal, command: "echo ran" }) }, say("."));
  await ask("go");
  await button("Approve").hover();
  const before = await places();
  const isBlue = () =>
    button("Approve").evaluate((element) => {
      const [red, , blue] = getComputedStyle(element).backgroundColor.match(/\d+/g).map(Number);
      return blue - red > 50;
    });
  expect(await isBlue()).toBe(true);

  await pane.click();
  await page.keyboard.type("half");
  await textOf(card).toMatch(/not the sandbox\. A line is half typed in that tab\. Finish or clear it first\./);
  expect(await places()).toEqual(before);
  expect(await isBlue()).toBe(false);
  expect(await seriousViolations(page)).toEqual([]);
  await button("Approve").click({ force: true });
  await button("Go there").click();
  await expect.poll(focus).toBe("Terminal input");
  await page.keyboard.press("Control+u");
  await textOf(card).not.toContain("half typed");
  expect(await places()).toEqual(before);

  // Neither that click nor this answer has let the command through.
  await page.keyboard.type("expr 6 + 36\n");
  await expect.poll(screen).toBe("$ expr 6 + 36\n42\n$");
  await textOf(card).not.toContain("half typed");
  await button("Approve").click();
  await expect.poll(screen).toBe("$ expr 6 + 36\n42\n$ echo ran\nran\n$");
});
