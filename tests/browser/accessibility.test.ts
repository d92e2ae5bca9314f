import { expect, test } from "vitest";
import { openTandem, textOf } from "../support/browser.ts";
import { run, say } from "../support/models/server.ts";
import { pasteByKey, seriousViolations } from "../support/terminal-page.ts";

test("everything in the dock can be reached by keyboard", async () => {
  const { page, dock, tabs, button, focus, screen, atPrompt, newTab, enter } = await openTandem();
  const press = async (keys: string, wanted: string | RegExp) => {
    await page.keyboard.press(keys);
    await expect.poll(focus).toMatch(wanted);
  };
  await press("Control+j", "Start shell");
  await page.keyboard.press("Enter");
  await atPrompt();
  await newTab();
  await press("Control+Shift+Backslash", /^bash — api/);
  await press("Shift+Tab", "Resize dock");
  await page.keyboard.press("ArrowUp");
  await expect.poll(async () => (await dock.boundingBox())?.height).toBe(320);
  await press("Tab", /^bash — api/);
  for (const name of ["New terminal", "Split right", "Split down", "Maximise dock", "Hide dock", "Terminal input"])
    await press("Tab", name);

  await press("Shift+F10", /^Paste/);
  await press("Escape", "Terminal input");
  await press("Control+Shift+Backslash", /^bash — api/);
  await press("Home", /^Agent/);
  await press("End", /^bash — api/);
  await press("Alt+s", "Read only");
  await press("Enter", "Terminal input");
  await button("Stop sharing", tabs.last()).waitFor();
  await enter("echo mine");
  await expect.poll(screen).toBe("$ echo mine\nmine\n$");
  await page.keyboard.press("Control+PageDown");
  await expect.poll(screen).toBe("$");
  await page.keyboard.press("Control+Shift+BracketLeft");
  await expect.poll(screen).toContain("mine");
  await press("Control+Shift+Backslash", /^bash — api/);
  await press("Delete", "Message");
});

test("in screen-reader mode the rows are a list, and new output is announced", async () => {
  const { pane, newTab, enter } = await openTandem({ settings: { terminal: { screenReader: true } } });
  await newTab();
  await enter("expr 40 + 2");
  await expect.poll(() => pane.getByRole("listitem").allTextContents()).toContain("42");
  await expect.poll(() => pane.locator("[aria-live]").textContent()).toContain("42");
});

test.each(["light", "dark"] as const)(
  "axe finds nothing serious in any state of the dock: %s",
  async (colorScheme) => {
    const { page, model, agentTab, tabs, pane, button, screen, atPrompt, ask, newTab, enter } = await openTandem();
    const check = async (state: string) => {
      const folder = process.env.TANDEM_TEST_SCREENSHOTS;
      if (folder) await page.screenshot({ path: `${folder}/dock-${colorScheme}-${state}.png` });
      expect.soft(await seriousViolations(page), state).toEqual([]);
    };
    const checkAndClose = async (state: string, role: "dialog" | "menu" | "search") => {
      await page.getByRole(role).waitFor();
      await check(state);
      // Escape would close a hover first.
      await page.mouse.move(0, 0);
      await page.getByRole("tooltip").waitFor({ state: "hidden" });
      await page.keyboard.press("Escape");
      await page.getByRole(role).waitFor({ state: "hidden" });
    };
    await page.emulateMedia({ colorScheme });
    await page.keyboard.press("Control+j");
    await check("placeholder");
    await button("Start shell").click();
    await atPrompt();
    model.play(run("ls --color /nowhere /usr"), say("It is not there."), run("npm test"), say("You are typing."));
    await ask("look");
    await page.getByText("It is not there.").waitFor();
    await pane.click();
    await page.keyboard.type("git sta");
    await ask("test");
    await textOf(agentTab).toContain("Agent waiting for you");
    await check("amber");

    await newTab();
    await enter("exit 1");
    await textOf(tabs.last()).toContain("exited 1");
    await check("exited");
    await newTab();
    await enter(String.raw`for c in {30..37} {90..97}; do printf "\e[$c""mcolour $c "; done; printf '\e[m\n'; false`);
    await expect.poll(screen).toMatch(/97\n\$$/);
    await enter("cat");
    await textOf(tabs.last()).toContain("cat");
    await page.keyboard.press("Control+f");
    await page.keyboard.type("colour 3");
    await checkAndClose("find", "search");
    await pane.click({ button: "right" });
    await checkAndClose("menu", "menu");
    await pane.click();
    await pasteByKey(page, "make clean\nmake install\n");
    await checkAndClose("paste", "dialog");
    await tabs.last().click({ button: "right" });
    await checkAndClose("tab-menu", "menu");
    await tabs.last().press("F2");
    await checkAndClose("rename", "dialog");
    await button("Share with agent", tabs.last()).click();
    await checkAndClose("share", "dialog");
    await button("Close terminal", tabs.last()).click();
    await checkAndClose("close", "dialog");
    await button("Settings").click();
    await page.getByRole("tab", { name: "Terminal", exact: true }).click();
    await page.getByRole("group", { name: "Clear" }).scrollIntoViewIfNeeded();
    await checkAndClose("settings", "dialog");
    for (let count = 0; count < 6; count++) await newTab();
    await button("Maximise dock").click();
    await check("maximised");
    await button("Restore dock").click();
    await page.setViewportSize({ width: 620, height: 560 });
    await page.keyboard.press("Control+f");
    await check("narrow");
  },
  180_000,
);
