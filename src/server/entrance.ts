import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { messageOf, Problem } from "../common/problem.ts";
import { Credentials } from "./credentials.ts";

/** The port and its secrets. They come before the rest of the host, so that the browser can start while that loads. */
export class Entrance {
  readonly credentials = new Credentials();
  readonly http = createServer((...request) => this.onRequest(...request));
  private readonly waiting: Parameters<RequestListener>[] = [];
  private onRequest: RequestListener = (...request) => this.waiting.push(request);

  static async open(port: number): Promise<Entrance> {
    const entrance = new Entrance();
    try {
      await once(entrance.http.listen(port, "127.0.0.1"), "listening");
    } catch (error) {
      const inUse = (error as NodeJS.ErrnoException).code === "EADDRINUSE";
      throw new Problem(
        `Port ${port} ${inUse ? "is in use" : `cannot be used (${messageOf(error)})`}. Choose another with --port.`,
      );
    }
    return entrance;
  }

  get port(): number {
    return (this.http.address() as AddressInfo).port;
  }

  /** A link that works once. Its code is in the fragment, which no request carries. */
  newLink(): string {
    return `http://127.0.0.1:${this.port}/#${this.credentials.issueCode()}`;
  }

  serve(listener: RequestListener): void {
    this.onRequest = listener;
    for (const request of this.waiting.splice(0)) listener(...request);
  }

  close(): void {
    this.http.close();
    this.http.closeAllConnections();
  }
}
