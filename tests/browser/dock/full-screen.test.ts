import { expect, test } from "vitest";
import { openTandem } from "../../support/browser.ts";

const NUMBERS = Array.from({ length: 500 }, (_, index) => index + 1);

test.each(["in a new tab", "after a reload", "after the dock has shrunk"])(
  "%s, the wheel moves less and finds no scrollback behind it",
  async (when) => {
    const { page, pane, button, screen, newTab, enter } = await openTandem({ files: { "api/n": NUMBERS.join("\n") } });
    const rowCount = () => pane.locator(".xterm-rows > div").count();
    const shown = async () => (await screen()).split("\n").slice(0, -1).map(Number);
    await newTab();
    const perPage = (await rowCount()) - 1;
    const showsFrom = (first: number) => expect.poll(shown).toEqual(NUMBERS.slice(first - 1, first - 1 + perPage));
    if (when === "after the dock has shrunk") {
      await button("Maximise dock").click();
      await expect.poll(rowCount).toBeGreaterThan(perPage + 1);
      await button("Restore dock").click();
      await expect.poll(rowCount).toBe(perPage + 1);
    }
    await enter("less n");
    await showsFrom(1);
    if (when === "after a reload") {
      await page.reload();
      await showsFrom(1);
      await pane.click();
    }
    await page.keyboard.type("  ");
    await showsFrom(2 * perPage + 1);
    await pane.hover();
    await page.mouse.wheel(0, -100);
    await expect.poll(async () => (await shown())[0]).toBeLessThan(2 * perPage + 1);
    // Each line once and in order, with less's own prompt still below them.
    await expect
      .poll(async () => {
        const lines = await shown();
        return [lines.map((line) => line - lines[0] + 1), (await screen()).at(-1)];
      })
      .toEqual([NUMBERS.slice(0, perPage), ":"]);
    const heightOf = (part: string) => pane.locator(part).evaluate((element) => element.clientHeight);
    expect(await heightOf(".scrollbar.vertical .slider")).toBe(await heightOf(".scrollbar.vertical"));
  },
);
