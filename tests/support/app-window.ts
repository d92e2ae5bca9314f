import { execFile, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";
import { chromium } from "playwright-core";
import { expect, onTestFinished, vi } from "vitest";
import which from "which";
import { preparePaths } from "../../src/store/paths.ts";
import { spawnApp } from "./app.ts";
import { drive } from "./browser.ts";
import { type HomeOptions, makeHome } from "./home.ts";

const RUN_APP = fileURLToPath(new URL("desktops/run-app.mjs", import.meta.url));
/** The real browser, with flags that let the test look in and keep it from looking up any name. */
export const CHROMIUM = `${which.sync("chromium")} --disable-gpu --remote-debugging-port=0 --host-resolver-rules='MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'`;

interface DesktopOptions extends HomeOptions {
  /** The browsers and such that are installed, as shell scripts by their path under the home folder. */
  installed?: Record<string, string>;
  /** The one that the app is told it runs on. */
  platform?: NodeJS.Platform;
}

/** A home with a display of its own. The scripts find that in TEST_DISPLAY too. */
export async function makeDesktop({
  installed = { "bin/google-chrome": `exec ${CHROMIUM} "$@"` },
  platform,
  ...options
}: DesktopOptions = {}) {
  // It would reset whenever a search ends as its only client, and turn away a browser that connects just then.
  const xvfb = spawn("Xvfb", ["-displayfd", "1", "-nolisten", "tcp", "-noreset"], {
    stdio: ["ignore", "pipe", "ignore"],
  });
  onTestFinished(async () => void (xvfb.kill() && (await once(xvfb, "exit"))));
  const DISPLAY = `:${String(await once(xvfb.stdout, "data")).trim()}`;
  const scripts = Object.entries(installed).map(([name, text]) => [name, `#!/bin/bash\n${text}`]);
  const files = { ...Object.fromEntries(scripts), ...options.files };
  const home = makeHome({ ...options, files, env: { DISPLAY, TEST_DISPLAY: DISPLAY, ...options.env } });
  for (const name of Object.keys(files))
    if (name in installed || name.startsWith("bin/")) chmodSync(join(home.path, name), 0o755);
  home.env.PATH = `${join(home.path, "bin")}:${home.env.PATH}`;
  const command = platform && [process.execPath, RUN_APP, platform, JSON.stringify(preparePaths(home.data))];
  const env = { ...home.env, DISPLAY };
  const xdotool = async (...args: string[]) =>
    (await promisify(execFile)("xdotool", args, { env, timeout: 60_000 })).stdout.trim();
  // Chromium writes its title over its environment, by which a home knows its processes.
  const processes = () => {
    const named = execFileSync("ps", ["-eww", "-o", "pid=,args="], { encoding: "utf8" }).split("\n");
    return [
      ...new Set([...home.processes(), ...named.filter((line) => line.includes(home.path)).map((line) => line.trim())]),
    ];
  };
  return { ...home, processes, command, xdotool };
}

export type TestDesktop = Awaited<ReturnType<typeof makeDesktop>>;

/** Drives the app window, once it shows. `press` goes through the display, as a keyboard does. */
export async function attachToWindow({ xdotool, path }: TestDesktop, profile = "app/window") {
  // A search fails if a window goes away under it, as the browser's first ones do.
  const findWindow = () => xdotool("search", "--onlyvisible", "--name", "^Tandem$");
  const [id] = (await vi.waitFor(findWindow, { timeout: 60_000, interval: 100 })).split("\n");
  await xdotool("mousemove", "--window", id, "600", "20", "windowfocus", id);
  const port = () =>
    execFileSync("sh", ["-c", `head -1 ${profile}/DevToolsActivePort`], {
      cwd: path,
      encoding: "utf8",
      stdio: "pipe",
    }).trim();
  await expect.poll(port).toMatch(/^\d+$/);
  // Attaching while the page moves from the redirect file to the app can leave the driver with the old one.
  const pages = async () => (await fetch(`http://127.0.0.1:${port()}/json/list`)).json();
  const address = /^http:\/\/127[\d.:]+\/\?app$/;
  await expect.poll(pages).toContainEqual(expect.objectContaining({ url: expect.stringMatching(address) }));
  const browser = await chromium.connectOverCDP(`http://127.0.0.1:${port()}`);
  const window = drive(browser.contexts()[0].pages()[0]);
  await window.message.waitFor();
  // Chromium drops the keys that come before a page's first paint.
  await window.page.waitForFunction(() => performance.getEntriesByName("first-contentful-paint").length > 0);
  return { ...window, press: (keys: string) => xdotool("key", keys) };
}

/** The product with its own app window, on a display of the test's. */
export async function openAppWindow(options: HomeOptions = {}) {
  const home = await makeDesktop(options);
  const app = spawnApp(home, [home.project]);
  return { ...(await attachToWindow(home)), home, app };
}
