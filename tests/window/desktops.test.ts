import { execSync, spawnSync } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { spawnApp, tandem } from "../support/app.ts";
import { attachToWindow, CHROMIUM, makeDesktop, type TestDesktop } from "../support/app-window.ts";
import { drive, openPage } from "../support/browser.ts";
import { DESKTOPS, makeFirefoxDesktop } from "../support/desktops/stand-ins.ts";

const RUNNING = "Tandem is running. Closing its window quits.\n";
/** Longer than the app takes to quit, to show that it does not. */
const STAYS_MS = 2000;

async function open(name: keyof typeof DESKTOPS) {
  const home = await DESKTOPS[name].make();
  const app = spawnApp(home, [home.project]);
  return { ...(await attachToWindow(home, DESKTOPS[name].profile)), home, app };
}

const outcome = (app: { exited: Promise<unknown> }) => Promise.race([app.exited, sleep(STAYS_MS, "running")]);
const redirectPages = (home: TestDesktop) =>
  execSync("find . -name 'open-*.html' -printf '%m\\n'", { cwd: home.path, encoding: "utf8" });
const newLink = async (home: TestDesktop) => (await tandem({ ...home, command: undefined }, "link")).stdout;

describe.each(Object.keys(DESKTOPS) as (keyof typeof DESKTOPS)[])("%s", (name) => {
  test("the window opens with its link kept private, a reload loses nothing, and closing quits", async () => {
    const { app, home, page, message, press, newTab, enter, screen } = await open(name);
    expect(app.output).toEqual({ stdout: "", stderr: RUNNING });
    expect(home.processes().join("\n")).not.toMatch(/127\.0\.0\.1:\d+/);
    expect(redirectPages(home)).toBe("600\n");
    await newTab();
    await enter("echo $((6 * 7))");
    await expect.poll(screen).toMatch(/^42$/m);
    await message.click();
    await Promise.all([page.waitForEvent("load"), press("F5")]);
    await expect.poll(screen).toMatch(/^42$/m);

    await message.click();
    await press("ctrl+shift+w");
    expect(await app.exited).toBe(0);
    await expect.poll(home.processes).toEqual([]);
    expect(redirectPages(home)).toBe("");
  });

  test("quitting takes the window with it", async () => {
    const { app, home } = await open(name);
    expect(await app.stop()).toBe(0);
    await expect.poll(home.processes).toEqual([]);
  });
});

test("WSL: quitting closes the window even while a program runs, at which closing it would ask", async () => {
  const { app, home, page, newTab, enter, tabs } = await open("WSL");
  // With no listener the driver would answer a question itself.
  page.on("dialog", () => {});
  await newTab();
  await enter("sleep 600");
  await expect.poll(() => tabs.last().innerText()).toMatch(/^sleep/);
  expect(await app.stop()).toBe(0);
  await expect.poll(home.processes).toEqual([]);
});

test.each([
  ["snap", /ok +The window is \S+\/chromium \(Chromium .+\)\. Its profile is in \S+\/snap\/chromium\/common\//],
  ["WSL", /ok +The window is .+\/msedge\.exe\. Its profile is in .+\/Zoë 王\/AppData\/Local\/tandem-wsl\//],
] as const)("%s: the doctor names the browser and its profile", async (name, line) => {
  const { stdout } = await tandem(await DESKTOPS[name].make(), "doctor");
  expect(stdout).toMatch(line);
  expect(stdout).not.toMatch(/There is no display/);
});

test("Ubuntu's script for a snap that is not installed is passed over", async () => {
  const home = await makeDesktop({ installed: { "bin/google-chrome": 'exec /absent/snap/bin/chromium "$@"' } });
  expect((await tandem(home, "doctor")).stdout).toMatch(/ok +The window is \/usr\/bin\/chromium /);
});

test("neither a slow reload, nor many in a row, nor going back quits", async () => {
  const { app, page, message, press } = await open("macOS");
  await page.route("**/assets/*.js", (route) => sleep(STAYS_MS).then(() => route.continue()), { times: 1 });
  await page.reload();
  await message.waitFor();
  for (const pause of [0, 20, 50, 100, 150, 200, 300, 400]) await press("F5").then(() => sleep(pause));
  await press("alt+Left");
  expect(await outcome(app)).toBe("running");
  await message.waitFor();
});

test("after reloads that were cut short, closing still quits at once", async () => {
  const { app, page, message, press } = await open("macOS");
  await page.route("**/assets/*.js", (route) => route.abort());
  for (const _ of [1, 2, 3]) await page.reload();
  await page.unrouteAll();
  await page.reload();
  await message.click();
  await press("ctrl+shift+w");
  // A page that has been fetched is given a minute to connect.
  expect(await Promise.race([app.exited, sleep(20_000, "running", { ref: false })])).toBe(0);
});

test("closing a tab does not quit, and an open tab does not keep a closed window's Tandem running", async () => {
  const { app, home, press } = await open("macOS");
  const tabs = [drive(await openPage(await newLink(home))), drive(await openPage(await newLink(home)))];
  for (const { message } of tabs) await message.waitFor();
  await tabs[0].page.close({ runBeforeUnload: true });
  expect(await outcome(app)).toBe("running");
  await press("ctrl+shift+w");
  expect(await app.exited).toBe(0);
});

test("of two app windows, only closing the last quits", async () => {
  const { app, home, page } = await open("macOS");
  const [second] = await Promise.all([page.context().waitForEvent("page"), tandem({ ...home, command: undefined })]);
  await drive(second).message.waitFor();
  await page.close({ runBeforeUnload: true });
  expect(await outcome(app)).toBe("running");
  await second.close({ runBeforeUnload: true });
  expect(await app.exited).toBe(0);
});

test.each(["macOS", "Windows, where the launcher exits at once", "Windows, where the launcher lingers"] as const)(
  "%s: a page that crashes does not quit, and the end of its browser does",
  async (name) => {
    const { app, home, page } = await open(name);
    const kill = (pattern: RegExp) => {
      const pids = new Set(home.processes().flatMap((line) => (pattern.test(line) ? Number.parseInt(line, 10) : [])));
      expect(pids.size).toBeGreaterThan(0);
      for (const pid of pids) process.kill(pid, "SIGKILL");
    };
    await Promise.all([page.waitForEvent("crash"), kill(/--type=renderer/)]);
    expect(await outcome(app)).toBe("running");
    kill(/^\d+ \S+\/chromium (?!.*--type=).*--app=/);
    expect(await app.exited).toBe(0);
  },
);

test.each(["macOS", "snap"] as const)("%s: the browser that a killed Tandem left is replaced", async (name) => {
  const { app, home, page } = await open(name);
  await app.stop("SIGKILL");
  const next = spawnApp(home, []);
  await expect.poll(() => page.isClosed()).toBe(true);
  const { press } = await attachToWindow(home, DESKTOPS[name].profile);
  await expect.poll(() => redirectPages(home)).toBe("600\n");
  await press("ctrl+shift+w");
  expect(await next.exited).toBe(0);
});

test("Flatpak: a new window in the browser that a killed Tandem left still quits", async () => {
  const { app, home, page } = await open("Flatpak");
  await app.stop("SIGKILL");
  const opened = page.context().waitForEvent("page");
  const next = spawnApp(home, []);
  const second = await opened;
  await drive(second).message.waitFor();
  await second.reload();
  await drive(second).message.waitFor();
  await second.close({ runBeforeUnload: true });
  expect(await next.exited).toBe(0);
  await page.close();
});

test.each([
  ["WSL", false],
  ["Windows, where the launcher exits at once", true],
] as const)("%s: whether the window's token is written to the profile is %s", async (name, isWritten) => {
  const { app, home, page } = await open(name);
  const token = await page.evaluate(() => sessionStorage.token);
  // Chromium writes session storage five seconds after a change.
  await sleep(7000);
  const pattern = [...token].join("\\x00?");
  const search = spawnSync("sh", ["-c", `grep -rqaP -e '${pattern}' ${DESKTOPS[name].profile}`], { cwd: home.path });
  expect(search.status).toBe(isWritten ? 0 : 1);
  await app.stop();
});

test.each(["snap", "Flatpak"] as const)("a default browser that is a %s gets a page that it can read", async (kind) => {
  const { home, folder } = await makeFirefoxDesktop(kind);
  const app = spawnApp(home, []);
  const pages = async () => {
    const [port] = home.read(`${folder}/profile/DevToolsActivePort`).split("\n");
    return (await fetch(`http://127.0.0.1:${port}/json/list`)).json();
  };
  // The page takes the code out of its address once it has run.
  const shown = expect.objectContaining({ url: expect.stringMatching(/^http:\/\/127[\d.:]+\/$/) });
  await expect.poll(pages, { timeout: 60_000 }).toContainEqual(shown);
  expect(app.output.stderr).toMatch(/^Tandem is open in your browser/);
  expect(home.processes().join("\n")).not.toMatch(/127\.0\.0\.1:\d+/);
  await home.xdotool("search", "--onlyvisible", "--name", "^Tandem", "windowfocus", "key", "ctrl+shift+w");
  await expect.poll(() => home.processes().join()).not.toMatch(/chromium/);
  expect(await outcome(app)).toBe("running");
  expect(await app.stop()).toBe(0);
  expect(redirectPages(home)).toBe("");
});

test("a browser whose lock cannot be found, behind a launcher that exits, survives a reload and quits on closing", async () => {
  const launcher = `setsid --fork ${CHROMIUM} "$@" --user-data-dir="$HOME/elsewhere"`;
  const home = await makeDesktop({ installed: { "bin/google-chrome": launcher } });
  const app = spawnApp(home, []);
  const { page, message, press } = await attachToWindow(home, "elsewhere");
  await page.reload();
  await message.click();
  expect(await outcome(app)).toBe("running");
  await press("ctrl+shift+w");
  expect(await app.exited).toBe(0);
});

test("a browser that ends with an error before any window is named as the cause, once", async () => {
  const app = spawnApp(await makeDesktop({ installed: { "bin/google-chrome": "exit 21" } }), []);
  await expect.poll(() => app.output.stdout).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/#\S+\n$/);
  expect(app.output.stderr).toMatch(/The browser could not open the window/);
});

test("WSL: with no Windows browser for an app window, the default one is given the page", async () => {
  const installed = { "bin/own-browser": 'cp "$1" ~/opened' };
  const home = await makeDesktop({
    installed,
    env: { WSL_DISTRO_NAME: "Ubuntu", DISPLAY: "", BROWSER: "own-browser" },
  });
  const app = spawnApp(home, []);
  await expect.poll(() => home.read("opened")).toMatch(/url=http:\/\/127\.0\.0\.1:\d+\/#/);
  await expect.poll(() => app.output.stderr).toMatch(/^Tandem is open in your browser/);
});
