import type { IncomingMessage, RequestListener, ServerResponse } from "node:http";
import { fileURLToPath } from "node:url";
import sirv from "sirv";
import { WebSocketServer } from "ws";
import { resolveFolder } from "../chat/folder-choice.ts";
import { OutsideAgent, type ToolClient } from "../chat/outside-agent.ts";
import { messageOf } from "../common/problem.ts";
import { AGENT_SOCKET_PATH } from "../protocol/agent-calls.ts";
import { APP_WINDOW_QUERY, LOAD_NUMBER, SOCKET_PROTOCOL } from "../protocol/frames.ts";
import { MAX_SOCKET_MESSAGE_BYTES } from "../protocol/limits.ts";
import { serveAgent } from "./agent-connection.ts";
import { AppPages } from "./app-pages.ts";
import type { Deps } from "./deps.ts";
import { bearer, type Credentials, hasLoopbackHost, hasOwnOrigin, isCommandWith, type Listener } from "./listener.ts";
import { StateFeed } from "./state-feed.ts";
import { WindowConnection } from "./window-connection.ts";

const SECURITY_HEADERS = {
  // xterm.js and the dialogs write style elements, hence the inline styles. A blob is an image in the artifact panel.
  "content-security-policy":
    "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; font-src 'self'; img-src 'self' blob:; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
  "cross-origin-opener-policy": "same-origin",
  "cross-origin-resource-policy": "same-origin",
  "referrer-policy": "no-referrer",
  "x-content-type-options": "nosniff",
  "cache-control": "no-store",
};

/** Carries out a second `tandem` command. Returns a link if it opened no window, or if none was wanted. */
type Opener = (request: { folder: string | undefined; window: boolean }) => Promise<string | undefined>;

function answer(response: ServerResponse, status: number, body = ""): void {
  response.writeHead(status, { "content-type": "text/plain; charset=utf-8" }).end(body);
}

/** Everything over plain HTTP: the window's own files, which hold no data, and three small routes. */
function createRoutes(credentials: Credentials, open: Opener, appPages: AppPages): RequestListener {
  const serveFiles = sirv(fileURLToPath(new URL("../ui", import.meta.url)));
  return (request, response) => {
    for (const [name, value] of Object.entries(SECURITY_HEADERS)) response.setHeader(name, value);
    const fromPage = request.headers.origin !== undefined;
    const url = URL.parse(request.url ?? "", "http://127.0.0.1");
    if (!url || !hasLoopbackHost(request) || (fromPage && !hasOwnOrigin(request))) return answer(response, 403);
    if (url.search === APP_WINDOW_QUERY)
      response.setHeader("server-timing", `${LOAD_NUMBER};desc=${appPages.noteLoad()}`);

    switch (`${request.method} ${url.pathname}`) {
      case "POST /api/token": {
        const token = fromPage && credentials.redeem(bearer(request));
        return token ? answer(response, 200, token) : answer(response, 401);
      }
      // A browser does not tell a page why its socket was refused.
      case "GET /api/token":
        return answer(response, credentials.isToken(bearer(request)) ? 204 : 401);
      case "POST /api/open":
        if (!isCommandWith(credentials.controlSecret, request)) return answer(response, 401);
        open({ folder: url.searchParams.get("folder") ?? undefined, window: url.searchParams.has("window") }).then(
          (link) => answer(response, 200, link),
          (error: unknown) => answer(response, 400, messageOf(error)),
        );
        return;
      default:
        return request.method === "GET"
          ? serveFiles(request, response, () => answer(response, 404))
          : answer(response, 404);
    }
  };
}

export interface AppServer {
  hasHadWindow: boolean;
  appPages: AppPages;
  close(): Promise<void>;
}

/** What the secret of this `tandem mcp` opens: a conversation of its own, or that of the agent which started it. */
function findToolClient(request: IncomingMessage, credentials: Credentials, deps: Deps): ToolClient | undefined {
  if (!hasLoopbackHost(request)) return undefined;
  if (isCommandWith(credentials.agentSecret, request)) return new OutsideAgent(deps);
  return deps.agents.admit((secret) => isCommandWith(secret, request));
}

function isWindow(request: IncomingMessage, credentials: Credentials): boolean {
  const [protocol, token = ""] = request.headers["sec-websocket-protocol"]?.split(/\s*,\s*/) ?? [];
  return (
    hasLoopbackHost(request) && hasOwnOrigin(request) && protocol === SOCKET_PROTOCOL && credentials.isToken(token)
  );
}

/** `openWindow` resolves to whether one was opened. */
export function startServer(deps: Deps, listener: Listener, openWindow: () => Promise<boolean>): AppServer {
  const { credentials, http } = listener;
  const windows = new Set<WindowConnection>();
  const open: Opener = async ({ folder, window }) => {
    const created = folder === undefined ? undefined : deps.conversations.create(resolveFolder("/", folder));
    if (created) for (const connection of windows) connection.showConversation(created.id);
    if (window && ((created && windows.size > 0) || (await openWindow()))) return undefined;
    return listener.newLink();
  };

  const appPages = new AppPages();
  listener.serve(createRoutes(credentials, open, appPages));

  const feed = new StateFeed(deps);
  const sockets = new WebSocketServer({ noServer: true, maxPayload: MAX_SOCKET_MESSAGE_BYTES });
  http.on("upgrade", (request, stream, head) => {
    stream.on("error", () => stream.destroy());
    const isAgent = request.url === AGENT_SOCKET_PATH;
    const client = isAgent ? findToolClient(request, credentials, deps) : undefined;
    if (isAgent ? !client : !isWindow(request, credentials)) {
      stream.end("HTTP/1.1 401 Unauthorized\r\nconnection: close\r\ncontent-length: 0\r\n\r\n", () => stream.destroy());
      return;
    }
    sockets.handleUpgrade(request, stream, head, (socket) => {
      if (client) return serveAgent(socket, client);
      const connection = new WindowConnection(socket, deps, feed);
      windows.add(connection);
      server.hasHadWindow = true;
      const [address, load] = request.url?.split(`&${LOAD_NUMBER}=`) ?? [];
      if (address === `/${APP_WINDOW_QUERY}`) appPages.add(socket, Number(load));
      socket.on("close", () => windows.delete(connection));
    });
  });

  const server: AppServer = {
    hasHadWindow: false,
    appPages,
    close: async () => {
      feed.dispose();
      await appPages.dismiss();
      for (const socket of sockets.clients) socket.terminate();
    },
  };
  return server;
}
