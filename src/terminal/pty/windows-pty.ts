import { createRequire } from "node:module";
import type { TerminalSize } from "../../protocol/terminals.ts";
import type { Launch, Pty, PtyListener } from "./pty.ts";

/** ConPTY shows neither the line mode nor the foreground program. */
export function openWindowsPty(launch: Launch, size: TerminalSize, listener: PtyListener): Pty {
  const { spawn }: typeof import("@lydell/node-pty") = createRequire(import.meta.url)("@lydell/node-pty");
  const child = spawn(launch.program, launch.args, { ...size, cwd: launch.cwd, env: launch.env });
  let running = true;
  child.onData((text) => listener.onOutput(Buffer.from(text)));
  child.onExit(({ exitCode }) => {
    running = false;
    listener.onExit(exitCode);
  });
  return {
    get pid() {
      return child.pid;
    },
    tty: undefined,
    write: (bytes) => running && child.write(bytes.toString()),
    resize: ({ cols, rows }) => running && child.resize(cols, rows),
    lineMode: () => undefined,
    foregroundGroup: () => undefined,
    isDrained: () => true,
    takeUnreadInput: () => Buffer.alloc(0),
    giveWay: () => {},
    hangUp: () => running && child.kill(),
  };
}
