import { expect, test } from "vitest";
import { openTandem, textOf } from "../../support/browser.ts";

test("Settings refuses the keys that control a program, and says what any other shortcut takes away", async () => {
  const { page, button, home } = await openTandem();
  const row = page.getByRole("group", { name: "New terminal" });
  await button("Settings").click();
  await button("Add shortcut", row).click();
  for (const [keys, words] of [
    ["Control+c", "Ctrl+C stops the running program"],
    ["Control+z", "Ctrl+Z suspends the running program"],
    ["Control+d", "Ctrl+D ends a program's input"],
    ["Control+Backslash", "Ctrl+\\ makes the running program quit"],
  ]) {
    await page.keyboard.press(keys);
    await textOf(row.getByRole("alert")).toContain(words);
  }
  // On Dvorak, C is where I would be, and this action goes by the physical key.
  const keyboard = await page.context().newCDPSession(page);
  await keyboard.send("Input.dispatchKeyEvent", { type: "rawKeyDown", key: "c", code: "KeyI", modifiers: 2 });
  await textOf(row.getByRole("alert")).toContain("Ctrl+C stops the running program");

  await page.keyboard.press("Control+r");
  await textOf(row.getByRole("status")).toBe(
    "Programs in the terminal no longer get Ctrl+R, which searches the history.",
  );
  await button("Add shortcut", row).click();
  await page.keyboard.press("Control+v");
  await textOf(row.getByRole("status")).toContain("Ctrl+V no longer edits in the message box.");
  expect(JSON.parse(home.read("app/settings.json")).terminal.shortcuts).toEqual({
    newTerminal: ["Ctrl+Shift+`", "Ctrl+R", "Ctrl+V"],
  });
});

test("such a key in settings.json is named and ignored, and the rest of the file holds", async () => {
  const shortcuts = { toggle: ["control+c"], find: ["Mod+Z", "Alt+F"], clear: ["Alt+F", "Ctrl+Shift+V"] };
  const { page, dock, tabs, screen, button, newTab, enter } = await openTandem({
    settings: { terminal: { shortcuts } },
  });
  const banners = page.locator(".banner");
  expect(await banners.allInnerTexts()).toEqual([
    expect.stringMatching(/^Ctrl\+C stops the running program.* ignored .*“Toggle dock” in settings\.json/),
    expect.stringMatching(/^Ctrl\+Z suspends.*“Find”/),
    expect.stringMatching(/^Alt\+F is taken by “Find”.*“Clear”/),
    expect.stringMatching(/^Ctrl\+Shift\+V is one of the terminal's fixed keys.*“Clear”/),
  ]);
  await newTab();
  await enter("sleep 600");
  await textOf(tabs.last()).toBe("sleep — api");
  await page.keyboard.press("Control+c");
  await expect.poll(screen).toBe("$ sleep 600\n^C\n$");
  await page.keyboard.press("Alt+f");
  await page.getByRole("search").waitFor();
  // The dock is not left without a toggle.
  await page.keyboard.press("Control+j");
  await dock.waitFor({ state: "hidden" });

  await button("Settings").click();
  await button("Remove Ctrl+Z").click();
  await expect.poll(() => banners.count()).toBe(3);
});
