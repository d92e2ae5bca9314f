import { expect, test } from "vitest";
import { openTandem, textOf } from "../support/browser.ts";

test.each([{ sandbox: false }, { networkIsolation: true }])(
  "beside the panel in a narrow window, the tab in view keeps its × (%o)",
  async (codeExecution) => {
    const { page, tabs, button, startShell, newTab, enter } = await openTandem({
      files: { "api/a.txt": "" },
      settings: { codeExecution },
    });
    const overhang = async () => {
      const cross = await button("Close terminal", tabs.last()).boundingBox();
      const strip = await page.getByRole("tablist", { name: "Terminals" }).boundingBox();
      return Number(cross?.x) + Number(cross?.width) - Number(strip?.x) - Number(strip?.width);
    };
    await page.setViewportSize({ width: 720, height: 600 });
    await page.getByRole("treeitem", { name: "a.txt" }).click();
    await startShell();
    await expect.poll(overhang).toBeLessThanOrEqual(0);
    await enter("cat -- /dev/stdin /dev/stdin /dev/stdin");
    await textOf(tabs.last()).toContain("you running");
    await expect.poll(overhang).toBeLessThanOrEqual(0);

    await newTab();
    await enter("mkdir a-folder-with-a-very-long-name; cd a-*");
    await textOf(tabs.last()).toContain("long-name");
    const [tab, strip] = [await tabs.last().boundingBox(), await page.getByRole("tablist").boundingBox()];
    expect(tab?.width).toBeLessThanOrEqual(Number(strip?.width));
  },
);

test("the dock's edge goes on from the height as drawn, and a click on it stores nothing", async () => {
  const { page, dock, message, home, newTab } = await openTandem({ settings: { terminal: { dockHeight: 5000 } } });
  const edge = page.getByRole("separator", { name: "Resize dock" });
  const stored = () => JSON.parse(home.read("app/settings.json")).terminal.dockHeight;
  const drawn = async () => Math.round(Number((await dock.boundingBox())?.height));
  await newTab();
  await message.fill("line\n".repeat(4));
  const before = await drawn();
  await edge.click();
  // Calls are answered in order, so the click has had its effect once this tab is there.
  await newTab();
  expect(stored()).toBe(5000);
  await edge.press("ArrowDown");
  await expect.poll(stored).toBe(before - 20);
  await expect.poll(drawn).toBe(before - 20);
});

test("the panel's edge follows a drag, down to the least width", async () => {
  const { page } = await openTandem({ files: { "api/a.txt": "" } });
  const width = async () => (await page.getByRole("region", { name: "Artifact panel" }).boundingBox())?.width;
  await page.getByRole("treeitem", { name: "a.txt" }).click();
  await page.getByRole("separator", { name: "Resize panel" }).hover();
  await page.mouse.down();
  await page.mouse.move(700, 400, { steps: 2 });
  await expect.poll(width).toBeCloseTo(500, -1);
  await page.mouse.move(1190, 400, { steps: 2 });
  await page.mouse.up();
  await expect.poll(width).toBe(260);
});

test("in a narrow dock the find bar holds all of its buttons", async () => {
  const { page, button, newTab } = await openTandem({ files: { "api/a.txt": "" } });
  await page.setViewportSize({ width: 720, height: 600 });
  await page.getByRole("treeitem", { name: "a.txt" }).click();
  await newTab();
  await page.keyboard.press("Control+f");
  const [cross, bar] = [await button("Close find").boundingBox(), await page.locator(".find-bar").boundingBox()];
  expect(Number(cross?.x) + Number(cross?.width)).toBeLessThanOrEqual(Number(bar?.x) + Number(bar?.width));
});
