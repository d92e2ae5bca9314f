import { chmodSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { startApp, tandem } from "../support/app.ts";
import { openAppWindow } from "../support/app-window.ts";
import { matching } from "../support/dock.ts";
import { makeHome } from "../support/home.ts";
import { connectWindow } from "../support/window-client.ts";

test("with no display, tandem prints the link", async () => {
  const app = await startApp(makeHome(), []);
  expect(app.output.stderr).toMatch(/no display/);
  expect((await connectWindow(app.link)).state.conversations).toHaveLength(1);
});

test("a browser that cannot be started is named as the cause, and tandem prints the link", async () => {
  const home = makeHome({ files: { "bin/google-chrome": "#!/absent/interpreter" }, env: { DISPLAY: "unused" } });
  chmodSync(join(home.path, "bin/google-chrome"), 0o755);
  home.env.PATH = join(home.path, "bin");
  const { output } = await startApp(home, []);
  await expect.poll(() => output.stderr).toMatch(/^The browser could not open the window/);
});

test.each(["SIGINT", "SIGTERM"] as const)("%s ends the shells and their jobs, and leaves no files", async (signal) => {
  const home = makeHome();
  const app = await startApp(home);
  const { calls, state, conversationId, type } = await connectWindow(app.link);
  await calls.openTab({ conversationId });
  await calls.attachView({ viewId: 1, terminalId: state.dock.tabs[0].id, size: { cols: 80, rows: 24 } });
  type(1, "sleep 601 & sleep 602\r");
  await expect.poll(() => home.processes().join()).toMatch(/sleep 601.*sleep 602/);
  expect(await app.stop(signal)).toBe(0);
  await expect.poll(home.processes).toEqual([]);
  expect(readdirSync(join(home.data, "run"))).toEqual(["app.lock"]);
});

test("a second start hands its folder to the running app", async () => {
  const home = makeHome({ files: { "web/.keep": "" } });
  const app = await startApp(home);
  const { state } = await connectWindow(app.link);
  expect(await tandem(home, "--no-open", "web")).toMatchObject({
    code: 0,
    stdout: matching(new RegExp(`^${app.origin}/#`)),
  });
  await expect
    .poll(() => state.conversations.map(({ folder }) => folder))
    .toEqual([join(home.path, "web"), home.project]);
});

test("mistakes on the command line get a clear error", async () => {
  const home = makeHome();
  const failure = (pattern: RegExp) => ({ code: 1, stdout: "", stderr: matching(pattern) });
  expect(await tandem(home, "link")).toEqual(failure(/not running\. Start it/));
  expect(await tandem(home, "--no-open", "absent")).toEqual(failure(/no folder .*absent/));
  expect(await tandem(home, "--port", "http")).toEqual(failure(/number from 0 to 65535/));
  const { port } = new URL((await startApp(makeHome())).origin);
  expect(await tandem(home, "--no-open", "--port", port)).toEqual(failure(/Port \d+ is in use/));
});

test("on a display, an app window opens, takes Ctrl+Shift+`, and quits Tandem when it closes", async () => {
  const { app, home, press } = await openAppWindow();
  await expect.poll(() => app.output.stderr).toMatch(/Closing its window quits/);
  const pressUntilShell = async () => {
    await press("ctrl+shift+grave");
    return home.processes().join("\n");
  };
  await expect.poll(pressUntilShell, { interval: 500, timeout: 40_000 }).toMatch(/bash --rcfile/);
  expect(home.processes().join("\n")).not.toMatch(/127\.0\.0\.1:\d+/);
  expect(app.output.stdout).toBe("");

  await press("ctrl+shift+w");
  expect(await app.exited).toBe(0);
});
