import { readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { ICON_PNG } from "../../common/own-files.ts";
import { forWindowsPowerShell } from "../../common/windows-powershell.ts";
import { type Launcher, runSystemTool, type Start, writeLauncherFile } from "./launcher.ts";

const SHORTCUT = "Tandem.lnk";
/** Node's console, which closing would end Tandem, starts minimised. */
const SW_SHOWMINNOACTIVE = 7;

/**
 * Fills in an empty shortcut. WScript.Shell, the usual way, garbles letters outside the system's code page.
 * The paths come in variables, and there is no double quote here, so that nothing needs quoting.
 */
const FILL_SHORTCUT = [
  "$ErrorActionPreference = 'Stop'",
  `$link = (New-Object -ComObject Shell.Application).NameSpace($env:LINK_FOLDER).ParseName('${SHORTCUT}').GetLink`,
  "$link.Path = $env:LINK_PROGRAM",
  "$link.Arguments = $env:LINK_ARGUMENTS",
  "$link.WorkingDirectory = $env:LINK_START_IN",
  "$link.Description = 'Share a shell with an AI agent'",
  `$link.ShowCommand = ${SW_SHOWMINNOACTIVE}`,
  "$link.SetIconLocation($env:LINK_ICON, 0)",
  "$link.Save()",
].join("; ");

/** A shortcut cannot set a variable, so it runs this. */
function describeStart({ cli, home }: Start): string {
  const setHome = home ? `process.env.TANDEM_HOME = ${JSON.stringify(home)};\n` : "";
  return `${setHome}await import(${JSON.stringify(pathToFileURL(cli).href)});\n`;
}

/** An icon file with one picture. A width and a height of 0 stand for 256. */
function toIco(png: Buffer): Buffer {
  const [type, pictures, size, palette, planes, bitsPerPixel] = [1, 1, 0, 0, 1, 32];
  const head = Buffer.from(Uint16Array.of(0, type, pictures, size, palette, planes, bitsPerPixel).buffer);
  const place = Buffer.from(Uint32Array.of(png.length, head.length + 2 * Uint32Array.BYTES_PER_ELEMENT).buffer);
  return Buffer.concat([head, place, png]);
}

export function startMenuShortcut(env: NodeJS.ProcessEnv): Launcher {
  const programs = join(env.APPDATA || join(homedir(), "AppData/Roaming"), "Microsoft/Windows/Start Menu/Programs");
  const folder = join(env.LOCALAPPDATA || join(homedir(), "AppData/Local"), "tandem-launcher");
  const [path, draft] = [join(programs, SHORTCUT), join(folder, SHORTCUT)];
  const [script, icon] = [join(folder, "start.mjs"), join(folder, "tandem.ico")];
  // By its whole path, since Windows would look in the current folder first.
  const powerShell = join(env.SystemRoot || "C:/Windows", "System32/WindowsPowerShell/v1.0/powershell.exe");
  const install = (start: Start): void => {
    writeLauncherFile(script, describeStart(start));
    writeLauncherFile(icon, toIco(readFileSync(ICON_PNG)));
    writeLauncherFile(draft, "");
    runSystemTool(powerShell, ["-NoProfile", "-NonInteractive", "-Command", FILL_SHORTCUT], {
      ...forWindowsPowerShell(env),
      LINK_FOLDER: folder,
      LINK_PROGRAM: start.node,
      LINK_ARGUMENTS: `"${script}"`,
      LINK_START_IN: homedir(),
      LINK_ICON: icon,
    });
    writeLauncherFile(path, readFileSync(draft));
  };
  return { path, ownFiles: [folder], proof: script, install };
}
