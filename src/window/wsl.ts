import { execFile } from "node:child_process";
import { dirname } from "node:path";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import which from "which";
import { findAppBrowser, WINDOWS_ROOTS } from "./browsers.ts";

const ANSWER_TIMEOUT_MS = 10_000;
const USUAL_CMD = "C:\\Windows\\System32\\cmd.exe";

async function translate(to: "-u" | "-w", path: string, env: NodeJS.ProcessEnv): Promise<string> {
  const { stdout } = await promisify(execFile)("wslpath", [to, path], { env, timeout: ANSWER_TIMEOUT_MS });
  return stdout.replace(/\n$/, "");
}

/** The address under which Windows reaches a file of this Linux. */
export async function windowsUrl(path: string, env: NodeJS.ProcessEnv): Promise<string> {
  return pathToFileURL(await translate("-w", path, env), { windows: true }).href;
}

/** By name in capitals, since Windows ignores the case. */
async function readWindowsVariables(env: NodeJS.ProcessEnv): Promise<Map<string, string>> {
  const cmd = which.sync("cmd.exe", { nothrow: true, path: env.PATH }) ?? (await translate("-u", USUAL_CMD, env));
  // With /u it answers in UTF-16, and not in a code page that may lack the letters of the person's name.
  const options = { env, cwd: dirname(cmd), encoding: "utf16le", timeout: ANSWER_TIMEOUT_MS } as const;
  const { stdout } = await promisify(execFile)(cmd, ["/d", "/u", "/c", "set"], options);
  const pairs = [...stdout.matchAll(/^([^=\r\n]+)=(.*)$/gm)];
  return new Map(pairs.map(([, name = "", value = ""]) => [name.toUpperCase(), value]));
}

export interface WindowsBrowser {
  program: string;
  /** The person's folder for programs' data, as each side names it. */
  localData: { linux: string; windows: string };
}

/** Undefined also where WSL is set not to run Windows programs. */
export async function findWindowsBrowser(env: NodeJS.ProcessEnv): Promise<WindowsBrowser | undefined> {
  const variables = await readWindowsVariables(env).catch(() => undefined);
  const roots: NodeJS.ProcessEnv = {};
  for (const name of WINDOWS_ROOTS) {
    const folder = variables?.get(name.toUpperCase());
    if (folder) roots[name] = await translate("-u", folder, env).catch(() => undefined);
  }
  const [linux, windows] = [roots.LOCALAPPDATA, variables?.get("LOCALAPPDATA")];
  const program = findAppBrowser(roots, "win32");
  return program && linux && windows ? { program, localData: { linux, windows } } : undefined;
}
