import { execFile } from "node:child_process";
import { readdir } from "node:fs/promises";
import { basename, join } from "node:path";
import { promisify } from "node:util";
import { describeProcess, isHiddenInputOn } from "../terminal/terminal.ts";

export const TMUX_PREFIX = "tmux:";
const TIMEOUT_MS = 3000;
const MAX_CAPTURE_BYTES = 64 * 1024 * 1024;
const HISTORY_LINES = 50_000;
// The folder comes last, since it may contain anything.
const PANE_FORMAT =
  "#{pane_id} #{session_id} #{pane_tty} #{pane_pid} #{window_index}.#{pane_index} #{session_name}\t#{pane_current_path}";

export interface Pane {
  id: string;
  name: string;
  cwd: string;
  socket: string;
  paneId: string;
  tty: string;
  pid: number;
}

/** The person's tmux panes. Only listing and capturing commands are ever sent. */
export class Tmux {
  constructor(
    /** Its PATH may change, as more folders are written by agents. */
    private readonly environment: () => Record<string, string>,
    private readonly ownPids: () => number[],
  ) {}

  async panes(): Promise<Pane[]> {
    const env = this.environment();
    const folder = join(env.TMUX_TMPDIR || "/tmp", `tmux-${process.getuid?.()}`);
    const entries = await readdir(folder, { withFileTypes: true }).catch(() => []);
    const sockets = entries.filter((entry) => entry.isSocket()).map(({ name }) => join(folder, name));
    const outer = env.TMUX?.split(",")[0];
    return (
      await Promise.all([...new Set(outer ? [...sockets, outer] : sockets)].map((socket) => this.panesAt(socket)))
    ).flat();
  }

  /** The pane's lines, "hidden" at a password prompt, or undefined if it has gone. */
  async capture({ socket, paneId, tty, pid }: Pane): Promise<string[] | "hidden" | undefined> {
    const isHidden = (beforeCursor: string): boolean => isHiddenInputOn(tty, pid, beforeCursor);
    if (isHidden("")) return "hidden";
    const capture = ["capture-pane", "-p", "-t", paneId];
    const where = ["display-message", "-p", "-t", paneId, "#{cursor_x} #{cursor_y} #{pane_height} #{pane_width}"];
    // One call, so that the cursor and the text are of the same moment.
    const answer = await this.ask(socket, [
      ...where,
      ";",
      ...capture,
      ";",
      ...capture,
      "-J",
      "-S",
      `-${HISTORY_LINES}`,
    ]);
    const [cursor, ...rows] = answer.map((line) => line.trimEnd());
    if (!cursor) return undefined;
    const [column = 0, row = 0, height = 0, width = 0] = cursor.split(" ").map(Number);
    const above = rows[row - 1] ?? "";
    const wrappedPart = above.length >= width - 1 ? above : "";
    if (isHidden(wrappedPart + (rows[row] ?? "").padEnd(column).slice(0, column))) return "hidden";
    const lines = rows.slice(height);
    return lines.slice(0, lines.findLastIndex(Boolean) + 1);
  }

  private async panesAt(socket: string): Promise<Pane[]> {
    const lines = await this.ask(socket, [
      "list-clients",
      "-F",
      "client #{client_pid} #{session_id}",
      ";",
      "list-panes",
      "-a",
      "-F",
      PANE_FORMAT,
    ]);
    const fields = lines.map((line) => line.split(" "));
    // A session that shows in one of Tandem's tabs follows that tab's sharing. A client that cannot be seen may be in one.
    const pids = this.ownPids();
    const mayBeInside = (pid: number): boolean => pids.includes(pid) || !describeProcess(pid);
    const inside = new Set(
      fields.flatMap(([kind, pid, session]) => (kind === "client" && mayBeInside(Number(pid)) ? [session] : [])),
    );
    const passedOver = new Set(fields.flatMap(([paneId, session]) => (inside.has(session) ? [paneId] : [])));
    return lines.flatMap((line) => {
      const [, paneId = "", tty = "", pid, place, session, cwd = ""] =
        /^(%\d+) \S+ (\S+) (\d+) (\S+) ([^\t]*)\t(.*)$/.exec(line) ?? [];
      if (!paneId || passedOver.has(paneId)) return [];
      passedOver.add(paneId);
      return {
        id: `${TMUX_PREFIX}${basename(socket)}:${paneId}`,
        name: `tmux ${session}:${place}`,
        cwd,
        socket,
        paneId,
        tty,
        pid: Number(pid),
      };
    });
  }

  /** No tmux, a dead socket and a pane that has closed all give no lines. */
  private async ask(socket: string, command: string[]): Promise<string[]> {
    const options = { env: this.environment(), timeout: TIMEOUT_MS, maxBuffer: MAX_CAPTURE_BYTES };
    const answer = await promisify(execFile)("tmux", ["-u", "-S", socket, ...command], options).catch(() => undefined);
    return answer?.stdout.split("\n") ?? [];
  }
}
