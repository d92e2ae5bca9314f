import type { Page } from "playwright-core";
import { installProbe } from "./probe.ts";
import { DEADLINE_MS } from "./scratch.ts";

/** What every subject's terminal is set to. */
export const TERMINAL = { cols: 120, rows: 30, scrollback: 10_000, fontFamily: "monospace", fontSize: 13 };
export const AT_PROMPT = /(^|\n)\$$/;
const FIT_ATTEMPTS = 12;
/** VS Code waits a moment before it passes a new size on. */
const RESIZE_SECONDS = 0.4;

/** The terminal in view in a page, driven with real key events. */
export class TerminalPage {
  private constructor(readonly page: Page) {}

  /** Waits for a prompt. */
  static async find(page: Page): Promise<TerminalPage> {
    await page.evaluate(installProbe);
    const terminal = new TerminalPage(page);
    await terminal.shows(AT_PROMPT);
    return terminal;
  }

  /** Milliseconds, by the page's clock, from the key to the painted frame in which the screen matches. */
  async timeKey(key: string, pattern: RegExp): Promise<number> {
    await this.watch(pattern);
    await this.page.keyboard.press(key);
    return this.page.evaluate(() => probe.drawn);
  }

  async shows(pattern: RegExp): Promise<void> {
    await this.watch(pattern);
    await this.page.evaluate(() => probe.drawn);
  }

  /** Runs a command, and times it from Enter until the screen matches. */
  async run(command: string, pattern = AT_PROMPT): Promise<number> {
    await this.page.keyboard.type(command);
    await this.shows(new RegExp(`${command.slice(-20).replace(/[^\w ]/g, "\\$&")}$`));
    return this.timeKey("Enter", pattern);
  }

  rows(): Promise<string[]> {
    return this.page.evaluate(() => probe.rows());
  }

  turnPages(count: number): Promise<string[]> {
    return this.page.evaluate((pages) => probe.turnPages(pages), count);
  }

  /** Milliseconds from the last key until Shift+PageUp shows earlier lines. */
  timeFirstPageUp(): Promise<number> {
    return this.page.evaluate((deadline) => probe.timeFirstPageUp(deadline), DEADLINE_MS);
  }

  /** Resizes the page until the shell itself reports the common size. */
  async fit(): Promise<void> {
    for (let attempt = 0; attempt < FIT_ATTEMPTS; attempt++) {
      await this.run(`clear; sleep ${RESIZE_SECONDS}; stty size`, /^\d+ \d+\n\$$/);
      const [rows = 0, cols = 0] = (await this.rows())[0]?.split(" ").map(Number) ?? [];
      if (rows === TERMINAL.rows && cols === TERMINAL.cols) return void (await this.run("clear", /^\$$/));
      const area = await this.page.evaluate(() => probe.area());
      const { width, height } = await this.page.evaluate(() => ({ width: innerWidth, height: innerHeight }));
      await this.page.setViewportSize({
        width: width + Math.round(((TERMINAL.cols - cols) * area.width) / cols),
        height: height + Math.round(((TERMINAL.rows - rows) * area.height) / rows),
      });
    }
    throw new Error(`The terminal could not be brought to ${TERMINAL.cols} × ${TERMINAL.rows}.`);
  }

  private watch({ source }: RegExp): Promise<void> {
    return this.page.evaluate(([pattern, deadline]) => probe.watch(pattern, deadline), [source, DEADLINE_MS] as const);
  }
}
