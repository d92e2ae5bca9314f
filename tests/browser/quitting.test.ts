import { expect, test } from "vitest";
import { spawnApp, startApp } from "../support/app.ts";
import { openAppWindow } from "../support/app-window.ts";
import { drive, openPage, openTandem, textOf } from "../support/browser.ts";
import { say, startModelServer } from "../support/models/server.ts";
import { followLink } from "../support/terminal-page.ts";

const UNSANDBOXED = { codeExecution: { sandbox: false } };
const DETACHED = ["sleep 701", "sleep 702", "sleep 703"];

/** Jobs of each kind: in the agent's shell, in bash, and in dash, which passes no hang-up on. */
async function startJobs({ home, startShell, newTab, enter, screen }) {
  const sleepers = () =>
    home
      .processes()
      .map((line: string) => line.replace(/^\d+ /, ""))
      .filter((line: string) => line.startsWith("sleep"))
      .sort();
  await startShell();
  await enter("nohup sleep 601 & sleep 602");
  await newTab();
  await enter(
    "nohup sleep 701 & setsid sleep 702; sleep 703 & disown; sleep 603 & sh -c 'trap \"\" HUP; exec sleep 604'",
  );
  await newTab();
  await enter("clear; PS1='dash> ' exec dash");
  await expect.poll(screen).toBe("dash>");
  await enter("sleep 605 & sleep 606");
  await expect.poll(sleepers).toHaveLength(9);
}

async function expectOnlyDetached(home) {
  await expect
    .poll(() =>
      home
        .processes()
        .map((line: string) => line.replace(/^\d+ /, ""))
        .sort(),
    )
    .toEqual(DETACHED);
  for (const line of home.processes()) process.kill(Number.parseInt(line, 10));
}

test.each(["SIGTERM", "SIGKILL"] as const)(
  "%s ends every shell and job but the detached, and nothing is restored",
  async (signal) => {
    const tandem = await openTandem({ settings: UNSANDBOXED });
    await startJobs(tandem);
    await tandem.app.stop(signal);
    await expectOnlyDetached(tandem.home);

    const { page, message, tabs } = drive(await openPage((await startApp(tandem.home)).link));
    await message.press("Control+j");
    await page.getByText("no shell yet").waitFor();
    expect(await tabs.count()).toBe(1);
  },
);

test("closing the window asks while a program runs, a reload does not, and quitting ends all but the detached", async () => {
  const tandem = await openAppWindow({ settings: UNSANDBOXED });
  const { page, message, tabs, screen, press, app, home } = tandem;
  await startJobs(tandem);
  const questions = [];
  page.on("dialog", (dialog) => questions.push(dialog));

  await message.click();
  await Promise.all([page.waitForEvent("load"), press("F5")]);
  await expect.poll(screen).toBe("dash> sleep 605 & sleep 606");
  expect(questions).toEqual([]);

  await message.click();
  await press("ctrl+shift+w");
  await expect.poll(() => questions.map((dialog) => dialog.type())).toEqual(["beforeunload"]);
  await questions[0].dismiss();
  await textOf(page.getByRole("alert")).toMatch(/Quitting ends what is still running: sleep — api/);
  expect(await tabs.count()).toBe(3);

  await Promise.all([page.close({ runBeforeUnload: true }), expect.poll(() => questions).toHaveLength(2)]);
  await questions[1].accept();
  expect(await app.exited).toBe(0);
  await expectOnlyDetached(home);
});

test("in the app window a link goes to the person's own browser, and closing at a prompt asks nothing", async () => {
  const model = await startModelServer();
  const { page, press, app, home, ask, newTab, enter } = await openAppWindow({
    files: {
      "bin/own-browser": '#!/bin/sh\necho "$1" >>~/opened',
      ".local/share/applications/own.desktop": "[Desktop Entry]\nType=Application\nName=Own\nExec=own-browser %u",
      ".config/mimeapps.list": "[Default Applications]\nx-scheme-handler/http=own.desktop",
    },
    env: { ...model.env.openai, BROWSER: "own-browser" },
  });
  const expectOpened = (...paths: string[]) =>
    expect.poll(() => home.read("opened")).toBe(paths.map((path) => `http://127.0.0.1:1/${path}\n`).join(""));
  model.play(
    say("[left](HTTP://127.0.0.1:1/left), [middle](http://127.0.0.1:1/middle), [right](http://127.0.0.1:1/right)"),
  );
  await ask("Give me links");
  const link = (name: string) => page.getByRole("link", { name });
  await link("left").click();
  await expectOpened("left");
  await link("middle").click({ button: "middle" });
  await expectOpened("left", "middle");
  await link("right").click({ button: "right" });
  await page.getByRole("menuitem", { name: "Open in browser" }).click();
  await expectOpened("left", "middle", "right");
  await newTab();
  await enter("echo http://127.0.0.1:1/$((6*7))");
  await followLink(page, ":1/42");
  await expectOpened("left", "middle", "right", "42");
  page.on("dialog", () => expect.unreachable("a question"));
  await press("ctrl+shift+w");
  expect(await app.exited).toBe(0);
});

test("a start after a crash replaces the window that was left, so that closing it still quits", async () => {
  const { page, app, home } = await openAppWindow();
  await app.stop("SIGKILL");
  const next = spawnApp(home, []);
  await expect.poll(() => page.isClosed()).toBe(true);
  await expect.poll(() => next.output.stderr).toBe("Tandem is running. Closing its window quits.\n");
  expect(await next.stop()).toBe(0);
  expect(next.output.stdout).toBe("");
});

test("a start while the last one is still quitting takes over", async () => {
  const { app, home, tabs, newTab, enter } = await openTandem();
  await newTab();
  await enter(`sh -c 'trap "" HUP; exec sleep 600'`);
  await textOf(tabs.last()).toBe("sleep — api");
  const stopped = app.stop();
  await expect.poll(() => fetch(app.origin).catch(() => "closed")).toBe("closed");
  expect((await startApp(home)).link).not.toBe(app.link);
  expect(await stopped).toBe(0);
});

test("the app window may notify without asking, whatever its port", async () => {
  const { page } = await openAppWindow();
  expect(await page.evaluate(() => Notification.permission)).toBe("granted");
});
