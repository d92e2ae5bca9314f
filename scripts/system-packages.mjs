import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { fail, run } from "./steps.mjs";

const IS_DEBIAN = existsSync("/etc/debian_version");

/** Each Debian package that the checks use, with a program or file that shows it is there. */
const PACKAGES = {
  bubblewrap: "bwrap",
  cargo: "/usr/bin/cargo",
  chromium: "chromium",
  "chromium-headless-shell": "chromium-headless-shell",
  curl: "curl",
  dbus: "dbus-daemon",
  "desktop-file-utils": "desktop-file-validate",
  direnv: "direnv",
  file: "file",
  fish: "fish",
  "fonts-noto-cjk": "/usr/share/fonts/opentype/noto/NotoSansCJK-Regular.ttc",
  "fonts-noto-color-emoji": "/usr/share/fonts/truetype/noto/NotoColorEmoji.ttf",
  fzf: "fzf",
  git: "git",
  gnupg: "gpg-agent",
  "gnome-keyring": "gnome-keyring-daemon",
  htop: "htop",
  less: "less",
  "libglib2.0-bin": "gio",
  liquidprompt: "/usr/share/liquidprompt/liquidprompt",
  make: "make",
  maven: "mvn",
  "ncurses-bin": "clear",
  "openssh-client": "ssh-keygen",
  "openssh-server": "/usr/sbin/sshd",
  openssl: "openssl",
  "pinentry-curses": "pinentry-curses",
  procps: "ps",
  python3: "python3",
  "python3-poetry": "/usr/bin/poetry",
  "python3-venv": "/usr/share/python-wheels",
  shellcheck: "shellcheck",
  sudo: "sudo",
  tmux: "tmux",
  vim: "vim",
  "xdg-utils": "xdg-mime",
  xdotool: "xdotool",
  xvfb: "Xvfb",
  zsh: "zsh",
  "zsh-autosuggestions": "/usr/share/zsh-autosuggestions/zsh-autosuggestions.zsh",
  "zsh-syntax-highlighting": "/usr/share/zsh-syntax-highlighting/zsh-syntax-highlighting.zsh",
  "zsh-theme-powerlevel9k": "/usr/share/powerlevel9k/powerlevel9k.zsh-theme",
};

export function isPresent(sign) {
  return sign.startsWith("/")
    ? existsSync(sign)
    : process.env.PATH.split(delimiter).some((folder) => existsSync(join(folder, sign)));
}

/** Only root has this script install anything: it never asks for a password, or uses a sudo that needs none. */
function advice(missing) {
  const steps = ["apt-get update", `apt-get install ${missing.join(" ")}`];
  const line = isPresent("sudo") ? steps.map((step) => `sudo ${step}`).join(" && ") : `su - -c '${steps.join(" && ")}'`;
  const where = IS_DEBIAN ? "Run this, or have an administrator run it" : "Install them. On Debian that would be";
  return `The tests need programs that are missing. ${where}:\n\n  ${line}\n`;
}

export function installSystemPackages() {
  const missing = Object.keys(PACKAGES).filter((name) => !isPresent(PACKAGES[name]));
  if (missing.length === 0) return;
  if (process.getuid?.() !== 0 || !IS_DEBIAN) fail(advice(missing));
  const env = { ...process.env, DEBIAN_FRONTEND: "noninteractive" };
  run("Updating the package lists", "apt-get", ["update", "-qq"], { env });
  run(`Installing ${missing.join(", ")}`, "apt-get", ["install", "-y", "-qq", "--no-install-recommends", ...missing], {
    env,
  });
}
