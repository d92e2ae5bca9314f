import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { expect, onTestFinished } from "vitest";
import { CLI, type Home } from "./home.ts";

/** A home, with the way to run Tandem if that is not the checkout's build. */
type Place = Home & { command?: string[] };

function commandLine({ command: [program, ...first] = [process.execPath, CLI] }: Place, args: string[]) {
  return [program, [...first, ...args]] as const;
}

/** Runs a `tandem` command to its end. */
export function tandem(home: Place, ...args: string[]) {
  return new Promise<{ code: unknown; stdout: string; stderr: string }>((resolve) => {
    execFile(...commandLine(home, args), { env: home.env, cwd: home.path }, (error, stdout, stderr) =>
      resolve({ code: error?.code ?? 0, stdout: stdout.trim(), stderr: stderr.trim() }),
    );
  });
}

/** Starts the built product, and ends it with the test. */
export function spawnApp(home: Place, args: string[]) {
  const child = spawn(...commandLine(home, args), {
    env: home.env,
    cwd: home.path,
    stdio: ["ignore", "pipe", "pipe"],
  });
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"] as const) {
    child[name].setEncoding("utf8").on("data", (text) => {
      output[name] += text;
    });
  }
  const exited = once(child, "exit").then(([code]) => code);
  const stop = (signal: NodeJS.Signals = "SIGTERM") => {
    child.kill(signal);
    return exited;
  };
  onTestFinished(async () => {
    await stop();
    // A stack trace means that a bug was thrown somewhere in the host.
    expect(output.stderr).not.toMatch(/^\s+at /m);
  });
  return { pid: child.pid as number, output, exited, stop };
}

export async function startApp(home: Place, args = ["--no-open", home.project]) {
  const app = spawnApp(home, args);
  await expect.poll(() => app.output.stdout || app.output.stderr).toMatch(/\n/);
  await expect
    .poll(() => app.output.stdout, { message: app.output.stderr })
    .toMatch(/^http:\/\/127\.0\.0\.1:\d+\/#\S+\n$/);
  const link = app.output.stdout.trim();
  return { ...app, link, origin: new URL(link).origin };
}
