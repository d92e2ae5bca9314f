import { mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { ICON_PNG } from "../../common/own-files.ts";
import { messageOf, Problem } from "../../common/problem.ts";
import { shellQuoted } from "../../common/text.ts";
import { type Launcher, runSystemTool, type Start, writeLauncherFile } from "./launcher.ts";

const START_SCRIPT = "Contents/Resources/start-tandem";
const APPLE_SCRIPT = `do shell script quoted form of ((POSIX path of (path to me)) & "${START_SCRIPT}")`;
const MOVED = 'Node or Tandem has moved. Run "tandem install-launcher" again.';

/**
 * The applet shows a failing script's message in a dialog. It ends at once and leaves Tandem in a process group of its
 * own, since macOS does not start an application again while it runs.
 */
function describeStart({ node, cli, home }: Start): string {
  return [
    "#!/bin/bash",
    `[ -x ${shellQuoted(node)} ] && [ -f ${shellQuoted(cli)} ] || { echo ${shellQuoted(MOVED)} >&2; exit 1; }`,
    ...(home ? [`export TANDEM_HOME=${shellQuoted(home)}`] : []),
    "cd",
    "set -m",
    `${shellQuoted(node)} ${shellQuoted(cli)} </dev/null >/dev/null 2>&1 &\n`,
  ].join("\n");
}

/** An icon file, and each picture in it, is a name, a length and the contents. "ic08" is a PNG of 256 pixels. */
function toIcns(png: Buffer): Buffer {
  const chunk = (name: string, contents: Buffer): Buffer => {
    const head = Buffer.alloc(8, name);
    head.writeUInt32BE(head.length + contents.length, name.length);
    return Buffer.concat([head, contents]);
  };
  return chunk("icns", chunk("ic08", png));
}

function build(app: string, start: Start, env: NodeJS.ProcessEnv): void {
  runSystemTool("osacompile", ["-o", app, "-e", APPLE_SCRIPT], env);
  writeLauncherFile(join(app, START_SCRIPT), describeStart(start), 0o755);
  writeLauncherFile(join(app, "Contents/Resources/applet.icns"), toIcns(readFileSync(ICON_PNG)));
  // From macOS 26 on, an applet comes with a catalogue whose stock icon would win.
  rmSync(join(app, "Contents/Resources/Assets.car"), { force: true });
  const list = join(app, "Contents/Info.plist");
  writeLauncherFile(
    list,
    readFileSync(list, "utf8").replace(/<key>CFBundleIconName<\/key>\s*<string>\w*<\/string>/, ""),
  );
  // The changes have broken the signature, by which macOS remembers what the person has allowed.
  runSystemTool("codesign", ["--force", "--sign", "-", app], env);
}

/** An AppleScript applet. A bundle whose program is a shell script may not start, and cannot ask for access to Documents. */
export function macApplet(env: NodeJS.ProcessEnv): Launcher {
  const path = join(homedir(), "Applications/Tandem.app");
  const makeWorkFolder = (): string => {
    try {
      mkdirSync(dirname(path), { recursive: true });
      return mkdtempSync(join(dirname(path), ".tandem-"));
    } catch (error) {
      throw new Problem(`${path} cannot be written (${messageOf(error)}).`);
    }
  };
  const install = (start: Start): void => {
    // Built beside its place, so that a failure leaves the earlier launcher whole.
    const work = makeWorkFolder();
    try {
      const app = join(work, "Tandem.app");
      build(app, start, env);
      rmSync(path, { recursive: true, force: true });
      renameSync(app, path);
    } finally {
      rmSync(work, { recursive: true, force: true });
    }
  };
  return { path, ownFiles: [], proof: join(path, START_SCRIPT), install };
}
