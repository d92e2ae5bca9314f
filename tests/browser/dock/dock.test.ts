import { expect, test } from "vitest";
import { openTandem, textOf } from "../../support/browser.ts";
import { run, say } from "../../support/models/server.ts";

test("the shortcuts toggle the dock, move the focus and send the terminal nothing", async () => {
  const { page, dock, message, pane, focus, screen, newTab, enter } = await openTandem();
  await newTab();
  await enter("cat -v");
  for (const keys of ["Control+j", "Control+Backquote"]) {
    await page.keyboard.press(keys);
    await dock.waitFor({ state: "hidden" });
    await expect.poll(focus).toBe("Message");
    await page.keyboard.press(keys);
    await expect.poll(focus).toBe("Terminal input");
  }
  await page.keyboard.press("Escape");
  await enter("!");
  await expect.poll(screen).toBe("$ cat -v\n^[!\n^[!");

  await message.click();
  expect(await focus()).toBe("Message");
  await pane.click();
  expect(await focus()).toBe("Terminal input");
});

test("the dock lies under the message box, as wide as the chat column, and can be resized and maximised", async () => {
  const { page, dock, message, button, transcript, home, newTab, ask, model } = await openTandem();
  model.play(say("Hello."));
  await ask("hi");
  await newTab();
  const [box, sidebar, composer] = await Promise.all(
    [dock, page.getByRole("navigation"), message].map((part) => part.boundingBox()),
  );
  expect(sidebar).toMatchObject({ y: 0, height: 800 });
  expect(box).toEqual({ x: sidebar?.width, y: 500, width: 1200 - Number(sidebar?.width), height: 300 });
  expect(Number(composer?.y) + Number(composer?.height)).toBeLessThan(500);

  await page.getByRole("separator", { name: "Resize dock" }).hover();
  await page.mouse.down();
  await page.mouse.move(700, 400, { steps: 4 });
  await page.mouse.up();
  await expect.poll(() => JSON.parse(home.read("app/settings.json")).terminal?.dockHeight).toBeCloseTo(400, -1);

  await button("Maximise dock").click();
  await transcript.waitFor({ state: "hidden" });
  expect(await message.isVisible()).toBe(true);
  await button("Restore dock").click();
  await transcript.waitFor();
});

test("a hidden dock's terminals run on and come back unchanged", async () => {
  const { page, dock, button, agentTab, tabs, screen, home, newTab, enter } = await openTandem();
  await newTab();
  await enter("until [ -e go ]; do sleep 0.02; done; echo ran on; touch ../done");
  await button("Hide dock").click();
  await dock.waitFor({ state: "hidden" });
  home.write("api/go", "");
  await expect.poll(() => home.read("done")).toBe("");
  await page.keyboard.press("Control+j");
  await expect.poll(screen).toMatch(/^\$ until.*\nran on\n\$$/);

  await button("Close terminal", agentTab).click();
  await dock.waitFor({ state: "hidden" });
  await page.keyboard.press("Control+j");
  expect(await tabs.count()).toBe(2);
});

test("tabs are added, reordered by dragging and by keyboard, and closed; the Agent tab stays first", async () => {
  const { page, dock, tabs, button, enter, newTab } = await openTandem();
  const labels = () =>
    expect.poll(async () => (await tabs.allInnerTexts()).map((text) => text.replace("bash — ", "")).join());
  for (const folder of ["usr", "etc", "var"]) {
    await newTab();
    await enter(`cd /${folder}`);
  }
  await labels().toBe("Agent,usr,etc,var");

  const target = await tabs.first().boundingBox();
  await tabs.last().hover({ position: { x: 30, y: 10 } });
  await page.mouse.down();
  await page.mouse.move(Number(target?.x) + 5, Number(target?.y) + 10, { steps: 10 });
  await page.mouse.up();
  await labels().toBe("Agent,var,usr,etc");

  await tabs.nth(1).press("Shift+ArrowRight");
  await labels().toBe("Agent,usr,var,etc");
  await page.keyboard.press("ArrowRight");
  await page.keyboard.press("Delete");
  await labels().toBe("Agent,usr,var");

  await tabs.last().click();
  await enter("sleep 600");
  await labels().toBe("Agent,usr,sleep — var");
  await button("Close terminal", tabs.last()).click();
  await button("Close anyway").click();
  await tabs.last().click();
  await enter("exit 3");
  await textOf(tabs.last()).toMatch(/exited 3$/);
  await button("Close terminal", tabs.last()).click();
  await dock.waitFor({ state: "hidden" });
});

test("many tabs scroll in the strip, and the buttons stay in reach", async () => {
  const { page, tabs, button, newTab } = await openTandem();
  await newTab();
  for (let count = 3; count <= 10; count++) {
    await button("New terminal").click();
    await expect.poll(() => tabs.count()).toBe(count);
  }
  const strip = page.getByRole("tablist", { name: "Terminals" });
  await expect.poll(() => strip.evaluate((element) => element.scrollLeft)).toBeGreaterThan(0);
  expect((await button("Hide dock").boundingBox())?.x).toBeLessThan(1200);
  expect((await tabs.first().boundingBox())?.x).toBe((await strip.boundingBox())?.x);
  await page.setViewportSize({ width: 700, height: 600 });
  const overhang = async () => {
    const [tab, whole] = [await tabs.last().boundingBox(), await strip.boundingBox()];
    return Number(tab?.x) + Number(tab?.width) - Number(whole?.x) - Number(whole?.width);
  };
  await expect.poll(overhang).toBeLessThan(1);
});

test("vim and less work, through a resize and a reload", async () => {
  const { page, pane, screen, home, newTab, enter } = await openTandem();
  await newTab();
  await enter("seq 200 >list; vim -u NONE -N list");
  await expect.poll(screen).toMatch(/^1\n2\n[\s\S]*"list" 200/);
  await page.keyboard.type("Ozero");
  await page.keyboard.press("Escape");
  await page.setViewportSize({ width: 900, height: 700 });
  await page.reload();
  await expect.poll(screen).toMatch(/^zero\n1\n2\n/);
  await pane.click();
  await page.keyboard.press("ArrowDown");
  await enter("dd:wq");
  await expect.poll(() => home.read("api/list")).toMatch(/^zero\n2\n/);
  await expect.poll(screen).toBe("$ seq 200 >list; vim -u NONE -N list\n$");

  await enter("less list");
  await expect.poll(screen).toMatch(/^zero\n2\n[\s\S]*list$/);
  await page.keyboard.press("G");
  await expect.poll(screen).toMatch(/200\n\(END\)$/);
  await page.keyboard.press("q");
  await expect.poll(screen).toMatch(/\$ less list\n\$$/);
});

test("a query gets one reply with a window attached, in the theme's colours", async () => {
  const { page, screen, newTab, enter } = await openTandem();
  await page.emulateMedia({ colorScheme: "dark" });
  await newTab();
  await enter(String.raw`clear; stty raw -echo min 0 time 8; printf '\e[5n\e]11;?\a'; cat >got; stty sane; cat -v got`);
  await expect.poll(screen).toBe("^[[0n^[]11;rgb:1616/1818/1d1d^[\\$");
});

test("after a flood the window shows the end, and the scrollback is right", async () => {
  const { page, screen, newTab, enter } = await openTandem();
  await newTab();
  await enter("seq 2000000");
  await expect.poll(screen, { timeout: 60_000 }).toMatch(/\n2000000\n\$$/);
  const pageUp = async () => {
    await page.keyboard.press("Shift+PageUp");
    return screen();
  };
  await expect.poll(pageUp, { interval: 200 }).not.toContain("2000000");
  const numbers = (await screen()).split("\n").map(Number);
  expect(numbers).toEqual(numbers.map((_, index) => numbers[0] + index));
});

test("a window that joins in the middle of an escape sequence still gets all of it", async () => {
  const { page, screen, home, newTab, enter } = await openTandem();
  await newTab();
  await enter("clear; printf 'half \\e[3'; until [ -e go ]; do sleep 0.02; done; printf '1mred\\e[m\\n'");
  await expect.poll(screen).toBe("half");
  await page.reload();
  await expect.poll(screen).toBe("half");
  home.write("api/go", "");
  await expect.poll(screen).toBe("half red\n$");
});

test("the screen is never blank between the pictures of a flood", async () => {
  const { pane, screen, newTab, enter } = await openTandem();
  await newTab();
  const watch = await pane.locator(".xterm-rows").evaluateHandle((rows) => {
    const seen = { blanks: 0 };
    new MutationObserver(() => {
      if (!rows.textContent.trim()) seen.blanks++;
    }).observe(rows, { childList: true, subtree: true });
    return seen;
  });
  await enter("seq 1000000");
  await expect.poll(screen, { timeout: 60_000 }).toMatch(/\n1000000\n\$$/);
  await enter("echo over");
  await expect.poll(screen).toMatch(/\nover\n\$$/);
  expect(await watch.jsonValue()).toEqual({ blanks: 0 });
});

test("each conversation has its own shell; switching stops nothing and leaves the person's tabs", async () => {
  const { page, model, agentTab, tabs, button, screen, transcript, home, ask, newTab, enter } = await openTandem();
  await newTab();
  await enter("echo my tab");
  model.play(run("echo first shell; until [ -e go ]; do sleep 0.02; done"), say("First is done."));
  await ask("first");
  await textOf(agentTab).toMatch(/agent running/);

  await button("New conversation").click();
  await textOf(agentTab).toBe("Agent");
  expect(await screen()).toContain("my tab");
  await ask("/cd ..");
  await agentTab.click();
  await button("Start shell").click();
  await expect.poll(screen).toBe("$");
  await enter("pwd");
  await expect.poll(screen).toBe(`$ pwd\n${home.path}\n$`);

  home.write("api/go", "");
  await page
    .getByRole("navigation")
    .getByRole("button", { name: /^first/ })
    .click();
  await textOf(transcript).toMatch(/First is done\.$/);
  await expect.poll(screen).toMatch(/\nfirst shell\n\$$/);
  await textOf(tabs.last()).toBe("bash — api");
});

test("with code execution disabled, the placeholder says so and leads to the setting", async () => {
  const { page, dock, button } = await openTandem({ settings: { codeExecution: { enabled: false } } });
  await page.keyboard.press("Control+j");
  await textOf(dock).toMatch(/Code execution is disabled/);
  expect(await button("Start shell").count()).toBe(0);
  await button("Go to the setting").click();
  await page.getByRole("switch", { name: "Enable Code Execution" }).click();
  await page.keyboard.press("Escape");
  await button("Start shell").waitFor();
});
