import { once } from "node:events";
import { rmSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { resolveFolder } from "./chat/folder-choice.ts";
import { attempt } from "./common/problem.ts";
import type { Host } from "./host.ts";
import { APP_WINDOW_QUERY } from "./protocol/frames.ts";
import { claimOrHandOver } from "./running-app.ts";
import type { AppPages } from "./server/app-pages.ts";
import { Listener } from "./server/listener.ts";
import type { InstanceLock } from "./store/instance.ts";
import type { Paths } from "./store/paths.ts";
import { makeRunFolder } from "./store/paths.ts";
import { AppWindow, type Shown } from "./window/app-window.ts";
import { type Desktop, hasDisplay } from "./window/desktop.ts";

export interface AppOptions {
  folder: string | undefined;
  open: boolean;
  port: number;
  /** By default, this machine. */
  desktop?: Desktop;
}

/** How long a window may take to show before the link is printed as well. */
const WINDOW_TIMEOUT_MS = 15_000;
const LOOK_MS = 100;
const BROWSER_FAILED = "The browser could not open the window.";

/** Resolves when the last app window has been closed, or its browser has ended. */
async function awaitClosing(window: AppWindow, pages: AppPages): Promise<void> {
  if (pages.state === "unopened") await once(pages, "change");
  const hasBrowserEnded = await window.followBrowser();
  while (pages.state !== "closed") {
    if (pages.state === "open") await once(pages, "change");
    else if (await hasBrowserEnded()) return;
    else await sleep(LOOK_MS);
  }
}

/** Tells the person how Tandem is shown, and prints a link if no window comes of it. */
function announce(window: AppWindow, shown: Shown | undefined, desktop: Desktop, host: Host, listener: Listener): void {
  let hasOffered = false;
  const offerLink = (why: string): void => {
    if (hasOffered || host.server.hasHadWindow) return;
    hasOffered = true;
    console.error(`${why} Open this link in a browser; it works once. Ctrl+C quits.`);
    console.log(listener.newLink());
  };
  if (!hasDisplay(desktop)) return offerLink("There is no display for a window.");
  if (!shown || window.hasFailed) return offerLink(BROWSER_FAILED);
  window.on("failed", () => offerLink(BROWSER_FAILED));
  setTimeout(offerLink, WINDOW_TIMEOUT_MS, "No window has appeared.");
  console.error(
    shown === "tab" ? "Tandem is open in your browser. Ctrl+C quits." : "Tandem is running. Closing its window quits.",
  );
}

async function loadArgumentsOf(): Promise<(pid: number) => string[] | undefined> {
  const { describeProcess } = await import("./terminal/terminal.ts");
  return (pid) => describeProcess(pid)?.argv;
}

async function serve(paths: Paths, options: AppOptions, lock: InstanceLock, quit: Promise<unknown>): Promise<void> {
  const { desktop = process } = options;
  const listener = await Listener.open(options.port);
  const runFolder = makeRunFolder(paths.run);
  const window = new AppWindow({
    desktop,
    profile: paths.browserProfile,
    privateFolder: runFolder,
    newLink: (shown) => listener.newLink(shown === "app" ? APP_WINDOW_QUERY : ""),
    loadArgumentsOf,
  });
  let host: Host | undefined;
  try {
    // The browser starts while the host loads.
    const opening = options.open ? window.open() : undefined;
    const { startHost } = await import("./host.ts");
    const openWindow = async (): Promise<boolean> => (await window.open()) !== undefined;
    host = await startHost({ paths, listener, runFolder, folder: options.folder, openWindow });
    const { controlSecret, agentSecret } = listener.credentials;
    lock.publish({ port: listener.port, controlSecret, agentSecret });
    const shown = await opening;
    if (options.open) announce(window, shown, desktop, host, listener);
    else console.log(listener.newLink());
    await Promise.race(shown ? [quit, awaitClosing(window, host.server.appPages)] : [quit]);
  } finally {
    listener.close();
    await Promise.all([window.close(), host?.close()]);
    // Windows refuses while a program still has a file open. The next start removes what is left.
    attempt(() => rmSync(runFolder, { recursive: true, force: true, maxRetries: 3 }));
  }
}

/** Runs the app until its window closes or `quit` resolves. If it is already running, that one takes over. */
export async function runApp(paths: Paths, options: AppOptions, quit: Promise<unknown>): Promise<void> {
  // npm runs a script in the package's folder, not where the person is.
  const here = (process.env.npm_lifecycle_event === "start" && process.env.INIT_CWD) || process.cwd();
  const folder = options.folder === undefined ? undefined : resolveFolder(here, options.folder);
  const lock = await claimOrHandOver(paths, folder, options.open);
  if (!lock) return;
  try {
    await serve(paths, { ...options, folder }, lock, quit);
  } finally {
    lock.release();
  }
}
