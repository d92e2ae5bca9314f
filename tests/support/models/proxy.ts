import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer, request as forward, type RequestListener } from "node:http";
import { type AddressInfo, connect, type Server, type Socket } from "node:net";
import { join } from "node:path";
import { createServer as createTlsServer } from "node:tls";
import { onTestFinished } from "vitest";

export const LOOPBACK_NAMES = `--import=${new URL("names.mjs", import.meta.url)}`;

async function listen(server: Server) {
  const sockets: Socket[] = [];
  server.on("connection", (socket) => sockets.push(socket));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  return (server.address() as AddressInfo).port;
}

function joinTo(socket: Socket, port: string | number) {
  const target = connect(Number(port), "127.0.0.1");
  for (const [one, other] of [
    [socket, target],
    [target, socket],
  ])
    one.on("error", () => other.destroy()).pipe(other);
}

/** Any HTTP server on loopback. Returns its address. */
export async function serve(listener: RequestListener) {
  return `http://127.0.0.1:${await listen(createServer(listener))}`;
}

/** Serves `url` over TLS as model.test, with a certificate of its own made in `folder`. */
export async function behindTls(url: string, folder: string) {
  const [key, cert] = [join(folder, "key.pem"), join(folder, "cert.pem")];
  const request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=model.test";
  const files = ["-addext", "subjectAltName=DNS:model.test", "-keyout", key, "-out", cert];
  execFileSync("openssl", [...request.split(" "), ...files], { stdio: "ignore" });
  const server = createTlsServer({ key: readFileSync(key), cert: readFileSync(cert) }, (socket) =>
    joinTo(socket, new URL(url).port),
  );
  return { host: `model.test:${await listen(server)}`, cert };
}

/** A proxy that takes every host for loopback. With `login` it wants that user and password. */
export async function startProxy(login?: string) {
  const seen: string[] = [];
  const admits = ({ headers }) => !login || headers["proxy-authorization"] === `Basic ${btoa(login)}`;
  const server = createServer((request, response) => {
    const { method, headers, url = "" } = request;
    const { host, port, pathname, search } = new URL(url);
    seen.push(`${method} ${host}`);
    if (!admits(request)) return response.writeHead(407).end();
    request.pipe(
      forward({ host: "127.0.0.1", port, path: pathname + search, method, headers }, (answer) =>
        answer.pipe(response.writeHead(answer.statusCode ?? 502, answer.headers)),
      ),
    );
  });
  server.on("connect", (request, socket: Socket) => {
    seen.push(`CONNECT ${request.url}`);
    if (!admits(request)) return socket.end("HTTP/1.1 407 Proxy Authentication Required\r\n\r\n");
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    joinTo(socket, request.url.split(":")[1]);
  });
  return { host: `127.0.0.1:${await listen(server)}`, seen, stop: () => server.close() };
}
