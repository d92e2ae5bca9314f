import { expect, test } from "vitest";
import { openTandem } from "../../support/browser.ts";

const LINE = "0123456789".repeat(25);

test.each(["zsh", "fish"])(
  "%s: the window and the host keep one copy of an unsent line through resizes",
  async (shell) => {
    const { page, newTab, enter, screen } = await openTandem({ env: { SHELL: `/bin/${shell}` } });
    const joined = () => expect.poll(async () => (await screen()).replace(/\s/g, ""));
    const width = async () => Math.max(...(await screen()).split("\n").map(({ length }) => length));
    const expected = `$expr6+3642$echo${LINE}`;
    await newTab();
    await enter("expr 6 + 36");
    await joined().toBe("$expr6+3642$");
    await page.keyboard.insertText(`echo ${LINE}`);
    await joined().toBe(expected);
    for (const pixels of [1000, 1400, 950]) {
      const before = await width();
      await page.setViewportSize({ width: pixels, height: 800 });
      await expect.poll(width).not.toBe(before);
      await joined().toBe(expected);
    }
    const drawn = await screen();
    // A reload draws the host's screen.
    await page.reload();
    await expect.poll(screen).toBe(drawn);
  },
);
