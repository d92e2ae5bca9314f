import { describe, expect, test } from "vitest";
import { Screen } from "../../src/terminal/screen/screen.ts";
import { openDock } from "../support/dock.ts";

const LINE = `echo ${"0123456789".repeat(17)}`;
const ABOVE = "above-".repeat(11);
const TWO_LINES = {
  zsh: "PROMPT=$'top-of-the-prompt-that-is-rather-long\\n$ '",
  fish: "set -g fish_greeting; function fish_prompt; printf 'top-of-the-prompt-that-is-rather-long\\n$ '; end",
};

describe.each(["zsh", "fish"] as const)("%s", (shell) => {
  async function open(rc?: string) {
    const tab = openDock(shell, { rc }).personTab();
    const { terminal } = tab;
    await tab.run(`printf 'above-%.0s' $(seq 11); echo`);
    const mirror = new Screen({ ...terminal.size, scrollback: 1000, colours: () => ({}) as never });
    mirror.write(terminal.takePicture(true).text);
    terminal.addMirror({
      onOutput: (text) => mirror.write(text),
      onResize: () => mirror.resize(terminal.size),
      onBars: () => {},
    });
    const joined = () => terminal.lines().join("").replaceAll(" ", "");
    const start = joined();
    tab.type(LINE);
    const expected = start + LINE.replace(" ", "");
    await expect.poll(joined).toBe(expected);
    /** Once the screen has this width, a key is typed and taken back: its echo comes after the redrawing. */
    const holdsOneCopyAt = async (cols: number) => {
      await expect.poll(() => terminal.size.cols).toBe(cols);
      tab.type("Z");
      await expect.poll(joined).toContain("Z");
      expect(joined().replace("Z", "")).toBe(expected);
      tab.type("\x7f");
      await expect.poll(joined).toBe(expected);
      expect(terminal.lines()).toContain(ABOVE);
      expect(mirror.lines()).toEqual(terminal.lines());
    };
    return { tab, terminal, holdsOneCopyAt };
  }

  test.each([
    ["a plain prompt", undefined, ""],
    ["a prompt of two lines", TWO_LINES[shell], ""],
    ["the cursor at the line's start", undefined, "\x01"],
  ])("with %s, resizing leaves one copy of an unsent line, and all above it", async (_name, rc, keys) => {
    const { tab, terminal, holdsOneCopyAt } = await open(rc);
    tab.type(keys);
    await holdsOneCopyAt(terminal.size.cols);
    for (const cols of [50, 120, 41, 200, 80]) {
      terminal.resize({ cols, rows: 24 });
      await holdsOneCopyAt(cols);
    }
  });

  test("so does a drag, and the shell and the screen end at its last size", async () => {
    const { tab, terminal, holdsOneCopyAt } = await open();
    for (let cols = 79; cols >= 40; cols--) terminal.resize({ cols, rows: 20 + (cols % 3) });
    await holdsOneCopyAt(40);
    tab.type("; stty size\r");
    await tab.sees(/^21 40$/m);
  });
});

test("the screen gets its size from a shell that does not draw again", async () => {
  const tab = openDock("fish", { rc: "set -g fish_handle_reflow 0" }).personTab();
  await tab.run("echo kept");
  tab.terminal.resize({ cols: 61, rows: 10 });
  await expect.poll(() => tab.terminal.size).toEqual({ cols: 61, rows: 10 });
  expect(tab.screen()).toMatch(/^kept$/m);
});
