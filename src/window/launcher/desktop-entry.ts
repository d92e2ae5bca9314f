import { readFileSync } from "node:fs";
import { homedir } from "node:os";
import { isAbsolute, join } from "node:path";
import { ICON_SVG } from "../../common/own-files.ts";
import { type Launcher, type Start, writeLauncherFile } from "./launcher.ts";

const ESCAPES: Record<string, string> = { "\\": "\\\\", "\n": "\\n", "\r": "\\r", "\t": "\\t" };

/** The Desktop Entry Specification's quoting for `Exec`, which comes before the escaping of every value. */
function quoteArgument(argument: string): string {
  return `"${argument.replace(/["`$\\]/g, "\\$&").replaceAll("%", "%%")}"`;
}

function describeEntry(icon: string, { node, cli, home }: Start): string {
  const command = [...(home ? ["env", `TANDEM_HOME=${home}`] : []), node, cli];
  const fields = {
    Type: "Application",
    Name: "Tandem",
    Comment: "Share a shell with an AI agent",
    Exec: `${command.map(quoteArgument).join(" ")} %f`,
    // A path works at once. A name would wait for the icon cache.
    Icon: icon,
    Terminal: "false",
    Categories: "Development;",
    Keywords: "terminal;shell;agent;chat;",
    StartupWMClass: "Tandem",
  };
  const lines = Object.entries(fields).map(
    ([key, value]) => `${key}=${value.replace(/[\\\n\r\t]/g, (character) => ESCAPES[character] ?? character)}\n`,
  );
  return `[Desktop Entry]\n${lines.join("")}`;
}

export function desktopEntry({ XDG_DATA_HOME: chosen }: NodeJS.ProcessEnv): Launcher {
  const data = chosen && isAbsolute(chosen) ? chosen : join(homedir(), ".local/share");
  const path = join(data, "applications/tandem.desktop");
  const icon = join(data, "icons/hicolor/scalable/apps/tandem.svg");
  const install = (start: Start): void => {
    writeLauncherFile(icon, readFileSync(ICON_SVG));
    writeLauncherFile(path, describeEntry(icon, start));
  };
  return { path, ownFiles: [icon], install };
}
