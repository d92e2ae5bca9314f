import { type ChildProcess, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { EventEmitter, once } from "node:events";
import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { attempt } from "../common/problem.ts";
import { type AppBrowser, chooseBrowser, type TabBrowser } from "./browser-choice.ts";
import { type Desktop, hasDisplay } from "./desktop.ts";
import { allowNotifications, awaitRelease, endHolder, isInUse, type LoadArgumentsOf } from "./profile.ts";

export type Shown = "app" | "tab";

export interface WindowDeps {
  desktop: Desktop;
  /** The browser profile's place in Tandem's own folder. */
  profile: string;
  privateFolder: string;
  newLink(shown: Shown): string;
  loadArgumentsOf: LoadArgumentsOf;
}

interface WindowEvents {
  /** A browser that was started has ended with an error. One that ends without may have been only a launcher. */
  failed: [];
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
];
const FIRST_SIZE = "--window-size=1280,860";
const CLOSE_GRACE_MS = 3000;

/** The only part that knows what the window is: a Chromium-family browser in app mode, else the default browser. */
export class AppWindow extends EventEmitter<WindowEvents> {
  hasFailed = false;
  private browser: AppBrowser | undefined;
  private readonly children = new Set<ChildProcess>();
  private readonly foldersOutside = new Set<string>();
  private opening: Promise<unknown> = Promise.resolve();

  constructor(private readonly deps: WindowDeps) {
    super();
  }

  /** Says how Tandem's page was opened, if at all. */
  open(): Promise<Shown | undefined> {
    const opened = this.opening.then(() => this.openNext()).catch(() => undefined);
    this.opening = opened;
    return opened;
  }

  /** Call while the window shows. Gives a test for its browser's end, by the first sign of it that can be seen now. */
  async followBrowser(): Promise<() => Promise<boolean>> {
    const { browser, children, deps } = this;
    const hasProfile = async (): Promise<boolean> => !!browser && isInUse(browser.profile, deps.loadArgumentsOf);
    if (await hasProfile()) return async () => !(await hasProfile());
    const wasRunning = children.size > 0;
    return async () => wasRunning && children.size === 0;
  }

  async close(): Promise<void> {
    this.removeAllListeners();
    await this.opening;
    const profile = this.browser?.profile;
    // Where no signal reaches the browser, or any would kill it outright, its page closes the window.
    if (profile)
      await (profile.lock === "process" ? endHolder(profile, this.deps.loadArgumentsOf) : awaitRelease(profile));
    await Promise.all([...this.children].map(endChild));
    for (const folder of this.foldersOutside) attempt(() => rmSync(folder, { recursive: true }));
  }

  private async openNext(): Promise<Shown | undefined> {
    const { desktop, profile } = this.deps;
    if (!hasDisplay(desktop)) return undefined;
    const browser = this.browser ?? (await chooseBrowser(profile, desktop));
    const address = await browser.addressOf(this.writeRedirect(browser));
    await (browser.shows === "app" ? this.openApp(browser, address) : this.openTab(browser, address));
    return browser.shows;
  }

  private async openApp(browser: AppBrowser, address: string): Promise<void> {
    const { profile, flags } = browser;
    // The window that a killed Tandem left is of no more use.
    if (!this.browser) await endHolder(profile, this.deps.loadArgumentsOf);
    const size = existsSync(profile.folder) ? [] : [FIRST_SIZE];
    if (!this.browser) allowNotifications(profile);
    const program = resolve(browser.program);
    // Under WSL a Windows program may fail to start in a Linux folder.
    const options = { env: this.deps.desktop.env, cwd: dirname(program), stdio: "ignore" } as const;
    const child = spawn(program, [`--app=${address}`, ...flags, ...size, ...BROWSER_FLAGS], options);
    await once(child, "spawn");
    this.browser = browser;
    this.children.add(child);
    child.on("exit", (code) => {
      this.children.delete(child);
      this.hasFailed = code !== 0;
      if (this.hasFailed) this.emit("failed");
    });
  }

  private async openTab({ program }: TabBrowser, address: string): Promise<void> {
    const { default: open } = await import("open");
    await open(address, program ? { app: { name: program } } : {});
  }

  /** Other users can read a process's arguments, so the link travels in a private file. */
  private writeRedirect({ shows, pagesFolder }: AppBrowser | TabBrowser): string {
    if (pagesFolder && !this.foldersOutside.has(pagesFolder)) {
      // With the pages that a killed Tandem left.
      rmSync(pagesFolder, { recursive: true, force: true });
      mkdirSync(pagesFolder, { recursive: true, mode: 0o700 });
      this.foldersOutside.add(pagesFolder);
    }
    const path = join(pagesFolder ?? this.deps.privateFolder, `open-${randomUUID()}.html`);
    writeFileSync(
      path,
      `<!doctype html><title>Tandem</title><meta name="color-scheme" content="light dark"><meta http-equiv="refresh" content="0;url=${this.deps.newLink(shows)}">`,
      { mode: 0o600 },
    );
    return path;
  }
}

async function endChild(child: ChildProcess): Promise<void> {
  if (!child.kill()) return;
  await once(child, "exit", { signal: AbortSignal.timeout(CLOSE_GRACE_MS) }).catch(() => child.kill("SIGKILL"));
}
