import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync } from "node:fs";
import { type AddressInfo, createServer, type Server } from "node:net";
import { dirname, join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { CLI, type HomeOptions, makeHome } from "./home.ts";
import { connectMcp } from "./mcp.ts";

export const USERS = ["root", "an ordinary user"] as const;
export type User = (typeof USERS)[number];

const IS_ROOT = process.getuid?.() === 0;
const NOBODY = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"];
const GIT_IDENTITY =
  '[user]\nname = T\nemail = t@example.org\n[init]\ndefaultBranch = main\n[protocol "file"]\nallow = always';

interface Options extends HomeOptions {
  /** A script that runs in the home folder, outside the sandbox, before Tandem starts. */
  prepare?: string;
  /** Under the home folder. */
  folder?: string;
}

/** The built product's headless shell with the default settings, so sandboxed, as either kind of user. */
export function prepareSandbox(user: User, { prepare = "", folder = "api", ...options }: Options = {}) {
  const home = makeHome({ ...options, files: { ".gitconfig": GIT_IDENTITY, ...options.files } });
  const dropsRoot = IS_ROOT && user !== "root";
  let command = [...(IS_ROOT || user !== "root" ? [] : ["unshare", "--map-root-user"]), process.execPath, CLI];
  if (dropsRoot) {
    // The checkout may lie where that user cannot go, so it is mounted into their home.
    const checkout = join(home.path, ".tandem-checkout");
    mkdirSync(checkout);
    execFileSync("chown", ["-R", "65534:65534", home.path]);
    const mountThenRun = 'mount --bind -o ro "$0" "$1" && shift && exec "$@"';
    command = [
      "unshare",
      "--mount",
      "sh",
      "-c",
      mountThenRun,
      dirname(dirname(CLI)),
      checkout,
      ...NOBODY,
      process.execPath,
      join(checkout, "dist/cli.js"),
    ];
  }
  /** Runs a script as the same user, outside the sandbox. */
  const outside = (script: string) => {
    const [program, ...args] = [...(dropsRoot ? NOBODY : []), "bash", "-ec", script];
    return execFileSync(program, args, {
      cwd: home.path,
      env: home.env,
      encoding: "utf8",
      stdio: "pipe",
      timeout: 30_000,
    }).trim();
  };
  outside(prepare);
  /** `through` is a command that runs Tandem's. */
  const start = async (through: string[] = []) => {
    const mcp = await connectMcp(
      { ...home, project: join(home.path, folder) },
      ["--headless"],
      [...through, ...command],
    );
    const run = (text: string, wait_seconds = 60) => mcp.call("shell_execute", { command: text, wait_seconds });
    return {
      ...mcp,
      run,
      /** Expects success, and returns the output. */
      async succeeds(text: string) {
        const result = await run(text);
        expect(result, `${text}: ${result.output}`).toMatchObject({ status: "finished", exit_code: 0 });
        return String(result.output);
      },
      async fails(text: string) {
        const result = await run(text);
        expect({ status: result.status, failed: result.exit_code !== 0 }, `${text}: ${result.output}`).toEqual({
          status: "finished",
          failed: true,
        });
        return result;
      },
    };
  };
  return { home, outside, start };
}

export async function openSandbox(user: User, options?: Options) {
  const prepared = prepareSandbox(user, options);
  return { ...prepared, ...(await prepared.start()) };
}

/** A server of the test's own that greets whoever connects: on a Unix socket, or else on a loopback port. */
export async function greeter(path?: string) {
  const server: Server = createServer((socket) => socket.on("error", () => {}).end("greetings"));
  const everyone = path?.startsWith("/") ? { readableAll: true, writableAll: true } : {};
  await once(server.listen(path ? { path, ...everyone } : { port: 0, host: "127.0.0.1" }), "listening");
  onTestFinished(() => void server.close());
  const address = JSON.stringify(path ? { path } : { port: (server.address() as AddressInfo).port, host: "127.0.0.1" });
  /** A command that prints the greeting, or fails. */
  return `node -e 'net.connect(${address}).on("error", (e) => { console.log(e.code); process.exit(1) }).pipe(process.stdout)'`;
}

/** A `bwrap` that is the real one, with its arguments changed by a Python expression in `args`. */
export function spoiledBubblewrap(expression: string) {
  return `#!/usr/bin/python3 -IS\nimport os, sys\nargs = sys.argv[1:]\nos.execv("/usr/bin/bwrap", ["bwrap", *(${expression})])`;
}
