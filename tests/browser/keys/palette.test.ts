import { expect, test } from "vitest";
import { ACTIONS, SHORTCUT_ACTIONS } from "../../../src/protocol/shortcuts.ts";
import { openTandem, textOf } from "../../support/browser.ts";
import { latch, run, say } from "../../support/models/server.ts";
import { runAction, shoot } from "../../support/palette.ts";
import { openForSplits } from "../../support/splits.ts";
import { seriousViolations } from "../../support/terminal-page.ts";

test.each(["Ctrl", "Cmd"])("no two actions have one default key or one name, where Mod is %s", (mod) => {
  const keys = SHORTCUT_ACTIONS.flatMap((action) => ACTIONS[action].keys.map((chord) => chord.replace("Mod", mod)));
  const all = [...keys, ...SHORTCUT_ACTIONS.map((action) => ACTIONS[action].label)];
  expect(all.filter((one, index) => all.indexOf(one) !== index)).toEqual([]);
});

test.each(["light", "dark"])("the palette finds an action by a few letters, and shows its keys: %s", async (theme) => {
  const { page, focus } = await openTandem({ files: { "api/src/a.ts": "" } });
  const options = page.getByRole("option");
  await runAction(page, theme === "dark" ? "Dark theme" : "Light theme");
  await expect.poll(() => page.locator("html").getAttribute("data-theme")).toBe(theme);
  await page.keyboard.press("F1");
  await textOf(options.first()).toMatch(/^\w+ theme/);
  expect(await seriousViolations(page)).toEqual([]);
  await shoot(page, `palette-${theme}`);
  // A browser's tab keeps Ctrl+N.
  await page.keyboard.type("nwconv");
  await textOf(options.first()).toBe("New conversation Chat Ctrl+Alt+N");
  await page.getByRole("combobox").fill("stop the turn");
  await textOf(page.getByRole("dialog")).toContain("No action that can be done now");
  expect(await seriousViolations(page)).toEqual([]);
  await page.keyboard.press("Control+p");
  await page.keyboard.type("a.t");
  await textOf(options).toBe("a.ts src");
  expect(await seriousViolations(page)).toEqual([]);
  await shoot(page, `palette-files-${theme}`);
  await page.keyboard.press("Escape");
  await expect.poll(focus).toBe("Message");
  await runAction(page, "Keyboard shortcuts");
  await page.getByRole("group", { name: "Stop the turn" }).waitFor();
  expect(await seriousViolations(page)).toEqual([]);
  await shoot(page, `keyboard-${theme}`);
});

test("conversations are made, named, found, stepped through and deleted", async () => {
  const { page, focus, enter } = await openTandem();
  const title = page.getByRole("heading", { level: 1 });
  for (const name of ["Billing <b>bug", "Search speed", "Release notes"]) {
    await runAction(page, "Rename the conversation");
    await enter(name);
    await textOf(title).toBe(name);
    await expect.poll(focus).toBe("Message");
    await page.keyboard.press("Control+Alt+n");
    await textOf(title).not.toBe(name);
  }
  await page.keyboard.press("Control+k");
  await enter("bilbug");
  await textOf(title).toBe("Billing <b>bug");
  await page.keyboard.press("Alt+PageUp");
  await textOf(title).toBe("Search speed");
  await page.keyboard.press("Alt+PageDown");
  await textOf(title).toBe("Billing <b>bug");
  await page.keyboard.press("Control+b");
  await page.getByRole("navigation").waitFor({ state: "hidden" });
  await runAction(page, "Delete the conversation");
  await expect.poll(focus).toBe("Cancel");
  await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  await textOf(title).not.toContain("Billing");
  await runAction(page, "Search all conversations");
  await expect.poll(focus).toBe("Search conversations");
  await textOf(page.getByRole("navigation")).not.toContain("Billing");
});

test("Escape closes a list first and then stops the turn, and Up recalls without losing a draft", async () => {
  const { page, model, message, button, transcript, ask } = await openTandem({ files: { "api/a.txt": "" } });
  const press = async (key: string, text: string) => {
    await page.keyboard.press(key);
    await expect.poll(() => message.inputValue()).toBe(text);
  };
  const never = latch();
  const later = latch();
  model.play(say("One."), say("Two", later.opened, " goes on", never.opened));
  await ask("first\nof two lines");
  await textOf(transcript).toContain("One.");
  await ask("second @a.txt ");
  await textOf(transcript).toContain("Two");
  await page.keyboard.type("@a");
  await page.getByRole("listbox").waitFor();
  await page.keyboard.press("Escape");
  await page.getByRole("listbox").waitFor({ state: "hidden" });
  later.open();
  await textOf(transcript).toContain("Two goes on");
  await press("Escape", "@a");
  await button("Stop").waitFor({ state: "hidden" });
  never.open();

  await message.fill("a draft");
  await press("ArrowUp", "a draft");
  await runAction(page, "Recall the last message");
  await expect.poll(() => message.inputValue()).toBe("a draft\nsecond @a.txt ");
  await message.fill("");
  await press("ArrowUp", "second @a.txt ");
  await press("ArrowUp", "first\nof two lines");
  await press("ArrowUp", "first\nof two lines");
  await press("ArrowDown", "second @a.txt ");
  await press("ArrowDown", "");
  await press("ArrowUp", "second @a.txt ");
  await press("x", "second @a.txt x");
  await press("ArrowDown", "second @a.txt x");
  await press("ArrowUp", "second @a.txt x");
});

test("keys scroll the transcript, also while a reply grows, and go round the regions", async () => {
  const { page, model, transcript, button, focus, ask, enter, newTab } = await openTandem({
    files: { "api/a.txt": "x" },
  });
  const top = () => page.locator(".transcript-scroll").evaluate((one) => one.scrollTop);
  const more = latch();
  model.play(say("A line.\n\n".repeat(100), more.opened, "More.\n\n".repeat(20), "The end."));
  await ask("go");
  await expect.poll(top).toBeGreaterThan(1500);
  await page.keyboard.press("PageUp");
  await button("Go to the end").waitFor();
  const left = await top();
  more.open();
  await textOf(transcript).toContain("The end.");
  expect(await top()).toBe(left);
  await page.keyboard.press("Control+Alt+Home");
  await expect.poll(top).toBe(0);
  await page.keyboard.press("Control+Alt+End");
  await button("Go to the end").waitFor({ state: "hidden" });

  await page.keyboard.press("Control+p");
  await enter("a.txt");
  await page.locator(".artifacts figure").waitFor();
  await newTab();
  await page.keyboard.press("Control+Shift+m");
  await expect.poll(focus).toBe("Message");
  for (const region of [".dock", ".artifacts", ".conversation", ".explorer", ".transcript", ".composer"]) {
    await page.keyboard.press("F6");
    expect(await page.locator(`${region}:focus-within`).count(), region).toBe(1);
  }
  await page.keyboard.press("Control+Alt+b");
  await button("Show panel").waitFor();
  await page.keyboard.press("Control+Alt+m");
  await expect.poll(focus).toBe("Find a model");
});

test("a terminal keeps the keys that programs need, and the palette acts on it", async () => {
  const { page, tabs, screen, focus, newTab, enter } = await openTandem();
  await newTab();
  await enter("stty -icanon -echo -iexten; echo ready; cat -v");
  await expect.poll(screen).toMatch(/ready$/);
  for (const key of ["p", "b", "n", "k", "o"]) await page.keyboard.press(`Control+${key}`);
  for (const key of ["Escape", "F1", "F6", "Control+Alt+b"]) await page.keyboard.press(key);
  const sent = "ready\n^P^B^N^K^O^[^[OP^[[17~^[^B";
  await expect.poll(screen).toContain(sent);
  await runAction(page, "Rename the tab");
  await enter("mine");
  await textOf(tabs.last()).toContain("mine");
  await expect.poll(focus).toBe("Terminal input");
  await runAction(page, "Find");
  await page.getByRole("search").waitFor();
  await page.keyboard.press("Escape");
  await page.keyboard.type("!");
  await expect.poll(screen).toContain(`${sent}!`);
});

test("a new default leaves a key to the action that the person gave it, and their own keys work in a terminal", async () => {
  const shortcuts = { newTerminal: ["Ctrl+P"], find: ["F1"], openFile: ["Mod+P", "Alt+O"] };
  const { page, tabs, focus, atPrompt } = await openTandem({ settings: { terminal: { shortcuts } } });
  await page.keyboard.press("F1");
  await page.keyboard.press("Control+p");
  await atPrompt();
  expect([await tabs.count(), await page.locator(".banner").count()]).toEqual([2, 0]);
  await page.keyboard.press("Alt+o");
  await expect.poll(focus).toBe("Open a file");
  await page.keyboard.press("Escape");
  await runAction(page, "Keyboard shortcuts");
  await textOf(page.getByRole("group", { name: "Command palette" })).toContain("F1 is taken by “Find”");
});

test("an action that was meant for a pane which has ended does not share its neighbour", async () => {
  const window = await openForSplits({ settings: { terminal: { whenSharing: "read-run" } } });
  const { page, home, tabs, panes, split, enter } = window;
  await split("right");
  await enter("until [ -e go ]; do sleep 0.1; done; exit");
  await page.keyboard.press("Control+Shift+p");
  await page.keyboard.type("Share or unshare");
  home.write("api/go", "");
  await page.locator(".dock-pane[role=group]").first().waitFor({ state: "detached" });
  await page.keyboard.press("Enter");
  await textOf(page.locator(".toast")).toContain("Another tab has come into view");
  expect([await panes.count(), await tabs.nth(1).getAttribute("data-shared")]).toEqual([0, "none"]);
});

test("an action goes to the pane that had the keyboard, though a password prompt has come up beside it", async () => {
  const { page, home, model, panes, focused, screenOf, goTo, ask } = await openForSplits();
  await page.keyboard.press("Control+Shift+Digit7");
  await expect.poll(() => panes.count()).toBe(2);
  model.play(run("until [ -e go ]; do sleep 0.1; done; read -rsp Password: word"), say("Done."));
  await ask("go");
  await expect.poll(() => screenOf(1)).toContain("until");
  await goTo(0);
  await page.keyboard.press("Control+Shift+p");
  await page.keyboard.type("Find");
  home.write("api/go", "");
  await page.locator('.dock-pane[aria-label="Agent"][aria-current=true]').waitFor();
  await page.keyboard.press("Enter");
  await page.getByRole("search").waitFor();
  expect([await panes.first().getByRole("search").count(), await focused()]).toEqual([1, 0]);
});
