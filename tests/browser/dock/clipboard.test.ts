import { createHash } from "node:crypto";
import { expect, test } from "vitest";
import { startApp } from "../../support/app.ts";
import { drive, openPage, openTandem, textOf } from "../../support/browser.ts";
import { makeHome, SHELLS } from "../../support/home.ts";
import { boxOf, clipboardOf, dragOver, pasteByKey } from "../../support/terminal-page.ts";

test("a selection is copied and pasted by key and from the menu, and goes to the chat", async () => {
  const { page, pane, screen, message, focus, newTab, enter } = await openTandem();
  await newTab();
  await enter("echo one two | tr a-z A-Z");
  await dragOver(page, "ONE");
  await page.keyboard.press("Control+Shift+C");
  await clipboardOf(page).toBe("ONE");
  await page.keyboard.press("Control+Shift+V");
  await expect.poll(screen).toMatch(/\n\$ ONE$/);

  await dragOver(page, "TWO");
  for (const name of ["Copy", "Paste"]) {
    await pane.click({ button: "right" });
    await page.getByRole("menuitem", { name, exact: true }).click();
    await expect.poll(focus).toBe("Terminal input");
  }
  await expect.poll(screen).toMatch(/\n\$ ONETWO$/);
  await page.keyboard.press("Control+Backspace");
  await expect.poll(screen).toMatch(/\n\$$/);

  await message.fill("Why?");
  await dragOver(page, "ONE TWO");
  await page.keyboard.press("Control+Shift+L");
  await expect.poll(focus).toBe("Message");
  expect(await message.inputValue()).toBe("Why?\n```\nONE TWO\n```\n");
});

test("a paste of several lines asks first where they would run at once, and only there", async () => {
  const { page, screen, button, focus, newTab, enter } = await openTandem();
  await newTab();
  await pasteByKey(page, "echo a\x1b[201~\necho b");
  await expect.poll(screen).toBe("$ echo a[201~\necho b");
  await page.keyboard.press("Control+c");
  await expect.poll(screen).toMatch(/\$$/);
  await enter("clear; dash");
  await expect.poll(screen).toMatch(/^[#$]$/);

  for (const answer of ["Cancel", "Paste as one line", "Paste"]) {
    await pasteByKey(page, "echo $((1+1))\r\necho $((2+2))\r\n");
    await textOf(page.getByRole("dialog", { name: "Paste 2 lines?" })).toContain("echo $((1+1)) echo $((2+2))");
    await button(answer).click();
    await expect.poll(focus).toBe("Terminal input");
    if (answer === "Paste as one line") await page.keyboard.press("Enter");
  }
  await expect.poll(screen).toMatch(/^[#$] echo \S+ echo \S+\n2 echo 4\n[\s\S]*2\n[\s\S]*4\n[#$]$/);
});

test.each([
  ["line by line", "stty -echo"],
  ["raw", "stty raw -echo"],
])("a paste of 1 MB arrives whole, %s", async (mode, stty) => {
  const { page, screen, button, newTab, enter } = await openTandem();
  const text = Array.from({ length: 42_000 }, (_, index) => `${index} größer als 世界\n`).join("");
  const arrives = Buffer.from(mode === "raw" ? text.replaceAll("\n", "\r") : text);
  expect(arrives.length).toBeGreaterThan(1024 * 1024);
  await newTab();
  await enter(`${stty}; echo RE''ADY; head -c ${arrives.length} | sha1sum`);
  await expect.poll(screen).toContain("READY");
  await pasteByKey(page, text);
  await button("Paste").click();
  await expect.poll(screen, { timeout: 60_000 }).toContain(createHash("sha1").update(arrives).digest("hex"));
});

test.each(SHELLS)(
  "in %s, failed commands have a sign, keys step through commands, and output is copied",
  async (shell) => {
    const { page, pane, screen, atPrompt, newTab, enter } = await openTandem({ settings: { terminal: { shell } } });
    const long = "x".repeat(300);
    await newTab();
    for (const [line, end] of [
      ["printf 'first\\n%0300d\\n' 0 | tr 0 x", "xx"],
      ["seq 40; sh -c 'exit 3'", "40"],
      ["expr 6 \\* 7", "42"],
    ]) {
      await enter(line);
      await expect.poll(screen).toMatch(new RegExp(`${end}\\n\\$$`));
    }
    await page.keyboard.press("Control+Shift+O");
    await clipboardOf(page).toBe("42");

    await page.reload();
    await pane.click();
    await atPrompt();
    const sign = pane.getByRole("img", { name: "Failed with exit code 3" });
    await page.keyboard.press("Control+ArrowUp");
    await page.keyboard.press("Control+ArrowUp");
    await expect.poll(screen).toMatch(/^\$ seq 40/);
    const box = await sign.boundingBox();
    expect(Math.abs(Number(box?.y) + Number(box?.height) / 2 - (await boxOf(page, "seq 40")).y)).toBeLessThan(3);
    await page.keyboard.press("Control+ArrowUp");
    await expect.poll(screen).toMatch(/^\$ printf/);
    expect(await pane.getByRole("img").count()).toBe(1);
    await page.keyboard.press("Control+Shift+O");
    await clipboardOf(page).toBe(`first\n${long}`);

    const { x, y } = await boxOf(page, "seq 40");
    await page.mouse.click(x, y, { button: "right" });
    await page.getByRole("menuitem", { name: "Copy command output" }).click();
    await clipboardOf(page).toBe(Array.from({ length: 40 }, (_, index) => index + 1).join("\n"));
    for (let step = 0; step < 3; step++) await page.keyboard.press("Control+ArrowDown");
    await expect.poll(screen).toMatch(/42\n\$$/);
  },
);

test("Clear drops the screen and the scrollback, and keeps the prompt and the half-typed line", async () => {
  const { page, screen, newTab, enter } = await openTandem({ files: { ".bashrc": String.raw`PS1='top\n$ '` } });
  await newTab();
  await enter("seq 100");
  await expect.poll(screen).toMatch(/100\ntop\n\$$/);
  await page.keyboard.type("echo ke");
  await expect.poll(screen).toMatch(/echo ke$/);
  await page.keyboard.press("Control+Shift+K");
  await expect.poll(screen).toBe("top\n$ echo ke");
  await enter("pt");
  await expect.poll(screen).toBe("top\n$ echo kept\nkept\ntop\n$");
  await page.keyboard.press("Control+Shift+A");
  await page.keyboard.press("Control+Shift+C");
  await clipboardOf(page).toMatch(/^top\n\$ echo kept\nkept\ntop\n\$\s*$/);
});

test("a program in the person's tab can set the clipboard but not read it; the agent's shell can do neither", async () => {
  const { page, screen, agentTab, button, atPrompt, newTab, enter } = await openTandem();
  const copy = (text: string) => String.raw`printf '\e]52;c;${btoa(text)}\a'`;
  await newTab();
  await enter(copy("from vim"));
  await clipboardOf(page).toBe("from vim");
  await enter(String.raw`clear; printf '\e]52;c;?\a'; read -rt 1 -n 1 got; echo "got[$got]"`);
  await expect.poll(screen).toBe("got[]\n$");

  await agentTab.click();
  await button("Start shell").click();
  await atPrompt();
  await enter(`${copy("from the sandbox")}; echo done`);
  await expect.poll(screen).toMatch(/\ndone\n\$$/);
  await clipboardOf(page).toBe("from vim");
});

test("with the keys of Windows, Ctrl+C copies a selection and otherwise interrupts, and Ctrl+V pastes", async () => {
  const app = await startApp(makeHome());
  const { page, screen, newTab, enter } = drive(
    await openPage(app.link, { userAgent: "Mozilla/5.0 (Windows NT 10.0) Chrome/140" }),
  );
  await newTab();
  await enter("expr 4000 + 242");
  await dragOver(page, "4242");
  await page.keyboard.press("Control+c");
  await clipboardOf(page).toBe("4242");
  await page.keyboard.press("Control+v");
  await expect.poll(screen).toMatch(/\$ 4242$/);
  await page.keyboard.press("Control+c");
  await expect.poll(screen).toMatch(/\$ 4242\^C\n\$$/);
});

test("with the keys of macOS, Cmd+J toggles and Ctrl+J is the program's", async () => {
  const app = await startApp(makeHome());
  const { page, dock, screen, newTab } = drive(
    await openPage(app.link, { userAgent: "Mozilla/5.0 (Macintosh; Intel Mac OS X 10_15_7) Chrome/140" }),
  );
  await newTab();
  await page.keyboard.type("expr 1");
  await page.keyboard.press("Control+j");
  await expect.poll(screen).toBe("$ expr 1\n1\n$");
  await page.keyboard.press("Meta+j");
  await dock.waitFor({ state: "hidden" });
});

test("the output of a command that cleared the screen is copied whole", async () => {
  const { page, screen, newTab, enter } = await openTandem();
  await newTab();
  await enter("clear; echo one; echo two");
  await expect.poll(screen).toBe("one\ntwo\n$");
  await page.keyboard.press("Control+Shift+O");
  await clipboardOf(page).toBe("one\ntwo");
});
