import { type ChildProcess, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { EventEmitter, once } from "node:events";
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { endStrayBrowser, findAppBrowser, hasDisplay } from "./browsers.ts";

interface WindowEvents {
  /** The app's browser process has ended. */
  closed: [];
}

const BROWSER_FLAGS = [
  "--no-first-run",
  "--no-default-browser-check",
  "--disable-background-networking",
  "--disable-background-mode",
  "--disable-component-update",
  "--disable-sync",
  "--disable-features=Translate",
  "--hide-crash-restore-bubble",
  "--class=Tandem",
  // Chromium does not start as root otherwise.
  ...(process.getuid?.() === 0 ? ["--no-sandbox", "--test-type"] : []),
];
const FIRST_SIZE = "--window-size=1280,860";
const CLOSE_GRACE_MS = 3000;

/** The only part that knows what the window is: a Chromium-family browser in app mode, else the default browser. */
export class AppWindow extends EventEmitter<WindowEvents> {
  private browser: ChildProcess | undefined;

  constructor(
    private readonly profile: string,
    private readonly privateFolder: string,
  ) {
    super();
  }

  get isOpen(): boolean {
    return this.browser !== undefined;
  }

  /** Says how the link was opened, if at all. */
  async open(link: string): Promise<"app" | "tab" | undefined> {
    if (!hasDisplay(process.env)) return undefined;
    const url = this.writeRedirect(link);
    const program = findAppBrowser(process.env);
    if (!program) {
      const { default: open } = await import("open");
      return open(url).then(
        () => "tab",
        () => undefined,
      );
    }
    if (!this.browser) await endStrayBrowser(this.profile);
    const size = existsSync(this.profile) ? [] : [FIRST_SIZE];
    const child = spawn(program, [`--app=${url}`, `--user-data-dir=${this.profile}`, ...size, ...BROWSER_FLAGS], {
      stdio: "ignore",
    });
    try {
      await once(child, "spawn");
    } catch {
      return undefined;
    }
    // A further process hands its window to the first and exits.
    if (this.browser) return "app";
    this.browser = child.on("exit", () => {
      this.browser = undefined;
      this.emit("closed");
    });
    return "app";
  }

  async close(): Promise<void> {
    const { browser } = this;
    this.removeAllListeners();
    if (!browser?.kill()) return;
    await once(browser, "exit", { signal: AbortSignal.timeout(CLOSE_GRACE_MS) }).catch(() => browser.kill("SIGKILL"));
  }

  /** Other users can read a process's arguments, so the link travels in a private file. */
  private writeRedirect(link: string): string {
    const path = join(this.privateFolder, `open-${randomUUID()}.html`);
    writeFileSync(
      path,
      `<!doctype html><title>Tandem</title><meta name="color-scheme" content="light dark"><meta http-equiv="refresh" content="0;url=${link}">`,
      { mode: 0o600 },
    );
    return pathToFileURL(path).href;
  }
}
