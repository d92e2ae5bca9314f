import { chmodSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { openTandem, textOf } from "../../support/browser.ts";
import { freeze } from "../../support/home.ts";

test("the label follows the program and the folder, and the hover gives the program's title", async () => {
  const { page, tabs, newTab, enter } = await openTandem();
  const title = `A long title ${"that goes on ".repeat(10)}to its end`;
  await newTab();
  await textOf(tabs.last()).toBe("bash — api");
  await enter(String.raw`cd /usr; printf '\e]0;${title}\a'; sleep 600`);
  await textOf(tabs.last()).toBe("sleep — usr");
  await tabs.last().getByText("sleep").hover();
  await textOf(page.getByRole("tooltip")).toContain(title);
  await page.keyboard.press("Control+c");
  await textOf(tabs.last()).toBe("bash — usr");
});

test("a tab is renamed by double click, key or menu, and the name outlasts a reload", async () => {
  const { page, tabs, focus, newTab, enter } = await openTandem();
  const field = page.getByRole("textbox", { name: "Terminal name" });
  await newTab();
  await tabs.last().getByText("bash").dblclick();
  await field.waitFor();
  await enter("server");
  await textOf(tabs.last()).toBe("server — api");
  await expect.poll(focus).toBe("Terminal input");
  await page.reload();
  await tabs.last().press("F2");
  await field.waitFor();
  await enter("<b>x");
  await textOf(tabs.last()).toBe("<b>x — api");
  await tabs.last().click({ button: "right" });
  await page.getByRole("menuitem", { name: "Rename" }).click();
  await field.fill("");
  await field.press("Enter");
  await textOf(tabs.last()).toBe("bash — api");
});

test.each(["bash", "dash"])(
  "in %s a running program is asked about; a prompt or an ended shell is not",
  async (shell) => {
    const settings = { terminal: { shell } };
    const { page, dock, tabs, screen, button, focus, home, newTab, enter } = await openTandem({
      settings,
      env: { PS1: "$ " },
    });
    const sleepers = () => home.processes().filter((line) => line.endsWith("sleep 600"));
    for (let count = 0; count < 3; count++) await newTab();
    await enter("sleep 600");
    await textOf(tabs.last()).toBe("sleep — api");
    await button("Close terminal", tabs.last()).click();
    await textOf(page.getByRole("dialog")).toContain("sleep is still running");
    await button("Cancel").click();
    expect(sleepers()).toHaveLength(1);
    await button("Close terminal", tabs.last()).click();
    await button("Close anyway").click();
    await expect.poll(sleepers).toEqual([]);
    await expect.poll(() => tabs.count()).toBe(3);

    await expect.poll(focus).toBe("Terminal input");
    await enter("echo last words; exit 0");
    await textOf(tabs.last()).toBe(`${shell} — api exited 0`);
    expect(await screen()).toContain("\nlast words");
    expect(
      await tabs
        .last()
        .getByText(shell)
        .evaluate((label) => getComputedStyle(label).fontStyle),
    ).toBe("italic");
    await button("Close terminal", tabs.last()).click();
    await expect.poll(() => tabs.count()).toBe(2);
    await button("Close terminal", tabs.last()).click();
    await dock.waitFor({ state: "hidden" });
    await expect.poll(focus).toBe("Message");
  },
);

test("a new terminal starts in the conversation's folder, else the workspace, else home, with a notice", async () => {
  const options = { settings: { codeExecution: { workspace: "~/work" } }, files: { "work/.keep": "" } };
  const { page, tabs, home, newTab } = await openTandem(options);
  await newTab();
  await textOf(tabs.last()).toBe("bash — api");
  for (const [gone, label, notice] of [
    ["api", "work", `${home.project} no longer exists,`],
    ["work", "~", `${home.project} and ${home.path}/work no longer exist,`],
  ]) {
    rmSync(join(home.path, gone), { recursive: true });
    await newTab();
    await textOf(tabs.last()).toBe(`bash — ${label}`);
    await textOf(page.getByRole("alert")).toContain(notice);
  }
});

test.each([
  ["~/no-such-shell", /no-such-shell does not exist or cannot be run/],
  ["~/broken", /broken ended as it started, with status 1/],
])("the shell %s gives a message in its tab, with a way to Settings", async (shell, message) => {
  const options = { settings: { terminal: { shell } }, files: { broken: "#!/no/such/interpreter" } };
  const { page, dock, button, home, newTab } = await openTandem(options);
  chmodSync(join(home.path, "broken"), 0o755);
  await page.keyboard.press("Control+Shift+Backquote");
  await textOf(dock.getByRole("tabpanel").getByRole("alert")).toMatch(message);
  await button("Open settings", dock).click();
  await page.getByRole("textbox", { name: "Shell" }).fill("zsh");
  await page.keyboard.press("Escape");
  await expect.poll(() => home.read("app/settings.json")).toContain("zsh");
  await newTab();
});

test("after exec bash the label still follows the folder, and the prompt closes without a question", async () => {
  const { dock, tabs, button, screen, newTab, enter } = await openTandem();
  await newTab();
  await enter("exec bash");
  await expect.poll(screen).toBe("$ exec bash\n$");
  await enter("cd /usr");
  await textOf(tabs.last()).toBe("bash — usr");
  await button("Close terminal", tabs.last()).click();
  await dock.waitFor({ state: "hidden" });
});

test("what is typed while a new terminal opens goes there, and none of it to the old one", async () => {
  const { page, screen, app, newTab, enter } = await openTandem();
  await newTab();
  // With the host stopped, the new terminal cannot open before the last key.
  await freeze(app.pid);
  await page.keyboard.press("Control+Shift+Backquote");
  await page.keyboard.type("wrong");
  await page.keyboard.press("Control+u");
  await enter("expr 6 + 36");
  process.kill(app.pid, "SIGCONT");
  await expect.poll(screen).toMatch(/\$ expr 6 \+ 36\n42\n\$$/);
  await page.keyboard.press("Control+PageUp");
  await expect.poll(screen).toBe("$");
});

test("further tabs add no work to a key press", async () => {
  const { page, newTab } = await openTandem();
  const session = await page.context().newCDPSession(page);
  const expression = "getEventListeners(document).keydown?.length ?? 0";
  const listeners = async () =>
    (await session.send("Runtime.evaluate", { expression, includeCommandLineAPI: true })).result.value;
  await newTab();
  const withOne = await listeners();
  expect(withOne).toBeTypeOf("number");
  for (let count = 0; count < 3; count++) await newTab();
  expect(await listeners()).toBe(withOne);
});
