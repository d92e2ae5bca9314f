import { truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { MAX_IMAGE_BYTES, MAX_IMAGE_SOURCE_BYTES } from "../../../src/protocol/attachments.ts";
import { tandem } from "../../support/app.ts";
import { openTandem, textOf } from "../../support/browser.ts";
import { png } from "../../support/models/images.ts";
import { say, use } from "../../support/models/server.ts";
import { openSharedTab } from "../../support/shared-tab.ts";
import { seriousViolations } from "../../support/terminal-page.ts";
import { connectWindow } from "../../support/window-client.ts";

test("a command that ran is not called refused when its tab is unshared, and one that did not run is", async () => {
  const { model, ask, tab, button, screen, transcript, card } = await openSharedTab();
  const terminal = await tab.getAttribute("data-id");
  const run = (command: string) => use("terminal_run", { terminal, command, wait_seconds: 600 });
  model.play(run("expr 6 + 36; cat"), run("echo never"), say("Over."));
  await ask("go");
  await button("Approve", card).click();
  await expect.poll(screen).toContain("42");
  await textOf(button("Stop waiting")).not.toBe("");
  await button("Stop sharing").click();
  await textOf(transcript).toMatch(/expr 6 \+ 36; cat .*ran, sharing ended.*echo never refused.*Over\./);
});

test("a shared tab changes its level without being unshared, by pointer and by keyboard", async () => {
  const { page, tab, button, home } = await openSharedTab();
  const { texts } = await connectWindow((await tandem(home, "link")).stdout);
  const label = () => expect.poll(() => tab.getAttribute("aria-label"));
  await button("Change sharing").click();
  expect(await button("Read + run").getAttribute("aria-current")).toBe("true");
  expect(await seriousViolations(page)).toEqual([]);
  await button("Read only").click();
  await label().toBe("bash — api, shared: Read only");
  await page.keyboard.press("Control+Shift+Backslash");
  await page.keyboard.press("Alt+Shift+S");
  await button("Read + run").press("Enter");
  await label().toBe("bash — api, shared: Read + run");
  await expect.poll(() => texts.join()).toMatch(/"shared":"read".*"shared":"read-run"/);
  expect(texts.join()).not.toContain('"shared":"none"');
  await tab.click({ button: "right" });
  await page.getByRole("menuitem", { name: "Change sharing" }).click();
  await button("Read only").waitFor();
});

test("the note about a full-screen program goes when that program quits", async () => {
  const { page, model, ask, button, transcript, startShell, enter, screen, pane } = await openTandem();
  await startShell();
  model.play(use("shell_execute", { command: "echo ran" }), say("Done."));
  await ask("go");
  await textOf(transcript).toContain("Done.");
  await pane.click();
  await enter("tput smcup; echo covered; read; tput rmcup");
  await expect.poll(screen).toMatch(/^\s*covered$/);
  await button("Show in terminal").click();
  await textOf(transcript).toContain("A full-screen program is covering that run.");
  await page.keyboard.press("Enter");
  await textOf(transcript).not.toContain("covering");
});

test("the close question follows what runs in the tab", async () => {
  const { page, button, newTab, enter, tabs, home } = await openTandem();
  await newTab();
  await enter("mkfifo a b; cat a; sort b");
  await textOf(tabs.last()).toContain("cat");
  await button("Close terminal", tabs.last()).click();
  const question = page.getByRole("dialog");
  await textOf(question).toContain("cat is still running");
  writeFileSync(join(home.project, "a"), "");
  await textOf(question).toContain("sort is still running");
  writeFileSync(join(home.project, "b"), "");
  await textOf(question).toContain("Nothing is running in it any more.");
  await button("Close anyway").click();
  await expect.poll(() => tabs.count()).toBe(0);
});

test("a size never reads the same as the limit that it is over", async () => {
  const { page, home } = await openTandem({ files: { "api/big": "" } });
  const { calls, conversationId } = await connectWindow((await tandem(home, "link")).stdout);
  const path = join(home.project, "big");
  for (const [bytes, size] of [
    [2_118_124, "2.02 MB"],
    [2 ** 21 + 1, "just over 2 MB"],
  ] as const) {
    truncateSync(path, bytes);
    expect((await calls.viewFile({ path })).value.reason).toContain(`: ${size}, and the limit is 2 MB.`);
  }
  const padded = (bytes: number) => Buffer.concat([png(1, 1)], bytes);
  const base64 = padded(Math.ceil(MAX_IMAGE_BYTES)).toString("base64");
  expect(await calls.attachImage({ conversationId, name: "a.png", base64 })).toMatchObject({
    message: "a.png is just over 2.9 MB, and an image can be 2.9 MB.",
  });
  const buffer = padded(MAX_IMAGE_SOURCE_BYTES + 1);
  await page.locator(".composer input[type=file]").setInputFiles({ name: "b.png", mimeType: "image/png", buffer });
  await page.getByText("b.png is just over 20 MB, and the limit for an image is 20 MB.").first().waitFor();
});
