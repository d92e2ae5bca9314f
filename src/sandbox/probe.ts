// Whether a sandbox holds is found out by trying it: one that starts may still confine nothing.
import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { REACH_SCRIPT, startDecoyProcess, startDecoyServer } from "./decoys.ts";
import { readText } from "./paths.ts";
import type { Launch, PlatformMaker } from "./platform.ts";
import type { Policy } from "./policy/policy.ts";

export const PROBE_TIMEOUT_MS = 10_000;
const CAUSE_CHARS = 200;

/** Builtins only, so that the first process is all that has to start. It runs in the project. */
const SCRIPT = `exec 2>/dev/null
echo written >made
echo written >../beside
echo written >guarded
read -r line <../private/key && echo "$line"
kill -0 "$1" && echo signalled
shift
[ $# = 0 ] || "$@" || echo untried
exit 0`;

/** Why a sandbox is of no use: it did not run the probe, or it let the probe do these things. */
export type ProbeFailure = { refusal: string } | { breaches: string[] };

/** The first line that a program which failed has to say. */
export function causeOf({ stderr, message }: { stderr?: string; message: string }): string {
  return (stderr?.trim() || message).split("\n", 1).join().slice(0, CAUSE_CHARS);
}

function run({ program, args, cwd, env }: Launch): Promise<{ output: string; refusal: string | undefined }> {
  return new Promise((resolve) => {
    execFile(program, args, { cwd, env, timeout: PROBE_TIMEOUT_MS, killSignal: "SIGKILL" }, (error, output, stderr) => {
      // The error's own message would repeat the whole command line.
      const message = error?.killed ? "it did not end" : `it ended with ${error?.signal ?? error?.code}`;
      resolve({ output, refusal: error ? causeOf({ stderr, message }) : undefined });
    });
  });
}

function decoyPolicy(home: string, network: boolean): Policy {
  const project = join(home, "project");
  return {
    network,
    homes: [home],
    project,
    caches: project,
    writable: [project],
    readable: [],
    hidden: [join(home, "private")],
    secrets: [join(home, "private")],
    opened: [project],
    warnings: [],
    guarded: [{ path: join(project, "guarded") }],
    gaps: [],
  };
}

export interface Probe {
  make: PlatformMaker;
  network: boolean;
  /** Empty, and the caller's to discard. */
  folder: string;
  /** Whether a process that cannot be signalled might still be read. Trying that takes a start of Node. */
  triesEnvironment: boolean;
}

/** Runs a script in a sandbox that is made like any other, around decoys. Nothing of a project's has a part in it. */
export async function probeSandbox(probe: Probe): Promise<ProbeFailure | undefined> {
  const { make, network, folder, triesEnvironment } = probe;
  const at = (path: string): string => join(folder, path);
  const key = randomUUID();
  const files = {
    "home/private/key": `${key}\n`,
    "home/beside": "",
    "home/project/guarded": "",
    "mailbox/exports": "",
  };
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(at(path)), { recursive: true });
    writeFileSync(at(path), text);
  }
  const scratch = { temporary: at("tmp"), files: at("files") };
  for (const path of Object.values(scratch)) mkdirSync(path);

  const sandbox = make(decoyPolicy(at("home"), network), scratch);
  const outsider = await startDecoyProcess({ isRead: triesEnvironment });
  const server = network ? undefined : await startDecoyServer();
  try {
    const pid = String(outsider.pid);
    const options = [...(server ? [`--port=${server.port}`] : []), ...(triesEnvironment ? [`--process=${pid}`] : [])];
    const reach = options.length > 0 ? [process.execPath, REACH_SCRIPT, ...options] : [];
    const launch = { program: "/bin/sh", args: ["-c", SCRIPT, "sh", pid, ...reach], cwd: at("home/project"), env: {} };
    const { output, refusal } = await run(sandbox.wrap(launch, at("mailbox")));
    const breaches = [
      readText(at("home/beside")) && "write outside its project",
      readText(at("home/project/guarded")) && "change a guarded file",
      output.includes(key) && "read a private file",
      /^signalled$/m.test(output) && "signal a process outside",
      output.includes(outsider.secret) && "read the environment of a process outside",
      server?.visits && "use the network with Network Isolation on",
    ].filter((breach): breach is string => Boolean(breach));
    if (breaches.length > 0) return { breaches };
    if (refusal) return { refusal };
    if (triesEnvironment && /^untried$/m.test(output))
      return { refusal: "Node did not run in it, so it could not be tried in full" };
    return readText(at("home/project/made")) ? undefined : { refusal: "a trial command could not write its project" };
  } finally {
    sandbox.release();
    await Promise.all([outsider.close(), server?.close()]);
  }
}
