import { expect, test } from "vitest";
import { openTandem, textOf } from "../../support/browser.ts";
import { followLink, seriousViolations } from "../../support/terminal-page.ts";

const FILES = {
  "api/b.py": "x = 'top'",
  "api/sub/b.py": "x = 'sub'",
  "api/sub/Makefile": "all:\n\t@grep -Hn x *.py",
  "api/Makefile": "all:\n\t@$(MAKE) -C sub",
  "api/my dir/deep/b.py": "x = 'deep'",
};

async function runInNewTab(...lines: string[]) {
  const window = await openTandem({ files: FILES, env: { THERE: "sub" } });
  await window.newTab();
  for (const line of lines) {
    await window.enter(line);
    await expect.poll(window.screen).toContain(line);
    await window.atPrompt();
  }
  return { ...window, panel: window.page.getByRole("region", { name: "Artifact panel" }) };
}

test.each([
  [["cd sub && grep -Hn x b.py"], "sub"],
  [["cd $THERE && grep -Hn x b.py", "cd /"], "sub"],
  [["make -sC sub"], "sub"],
  [["make"], "sub"],
  [[String.raw`(cd my\ dir; cd deep; grep -Hn x b.py)`], "my dir/deep"],
  [[`sh -c 'cd "my dir/deep" && grep -Hn x b.py'`], "my dir/deep"],
])("after %j the link offers both files", async (lines, folder) => {
  const { page, panel, focus } = await runInNewTab(...lines);
  expect(await followLink(page, "b.py:1")).toBe("Ctrl+click to choose among 2 files");
  const entries = page.getByRole("menu", { name: "Which file?" }).getByRole("menuitem");
  await expect.poll(() => entries.allInnerTexts()).toEqual([`${folder}/b.py:1`, "b.py:1"]);
  expect(await panel.count()).toBe(0);
  await entries.first().click();
  await textOf(panel).toContain(`x = '${folder.split("/").at(-1)}'`);
  await expect.poll(focus).toBe("Terminal input");
});

test("the choice can be made, or left, by keyboard", async () => {
  const { page, panel, focus } = await runInNewTab("make -C sub");
  await followLink(page, "b.py:1");
  await expect.poll(focus).toBe("sub/b.py:1");
  expect(await seriousViolations(page)).toEqual([]);
  const row = await page.locator(".xterm-rows > div", { hasText: "b.py:1" }).boundingBox();
  expect((await page.getByRole("menu").boundingBox())?.y).toBeGreaterThanOrEqual(row.y + row.height);
  await page.keyboard.press("Escape");
  await expect.poll(focus).toBe("Terminal input");
  await followLink(page, "b.py:1");
  await expect.poll(focus).toBe("sub/b.py:1");
  await page.keyboard.press("ArrowDown");
  await expect.poll(focus).toBe("b.py:1");
  await page.keyboard.press("Enter");
  await textOf(panel).toContain("x = 'top'");
});

test.each([
  [["grep -Hn x b.py", "cd sub"], "top"],
  [["grep -Hn x b.py; echo sub"], "top"],
  [["rm b.py", "make -sC sub"], "sub"],
])("after %j there is no doubt, and the link opens at once", async (lines, which) => {
  const { page, panel } = await runInNewTab(...lines);
  expect(await followLink(page, "b.py:1")).toMatch(/^Ctrl\+click to open \//);
  await textOf(panel).toContain(`x = '${which}'`);
});

test("git's diff in a subfolder offers the file at the top of the repository", async () => {
  const { page } = await runInNewTab("git init -q; git add .; echo y >> b.py; cd sub", "git --no-pager diff");
  await followLink(page, "b/b.py");
  await expect.poll(() => page.getByRole("menuitem").allInnerTexts()).toEqual(["b.py", "sub/b.py"]);
});
