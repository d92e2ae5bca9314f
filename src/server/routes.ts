import type { RequestListener, ServerResponse } from "node:http";
import { fileURLToPath } from "node:url";
import sirv from "sirv";
import { messageOf } from "../common/problem.ts";
import { bearer, type Credentials, hasLoopbackHost, hasOwnOrigin, isCommandWith } from "./credentials.ts";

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

export interface OpenRequest {
  folder: string | undefined;
  /** False if only a link is wanted. */
  window: boolean;
}

/** Carries out a second `tandem` command. Returns a link if it opened no window. */
export type Opener = (request: OpenRequest) => Promise<string | undefined>;

function answer(response: ServerResponse, status: number, body = ""): void {
  response.writeHead(status, { "content-type": "text/plain; charset=utf-8" }).end(body);
}

/** Everything over plain HTTP: the window's own files, which hold no data, and three small routes. */
export function createRoutes(credentials: Credentials, open: Opener): RequestListener {
  const serveFiles = sirv(fileURLToPath(new URL("../ui", import.meta.url)));
  return (request, response) => {
    for (const [name, value] of Object.entries(SECURITY_HEADERS)) response.setHeader(name, value);
    const fromPage = request.headers.origin !== undefined;
    const url = URL.parse(request.url ?? "", "http://127.0.0.1");
    if (!url || !hasLoopbackHost(request) || (fromPage && !hasOwnOrigin(request))) return answer(response, 403);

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
