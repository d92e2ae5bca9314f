import type { Page } from "playwright-core";
import { expect } from "vitest";

/** Saves a picture if the run collects them. */
export async function shoot(page: Page, name: string) {
  const folder = process.env.TANDEM_TEST_SCREENSHOTS;
  if (folder) await page.screenshot({ path: `${folder}/${name}.png` });
}

/** Runs an action from the palette, by keyboard. */
export async function runAction(page: Page, name: string) {
  await page.keyboard.press("Control+Shift+p");
  await page.keyboard.type(name);
  const highlighted = page.getByRole("listbox", { name: "Actions" }).getByRole("option", { selected: true });
  await expect.poll(() => highlighted.textContent()).toMatch(new RegExp(`^${name}`));
  await page.keyboard.press("Enter");
}

/** Lets the page's clock pass the time that a card has to be seen for. That time is the thing tested. */
export const lookAtCard = (page: Page) => page.evaluate(() => new Promise((done) => setTimeout(done, 550)));
