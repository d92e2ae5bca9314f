import { existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { basename, join } from "node:path";
import { attempt } from "../common/problem.ts";

/** A snap cannot use a hidden folder of the home, a Flatpak hardly any of it, and each has a /tmp of its own. */
export interface Confinement {
  kind: "snap" | "Flatpak";
  /** The folder that is the program's own, and has the same path inside and out. The agent's sandbox hides it. */
  folder: string;
}

const MAX_SCRIPT_BYTES = 16 * 1024;
/** Ubuntu's `chromium-browser` and `firefox` are scripts that end in this. */
const RUNS_SNAP = /^\s*exec\s+(?<launcher>\S*\/snap\/bin\/(?<name>[\w-]+))/m;
/** As in the launchers that Flatpak exports. */
const RUNS_FLATPAK = /^\s*(?:exec\s+)?\S*flatpak\s+run\s+(?:-\S+\s+)*['"]?(\w[\w.-]+)/m;

function readScript(program: string): string {
  return attempt(() => statSync(program).size <= MAX_SCRIPT_BYTES && readFileSync(program, "utf8")) || "";
}

/** Ubuntu's script stays when its snap is removed, and is installed also where snaps cannot be. */
export function runsMissingSnap(program: string): boolean {
  const launcher = RUNS_SNAP.exec(readScript(program))?.groups?.launcher;
  return launcher?.startsWith("/") === true && !existsSync(launcher);
}

export function confinementOf(program: string): Confinement | undefined {
  const script = readScript(program);
  // Every launcher in /snap/bin is a link to the one program `snap`, which goes by the link's name.
  const isSnapLink = attempt(() => basename(realpathSync(program))) === "snap";
  const snap = isSnapLink ? basename(program).split(".")[0] : RUNS_SNAP.exec(script)?.groups?.name;
  if (snap) return { kind: "snap", folder: join(homedir(), "snap", snap, "common") };
  const flatpak = RUNS_FLATPAK.exec(script)?.[1];
  return flatpak ? { kind: "Flatpak", folder: join(homedir(), ".var/app", flatpak, "data") } : undefined;
}
