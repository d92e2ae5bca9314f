import { EventEmitter, once } from "node:events";
import type { WebSocket } from "ws";
import { HOST_QUITS, PAGE_LEAVES } from "../protocol/frames.ts";

/** How long a page that has been fetched may take to connect. */
const LOAD_TIMEOUT_MS = 60_000;
const DISMISS_TIMEOUT_MS = 500;

/**
 * The pages in app windows, as opposed to a browser's tabs. The browser's process cannot be relied on to end with its
 * last window, so a page says when it leaves. It does so at a reload too, but only after its successor has been fetched.
 */
export class AppPages extends EventEmitter<{ change: [] }> {
  private readonly sockets = new Set<WebSocket>();
  /** How often the page has been fetched, and when that last was. */
  private lastLoad = { number: 0, at: 0 };
  /** A fetch before this one, whose page has not connected by now, was cut short by a later reload. */
  private newestConnected = 0;
  private lastEnd: { at: number; hasLeft: boolean } | undefined;

  /** "lost" is a page that went without a word: it has crashed, its browser has ended, or it will connect again. */
  get state(): "unopened" | "open" | "reloading" | "lost" | "closed" {
    const { sockets, lastEnd, lastLoad } = this;
    if (sockets.size > 0) return "open";
    if (!lastEnd) return "unopened";
    if (!lastEnd.hasLeft) return "lost";
    const isLoading = lastLoad.number > this.newestConnected && isRecent(lastLoad.at);
    // Anyone can fetch the page, so that puts off the end only for so long.
    return isRecent(lastEnd.at) && isLoading ? "reloading" : "closed";
  }

  /** Returns the number that the page is to give when it connects. */
  noteLoad(): number {
    this.lastLoad = { number: this.lastLoad.number + 1, at: performance.now() };
    return this.lastLoad.number;
  }

  add(socket: WebSocket, load: number): void {
    if (load > this.newestConnected) this.newestConnected = load;
    this.sockets.add(socket);
    socket.on("close", (code) => {
      this.sockets.delete(socket);
      this.lastEnd = { at: performance.now(), hasLeft: code === PAGE_LEAVES };
      this.emit("change");
    });
    this.emit("change");
  }

  /** Has each page close its window. */
  async dismiss(): Promise<void> {
    const signal = AbortSignal.timeout(DISMISS_TIMEOUT_MS);
    const sockets = [...this.sockets];
    for (const socket of sockets) socket.close(HOST_QUITS);
    await Promise.allSettled(sockets.map((socket) => once(socket, "close", { signal })));
  }
}

function isRecent(time: number): boolean {
  return performance.now() - time < LOAD_TIMEOUT_MS;
}
