import { fileURLToPath } from "node:url";
import type { Page } from "playwright-core";
import { awaitElement } from "../browser.ts";
import type { Scratch, Service } from "../scratch.ts";
import { TERMINAL, type TerminalPage } from "../terminal-page.ts";
import type { Subject } from "./subject.ts";

/** From `.bench/bench/subjects/`, where this file runs. */
export const CLI = fileURLToPath(new URL("../../../dist/cli.js", import.meta.url));

export async function startTandem(scratch: Scratch, settings = {}): Promise<Service & { link: string }> {
  const { fontFamily, fontSize, scrollback: scrollbackLines } = TERMINAL;
  const terminal = { fontFamily, fontSize, scrollbackLines, renderer: "dom" };
  scratch.write("tandem/settings.json", JSON.stringify({ terminal, ...settings }));
  const host = scratch.start(process.execPath, [CLI, "--no-open", scratch.project]);
  return { ...host, link: (await host.printed(/http:\S+\n/)).trim() };
}

export async function awaitWindow(page: Page): Promise<void> {
  await awaitElement(page, "textarea[aria-label=Message]");
  // Chromium drops the keys that come before a page's first paint.
  await page.waitForFunction(() => performance.getEntriesByName("first-contentful-paint").length > 0);
}

export function pressNewTab(page: Page): Promise<void> {
  return page.keyboard.press("Control+Shift+Backquote");
}

/** Opens one more tab, and waits for its prompt. */
export async function addTab(terminal: TerminalPage): Promise<void> {
  const { page } = terminal;
  const shown = await page.evaluateHandle(() => document.querySelector(".xterm"));
  await pressNewTab(page);
  await page.waitForFunction((old) => ![old, null].includes(document.querySelector(".xterm")), shown);
  await terminal.shows(/^\$$/);
}

export const tandem: Subject = {
  name: "Tandem",
  isInstalled: () => true,
  async open(page, scratch) {
    const { link, pid } = await startTandem(scratch);
    await page.goto(link);
    await awaitWindow(page);
    await pressNewTab(page);
    await page.getByRole("button", { name: "Maximise dock" }).click();
    return pid;
  },
};
