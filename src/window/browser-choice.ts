import { createHash } from "node:crypto";
import { join, win32 } from "node:path";
import { pathToFileURL } from "node:url";
import { findAppBrowser, findDefaultBrowser } from "./browsers.ts";
import { confinementOf } from "./confinement.ts";
import { type Desktop, hasOwnDisplay, isInsideWindows } from "./desktop.ts";
import type { Profile } from "./profile.ts";
import { findWindowsBrowser, windowsUrl } from "./wsl.ts";

interface Reach {
  /** Where to put a page for the browser, if it cannot read Tandem's own folder. */
  pagesFolder?: string;
  /** What to give the browser for it to open that page. */
  addressOf(page: string): string | Promise<string>;
}

export interface AppBrowser extends Reach {
  shows: "app";
  program: string;
  profile: Profile;
  /** Those that depend on where it runs. */
  flags: string[];
}

export interface TabBrowser extends Reach {
  shows: "tab";
  /** Undefined leaves the choice to the system. */
  program?: string;
}

/** Chromium does not start as root otherwise. */
const ROOT_FLAGS = process.getuid?.() === 0 ? ["--no-sandbox", "--test-type"] : [];
/**
 * Chrome's name and Edge's for one thing. The agent's sandbox can read Windows's drives, where a path has many
 * spellings and so cannot be hidden, and an ordinary window would write its token into the profile.
 */
const NOTHING_ON_DISK = ["--incognito", "--inprivate"];

const fileUrl = (page: string): string => pathToFileURL(page).href;

/** Tells apart the folders that several Tandems, each with a home of its own, keep in one browser's. */
function folderName(ownProfile: string, { env }: Desktop): string {
  const hash = createHash("sha256").update(`${env.WSL_DISTRO_NAME ?? ""}:${ownProfile}`);
  return `tandem-${hash.digest("hex").slice(0, 8)}`;
}

function describeOwnBrowser(program: string, ownProfile: string, desktop: Desktop): AppBrowser {
  const confinement = desktop.platform === "linux" ? confinementOf(program) : undefined;
  const outside = confinement && join(confinement.folder, folderName(ownProfile, desktop));
  const folder = outside ? join(outside, "window") : ownProfile;
  const lock = desktop.platform === "win32" ? "file" : confinement?.kind === "Flatpak" ? "link" : "process";
  const flags = [`--user-data-dir=${folder}`, ...ROOT_FLAGS];
  const pagesFolder = outside && join(outside, "links");
  return { shows: "app", program, profile: { folder, lock }, flags, pagesFolder, addressOf: fileUrl };
}

async function chooseWindowsBrowser(ownProfile: string, desktop: Desktop): Promise<AppBrowser | undefined> {
  const found = await findWindowsBrowser(desktop.env);
  if (!found) return undefined;
  const { program, localData } = found;
  // A profile needs locks that the share through which Windows sees Linux does not have.
  const names = ["tandem-wsl", folderName(ownProfile, desktop)];
  return {
    shows: "app",
    program,
    profile: { folder: join(localData.linux, ...names), lock: "file" },
    flags: [`--user-data-dir=${win32.join(localData.windows, ...names)}`, ...NOTHING_ON_DISK],
    addressOf: (page) => windowsUrl(page, desktop.env),
  };
}

async function chooseTabBrowser(ownProfile: string, desktop: Desktop): Promise<TabBrowser> {
  // `open` translates a path for Windows, but not a URL.
  if (isInsideWindows(desktop)) return { shows: "tab", addressOf: (page) => page };
  const program = desktop.platform === "linux" ? await findDefaultBrowser(desktop.env) : undefined;
  const confinement = program && confinementOf(program);
  if (!confinement) return { shows: "tab", addressOf: fileUrl };
  const pagesFolder = join(confinement.folder, folderName(ownProfile, desktop), "links");
  return { shows: "tab", program, pagesFolder, addressOf: fileUrl };
}

/** The browser for Tandem's page. `ownProfile` is the profile's place in Tandem's folder, for one that can use it. */
export async function chooseBrowser(ownProfile: string, desktop: Desktop): Promise<AppBrowser | TabBrowser> {
  const program = findAppBrowser(desktop.env, desktop.platform);
  const prefersWindows = isInsideWindows(desktop) && !(program && hasOwnDisplay(desktop));
  if (program && !prefersWindows) return describeOwnBrowser(program, ownProfile, desktop);
  const ofWindows = prefersWindows ? await chooseWindowsBrowser(ownProfile, desktop) : undefined;
  return ofWindows ?? chooseTabBrowser(ownProfile, desktop);
}
