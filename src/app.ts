import { rmSync } from "node:fs";
import { resolveFolder } from "./chat/folder-choice.ts";
import type { Host } from "./host.ts";
import { claimOrHandOver } from "./running-app.ts";
import { Listener } from "./server/listener.ts";
import type { InstanceLock } from "./store/instance.ts";
import type { Paths } from "./store/paths.ts";
import { makeRunFolder } from "./store/paths.ts";
import { AppWindow } from "./window/app-window.ts";
import { hasDisplay } from "./window/browsers.ts";

export interface AppOptions {
  folder: string | undefined;
  open: boolean;
  port: number;
}

/** How long a window may take to show before the link is printed as well. */
const WINDOW_TIMEOUT_MS = 15_000;
const BROWSER_FAILED = "The browser could not open the window.";

/** Resolves when the person closes the window, and never if Tandem is only in a browser tab. */
function followWindow(
  window: AppWindow,
  how: "app" | "tab" | undefined,
  { server }: Host,
  listener: Listener,
): Promise<void> {
  const offerLink = (why: string): void => {
    console.error(`${why} Open this link in a browser; it works once. Ctrl+C quits.`);
    console.log(listener.newLink());
  };
  return new Promise((resolve) => {
    if (!how) return offerLink(hasDisplay(process.env) ? BROWSER_FAILED : "There is no display for a window.");
    const timer = setTimeout(() => server.hasHadWindow || offerLink("No window has appeared."), WINDOW_TIMEOUT_MS);
    const onClosed = (): void => {
      clearTimeout(timer);
      // A browser that ends before its page has connected has failed, and was not closed.
      if (server.hasHadWindow) resolve();
      else offerLink(BROWSER_FAILED);
    };
    window.on("closed", onClosed);
    if (how === "tab") console.error("Tandem is open in your browser. Ctrl+C quits.");
    else if (window.isOpen) console.error("Tandem is running. Closing its window quits.");
    else onClosed();
  });
}

async function serve(paths: Paths, options: AppOptions, lock: InstanceLock, quit: Promise<unknown>): Promise<void> {
  const listener = await Listener.open(options.port);
  const runFolder = makeRunFolder(paths.run);
  const window = new AppWindow(paths.browserProfile, runFolder);
  let host: Host | undefined;
  try {
    // The browser starts while the host loads.
    const opening = options.open ? window.open(listener.newLink()) : undefined;
    const { startHost } = await import("./host.ts");
    const openWindow = async (): Promise<boolean> => (await window.open(listener.newLink())) !== undefined;
    host = await startHost({ paths, listener, runFolder, folder: options.folder, openWindow });
    const { controlSecret, agentSecret } = listener.credentials;
    lock.publish({ port: listener.port, controlSecret, agentSecret });
    if (!options.open) console.log(listener.newLink());
    await Promise.race(opening ? [quit, followWindow(window, await opening, host, listener)] : [quit]);
  } finally {
    listener.close();
    await Promise.all([window.close(), host?.close()]);
    rmSync(runFolder, { recursive: true, force: true });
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
