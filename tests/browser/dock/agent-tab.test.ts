import { expect, test } from "vitest";
import { openTandem, textOf } from "../../support/browser.ts";
import { latch, run, say } from "../../support/models/server.ts";

test("the tab shows who has the shell", async () => {
  const { page, model, agentTab, pane, startShell, ask, enter } = await openTandem();
  await startShell();
  await textOf(agentTab).toMatch(/^Agent idle /);
  await page.keyboard.type("head -n 1");
  await textOf(agentTab).toMatch(/^Agent you typing /);
  await page.keyboard.press("Enter");
  await textOf(agentTab).toMatch(/^Agent you running head -n 1 /);
  await enter("x");
  await textOf(agentTab).toMatch(/^Agent idle /);
  model.play(run("read answer"), say("Thanks."));
  await ask("go");
  await textOf(agentTab).toMatch(/^Agent agent running read answer /);
  await pane.click();
  await enter("y");
  await textOf(agentTab).toMatch(/^Agent idle /);
});

test.each([
  ["Enter", /^status: finished/, "$ echo mine\nmine\n$ echo agent\nagent\n$"],
  ["Control+u", /^status: finished/, "$ echo agent\nagent\n$"],
  [undefined, /^status: busy[\s\S]*may retry/, "$ echo mine"],
])("a half-typed line turns the tab amber, until %s or two seconds", async (key, result, expectedScreen) => {
  const { page, model, agentTab, pane, transcript, screen, startShell, ask } = await openTandem();
  await startShell();
  await page.keyboard.type("echo mine");
  const turnsAmber = page.waitForFunction(() => {
    const tab = document.querySelector("[role=tab]") as HTMLElement;
    return tab.textContent?.includes("waiting") && `${tab.textContent} ${getComputedStyle(tab).backgroundColor}`;
  });
  const { open, opened } = latch();
  model.play({ ...say(opened), ...run("echo agent") }, say("Over."));
  await ask("go");
  await pane.click();
  open();
  expect(await (await turnsAmber).jsonValue()).toMatch(/Agent waiting for you echo agent.* rgb\(253, 243, 221\)$/);
  if (key) await page.keyboard.press(key);
  await textOf(transcript).toMatch(/Over\.$/);
  expect(model.lastResult()).toMatch(result);
  await expect.poll(screen).toBe(expectedScreen);
  await textOf(agentTab).not.toMatch(/waiting/);
});

test.each(["Ctrl+C in the terminal", "the Stop button"])(
  "%s gives the agent the output so far and 130",
  async (way) => {
    const { page, model, pane, button, transcript, screen, startShell, ask } = await openTandem();
    await startShell();
    model.play(run("sh -c 'echo so far; exec sleep 600'"), say("Interrupted."));
    await ask("go");
    await expect.poll(screen).toMatch(/\nso far$/);
    if (way.includes("Stop")) {
      await button("Stop").click();
      await textOf(transcript).toMatch(/Stopped\./);
      await button("Continue").click();
    } else {
      await pane.click();
      await page.keyboard.press("Control+c");
    }
    await textOf(transcript).toMatch(/exit 130.*Interrupted\.$/);
    expect(model.lastResult()).toMatch(/exit_code: 130[\s\S]*so far/);
  },
);

test.each(["bash", "zsh"])(
  "in %s, bars mark the agent's commands alone, through a resize, a reload and scrolling",
  async (shell) => {
    const settings = { codeExecution: { approvalMode: "auto-all", shell } };
    const { page, model, pane, transcript, screen, barredRows, startShell, ask, enter } = await openTandem({
      settings,
    });
    await startShell();
    await enter("printf 'p%.0s' {1..150}; echo");
    model.play(run("printf 'a%.0s' {1..150}; echo"), run("echo second"), say("Over."));
    await ask("go");
    await textOf(transcript).toMatch(/Over\.$/);
    await pane.click();
    await enter("echo mine");
    await expect.poll(screen).toMatch(/\nmine\n\$$/);

    const expectBars = (rows: number) =>
      expect
        .poll(async () => {
          const barred = await barredRows();
          return [barred.length, barred.join("")];
        })
        .toEqual([rows, `$ printf 'a%.0s' {1..150}; echo${"a".repeat(150)}$ echo secondsecond`]);
    await expectBars(5);
    await page.setViewportSize({ width: 700, height: 800 });
    await expectBars(6);
    await page.reload();
    await expectBars(6);
    await page.setViewportSize({ width: 1700, height: 800 });
    await expectBars(4);

    await pane.click();
    await enter("seq 12");
    await expect.poll(screen).toMatch(/\n12\n\$$/);
    await expect.poll(barredRows).toEqual([]);
    await page.keyboard.press("Shift+PageUp");
    await expectBars(4);

    await enter("printf '\\ec'; seq 9");
    await expect.poll(screen).toMatch(/^1\n[\s\S]*\n9\n\$$/);
    await expect.poll(barredRows).toEqual([]);
  },
);

test('"Show in terminal" goes to the latest run, then to its own, or says why it cannot', async () => {
  const settings = { codeExecution: { approvalMode: "auto-all" }, terminal: { scrollbackLines: 200 } };
  const { model, button, dock, transcript, screen, ask, enter } = await openTandem({ settings });
  const counter = "echo run $((++N))";
  model.play(run(counter), run("seq 40"), run(counter), run("seq 50"), say("Over."));
  await ask("go");
  await textOf(transcript).toMatch(/Over\.$/);
  expect(await dock.isVisible()).toBe(false);
  const show = button("Show in terminal");

  await show.nth(1).click();
  await expect.poll(screen).toMatch(/^\$ seq 40\n1\n/);
  await show.first().click();
  await expect.poll(screen).toMatch(/^\$ echo run.*\nrun 2\n/);
  await button("Go to this run").click();
  await expect.poll(screen).toMatch(/^\$ echo run.*\nrun 1\n/);

  await enter("seq 500");
  await expect.poll(screen).toMatch(/\n500\n\$$/);
  await show.nth(1).click();
  await textOf(transcript).toMatch(/has left the terminal's scrollback/);

  await enter("exit");
  await button("Start shell").click();
  await expect.poll(screen).toMatch(/new shell ──\n\$$/);
  await show.last().click();
  await textOf(transcript).toMatch(/shell has restarted/);
});
