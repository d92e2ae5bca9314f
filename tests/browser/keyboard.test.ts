import { expect, test } from "vitest";
import { openTandem, textOf } from "../support/browser.ts";
import { freeze } from "../support/home.ts";
import { latch, run, say } from "../support/models/server.ts";
import { followLink } from "../support/terminal-page.ts";

test.each(["is dropped on another", "is dropped where it was", "has its drag cancelled"])(
  "when a tab %s, every key reaches its shell",
  async (how) => {
    const { page, tabs, screen, newTab, enter } = await openTandem();
    await newTab();
    await enter("NAME=first");
    await newTab();
    const { x, y, width } = (await tabs.nth(1).boundingBox()) as { x: number; y: number; width: number };
    await page.mouse.move(x + 40, y + 15);
    await page.mouse.down();
    await page.mouse.move(x + 40 + (how === "is dropped on another" ? width : 15), y + 15, { steps: 8 });
    if (how === "has its drag cancelled") await page.keyboard.press("Escape");
    await page.mouse.up();
    await enter("echo typed $NAME");
    await expect.poll(screen).toBe("$ NAME=first\n$ echo typed $NAME\ntyped first\n$");
  },
);

test("a tab's menu, and a click on the empty part of the bar, leave the keyboard in the terminal", async () => {
  const { page, tabs, screen, focus, newTab, enter } = await openTandem();
  await newTab();
  await tabs.last().click({ button: "right" });
  await page.getByRole("menu").waitFor();
  await page.keyboard.press("Escape");
  await expect.poll(focus).toBe("Terminal input");
  const { x, y } = (await tabs.last().boundingBox()) as { x: number; y: number };
  await page.mouse.click(x + 450, y + 15);
  await enter("echo typed");
  await expect.poll(screen).toBe("$ echo typed\ntyped\n$");
});

test("text typed in the tab strip goes whole to the chosen terminal", async () => {
  const { page, screen, focus, newTab, enter } = await openTandem();
  await newTab();
  await page.keyboard.press("Control+Shift+Backslash");
  await expect.poll(focus).toBe("bash — api, not shared");
  await enter("echo typed");
  await expect.poll(screen).toBe("$ echo typed\ntyped\n$");
});

test("a reload leaves the keyboard where it was: in vim, or in the message box", async () => {
  const { page, home, message, screen, focus, newTab, enter } = await openTandem();
  await newTab();
  await enter("vim -u NONE note");
  await expect.poll(screen).toContain("~");
  await page.reload();
  await expect.poll(screen).toContain("~");
  await page.keyboard.type("ifor vim");
  await page.keyboard.press("Escape");
  await enter(":wq");
  expect(await message.inputValue()).toBe("");
  await expect.poll(screen).toMatch(/\$$/);
  expect(home.read("api/note")).toBe("for vim\n");
  await message.click();
  await page.reload();
  await expect.poll(screen).toMatch(/\$$/);
  expect(await focus()).toBe("Message");
});

test("Enter in Search opens the first match for what is typed, and neither changes nor sends its draft", async () => {
  const { page, app, model, message, button, transcript, focus, ask } = await openTandem();
  const search = page.getByRole("searchbox", { name: "Search conversations" });
  for (const word of ["apples", "pears"]) {
    model.play(say("Noted."));
    await ask(word);
    await textOf(transcript).toBe(`${word} Noted.`);
    await message.fill(`more ${word}`);
    await button("New conversation").click();
    await transcript.waitFor({ state: "hidden" });
  }
  await search.fill("apples");
  await expect.poll(() => page.locator(".conversation").count()).toBe(1);
  await page.keyboard.down("Enter");
  await expect.poll(focus).toBe("Message");
  // The repeat of a key that is held.
  await page.keyboard.down("Enter");
  await page.keyboard.up("Enter");
  await textOf(transcript).toBe("apples Noted.");
  expect(await message.inputValue()).toBe("more apples");

  // With the host stopped, the list still shows the last search at Enter.
  await freeze(app.pid);
  await search.fill("pears");
  await search.press("Enter");
  process.kill(app.pid, "SIGCONT");
  await textOf(transcript).toBe("pears Noted.");
  expect(await message.inputValue()).toBe("more pears");
});

test("the keyboard stays in the Agent tab when a new shell takes the place of the placeholder or of the old one", async () => {
  const { page, model, agentTab, button, focus, screen, ask, enter } = await openTandem();
  const [first, second] = [latch(), latch()];
  model.play({ ...say(first.opened), ...run("exit") }, { ...say(second.opened), ...run("echo again") }, say("Done."));
  await ask("go");
  await page.keyboard.press("Control+j");
  await expect.poll(focus).toBe("Start shell");
  first.open();
  await textOf(agentTab).toContain("exited");
  await expect.poll(focus).toBe("Terminal input");
  second.open();
  await button("Send").waitFor();
  await expect.poll(screen).toMatch(/again\n\$$/);
  await enter("echo typed");
  await expect.poll(screen).toMatch(/\$ echo typed\ntyped\n\$$/);
});

test("after Send, Stop and Continue the keyboard is in the message box", async () => {
  const { model, message, button, focus } = await openTandem();
  model.play(say("One", latch().opened), say("Two."));
  await message.fill("go");
  for (const name of ["Send", "Stop", "Continue"]) {
    await button(name).click();
    await expect.poll(focus, { message: name }).toBe("Message");
    await expect.poll(() => model.requests.length).toBeGreaterThan(0);
  }
});

test("a dialog that a click has opened gives the keyboard back to where one types, and one opened by key to its button", async () => {
  const { page, button, focus, newTab } = await openTandem();
  const closeDialog = async (thenIn: string) => {
    await page.getByRole("dialog").waitFor();
    await page.keyboard.press("Escape");
    await expect.poll(focus).toBe(thenIn);
  };
  await newTab();
  await button("Settings").click();
  await closeDialog("Terminal input");
  await button(/^Working folder/).click();
  await closeDialog("Message");
  await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  await closeDialog("Working folder: ~/api");
});

test("closing the panel leaves the keyboard in the terminal if it was there, and else in the message box", async () => {
  const { page, button, screen, focus, newTab, enter } = await openTandem({ files: { "api/b.py": "x" } });
  await newTab();
  await enter("grep -Hn x b.py");
  await expect.poll(screen).toMatch(/b\.py:1:x\n\$$/);
  await followLink(page, "b.py:1");
  await button("Close panel").click();
  await button("Show panel").waitFor();
  await enter("echo typed");
  await expect.poll(screen).toMatch(/\$ echo typed\ntyped\n\$$/);
  await page.getByRole("treeitem", { name: "b.py" }).click();
  await button("Close panel").click();
  await expect.poll(focus).toBe("Message");
});
