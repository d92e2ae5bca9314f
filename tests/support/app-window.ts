import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { chromium } from "playwright-core";
import { expect, onTestFinished, vi } from "vitest";
import which from "which";
import { spawnApp } from "./app.ts";
import { drive } from "./browser.ts";
import { type HomeOptions, makeHome } from "./home.ts";

/** The product with its own app window, on a display of the test's. `press` goes through the display, as a keyboard does. */
export async function openAppWindow(options: HomeOptions = {}) {
  // It would reset whenever a search ends as its only client, and turn away a browser that connects just then.
  const xvfb = spawn("Xvfb", ["-displayfd", "1", "-nolisten", "tcp", "-noreset"], {
    stdio: ["ignore", "pipe", "ignore"],
  });
  onTestFinished(async () => void (xvfb.kill() && (await once(xvfb, "exit"))));
  const DISPLAY = `:${String(await once(xvfb.stdout, "data")).trim()}`;
  // The real browser, behind a wrapper that lets the test look in and keeps it from looking up any name.
  const flags = "--disable-gpu --remote-debugging-port=0 --host-resolver-rules='MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'";
  const files = { "bin/google-chrome": `#!/bin/sh\nexec ${which.sync("chromium")} ${flags} "$@"`, ...options.files };
  const home = makeHome({ ...options, files, env: { DISPLAY, ...options.env } });
  for (const name of Object.keys(files)) if (name.startsWith("bin/")) chmodSync(join(home.path, name), 0o755);
  home.env.PATH = `${join(home.path, "bin")}:${home.env.PATH}`;
  const xdotool = async (...args: string[]) =>
    (await promisify(execFile)("xdotool", args, { env: home.env, timeout: 60_000 })).stdout.trim();

  const app = spawnApp(home, [home.project]);
  // A search fails if a window goes away under it, as the browser's first ones do.
  const findWindow = () => xdotool("search", "--onlyvisible", "--name", "^Tandem$");
  const [id] = (await vi.waitFor(findWindow, { timeout: 60_000, interval: 100 })).split("\n");
  await xdotool("mousemove", "--window", id, "600", "20", "windowfocus", id);
  const port = () => home.read("app/window/DevToolsActivePort").split("\n")[0];
  await expect.poll(port).toMatch(/^\d+$/);
  // Attaching while the page moves from the redirect file to the app can leave the driver with the old one.
  const pages = async () => (await fetch(`http://127.0.0.1:${port()}/json/list`)).json();
  await expect
    .poll(pages)
    .toContainEqual(expect.objectContaining({ url: expect.stringMatching(/^http:\/\/127[\d.:]+\/$/) }));
  const browser = await chromium.connectOverCDP(`http://127.0.0.1:${port()}`);
  const window = drive(browser.contexts()[0].pages()[0]);
  await window.message.waitFor();
  // Chromium drops the keys that come before a page's first paint.
  await window.page.waitForFunction(() => performance.getEntriesByName("first-contentful-paint").length > 0);
  return { ...window, home, app, press: (keys: string) => xdotool("key", keys) };
}
