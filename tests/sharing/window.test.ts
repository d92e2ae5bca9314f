import { expect, test } from "vitest";
import { startApp } from "../support/app.ts";
import { drive, openPage, openTandem, textOf, textWithSumsOf, watchForFlash } from "../support/browser.ts";
import { say, use } from "../support/models/server.ts";

const CHIP = /^Terminal: /;
const tabIdIn = (results: string[]) => /"id":"(t-\w+)"/.exec(results.join())?.[1];

test("a failed build stays private until it is shared, and the fix is typed only after Approve", async () => {
  const files = { "api/build": "echo 'error: no such file: config.h'; exit 2" };
  const { page, model, tabs, button, screen, transcript, pane, ask, newTab, enter, barredRows, message } =
    await openTandem({ files });
  const tab = tabs.last();
  const readTab = (results: string[]) => use("terminal_read", { terminal: tabIdIn(results) });
  await newTab();
  await enter("sh build");
  await expect.poll(screen).toContain("config.h");

  model.play(use("terminal_list"), readTab, say("That tab is not shared."));
  await ask("why did that fail?");
  await textOf(transcript).toMatch(/not shared\.$/);
  expect(JSON.stringify(model.requests)).not.toContain("config.h");

  await button("Share with agent").click();
  await button("Read only").click();
  await textOf(button(CHIP)).toBe("Terminal: bash — api · 1 line");
  const lit = await watchForFlash(tab, ".tab-read");
  model.play(readTab, say("config.h is missing."));
  await ask("and now?");
  await lit();
  await textOf(transcript).toMatch(/Read terminal · bash — api · 3 lines config\.h is missing\.$/);
  await button("Copy what the agent got").last().click();
  await expect.poll(() => page.evaluate(() => navigator.clipboard.readText())).toBe(model.lastResult());
  expect(model.lastResult()).toContain("error: no such file: config.h");

  await button("Stop sharing").click();
  await button("Share with agent").click();
  await button("Read + run").click();
  await expect.poll(() => tab.getAttribute("aria-label")).toBe("bash — api, shared: Read + run");
  const margin = () => pane.evaluate((element) => element.clientLeft);
  const marginBefore = await margin();
  const runInTab = (command: string) => (results: string[]) =>
    use("terminal_run", { terminal: tabIdIn(results), command });
  model.play(runInTab("touch config.h && echo made"), runInTab("echo second"), say("Over."));
  await ask("fix it there");
  const card = page.getByRole("region", { name: "Approval needed" });
  await textOf(card).toMatch(/bash — api · ~\/api touch config\.h && echo made Runs in your shell, not the sandbox\./);
  await message.press("Enter");
  expect(await screen()).not.toContain("touch");

  await button("Approve").dblclick({ delay: 100 });
  await expect.poll(barredRows).toEqual(["$ touch config.h && echo made", "made"]);
  expect(await margin()).toBeGreaterThan(marginBefore);
  await textOf(card).toContain("echo second");
  await button("Stop sharing").click();
  await textWithSumsOf(transcript).toMatch(/no longer shared.*Over\. This turn changed 1 file/);
  expect((await screen()).match(/touch|second/g)).toEqual(["touch"]);
});

test("a remembered level shares at once, until the setting asks again; the keyboard works too", async () => {
  const { page, tabs, button, home, newTab } = await openTandem();
  await newTab();
  await tabs.last().press("Alt+s");
  await page.getByLabel("Remember this, don't ask again").check();
  await button("Read only").click();
  await expect.poll(() => JSON.parse(home.read("app/settings.json")).terminal?.whenSharing).toBe("read");
  await newTab();
  await button("Share with agent").click();
  await expect.poll(() => button("Stop sharing").count()).toBe(2);

  await button("Settings").click();
  await page.getByLabel("When sharing a terminal").selectOption("Ask");
  await page.keyboard.press("Escape");
  await newTab();
  await button("Share with agent").click();
  await button("Read + run").waitFor();
});

test.each(["openai", "anthropic"] as const)(
  "what the chip shows is byte for byte what the %s server gets, also after a restart",
  async (wire) => {
    const { page, model, app, home, button, screen, transcript, ask, startShell, enter } = await openTandem({}, wire);
    await startShell();
    await enter(String.raw`printf '  <b>é 日本 🙂</b> & "q" \\\nAPI_TOKEN=%s\n' $((123456 * 7))abc; false`);
    await expect.poll(screen).toMatch(/abc\n\$$/);
    await button(CHIP).click();
    await textOf(page.getByRole("dialog")).toMatch(/1 secret masked.*Exit code: 1/);
    const previewed = await page.getByRole("dialog").locator("pre").textContent();
    expect(previewed).toContain('\n  <b>é 日本 🙂</b> & "q" \\\nAPI_TOKEN=[masked by Tandem]\n');
    await page.keyboard.press("Escape");

    model.play(say("Seen."));
    await ask("look");
    await textOf(transcript).toBe("Terminal: Agent · 2 lines look Seen.");
    const { content } = (model.requests[0].body.messages as { content: unknown }[]).at(-1) ?? {};
    expect(wire === "openai" ? content : (content as { text: string }[]).map(({ text }) => text).join()).toBe(
      `${previewed}\n\nlook`,
    );

    await app.stop();
    const again = drive(await openPage((await startApp(home, ["--no-open"])).link));
    await again.button(CHIP).click();
    expect(await again.page.getByRole("dialog").locator("pre").textContent()).toBe(previewed);
  },
);

test("no snapshot goes when nothing is new, when it is removed, with the dock closed, or at a password prompt", async () => {
  const { page, model, agentTab, pane, button, transcript, ask, startShell, enter } = await openTandem();
  const offered = page.locator(".composer").getByRole("button", { name: CHIP });
  const sendsSnapshot = async (text: string) => {
    model.play(say(`Got ${text}.`));
    await ask(text);
    await textOf(transcript).toContain(`Got ${text}.`);
    return JSON.stringify((model.requests[model.requests.length - 1].body.messages as object[]).at(-1)).includes(
      "untrusted-terminal-text",
    );
  };
  const runAndSeeChip = async (command: string, lines: string) => {
    await pane.click();
    await enter(command);
    await textOf(offered).toBe(`Terminal: Agent · ${lines}`);
    await offered.click();
    await textOf(page.getByRole("dialog")).toContain("Exit code: 0");
    await page.keyboard.press("Escape");
  };
  await startShell();
  await runAndSeeChip("seq 2", "2 lines");
  expect(await sendsSnapshot("new")).toBe(true);
  await offered.waitFor({ state: "hidden" });
  expect(await sendsSnapshot("unchanged")).toBe(false);

  await runAndSeeChip("seq 2", "2 lines");
  await button("Remove terminal snapshot").click();
  expect(await sendsSnapshot("removed")).toBe(false);
  await offered.waitFor();

  await page.keyboard.press("Control+j");
  await offered.waitFor({ state: "hidden" });
  expect(await sendsSnapshot("closed")).toBe(false);

  await page.keyboard.press("Control+j");
  await offered.waitFor();
  await enter("read -s");
  await agentTab.getByRole("img", { name: "Hidden input" }).waitFor();
  await offered.waitFor({ state: "hidden" });
  expect(await sendsSnapshot("hidden")).toBe(false);
});

test("the chip of a silent command does not look empty, and the keyboard scrolls a long preview", async () => {
  const { page, pane, button, startShell, enter } = await openTandem();
  const preview = page.getByRole("dialog");
  await startShell();
  await enter("false");
  await textOf(button(CHIP)).toBe("Terminal: Agent · no output");
  await button(CHIP).click();
  await textOf(preview).toContain("Latest command: false Exit code: 1");
  await page.keyboard.press("Escape");

  await pane.click();
  await enter("seq 99");
  await textOf(button(CHIP)).toBe("Terminal: Agent · 40 lines");
  await button(CHIP).press("Enter");
  await preview.press("End");
  await expect.poll(() => preview.evaluate((element) => element.scrollTop)).toBeGreaterThan(0);
});

test("a card stays in reach while the dock is maximised", async () => {
  const { model, button, screen, ask, startShell } = await openTandem({
    settings: { codeExecution: { approvalMode: "ask" } },
  });
  await startShell();
  await button("Maximise dock").click();
  model.play(use("shell_execute", { command: "echo reached" }), say("Over."));
  await ask("go");
  await button("Approve").click();
  await expect.poll(screen).toContain("\nreached\n");
});
