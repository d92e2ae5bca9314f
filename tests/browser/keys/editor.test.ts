import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { openTandem, textOf } from "../../support/browser.ts";
import { runAction } from "../../support/palette.ts";

const files = { "api/src/a.ts": "one\ntwo\nthree", "api/b.txt": "" };

test("a file goes to the editor from the palette, the panel and the explorer", async () => {
  const programs = { code: '#!/bin/sh\necho "$*" >> ~/opened' };
  const { page, home, button, enter } = await openTandem({
    files,
    programs,
    settings: { editor: { command: "code" } },
  });
  const opened = () => (existsSync(`${home.path}/opened`) ? home.read("opened").replaceAll(home.project, "") : "");
  let expected = "";
  const expectOpened = (place: string) => {
    expected += `--goto ${place}\n`;
    return expect.poll(opened).toBe(expected);
  };
  await page.keyboard.press("Control+p");
  await page.keyboard.type("a.ts:3");
  await page.keyboard.press("Control+Enter");
  await expectOpened("/src/a.ts:3");
  await page.keyboard.press("Control+p");
  await enter("a.ts:2:7");
  await button("Open in editor").click();
  await expectOpened("/src/a.ts:2");
  await page.getByRole("treeitem", { name: "b.txt" }).click({ button: "right" });
  await page.getByRole("menuitem", { name: "Open in editor" }).click();
  await expectOpened("/b.txt:1");
  await page.getByRole("tree").press("Control+Alt+o");
  await expectOpened("/b.txt:1");
});

test("a terminal editor gets a tab of its own, at the line, which goes when it quits", async () => {
  const { page, home, dock, screen, focus, enter } = await openTandem({ files, env: { VISUAL: "vi" } });
  await page.keyboard.press("Control+Alt+o");
  await enter("a.ts:2");
  await expect.poll(screen).toMatch(/^one\ntwo\nthree/);
  await enter("dd:wq");
  await dock.waitFor({ state: "hidden" });
  expect(await page.locator("[role=tab].tab").count()).toBe(1);
  expect(home.read("api/src/a.ts")).toBe("one\nthree\n");
  await expect.poll(focus).toBe("Message");
});

test("when a terminal editor quits, the keyboard is back in the tab that had it", async () => {
  const { page, tabs, screen, focus, enter, newTab } = await openTandem({ files, env: { VISUAL: "vi" } });
  await newTab();
  await enter("echo mine");
  await runAction(page, "Open in editor");
  await enter("a.ts");
  await expect.poll(screen).toMatch(/^one\ntwo\nthree/);
  await enter(":q");
  await expect.poll(() => tabs.count()).toBe(2);
  expect(await tabs.last().getAttribute("aria-selected")).toBe("true");
  await expect.poll(focus).toBe("Terminal input");
  await enter("echo again");
  await expect.poll(screen).toMatch(/^mine\n.*\nagain$/m);
});

test("with no editor, a message says what to set and leads there", async () => {
  const { page, enter } = await openTandem({ files });
  await page.keyboard.press("Control+Alt+o");
  await enter("b.txt");
  await textOf(page.locator(".toast")).toContain("No editor was found. Set “Editor Command” in Settings");
  await page
    .locator(".toast")
    .getByRole("button", { name: /settings/i })
    .click();
  await page.getByLabel("Editor Command").waitFor();
});
