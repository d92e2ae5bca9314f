import { expect, test } from "vitest";
import { tandem } from "../../support/app.ts";
import { drive, openPage, textOf, watchForFlash } from "../../support/browser.ts";
import { connectMcp } from "../../support/mcp.ts";
import { say, use } from "../../support/models/server.ts";
import { driveSplits, openForSplits } from "../../support/splits.ts";
import { seriousViolations } from "../../support/terminal-page.ts";

test("panes nest, start in the folder they were split from, and keep their sizes through a drag and a reload", async () => {
  const window = await openForSplits({ files: { "api/web/.keep": "" } });
  const { page, tabs, split, boxes, goTo, ptySize, screenOf, focused, enter } = window;
  const whole = await ptySize();
  await enter("cd web");
  await textOf(tabs.last()).toBe("bash — web");
  await split("right");
  await textOf(tabs).toBe("Agent bash — web bash — web");
  await split("down");
  const [left, upper, lower] = await boxes();
  expect([upper.x, lower.x, lower.y, upper.height + lower.height]).toEqual([
    left.width,
    left.width,
    upper.height,
    left.height,
  ]);
  const sizes = async () => {
    const all = [];
    for (const index of [0, 1, 2]) all.push(await goTo(index).then(ptySize));
    return all;
  };
  const before = await sizes();
  expect(before[0].cols).toBeLessThan(whole.cols / 2);
  expect(before[1].rows).toBeLessThan(before[0].rows / 2);

  const divider = page.getByRole("separator", { name: "Resize panes" }).first();
  const { x, y } = await divider.boundingBox();
  await page.mouse.move(x + 3, y + 40);
  await page.mouse.down();
  await page.mouse.move(x + 3 - 160, y + 40, { steps: 4 });
  await page.mouse.up();
  await expect.poll(async () => (await boxes())[0].width).toBe(left.width - 160);
  expect(await focused()).toBe(2);
  const dragged = await sizes();
  expect(dragged[0].cols).toBeLessThan(before[0].cols - 18);
  expect(dragged[2].cols).toBeGreaterThan(before[2].cols + 18);

  await goTo(1);
  const arranged = await boxes();
  await page.reload();
  await expect.poll(boxes).toEqual(arranged);
  await expect.poll(focused).toBe(1);
  await expect.poll(() => screenOf(2)).toContain(`${dragged[2].rows} ${dragged[2].cols}`);
  expect(await sizes()).toEqual(dragged);

  await page.setViewportSize({ width: 1000, height: 720 });
  expect((await sizes())[1].cols).toBeLessThan(dragged[1].cols);
  await divider.dblclick({ position: { x: 0, y: 40 } });
  await expect.poll(() => divider.getAttribute("aria-valuenow")).toBe("50");
});

test("the keyboard alone splits, moves about, resizes, finds, and takes a pane out; axe finds nothing", async () => {
  const { page, tabs, panes, split, boxes, focused, focus, screenOf, ptySize, enter } = await openForSplits();
  const press = async (keys: string, pane: number) => {
    await page.keyboard.press(keys);
    await expect.poll(focused).toBe(pane);
  };
  await enter("echo needle; echo needle");
  await split("right", "Control+Shift+Digit5");
  await split("down", "Control+Shift+Quote");
  await enter("echo needle");
  await press("Alt+ArrowLeft", 0);
  await press("Alt+ArrowLeft", 0);
  await press("Alt+ArrowRight", 2);
  await press("Control+Alt+ArrowUp", 1);
  expect(await screenOf(1)).toBe("$");

  const [left, upper] = await boxes();
  for (const key of ["Left", "Left", "Down"]) await page.keyboard.press(`Control+Shift+Arrow${key}`);
  await expect.poll(boxes).toMatchObject([{ width: left.width - 48 }, { height: upper.height + 24 }, {}]);
  await ptySize();
  await page.keyboard.press("Control+Shift+Backslash");
  for (let count = 0; count < 6; count++) await page.keyboard.press("Tab");
  expect(await focus()).toBe("Resize panes");
  await page.keyboard.press("ArrowRight");
  await expect.poll(async () => (await boxes())[0].width).toBe(left.width - 24);

  for (const [keys, pane, count] of [
    ["Alt+ArrowDown", 2, "2 of 2"],
    ["Alt+ArrowLeft", 0, "4 of 4"],
  ] as const) {
    await press(keys, pane);
    await page.keyboard.press("Control+f");
    await page.keyboard.type("needle");
    await textOf(panes.nth(pane).getByRole("search").getByRole("status")).toBe(count);
    expect(await page.getByRole("search").count()).toBe(1);
    await page.emulateMedia({ colorScheme: pane ? "light" : "dark" });
    await page.locator(`html[data-theme=${pane ? "light" : "dark"}]`).waitFor();
    expect(await seriousViolations(page)).toEqual([]);
    await press("Escape", pane);
  }

  await page.keyboard.press("Control+Shift+Digit1");
  await expect.poll(() => panes.count()).toBe(0);
  expect(await tabs.last().getAttribute("aria-selected")).toBe("true");
  expect((await ptySize()).cols).toBeGreaterThan(100);
  // Outside a split these keys are the program's.
  await page.keyboard.type("cho back");
  for (let count = 0; count < 2; count++) await page.keyboard.press("Alt+ArrowLeft");
  await enter("e");
  await textOf(page.locator(".pane:visible")).toContain("echo back back");
  await press("Control+PageUp", 1);
});

test("a closed pane and an ended shell give their room back, and the last words stay in a tab", async () => {
  const { page, tabs, panes, button, split, boxes, focused, screen, ptySize, enter } = await openForSplits();
  const whole = await ptySize();
  await split("right");
  const halves = await boxes();
  await split("right");
  await enter("echo last words; exit 3");
  await expect.poll(boxes).toEqual(halves);
  await expect.poll(focused).toBe(1);
  await textOf(tabs.last()).toBe("bash — api exited 3");

  await enter("sleep 600");
  await textOf(tabs.nth(2)).toBe("sleep — api");
  await button("Close terminal", tabs.nth(2)).click();
  await button("Close anyway").click();
  await expect.poll(() => panes.count()).toBe(0);
  await expect.poll(() => page.evaluate(() => document.activeElement?.ariaLabel)).toBe("Terminal input");
  expect(await ptySize()).toEqual(whole);
  await tabs.last().click();
  await expect.poll(screen).toContain("\nlast words");
});

test("a split that has no room is refused in words, and opens no shell", async () => {
  const { page, tabs, button, split, boxes } = await openForSplits({ settings: { terminal: { dockHeight: 180 } } });
  await button("Split down").click();
  await textOf(page.getByRole("alert")).toContain("no room for another pane below");
  await page.setViewportSize({ width: 800, height: 720 });
  await split("right");
  while ((await boxes()).reduce((sum, { width }) => sum + width, 0) >= 180 * ((await boxes()).length + 1))
    await split("right", "Control+Shift+Digit5");
  const count = await tabs.count();
  await page.keyboard.press("Control+Shift+Digit5");
  await textOf(page.getByRole("alert")).toContain("no room for another pane to the right");
  expect(await tabs.count()).toBe(count);
});

test("the Agent tab stands beside a tab, follows the conversation, and takes a password there", async () => {
  const window = await openForSplits();
  const { page, model, pane, panes, tabs, button, ask, screenOf, focused, goTo, transcript, enter } = window;
  await enter("echo mine");
  await pane.click({ button: "right" });
  await page.getByRole("menuitem", { name: "Show the Agent tab beside" }).click();
  await textOf(panes.nth(1)).toContain("This conversation has no shell yet");
  await expect.poll(focused).toBe(0);
  model.play(use("shell_execute", { command: "echo first-chat" }), say("Over."));
  await ask("go");
  await expect.poll(() => screenOf(1)).toContain("\nfirst-chat");
  await textOf(transcript).toContain("Over.");
  const revealed = await watchForFlash(panes.nth(1), ".agent-bar.revealed");
  await button("Show in terminal").click();
  await expect.poll(focused).toBe(1);
  await revealed();
  await window.ptySize();

  await button("New conversation").click();
  await textOf(panes.nth(1)).toContain("This conversation has no shell yet");
  expect(await screenOf(0)).toContain("\nmine");
  const command = "until [ -e go ]; do sleep 0.1; done; read -rsp Password: word; echo got $(printf $word | wc -c)";
  model.play(use("shell_execute", { command }), say("Done."));
  await ask("again");
  await expect.poll(() => screenOf(1)).toContain("until");
  await goTo(0);
  await enter("touch go");
  await expect.poll(focused).toBe(1);
  await panes.nth(1).getByRole("img", { name: "Hidden input" }).waitFor();
  await enter("hunter2");
  await expect.poll(() => screenOf(1)).toContain("got 7");
  expect(await screenOf(0)).not.toContain("hunter2");

  await button("Close terminal", tabs.last()).click();
  await expect.poll(() => panes.count()).toBe(0);
  await expect.poll(window.screen).toContain("got 7");
});

test("a card marks its pane, and Approve takes the keyboard there", async () => {
  const { home, tabs, panes, button, split, focused, screenOf } = await openForSplits({
    settings: { terminal: { whenSharing: "read-run" } },
  });
  await button("Share with agent").click();
  await split("right");
  const terminal = await tabs.nth(1).getAttribute("data-id");
  const result = (await connectMcp(home, [])).call("terminal_run", { terminal, command: "echo approved" });
  await panes.first().locator("[data-waiting=true]").waitFor();
  await button("Approve").click();
  expect(await result).toMatchObject({ output: "approved" });
  await expect.poll(focused).toBe(0);
  expect(await screenOf(1)).toBe("$");
});

test("a pane that floods is drawn all the while, and its neighbour takes keys", async () => {
  const { page, split, goTo, screenOf, enter } = await openForSplits();
  await enter("seq 999999999");
  await split("right");
  const latest = async () => Number((await screenOf(0)).split("\n").at(-2));
  await expect.poll(latest).toBeGreaterThan(0);
  const before = await latest();
  await enter("expr 6 + 36");
  await expect.poll(() => screenOf(1)).toContain("\n42\n");
  await expect.poll(latest).toBeGreaterThan(before + 100_000);
  await goTo(0);
  await page.keyboard.press("Control+c");
  await expect.poll(() => screenOf(0)).toMatch(/\$$/);
});

test("two windows show one arrangement, each with its own selected pane, and the one in use sets the sizes", async () => {
  const first = await openForSplits();
  await first.split("right");
  const link = (await tandem(first.home, "--no-open")).stdout;
  const other = drive(await openPage(link, { viewport: { width: 900, height: 720 } }));
  const second = { ...other, ...driveSplits(other) };
  await second.message.waitFor();
  await second.page.keyboard.press("Control+j");
  await second.tabs.nth(1).click();
  await expect.poll(second.focused).toBe(0);
  const narrow = await second.ptySize();

  await first.split("down");
  await expect.poll(() => second.panes.count()).toBe(3);
  expect([await first.focused(), await second.focused()]).toEqual([2, 0]);
  await first.ptySize();
  await first.goTo(0);
  expect((await first.ptySize()).cols).toBeGreaterThan(narrow.cols);

  await first.button("Close terminal", first.tabs.nth(1)).click();
  await expect.poll(() => second.panes.count()).toBe(2);
  await expect.poll(second.focused).toBe(0);
});
