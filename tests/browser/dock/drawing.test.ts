import { expect, test } from "vitest";
import { openTandem, textOf } from "../../support/browser.ts";
import { boxOf, clipboardOf, dragOver, pasteByKey } from "../../support/terminal-page.ts";

/** Each draws its last row so that a wrong height, and some row so that a wrong width, would show. */
const PROGRAMS = {
  vim: {
    line: "vim -u NONE -N --cmd 'set ls=2 stl=left%=right' list",
    drawn: (rows: string[], cols: number) => rows[0] === "1" && rows.at(-2) === `left${" ".repeat(cols - 9)}right`,
    quit: ":q\r",
  },
  less: {
    line: "less -S wide",
    drawn: (rows: string[], cols: number) =>
      rows.slice(0, -1).every((row, index) => row === `${index + 1}`.padEnd(cols - 1, "-").concat(">")) &&
      /^(wide|:)$/.test(rows.at(-1) ?? ""),
    quit: "q",
  },
  htop: {
    line: "htop -d 5 -p $$",
    drawn: (rows: string[], cols: number) =>
      /^F1Help.*F10Quit$/.test(rows.at(-1) ?? "") &&
      rows.filter((row) => /Mem\[|PID USER|F1Help/.test(row)).length === 3 &&
      Math.abs((rows.find((row) => row.includes("Tasks:"))?.indexOf("Tasks:") ?? 0) - cols / 2) <= 2,
    quit: "q",
  },
  tmux: {
    line: "tmux -L own -f /dev/null new 'echo inside; cat' \\; set status-right END \\; split-window -h cat",
    drawn: (rows: string[], cols: number) =>
      rows[0]?.startsWith("inside") === true &&
      rows.slice(0, -1).every((row) => Math.abs(row.indexOf("│") - cols / 2) <= 2) &&
      rows.at(-1)?.endsWith("END") === true &&
      rows.at(-1)?.length === cols,
    quit: "\x02:kill-server\r",
  },
};

test.each(Object.keys(PROGRAMS))(
  "%s draws correctly through a resize, hiding, maximising and a reload",
  async (name) => {
    const { line, drawn, quit } = PROGRAMS[name];
    const numbers = Array.from({ length: 200 }, (_, index) => `${index + 1}`);
    const files = { "api/list": numbers.join("\n"), "api/wide": numbers.map((row) => row.padEnd(400, "-")).join("\n") };
    const { page, pane, dock, screen, button, newTab, enter } = await openTandem({ files });
    const look = async () => {
      const texts = await pane.locator(".xterm-rows > div").allTextContents();
      const rows = texts.map((row) => row.replaceAll("\u00a0", " ").trimEnd());
      const { cols, fits } = await pane.evaluate((element) => {
        const grid = element.querySelector(".xterm-rows");
        const range = new Range();
        const span = [...grid.querySelectorAll("span")].find((one) => /^[ -~]+$/.test(one.textContent));
        if (span) range.selectNodeContents(span);
        const cell = range.getBoundingClientRect().width / (span?.textContent.length ?? 1);
        const { width, height } = element.querySelector(".xterm-screen").getBoundingClientRect();
        const fits =
          element.clientWidth - width < 14 + 2 * cell &&
          width <= element.clientWidth &&
          Math.abs(element.clientHeight - height - 10) <= 10;
        return { cols: Math.round(width / cell), fits };
      });
      return (fits && drawn(rows, cols)) || `${cols} columns, ${fits}\n${rows.join("\n")}`;
    };
    await newTab();
    await enter(line);
    await expect.poll(look).toBe(true);
    await page.setViewportSize({ width: 1000, height: 700 });
    await expect.poll(look).toBe(true);
    await button("Hide dock").click();
    await dock.waitFor({ state: "hidden" });
    await page.setViewportSize({ width: 1300, height: 750 });
    await page.keyboard.press("Control+j");
    await expect.poll(look).toBe(true);
    await button("Maximise dock").click();
    await expect.poll(look).toBe(true);
    await page.reload();
    await expect.poll(look).toBe(true);
    await button("Restore dock").click();
    await expect.poll(look).toBe(true);
    for (const key of quit) await page.keyboard.press({ "\r": "Enter", "\x02": "Control+b" }[key] ?? key, { delay: 5 });
    await expect.poll(screen).toMatch(new RegExp(`^\\$ ${name}[^$]*(\\$\\$)?[^$]*\\n\\$$`));
  },
);

test("a reload restores the scrollback, the alternate screen and the modes, and types nothing", async () => {
  const modes = String.raw`\e[6n\e[c\e[?1049h\e[H\e[?1h\e[?2004h\e[?1000h\e[?1006h\e[?1004h\e[?25l`;
  const script = `seq 500; stty raw -echo; printf '${modes}alternate'; dd bs=1 of=keys 2>/dev/null`;
  const { page, pane, screen, message, home, newTab, enter } = await openTandem({ files: { "api/modes": script } });
  const keys = () => home.read("api/keys");
  await newTab();
  await enter(String.raw`bash modes; printf '\e[?1049l\e[?1000l\e[?1004l'`);
  await expect.poll(keys).toMatch(/c\x1b\[I$/);
  await message.click();
  await expect.poll(keys).toMatch(/\x1b\[O$/);
  const before = keys();

  await page.reload();
  await expect.poll(screen).toBe("alternate");
  await pane.click({ position: { x: 2, y: 2 } });
  await page.keyboard.press("ArrowUp");
  await pasteByKey(page, "a\nb");
  await expect
    .poll(() => keys().slice(before.length))
    .toBe("\x1b[I\x1b[<0;1;1M\x1b[<0;1;1m\x1bOA\x1b[200~a\rb\x1b[201~");
  expect(await pane.locator(".xterm-cursor").count()).toBe(0);

  await pane.click({ button: "right", position: { x: 2, y: 2 } });
  await expect.poll(keys).toContain("\x1b[<2;1;1M");
  expect(await page.getByRole("menu").count()).toBe(0);
  await pane.click({ button: "right", modifiers: ["Shift"] });
  await page.getByRole("menu").press("Escape");

  process.kill(Number.parseInt(home.processes().find((line) => / dd /.test(line)) ?? "", 10));
  await expect.poll(screen).toMatch(/\n500\n/);
  await page.keyboard.press("Control+ArrowUp");
  await expect.poll(screen).toMatch(/^\$ bash modes.*\n1\n2\n/);
});

test("true colour, wide characters, emoji and an input method", async () => {
  const text = "\x1b[48;2;250;200;100mwarm\x1b[m\n世界|a\n😀😀|b\nabcd|c\ne\u0301e\u0301e\u0301e\u0301|d";
  const { page, pane, screen, newTab, enter } = await openTandem({ files: { "api/out": text } });
  await newTab();
  await enter("cat out; echo $COLORTERM");
  await expect.poll(screen).toContain("\ntruecolor\n");
  const background = await pane.getByText("warm").evaluate((span) => getComputedStyle(span).backgroundColor);
  expect(background).toBe("rgb(250, 200, 100)");
  const { left } = await boxOf(page, "|c");
  for (const end of ["|a", "|b", "|d"]) expect(Math.abs((await boxOf(page, end)).left - left)).toBeLessThan(1);

  const input = await page.context().newCDPSession(page);
  await page.keyboard.type("echo ");
  await input.send("Input.imeSetComposition", { text: "にほん", selectionStart: 3, selectionEnd: 3 });
  await textOf(pane.locator(".composition-view")).toContain("にほん");
  await input.send("Input.insertText", { text: "日本" });
  await expect.poll(screen).toMatch(/\$ echo 日本$/);
  await page.keyboard.press("Enter");
  await expect.poll(screen).toMatch(/\n日本\n\$$/);
});

test("twenty tabs all still draw", async () => {
  const { page, tabs, screen, newTab, enter } = await openTandem();
  for (let tab = 1; tab <= 20; tab++) {
    await newTab();
    await enter(`expr ${tab} + 100`);
  }
  for (let tab = 20; tab >= 1; tab--) {
    await expect.poll(screen).toBe(`$ expr ${tab} + 100\n${tab + 100}\n$`);
    await page.keyboard.press("Control+PageUp");
  }
  expect(await tabs.first().getAttribute("aria-selected")).toBe("true");
});

test("with WebGL, only the tab in view holds a context, and twenty tabs all still draw", async () => {
  const { page, pane, tabs, button } = await openTandem({
    settings: { terminal: { renderer: "webgl" } },
    files: { ".bashrc": String.raw`PS1='\e[48;2;255;0;0m\e[2J$ '` },
  });
  const colourInView = async () => {
    const picture = [...(await pane.screenshot())];
    return page.evaluate(async (bytes) => {
      const context = new OffscreenCanvas(1, 1).getContext("2d");
      context.drawImage(await createImageBitmap(new Blob([Uint8Array.from(bytes)])), -200, -100);
      return `${context.getImageData(0, 0, 1, 1).data} in ${document.querySelectorAll(".xterm-screen > canvas:not([class])").length}`;
    }, picture);
  };
  await page.keyboard.press("Control+j");
  for (let tab = 1; tab <= 20; tab++) {
    await button("New terminal").click();
    await expect.poll(() => tabs.count()).toBe(tab + 1);
    await expect.poll(colourInView).toBe("255,0,0,255 in 1");
  }
  await tabs.nth(1).click();
  await expect.poll(colourInView).toBe("255,0,0,255 in 1");
}, 180_000);

test("a tab that was flooded while hidden comes back with its end and its scrollback", async () => {
  const { page, screen, home, newTab, enter } = await openTandem();
  await newTab();
  await enter("until [ -e go ]; do sleep .02; done; seq 300000; touch done");
  await newTab();
  home.write("api/go", "");
  await expect.poll(() => home.read("api/done")).toBe("");
  await page.keyboard.press("Control+PageUp");
  await expect.poll(screen).toMatch(/\n300000\n\$$/);
  await page.keyboard.press("Control+f");
  await page.keyboard.type("295000");
  await textOf(page.getByRole("search").getByRole("status")).toBe("1 of 1");
});

test("a hidden terminal that prints much comes back at the lines that were in view", async () => {
  const { page, screen, dock, home, newTab, enter } = await openTandem();
  await newTab();
  await enter("seq 100; until [ -e go ]; do sleep .02; done; seq -f %080g 2000; touch done");
  await expect.poll(screen).toMatch(/100$/);
  await page.keyboard.press("Shift+PageUp");
  await expect.poll(screen).not.toContain("100");
  const before = await screen();
  await page.keyboard.press("Control+j");
  await dock.waitFor({ state: "hidden" });
  home.write("api/go", "");
  await expect.poll(() => home.read("api/done")).toBe("");
  await page.keyboard.press("Control+j");
  // The scroll bar shrinks once the whole scrollback is there.
  const slider = page.locator(".pane .scrollbar.vertical .slider");
  await expect.poll(async () => (await slider.boundingBox())?.height).toBeLessThan(25);
  await expect.poll(screen).toBe(before);
  await page.keyboard.press("Control+End");
  await expect.poll(screen).toMatch(/2000\n\$$/);
});

test("an input method's window opens at the cursor", async () => {
  const { page, pane, screen, newTab } = await openTandem();
  const offCursor = () => {
    const left = (selector: string) => Number(document.querySelector(selector)?.getBoundingClientRect().left);
    return Math.abs(left(".xterm-helper-textarea") - left(".xterm-cursor"));
  };
  await newTab();
  await page.keyboard.type("echo one");
  await expect.poll(screen).toBe("$ echo one");
  await expect.poll(() => page.evaluate(offCursor)).toBeLessThan(2);

  // With no pause after the last key.
  const atStart = pane.evaluate(
    (element) =>
      new Promise((resolve) => {
        new MutationObserver((_changes, observer) => {
          if (!element.querySelector(".xterm-rows")?.textContent?.includes("two")) return;
          observer.disconnect();
          const field = element.querySelector("textarea");
          field?.dispatchEvent(new CompositionEvent("compositionstart"));
          resolve(
            field.getBoundingClientRect().left - element.querySelector(".xterm-cursor").getBoundingClientRect().left,
          );
        }).observe(element, { subtree: true, childList: true });
        element.dataset.watched = "true";
      }),
  );
  await expect.poll(() => pane.getAttribute("data-watched")).toBe("true");
  await page.keyboard.type(" two");
  expect(Math.abs(Number(await atStart))).toBeLessThan(2);
});

test("a tab that goes out of view tells its program, and comes back with its selection", async () => {
  const { page, pane, tabs, screen, newTab, enter } = await openTandem();
  await newTab();
  await enter(String.raw`printf '\e[?1004h'; seq 100; cat -v`);
  await expect.poll(screen).toContain("\n100");
  await page.keyboard.press("Shift+PageUp");
  await expect.poll(screen).not.toContain("\n100");
  await dragOver(page, "80");
  await pane.locator(".xterm-selection > div").first().waitFor();
  await page.keyboard.press("Control+j");
  await expect.poll(() => page.locator(".xterm").count()).toBe(0);
  await page.keyboard.press("Control+j");
  await textOf(tabs.last()).toContain("cat");
  await page.keyboard.press("Control+Shift+C");
  await clipboardOf(page).toBe("80");
  await page.keyboard.press("Control+End");
  await expect.poll(screen).toContain("^[[O^[[I");
});

test("selected text shows above its selection", async () => {
  const { page, pane, screen, newTab, enter } = await openTandem();
  await newTab();
  const pictureOfSelected = async (word: string) => {
    await enter(`clear; echo ${word}`);
    await expect.poll(screen).toBe(`${word}\n$`);
    await page.keyboard.press("Control+Shift+A");
    await pane.locator(".xterm-selection > div").first().waitFor();
    return pane.locator(".xterm-rows > div").first().screenshot();
  };
  expect((await pictureOfSelected("apple")).equals(await pictureOfSelected("mango"))).toBe(false);
});
