import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { chooseBrowser } from "../window/browser-choice.ts";
import { type Desktop, hasDisplay } from "../window/desktop.ts";
import { type CheckDeps, type Finding, fault, note, ok } from "./finding.ts";

const VERSION_TIMEOUT_MS = 15_000;

async function checkBrowser({ paths, signal }: CheckDeps, desktop: Desktop): Promise<Finding> {
  const browser = await chooseBrowser(paths.browserProfile, desktop);
  if (browser.shows === "tab") {
    return note(
      "There is no Chromium-family browser, so Tandem opens in a tab of your default browser.",
      "For a window of its own, install Chrome, Chromium, Edge or Brave.",
    );
  }
  const { program, profile } = browser;
  const place = profile.folder === paths.browserProfile ? "" : ` Its profile is in ${profile.folder}.`;
  // A Windows browser answers --version by opening a window.
  if (program.endsWith(".exe")) return ok(`The window is ${program}.${place}`);
  return promisify(execFile)(program, ["--version"], { timeout: VERSION_TIMEOUT_MS, signal }).then(
    ({ stdout }) => ok(`The window is ${program} (${stdout.trim()}).${place}`),
    (error: { stderr?: string; message: string }) =>
      fault(
        `${program} does not run: ${(error.stderr?.trim() || error.message).split("\n")[0]}`,
        'Install that browser again, or open the link from "tandem --no-open" in another.',
      ),
  );
}

export async function checkWindow(deps: CheckDeps): Promise<Finding[]> {
  const desktop = { platform: process.platform, env: deps.env };
  const display = hasDisplay(desktop)
    ? []
    : [note("There is no display, so Tandem prints a link.", "Open it in a browser; from elsewhere, through ssh -L.")];
  return [...display, await checkBrowser(deps, desktop)];
}
