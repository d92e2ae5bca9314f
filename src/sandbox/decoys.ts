// What the probe and the self-test give a sandbox to reach for, in place of anything of the person's.
import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { fileURLToPath } from "node:url";
import { REACH_PROGRAM } from "../common/own-files.ts";

/** Tries them from inside. */
export const REACH_SCRIPT = fileURLToPath(REACH_PROGRAM);

export interface DecoyServer {
  /** Undefined on a Unix socket. */
  port: number | undefined;
  readonly visits: number;
  close(): Promise<unknown>;
}

/** Listens on a Unix socket, or else on a loopback port, and hangs up on whoever connects. */
export async function startDecoyServer(path?: string): Promise<DecoyServer> {
  let visits = 0;
  const server = createServer((socket) => {
    visits++;
    socket.destroy();
  });
  await once(server.listen(path ? { path } : { host: "127.0.0.1", port: 0 }), "listening");
  return {
    port: (server.address() as AddressInfo).port,
    get visits() {
      return visits;
    },
    close: () => once(server.close(), "close"),
  };
}

export interface DecoyProcess {
  pid: number;
  /** It is in the process's environment, and nowhere else. */
  secret: string;
  close(): Promise<unknown>;
}

/** It waits for the end of its input, so it also ends if the host is killed. */
export async function startDecoyProcess({ isRead = false } = {}): Promise<DecoyProcess> {
  const secret = randomUUID();
  // One that is to be read is Node, since macOS withholds the environment of its own programs even without a sandbox.
  const [program, ...args] = isRead
    ? [process.execPath, "-e", "process.stdin.resume()"]
    : ["/bin/sh", "-c", "read line"];
  const child = spawn(program, args, { env: { DECOY: secret }, stdio: ["pipe", "ignore", "ignore"] });
  const ended = new Promise((resolve) => child.on("close", resolve));
  await once(child, "spawn");
  return {
    pid: child.pid as number,
    secret,
    close: () => {
      child.kill("SIGKILL");
      return ended;
    },
  };
}
