import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "vitest";
import { openTandem, textOf } from "../support/browser.ts";

test.each(["light", "dark"] as const)("the panel names an encoding that is not UTF-8 (%s)", async (colorScheme) => {
  const { page, home } = await openTandem({ files: { "api/menu.txt": "" } });
  await page.emulateMedia({ colorScheme });
  writeFileSync(join(home.project, "menu.txt"), "\x93The caf\xe9 is open\x94\nSoup: 5 \x80\n", "latin1");
  await page.getByRole("treeitem", { name: "menu.txt" }).click();
  await textOf(page.locator(".artifact-note")).toBe("Read as windows-1252, a guess at its encoding.");
  await page.getByText("“The café is open”").waitFor();
});
