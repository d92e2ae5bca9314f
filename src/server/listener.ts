import { createHash, randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { messageOf, Problem } from "../common/problem.ts";

const LINK_LIFETIME_MS = 60 * 60 * 1000;
/** Any port: through `ssh -L` the browser sees another one than the host listens on. */
const LOOPBACK_HOST = /^(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/;

function newSecret(): string {
  return randomBytes(32).toString("base64url");
}

/** Secrets are looked up by digest, so that the time a comparison takes tells nothing. */
function digest(secret: string): string {
  return createHash("sha256").update(secret).digest("hex");
}

/** A name that merely resolves to loopback belongs to someone's web page. */
export function hasLoopbackHost({ headers }: IncomingMessage): boolean {
  return LOOPBACK_HOST.test(headers.host ?? "");
}

/** A page on another port, such as a dev server's, is a foreign origin too. */
export function hasOwnOrigin({ headers }: IncomingMessage): boolean {
  return headers.origin === `http://${headers.host}`;
}

export function bearer({ headers }: IncomingMessage): string {
  return headers.authorization?.replace(/^Bearer /, "") ?? "";
}

/** Whether this is another `tandem` command, holding the given secret. A web page always sends an origin. */
export function isCommandWith(secret: string, request: IncomingMessage): boolean {
  return request.headers.origin === undefined && digest(bearer(request)) === digest(secret);
}

/** One-time codes, and the tokens that windows get for them. Both live in memory alone. */
export class Credentials {
  /** For other `tandem` commands of this user. */
  readonly controlSecret = newSecret();
  /** For `tandem mcp`. It opens only the socket for tool calls. */
  readonly agentSecret = newSecret();
  private readonly codeExpiry = new Map<string, number>();
  private readonly tokens = new Set<string>();

  issueCode(): string {
    const code = newSecret();
    this.codeExpiry.set(digest(code), Date.now() + LINK_LIFETIME_MS);
    return code;
  }

  redeem(code: string): string | undefined {
    const expiry = this.codeExpiry.get(digest(code)) ?? 0;
    this.codeExpiry.delete(digest(code));
    if (expiry < Date.now()) return undefined;
    const token = newSecret();
    this.tokens.add(digest(token));
    return token;
  }

  isToken(token: string): boolean {
    return this.tokens.has(digest(token));
  }
}

/** The port and its secrets. They come before the rest of the host, so that the browser can start while that loads. */
export class Listener {
  readonly credentials = new Credentials();
  readonly http = createServer((...request) => this.onRequest(...request));
  private readonly waiting: Parameters<RequestListener>[] = [];
  private onRequest: RequestListener = (...request) => this.waiting.push(request);

  static async open(port: number): Promise<Listener> {
    const listener = new Listener();
    try {
      await once(listener.http.listen(port, "127.0.0.1"), "listening");
    } catch (error) {
      const inUse = (error as NodeJS.ErrnoException).code === "EADDRINUSE";
      throw new Problem(
        `Port ${port} ${inUse ? "is in use" : `cannot be used (${messageOf(error)})`}. Choose another with --port.`,
      );
    }
    return listener;
  }

  get port(): number {
    return (this.http.address() as AddressInfo).port;
  }

  /** A link that works once. Its code is in the fragment, which no request carries. */
  newLink(query = ""): string {
    return `http://127.0.0.1:${this.port}/${query}#${this.credentials.issueCode()}`;
  }

  serve(routes: RequestListener): void {
    this.onRequest = routes;
    for (const request of this.waiting.splice(0)) routes(...request);
  }

  close(): void {
    this.http.close();
    this.http.closeAllConnections();
  }
}
