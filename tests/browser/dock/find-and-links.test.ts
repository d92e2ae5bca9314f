import { once } from "node:events";
import { createServer } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { findFileMentions } from "../../../src/ui/dock/terminal/file-mentions.ts";
import { openTandem, textOf } from "../../support/browser.ts";
import { boxOf, clipboardOf, followLink } from "../../support/terminal-page.ts";

test("find counts and steps through matches in the scrollback, by case, word and regular expression", async () => {
  const log = ["Error 1234", ...Array(60).fill("fine"), "世界 error 56", `${"-".repeat(110)} errors straddle 7`].join(
    "\n",
  );
  const { page, screen, button, focus, home, newTab, enter } = await openTandem({ files: { "api/log": log } });
  const count = textOf(page.getByRole("search").getByRole("status"));
  const field = page.getByRole("textbox", { name: "Find in terminal" });
  await newTab();
  await enter("cat log; until [ -e go ]; do sleep .02; done; rev <<<rorre");
  await expect.poll(screen).toMatch(/7$/);
  await page.keyboard.press("Control+f");
  await page.keyboard.type("error");
  await count.toBe("3 of 3");
  await page.keyboard.press("Enter");
  await count.toBe("2 of 3");
  const [drawn, wanted] = [await page.locator(".find-match.current").boundingBox(), await boxOf(page, "error 56")];
  expect(Math.abs(Number(drawn?.x) - wanted.left)).toBeLessThan(2);
  home.write("api/go", "");
  await count.toBe("2 of 4");
  await page.keyboard.press("Enter");
  await expect.poll(screen).toContain("Error 1234");

  await button("Match case").click();
  await count.toMatch(/of 3$/);
  await button("Match whole word").click();
  await count.toMatch(/of 2$/);
  await button("Match whole word").click();
  await field.fill(String.raw` \d+`);
  await count.toBe("No results");
  await page.keyboard.press("Alt+r");
  await count.toMatch(/of 3$/);
  await field.fill("(");
  await count.toBe("Invalid pattern");
  await field.fill("(-+)+x");
  await count.toBe("Too slow");
  await field.fill("errors str.*e");
  await count.toBe("1 of 1");

  await page.keyboard.press("Escape");
  expect(await focus()).toBe("Terminal input");
  expect(await page.locator(".find-match").count()).toBe(0);
  await page.keyboard.press("Control+Shift+C");
  await clipboardOf(page).toBe("errors straddle");
});

test("an address and a program's hyperlink open on Ctrl+click, and the hover names the real target", async () => {
  const server = createServer((request, response) => response.end(request.url)).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  const origin = `http://127.0.0.1:${server.address().port}`;
  const text = `See ${origin}/docs?a=1. Or \x1b]8;;${origin}/real\x07manual\x1b]8;;\x07.`;
  const { page, newTab, enter } = await openTandem({ files: { "api/out": text } });
  await newTab();
  await enter("cat out");
  for (const [shown, path] of [
    ["/docs", "/docs?a=1"],
    ["manual", "/real"],
  ]) {
    const opened = page.context().waitForEvent("page");
    expect(await followLink(page, shown)).toBe(`Ctrl+click to open ${origin}${path}`);
    await textOf((await opened).locator("body")).toBe(path);
    expect(await (await opened).evaluate(() => window.opener)).toBe(null);
    await (await opened).close();
  }
});

test("a file and line open in the artifact panel, which leaves the dock its height", async () => {
  const source = (name: string) => Array.from({ length: 200 }, (_, index) => `// ${name} ${index + 1}.`).join("\n");
  const files = {
    "api/src/a.ts": source("first"),
    "api/my app.py": source("second"),
    "api/out": '世界 at f (src/a.ts:120:7)\nFile "my app.py", line 150\nsrc/missing.ts:1',
  };
  const { page, dock, home, newTab, enter } = await openTandem({ files });
  const panel = page.getByRole("region", { name: "Artifact panel" });
  const isInView = (text: string) =>
    expect.poll(async () => {
      const box = await panel.getByText(text).boundingBox();
      return box !== null && box.y > 0 && box.y < 800;
    });
  await newTab();
  await enter("cat out");
  // The names are looked up where the command ran.
  await enter("cd /");
  expect(await followLink(page, "a.ts")).toBe(`Ctrl+click to open ${home.project}/src/a.ts:120`);
  await isInView("// first 120.").toBe(true);
  expect(await panel.boundingBox()).toMatchObject({ y: 0, height: 800 });
  const box = await dock.boundingBox();
  expect(Number(box?.x) + Number(box?.width)).toBeLessThanOrEqual(Number((await panel.boundingBox())?.x));

  expect(await followLink(page, "app.py")).toMatch(/my app\.py:150$/);
  await isInView("// second 150.").toBe(true);
});

test.each([
  ["src/a.c:3:7: error", "src/a.c", 3],
  ["  --> src/main.rs:10:5", "src/main.rs", 10],
  ["a.ts(12,4): error TS1", "a.ts", 12],
  ["./run.sh: line 4: oops", "./run.sh", 4],
  ["at file:///tmp/my%20app/a.mjs:5:9", "/tmp/my app/a.mjs", 5],
  ["it's in 'my file.txt' now", "my file.txt", undefined],
  ["see ~/notes/größe.md.", "~/notes/größe.md", undefined],
  [String.raw`C:\code\a.cs:8`, String.raw`C:\code\a.cs`, 8],
])("%s names a file", (text, path, line) => {
  expect(findFileMentions(text)).toContainEqual(expect.objectContaining({ path, line }));
});

test("find keeps its match when the lines wrap anew", async () => {
  const log = [1, 2, 3].map((number) => `${"-".repeat(90)} hit${number}`).join("\n");
  const { page, pane, screen, newTab, enter } = await openTandem({ files: { "api/log": log } });
  const count = textOf(page.getByRole("search").getByRole("status"));
  await newTab();
  await enter("cat log");
  await expect.poll(screen).toMatch(/hit3\n\$$/);
  await page.keyboard.press("Control+f");
  await page.keyboard.press("Alt+r");
  await page.keyboard.type("hit\\d");
  await count.toBe("3 of 3");
  await page.setViewportSize({ width: 700, height: 800 });
  await expect.poll(screen).toMatch(/\n-{1,50} hit3/);
  const distance = async () => {
    const [box, text] = [await pane.locator(".find-match.current").boundingBox(), await boxOf(page, "hit3")];
    return Math.hypot(Number(box?.x) - text.left, Number(box?.y) + Number(box?.height) / 2 - text.y);
  };
  await expect.poll(distance).toBeLessThan(4);
  await count.toBe("3 of 3");
  await page.keyboard.press("Escape");
  await page.keyboard.press("Control+Shift+C");
  await clipboardOf(page).toBe("hit3");
});
