import { type Browser, chromium, type Locator, type Page } from "playwright-core";
import { afterAll, expect, onTestFinished } from "vitest";
import which from "which";
import { startApp } from "./app.ts";
import { type HomeOptions, makeHome } from "./home.ts";
import { startModelServer } from "./models/server.ts";

let browser: Promise<Browser> | undefined;
afterAll(async () => (await browser)?.close());

/** A page in a fresh profile. An exception or a broken content security policy in it fails the test. */
export async function openPage(link: string, options = {}) {
  browser ??= chromium.launch({
    // The same engine without the browser around it, whose toolbar takes as long to start as the page.
    executablePath: which.sync("chromium-headless-shell"),
    // Nothing but loopback resolves, so the browser cannot call out.
    args: ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
    ignoreDefaultArgs: ["--hide-scrollbars"],
  });
  const permissions = ["clipboard-read", "clipboard-write"];
  const context = await (await browser).newContext({ viewport: { width: 1200, height: 800 }, permissions, ...options });
  context.setDefaultTimeout(20_000);
  const page = await context.newPage();
  const faults: string[] = [];
  page.on("pageerror", (error) => faults.push(error.stack ?? error.message));
  page.on("console", (message) => /Content Security Policy/.test(message.text()) && faults.push(message.text()));
  onTestFinished(async ({ task }) => {
    const folder = process.env.TANDEM_TEST_SCREENSHOTS;
    if (folder) await page.screenshot({ path: `${folder}/${task.name.replace(/\W+/g, "-").slice(0, 80)}.png` });
    await context.close();
    expect(faults).toEqual([]);
  });
  await page.goto(link);
  return page;
}

const readText = async (locator: Locator) =>
  (await locator.allInnerTexts())
    .join("\n")
    .replace(/\n+[\d,]+ tokens in · [\d,]+ out/g, "")
    .replace(/\s+/g, " ");

/** Without a turn's count of tokens, which only some scripted providers give. */
export const textWithSumsOf = (locator: Locator) => expect.poll(() => readText(locator));

/** Also without a turn's sum of changes, which comes a moment after its reply. */
export const textOf = (locator: Locator) =>
  expect.poll(async () => (await readText(locator)).replace(/ This turn changed \d+ files?, \S+ \S+ Undo turn/g, ""));

/** For what shows only for a moment, which a look from outside the page can miss. Gives a function that waits for it. */
export async function watchForFlash(area: Locator, selector: string) {
  const flash = await area.evaluateHandle((element, wanted) => {
    const state = { wasSeen: false };
    new MutationObserver(() => {
      state.wasSeen ||= element.querySelector(wanted) !== null;
    }).observe(element, { subtree: true, childList: true, attributes: true });
    return state;
  }, selector);
  return () => expect.poll(() => flash.evaluate(({ wasSeen }) => wasSeen)).toBe(true);
}

/** The window, by the names that a person sees. */
export function drive(page: Page) {
  const button = (name: string | RegExp, within: Page | Locator = page) =>
    within.getByRole("button", { name, exact: true });
  const message = page.getByRole("textbox", { name: "Message" });
  const tabs = page.getByRole("tablist", { name: "Terminals" }).getByRole("tab");
  /** Of a split, the selected one. */
  const pane = page.locator(".dock-pane:not([aria-current=false]) .pane:visible");
  const rows = async () =>
    (await pane.locator(".xterm-rows > div").allTextContents()).map((row) => row.replaceAll("\u00a0", " ").trimEnd());
  const screen = async () => (await rows()).join("\n").trimEnd();
  const focus = () =>
    page.evaluate(() => document.activeElement?.getAttribute("aria-label") ?? document.activeElement?.textContent);
  const atPrompt = async () => {
    await expect.poll(screen).toMatch(/\$$/);
    await expect.poll(focus).toBe("Terminal input");
  };
  return {
    page,
    button,
    message,
    tabs,
    pane,
    screen,
    focus,
    atPrompt,
    agentTab: tabs.first(),
    dock: page.getByRole("region", { name: "Terminal dock" }),
    transcript: page.getByRole("log", { name: "Transcript" }),
    async ask(text: string) {
      await button("Send").waitFor();
      await message.fill(text);
      await message.press("Enter");
    },
    async enter(line: string) {
      await page.keyboard.type(line);
      await page.keyboard.press("Enter");
    },
    async startShell() {
      await message.waitFor();
      await page.keyboard.press("Control+j");
      await button("Start shell").click();
      await atPrompt();
    },
    async newTab() {
      await message.waitFor();
      const count = await page.locator(".pane-frame").count();
      await page.keyboard.press("Control+Shift+Backquote");
      await expect.poll(() => page.locator(".pane-frame").count()).toBe(count + 1);
      await atPrompt();
    },
    /** The text of the rows that have a blue bar beside them, judged by where things are drawn. */
    barredRows: () =>
      pane.evaluate((element) => {
        const bars = [...element.querySelectorAll(".agent-bar")].map((bar) => bar.getBoundingClientRect());
        return [...element.querySelectorAll(".xterm-rows > div")].flatMap((row) => {
          const { top, height, left } = row.getBoundingClientRect();
          const barred = bars.some(
            (bar) => bar.top < top + height / 2 && top + height / 2 < bar.bottom && bar.right <= left,
          );
          return barred ? [row.textContent?.replaceAll("\u00a0", " ").trimEnd()] : [];
        });
      }),
  };
}

export const AUTO_APPROVE = { codeExecution: { approvalMode: "auto-all" } };

/** The same home with every step unfolded, so that the transcript's text has each command's output. */
export const unfolded = (options: HomeOptions = {}): HomeOptions => ({
  ...options,
  settings: { ...options.settings, appearance: { unfoldSteps: true, ...options.settings?.appearance } },
});

/**
 * The built product in a browser, with a scripted model and a conversation in the project folder.
 * Its steps are unfolded, unless it `folds` them as it does for a new user.
 */
export async function openTandem(
  { folds = false, ...options }: HomeOptions & { folds?: boolean } = {},
  wire: "openai" | "anthropic" = "openai",
) {
  const model = await startModelServer();
  const wanted = { settings: AUTO_APPROVE, ...options, env: { ...model.env[wire], ...options.env } };
  const home = makeHome(folds ? wanted : unfolded(wanted));
  const app = await startApp(home);
  const window = drive(await openPage(app.link));
  await window.message.waitFor();
  return { ...window, model, home, app };
}
