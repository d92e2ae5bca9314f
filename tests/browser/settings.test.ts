import { expect, test } from "vitest";
import { openTandem, textOf } from "../support/browser.ts";
import { clipboardOf } from "../support/terminal-page.ts";

const FILE = "app/settings.json";

test("the pages edit the file and keep the rest; the font and the height apply at once", async () => {
  const text = '\ufeff{\r\n  // mine\r\n  "other": 1,\r\n  "terminal": { "fontSize": "14", },\r\n}';
  const { page, dock, pane, button, home, newTab } = await openTandem({
    settings: undefined,
    folds: true,
    files: { [FILE]: text },
  });
  const font = () =>
    pane
      .locator(".xterm-rows")
      .evaluate((rows) => `${getComputedStyle(rows).fontSize} ${getComputedStyle(rows).fontFamily}`);
  await newTab();
  expect(await font()).toMatch(/^14px "JetBrains/);
  await button("Settings").click();
  await page.getByRole("tab", { name: "Terminal", exact: true }).click();
  for (const [name, value] of Object.entries({
    "Font Size": "18",
    "Font Family": "DejaVu Sans Mono",
    "Dock Height": "222",
  })) {
    await page.getByRole("textbox", { name }).fill(value);
    await page.keyboard.press("Enter");
    await expect.poll(() => home.read(FILE)).toContain(value);
  }
  await page.getByRole("textbox", { name: "Scrollback Lines" }).fill("lots");
  await page.keyboard.press("Enter");
  await textOf(page.getByRole("alert")).toBe("Scrollback Lines must be a whole number from 0 to 200000.");
  await page.keyboard.press("Escape");
  await expect.poll(font).toMatch(/^18px "DejaVu Sans Mono"/);
  expect((await dock.boundingBox())?.height).toBe(222);
  expect(home.read(FILE)).toContain('// mine\r\n  "other": 1,\r\n');
});

test("an edit by hand applies without a restart: the shell and the scrollback to new terminals only", async () => {
  const { page, tabs, screen, home, newTab, enter } = await openTandem();
  const firstLineKept = async () => {
    await enter("seq 100");
    await expect.poll(screen).toMatch(/100\n\$$/);
    await page.keyboard.press("Control+Shift+A");
    await page.keyboard.press("Control+Shift+C");
  };
  await newTab();
  home.write(FILE, '{ "terminal": { "shell": "zsh", "scrollbackLines": 5, "fontSize": 500 } }');
  await textOf(page.getByRole("alert")).toMatch(/terminal\.fontSize must be a number from 6 to 72, not 500/);
  await firstLineKept();
  await clipboardOf(page).toMatch(/^\$ seq 100\n1\n/);
  await newTab();
  await textOf(tabs.last()).toBe("zsh — api");
  await firstLineKept();
  await clipboardOf(page).toMatch(/^8\d\n/);

  home.write(FILE, '{ "terminal": ');
  await textOf(page.getByRole("alert")).toMatch(/cannot be read.*the earlier settings hold/);
  await page.getByRole("separator", { name: "Resize dock" }).press("ArrowUp");
  await textOf(page.getByRole("alert")).toContain("Nothing was saved");
  expect(home.read(FILE)).toBe('{ "terminal": ');
});

test("shortcuts can be rebound, a freed key reaches the program, and one toggle always stays", async () => {
  const { page, dock, screen, pane, button, home, newTab } = await openTandem();
  const row = page.getByRole("group", { name: "Toggle dock" });
  await newTab();
  await button("Settings").click();
  await page.getByRole("tab", { name: "Terminal", exact: true }).click();
  await button("Remove Ctrl+J", row).click();
  await button("Remove Ctrl+J", row).waitFor({ state: "hidden" });
  await button("Remove Ctrl+`", row).click();
  await textOf(row.getByRole("alert")).toContain("The dock needs one toggle");
  await button("Add shortcut", row).click();
  await page.keyboard.press("x");
  await textOf(row.getByRole("alert")).toContain("needs Ctrl, Alt, Cmd or an F key");
  await page.keyboard.press("Control+Shift+Backquote");
  await textOf(row.getByRole("alert")).toContain("is taken by “New terminal”");
  await page.keyboard.press("Escape");
  await button("Add shortcut", row).click();
  await page.keyboard.press("Alt+t");
  await button("Remove Alt+T", row).waitFor();
  expect(JSON.parse(home.read(FILE)).terminal.shortcuts).toEqual({ toggle: ["Ctrl+`", "Alt+T"] });
  await page.keyboard.press("Escape");

  await pane.click();
  await page.keyboard.type("echo fed");
  await page.keyboard.press("Control+j");
  await expect.poll(screen).toBe("$ echo fed\nfed\n$");
  await page.keyboard.press("Alt+t");
  await dock.waitFor({ state: "hidden" });
});

test("the shortcuts match the physical key, whatever the layout makes of it", async () => {
  const { page, dock, tabs } = await openTandem();
  const keyboard = await page.context().newCDPSession(page);
  const [control, shift] = [2, 8];
  const press = (key: string, code: string, modifiers: number) =>
    keyboard.send("Input.dispatchKeyEvent", { type: "rawKeyDown", key, code, modifiers });
  await press("Dead", "Backquote", control);
  await dock.waitFor();
  await press("о", "KeyJ", control);
  await dock.waitFor({ state: "hidden" });
  await press("°", "Backquote", control | shift);
  await expect.poll(() => tabs.count()).toBe(2);
});

test("other letter shortcuts follow the layout, so Dvorak keeps its Ctrl+U", async () => {
  const { page, screen, newTab } = await openTandem();
  const keyboard = await page.context().newCDPSession(page);
  const withControl = (key: string, code: string) =>
    keyboard.send("Input.dispatchKeyEvent", {
      type: "rawKeyDown",
      key,
      code,
      modifiers: 2,
      windowsVirtualKeyCode: key.toUpperCase().charCodeAt(0),
    });
  await newTab();
  await page.keyboard.type("draft");
  await expect.poll(screen).toBe("$ draft");
  await withControl("u", "KeyF");
  await expect.poll(screen).toBe("$");
  await withControl("f", "KeyY");
  await page.getByRole("search").waitFor();
});

test("every other setting has a control that writes its key", async () => {
  const { page, button, home } = await openTandem();
  const saved = () => expect.poll(() => JSON.parse(home.read(FILE)));
  await button("Settings").click();
  await page.getByRole("tab", { name: "Terminal", exact: true }).click();
  for (const name of ["Mask secrets", "Attach terminal context automatically"])
    await page.getByRole("switch", { name }).click();
  await page.getByRole("combobox", { name: "When sharing a terminal" }).selectOption("Read only");
  await page.getByRole("tab", { name: "Code Execution" }).click();
  for (const name of ["Enable Terminal Access", "Sandbox", "Network Isolation"])
    await page.getByRole("switch", { name }).click();
  await page.getByRole("combobox", { name: "Approval Mode" }).selectOption("Always ask");
  for (const [name, text] of [
    ["Workspace Directory", "~/api"],
    ["Agent's Shell", "zsh"],
    ["Extra Writable Paths", "~/a\n~/b"],
  ])
    await page.getByRole("textbox", { name }).fill(text);
  await page.keyboard.press("Escape");
  await saved().toEqual({
    appearance: { unfoldSteps: true },
    terminal: { maskSecrets: false, attachContext: false, whenSharing: "read" },
    codeExecution: {
      terminalAccess: true,
      sandbox: false,
      networkIsolation: true,
      approvalMode: "ask",
      workspace: "~/api",
      shell: "zsh",
      writablePaths: ["~/a", "~/b"],
    },
  });
});

test("each page opens at its top, and a value refused on leaving is not dropped in silence", async () => {
  const { page, button } = await openTandem();
  await button("Settings").click();
  await page.getByRole("group", { name: "Clear" }).scrollIntoViewIfNeeded();
  await page.getByRole("tab", { name: "Code Execution" }).click();
  expect(await page.getByRole("tabpanel").evaluate((panel) => panel.scrollTop)).toBe(0);
  await page.getByRole("tab", { name: "Terminal", exact: true }).click();
  await page.getByRole("textbox", { name: "Font Size" }).fill("500");
  await page.keyboard.press("Escape");
  await page.getByRole("dialog").waitFor({ state: "hidden" });
  await textOf(page.getByRole("alert")).toBe("Font Size must be a number from 6 to 72.");
});

test("a shortcut cannot take a fixed key, nor a reset another action's key", async () => {
  const shortcuts = { toggle: ["Alt+T"], find: ["Ctrl+J"] };
  const { page, button, home } = await openTandem({ settings: { terminal: { shortcuts } } });
  const row = page.getByRole("group", { name: "Toggle dock" });
  await button("Settings").click();
  await button("Add shortcut", row).click();
  await page.keyboard.press("Control+Shift+V");
  await textOf(row.getByRole("alert")).toBe("Ctrl+Shift+V is one of the terminal's fixed keys.");
  await button("Reset", row).click();
  await textOf(row.getByRole("alert")).toBe("Ctrl+J is taken by “Find”. Remove it there first.");
  expect(JSON.parse(home.read(FILE)).terminal.shortcuts).toEqual(shortcuts);
  await button("Remove Ctrl+J").click();
  await button("Remove Ctrl+J").waitFor({ state: "hidden" });
  await button("Reset", row).click();
  await button("Remove Ctrl+J", row).waitFor();
});
