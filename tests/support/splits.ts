import { expect } from "vitest";
import { type drive, openTandem } from "./browser.ts";
import type { HomeOptions } from "./home.ts";

/** A window's splits. Panes are counted in reading order, from 0. */
export function driveSplits({ page, dock, button, atPrompt, enter, screen }: ReturnType<typeof drive>) {
  const panes = dock.getByRole("tabpanel").locator("> [role=group]");
  const screenOf = async (index: number) =>
    (await panes.nth(index).locator(".xterm-rows > div").allTextContents())
      .map((row) => row.replaceAll("\u00a0", " ").trimEnd())
      .join("\n")
      .trimEnd();
  /** Which pane has the keyboard, or -1. */
  const focused = () => panes.evaluateAll((all) => all.findIndex((pane) => pane.contains(document.activeElement)));
  const goTo = async (index: number) => {
    await panes.nth(index).locator(".pane").click();
    await expect.poll(focused).toBe(index);
  };
  let asked = 0;
  return {
    panes,
    screenOf,
    focused,
    goTo,
    boxes: () =>
      panes.evaluateAll((all) =>
        all.map(({ offsetLeft: x, offsetTop: y, offsetWidth: width, offsetHeight: height }: HTMLElement) => ({
          x,
          y,
          width,
          height,
        })),
      ),
    /** By the button, or else by these keys. */
    async split(direction: "right" | "down", keys?: string) {
      const count = Math.max(1, await panes.count());
      await (keys ? page.keyboard.press(keys) : button(`Split ${direction}`).click());
      await expect.poll(() => panes.count()).toBe(count + 1);
      await atPrompt();
    },
    /** What `stty size` says in the selected pane, once the terminal fills that pane and has as many rows drawn. */
    async ptySize() {
      const pane = page.locator(".dock-pane:not([aria-current=false]) .pane:visible");
      const measure = () =>
        pane.evaluate((element) => {
          const drawn = element.querySelector(".xterm-screen").getBoundingClientRect();
          const rows = element.querySelectorAll(".xterm-rows > div").length;
          const spare = [element.clientWidth - drawn.width, element.clientHeight - drawn.height];
          // A scroll bar and less than a cell are left over.
          const fills = spare[0] >= 0 && spare[0] < 24 && spare[1] >= 0 && spare[1] < drawn.height / rows;
          return { fills, rows, width: drawn.width };
        });
      await expect.poll(measure).toMatchObject({ fills: true });
      const answer = new RegExp(`^#${++asked} (\\d+) (\\d+)$`, "m");
      await enter(`echo \\#${asked} $(stty size)`);
      await expect.poll(screen).toMatch(answer);
      const [rows, cols] = (answer.exec(await screen()) as string[]).slice(1).map(Number);
      const drawn = await measure();
      expect(rows).toBe(drawn.rows);
      // The default font's cell.
      expect(drawn.width / cols).toBeCloseTo(7.9, 0);
      return { rows, cols };
    },
  };
}

/** The window at 1280 × 720, with the keyboard in one tab of the person's. */
export async function openForSplits(options: HomeOptions = {}) {
  const window = await openTandem(options);
  await window.page.setViewportSize({ width: 1280, height: 720 });
  await window.newTab();
  return { ...window, ...driveSplits(window) };
}
