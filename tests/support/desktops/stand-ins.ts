// Real Chromium, made to behave as browsers do elsewhere.
import { chmodSync, mkdirSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import which from "which";
import { CHROMIUM, makeDesktop, type TestDesktop } from "../app-window.ts";

const BWRAP = `${which.sync("bwrap")} --dev-bind / /`;
const MAC_CHROME = "Applications/Google Chrome.app/Contents/MacOS/Google Chrome";
/** As on macOS, the process lives on after its last window. */
const KEPT_ALIVE = `${CHROMIUM} --keep-alive-for-test`;

/** Holds the profile as on Windows, through a file that goes with the process. */
const WINDOWS_BROWSER = `
for word; do [[ $word = --user-data-dir=* ]] && profile=\${word#*=}; done
mkdir -p "$profile"; touch "$profile/lockfile"
${CHROMIUM} "$@"
rm "$profile/lockfile"`;

/** Sees of the home, and of /tmp, only what is its own. */
const confined = (folder: string, options: string, program: string) =>
  `mkdir -p ${folder} ~/private-tmp
${BWRAP} ${options} --bind ~/private-tmp /tmp --bind /tmp/.X11-unix /tmp/.X11-unix --tmpfs ~ --bind ${folder} ${folder} ${program} "$@"`;
const snapOf = (program: string) =>
  confined('~/snap/"${0##*/}"/common', "", program).replace(`\n${BWRAP}`, `\nexec ${BWRAP}`);
const flatpakOf = (program: string) =>
  `while [[ $1 != *.*.* ]]; do shift; done; id=$1; shift\n${confined('~/.var/app/"$id"', "--unshare-pid --proc /proc", program)}`;
const flatpakLauncher = (id: string) => ({
  [`.local/share/flatpak/exports/bin/${id}`]: `exec ~/bin/flatpak run --branch=stable --arch=x86_64 ${id} "$@"`,
});

function link(home: TestDesktop, name: string, target: string): void {
  mkdirSync(dirname(join(home.path, name)), { recursive: true });
  symlinkSync(target, join(home.path, name));
}

/** Takes the machine's own browser off the app's PATH. The scripts keep the whole of it. */
function hideInstalledBrowser(home: TestDesktop): TestDesktop {
  for (const name of ["bash", "sh"]) link(home, `bin/${name}`, which.sync(name));
  home.write("whole-path", `export PATH=${home.env.PATH}`);
  home.write("bin/xdg-mime", `#!/bin/bash\nexec ${which.sync("xdg-mime")} "$@"`);
  chmodSync(join(home.path, "bin/xdg-mime"), 0o755);
  Object.assign(home.env, { PATH: join(home.path, "bin"), BASH_ENV: join(home.path, "whole-path") });
  return home;
}

async function windows(launcher: string): Promise<TestDesktop> {
  const installed = {
    "Program Files (x86)/Microsoft/Edge/Application/msedge.exe": launcher,
    "bin/edge": WINDOWS_BROWSER,
  };
  const home = await makeDesktop({ platform: "win32", installed });
  Object.assign(home.env, { "ProgramFiles(x86)": join(home.path, "Program Files (x86)") });
  return home;
}

const WSL_PROGRAMS = {
  "bin/wslpath": `path=$2
if [[ $1 = -w ]]; then echo '\\\\wsl.localhost\\Ubuntu'"\${path//\\//\\\\}"; exit; fi
[[ $path = C:* ]] || exit 1
path=\${path#C:}; echo "$HOME/c\${path//\\\\//}"`,
  "c/Windows/System32/cmd.exe": `[[ $* = '/d /u /c set' ]] || exit 1
printf '%s\\r\\n' 'LOCALAPPDATA=C:\\Users\\Zoë 王\\AppData\\Local' 'PROGRAMFILES=C:\\Program Files' 'ProgramFiles(x86)=C:\\Program Files (x86)' |
  iconv -f utf-8 -t utf-16le`,
  // It knows Windows's paths only, and no signal to the program that WSL starts reaches it.
  "c/Program Files (x86)/Microsoft/Edge/Application/msedge.exe": `words=()
for word; do
  case $word in
    --app=file://wsl.localhost/Ubuntu/*) words+=("--app=file:///\${word#*/Ubuntu/}") ;;
    --user-data-dir=C:*) words+=("--user-data-dir=$(wslpath -u "\${word#*=}")") ;;
    --app=* | --user-data-dir=*) exit 1 ;;
    *) words+=("$word") ;;
  esac
done
DISPLAY=$TEST_DISPLAY setsid --wait --fork edge ${process.getuid?.() === 0 ? "--no-sandbox --test-type" : ""} "\${words[@]}"`,
  "bin/edge": WINDOWS_BROWSER,
};

/** Each with its profile's folder under the home, as a shell pattern. */
export const DESKTOPS = {
  macOS: {
    profile: "app/window",
    make: () => makeDesktop({ platform: "darwin", installed: { [MAC_CHROME]: `exec ${KEPT_ALIVE} "$@"` } }),
  },
  "Windows, where the launcher exits at once": {
    profile: "app/window",
    make: () => windows('setsid --fork edge "$@"'),
  },
  "Windows, where the launcher lingers": {
    profile: "app/window",
    make: () => windows('setsid --fork edge "$@"; exec sleep 600'),
  },
  snap: {
    profile: "snap/chromium/common/tandem-*/window",
    async make() {
      const home = await makeDesktop({ installed: { "usr/bin/snap": snapOf(CHROMIUM) } });
      link(home, "bin/chromium", "../usr/bin/snap");
      return home;
    },
  },
  Flatpak: {
    profile: ".var/app/org.chromium.Chromium/data/tandem-*/window",
    async make() {
      const installed = { "bin/flatpak": flatpakOf(CHROMIUM), ...flatpakLauncher("org.chromium.Chromium") };
      return hideInstalledBrowser(await makeDesktop({ installed }));
    },
  },
  WSL: {
    profile: "c/Users/*/AppData/Local/tandem-wsl/tandem-*",
    make: () => makeDesktop({ installed: WSL_PROGRAMS, env: { WSL_DISTRO_NAME: "Ubuntu", DISPLAY: "" } }),
  },
};

/** A desktop whose only browser is a confined one that has no app mode. Chromium plays it, with a profile in `folder`. */
export async function makeFirefoxDesktop(kind: "snap" | "Flatpak") {
  const folder = kind === "snap" ? "snap/firefox/common" : ".var/app/org.mozilla.firefox";
  const firefox = `${CHROMIUM} --no-sandbox --no-first-run --user-data-dir="$HOME/${folder}/profile"`;
  const entry = kind === "snap" ? "firefox_firefox.desktop" : "org.mozilla.firefox.desktop";
  const installed =
    kind === "snap"
      ? { "usr/bin/snap": snapOf(firefox), "bin/firefox": 'exec ~/system/snap/bin/firefox "$@"' }
      : { "bin/flatpak": flatpakOf(firefox), ...flatpakLauncher("org.mozilla.firefox") };
  const files = {
    ".config/mimeapps.list": `[Default Applications]\nx-scheme-handler/http=${entry}`,
    [`.local/share/applications/${entry}`]: "[Desktop Entry]\nType=Application\nName=Firefox\nExec=false %u",
  };
  const home = hideInstalledBrowser(await makeDesktop({ installed, files }));
  link(home, "system/snap/bin/firefox", join(home.path, "usr/bin/snap"));
  return { home, folder };
}
