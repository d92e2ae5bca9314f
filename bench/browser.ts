import { type Browser, chromium, type Page } from "playwright-core";
import { findAppBrowser } from "../src/window/browsers.ts";
import { DEADLINE_MS, type Scratch } from "./scratch.ts";

/** With no GPU every subject draws with xterm's DOM renderer. Nothing but loopback resolves. */
export const BROWSER_FLAGS = ["--disable-gpu", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"];

export const NO_BROWSER = "The benchmark needs Chromium or Chrome on the PATH.";

export function browserProgram(): string {
  const program = findAppBrowser(process.env);
  if (!program) throw new Error(NO_BROWSER);
  return program;
}

export function launchBrowser(): Promise<Browser> {
  // The benchmark handles signals itself, so that its servers end too.
  const signals = { handleSIGINT: false, handleSIGTERM: false };
  return chromium.launch({ executablePath: browserProgram(), args: BROWSER_FLAGS, ...signals });
}

export async function newPage(browser: Browser, scratch: Scratch): Promise<Page> {
  const context = await browser.newContext({ viewport: { width: 1300, height: 800 } });
  scratch.defer(() => context.close());
  context.setDefaultTimeout(DEADLINE_MS);
  return context.newPage();
}

/** Looks on every frame. A locator's own wait backs off to half a second, which would count as the subject's time. */
export async function awaitElement(page: Page, selector: string): Promise<void> {
  await page.waitForFunction((wanted) => document.querySelector(wanted) !== null, selector);
}
