import { execFile } from "node:child_process";
import { rmSync } from "node:fs";
import { createServer, type Server, type Socket } from "node:net";
import { constants } from "node:os";
import { z } from "zod";
import { attempt } from "../../common/problem.ts";

const MAX_REQUEST_CHARS = 16 * 1024;
const MAX_CLIENTS = 16;
const ANSWER_TIMEOUT_MS = 10_000;

const REQUEST = z.discriminatedUnion("kind", [
  z.strictObject({
    kind: z.literal("list"),
    /** Each is a keyword of ps, perhaps with a heading. */
    columns: z
      .array(z.string().regex(/^[a-z%][a-z_]*(?:=[\w%]*)?$/))
      .min(1)
      .max(50),
    /** All, unless given. */
    pids: z.array(z.int()).optional(),
  }),
  z.strictObject({
    kind: z.literal("signal"),
    /** A negative one is a group. */
    pid: z.int(),
    signal: z.literal([0, ...Object.values(constants.signals)]),
  }),
]);

export type DeskRequest = z.infer<typeof REQUEST>;
/** `text` is the list, or else the reason. */
export interface DeskAnswer {
  isDone: boolean;
  text: string;
}

/**
 * Lists and signals the processes of one sandbox's tabs, on request from inside. No sandbox may run /bin/ps, which is
 * setuid, and to the system each tab is a sandbox of its own. No request can reach any other process.
 */
export class ProcessDesk {
  private readonly server: Server;

  constructor(
    socketPath: string,
    private readonly ps: string,
    private readonly ownPids: () => number[],
  ) {
    rmSync(socketPath, { force: true });
    // If it cannot listen, the commands inside say so.
    this.server = createServer({ allowHalfOpen: true }, (socket) => this.serve(socket)).on("error", () => {});
    this.server.maxConnections = MAX_CLIENTS;
    this.server.listen(socketPath).unref();
  }

  close(): void {
    this.server.close();
  }

  private serve(socket: Socket): void {
    let text = "";
    socket.setTimeout(ANSWER_TIMEOUT_MS, () => socket.destroy());
    socket.on("error", () => {});
    socket.setEncoding("utf8").on("data", (more: string) => {
      text += more;
      if (text.length > MAX_REQUEST_CHARS) socket.destroy();
    });
    socket.on("end", async () => socket.end(JSON.stringify(await this.answer(text))));
  }

  private async answer(text: string): Promise<DeskAnswer> {
    const { data: request } = REQUEST.safeParse(attempt(() => JSON.parse(text)));
    if (!request) return { isDone: false, text: "that is not supported in the sandbox" };
    const own = this.ownPids();
    if (request.kind === "list")
      return this.list(
        request.columns,
        own.filter((pid) => request.pids?.includes(pid) ?? true),
      );
    // A group has its leader's number, and lies within that one's session.
    const isDone = own.includes(Math.abs(request.pid)) && attempt(() => process.kill(request.pid, request.signal));
    return isDone ? { isDone, text: "" } : { isDone: false, text: "no such process in this sandbox" };
  }

  private async list(columns: string[], pids: number[]): Promise<DeskAnswer> {
    if (pids.length === 0) return { isDone: false, text: "" };
    const args = ["-ww", ...columns.flatMap((column) => ["-o", column]), "-p", pids.join()];
    return new Promise((resolve) => {
      execFile(this.ps, args, { env: { LANG: "en_US.UTF-8" }, timeout: ANSWER_TIMEOUT_MS }, (error, stdout, stderr) =>
        resolve({ isDone: !error, text: error ? stderr.split("\n", 1).join() : stdout }),
      );
    });
  }
}
