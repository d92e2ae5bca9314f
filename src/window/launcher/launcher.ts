import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { messageOf, Problem } from "../../common/problem.ts";

const TOOL_TIMEOUT_MS = 60_000;

/** What a launcher starts. The paths are whole, since a desktop's PATH often lacks the Node that nvm and the like set up. */
export interface Start {
  node: string;
  cli: string;
  /** TANDEM_HOME, if it is set. */
  home: string | undefined;
}

/** One platform's entry in its list of applications. */
export interface Launcher {
  /** The entry that the person sees. */
  path: string;
  /** What else belongs to it. */
  ownFiles: string[];
  /** A file that only this Tandem's launcher has, where another program may have the same name. */
  proof?: string;
  install(start: Start): void;
}

export function writeLauncherFile(path: string, contents: string | Buffer, mode?: number): void {
  try {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, contents, { mode });
  } catch (error) {
    throw new Problem(`${path} cannot be written (${messageOf(error)}).`);
  }
}

export function runSystemTool(program: string, args: string[], env: NodeJS.ProcessEnv): void {
  try {
    execFileSync(program, args, { env, stdio: ["ignore", "ignore", "pipe"], timeout: TOOL_TIMEOUT_MS });
  } catch (error) {
    const said = String((error as { stderr?: Buffer }).stderr ?? "").trim();
    throw new Problem(`${program} could not make the launcher (${said || messageOf(error)}).`);
  }
}
