import type { EventEmitter } from "node:events";
import { createRequire } from "node:module";
import type { Socket } from "node:net";
import type { IPty } from "@lydell/node-pty";
import { attempt, messageOf } from "../../common/problem.ts";
import type { TerminalSize } from "../../protocol/terminals.ts";
import type { Launch, Pty, PtyListener } from "./pty.ts";

type Spawn = typeof import("@lydell/node-pty").spawn;

/** What node-pty has beyond its types. Only on Windows is there an agent. */
type Console = IPty &
  Pick<EventEmitter, "on"> & { _agent?: { inSocket: Socket; _conoutSocketWorker: { dispose(): void } } };

/** For a program that did not start, or whose console closed before its status was known. */
const FAILED_STATUS = 1;

function nodePtySpawn(...args: Parameters<Spawn>): IPty {
  const { spawn }: { spawn: Spawn } = createRequire(import.meta.url)("@lydell/node-pty");
  return spawn(...args);
}

/**
 * node-pty lets an error of either pipe end the host, as when a key follows the console's end. That end is reported
 * anyway, by the closing of the output. It also leaves the input open, and a thread running, after a program's own exit.
 */
function tendPipes(child: Console): void {
  const agent = child._agent;
  child.on("error", () => {});
  agent?.inSocket.on("error", () => {});
  child.onExit(() => {
    agent?.inSocket.destroy();
    agent?._conoutSocketWorker.dispose();
  });
}

/** ConPTY shows neither the line mode nor the foreground program. */
export function openWindowsPty(launch: Launch, size: TerminalSize, listener: PtyListener, spawn = nodePtySpawn): Pty {
  let child: IPty | undefined;
  let pid = 0;
  try {
    // The ConPTY of Windows itself sends a mark ahead of the text before it, and on Windows 10 drops a long one.
    // The one that comes with node-pty passes output on as it is.
    child = spawn(launch.program, launch.args, { ...size, cwd: launch.cwd, env: launch.env, useConptyDll: true });
  } catch (error) {
    // As on the other systems, where a missing program is a terminal that says so and ends.
    setImmediate(() => {
      listener.onOutput(Buffer.from(`${launch.program}: ${messageOf(error)}\r\n`));
      listener.onExit(FAILED_STATUS);
    });
  }
  if (child) tendPipes(child as Console);
  child?.onData((text) => listener.onOutput(Buffer.from(text)));
  // Until the first output node-pty puts a resize off, and would then throw where nothing can catch it.
  const ready = new Promise((resolve) => child?.onData(resolve));
  child?.onExit(({ exitCode }) => {
    child = undefined;
    listener.onExit(exitCode ?? FAILED_STATUS);
  });
  return {
    /** Zero until the console has connected. */
    get pid() {
      pid = child?.pid ?? pid;
      return pid;
    },
    tty: undefined,
    write: (bytes) => child?.write(bytes.toString()),
    // It throws between the program's end and the console's.
    resize: ({ cols, rows }) => void ready.then(() => attempt(() => child?.resize(cols, rows))),
    lineMode: () => undefined,
    foregroundGroup: () => undefined,
    isDrained: () => true,
    takeUnreadInput: () => Buffer.alloc(0),
    giveWay: () => {},
    hangUp() {
      child?.kill();
      // That closes its input, so nothing more may be written.
      child = undefined;
    },
  };
}
