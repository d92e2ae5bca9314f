import { expect, test } from "vitest";
import { openTandem } from "../../support/browser.ts";

test("the window gives emoji the columns that the host does, live and after a reload", async () => {
  const emoji = ["✅", "🥲", "👍🏽", "👩‍💻", "🇩🇪", "❤️"];
  const { page, screen, newTab, enter } = await openTandem({
    files: { "api/progress": emoji.map((one) => `${one} 10%\x1b[4G99%`).join("\n") },
  });
  await newTab();
  await enter("cat progress");
  const expected = `${emoji.map((one) => `${one} 99%`).join("\n")}\n$`;
  await expect.poll(screen).toContain(expected);
  await page.reload();
  await expect.poll(screen).toContain(expected);
});
