import { type BirpcReturn, createBirpc } from "birpc";
import type { CallInput, CallName, CallOutput, HostCalls, Reply, WindowEvents } from "../../protocol/calls.ts";
import {
  APP_WINDOW_QUERY,
  decodeFrame,
  encodeFrame,
  FRAME,
  type Frame,
  HOST_QUITS,
  LOAD_NUMBER,
  PAGE_LEAVES,
  PROGRESS_MESSAGES,
  SOCKET_PROTOCOL,
} from "../../protocol/frames.ts";
import { applyStateUpdate } from "../../protocol/state-update.ts";
import { type SettingsPage, showConversation, tell, useHost } from "../store.ts";
import { backlog } from "./backlog.ts";
import { receiveTranscriptChange, receiveTranscriptPage } from "./transcript-feed.ts";

const TOKEN_STORAGE_KEY = "token";

/** In Tandem's own window, as opposed to a browser's tab. */
export function isAppWindow(): boolean {
  return location.search === APP_WINDOW_QUERY;
}

function authorised(method: string, secret: string): Promise<Response> {
  return fetch("/api/token", { method, headers: { authorization: `Bearer ${secret}` } });
}

/**
 * Trades the link's one-time code for a token. Session storage belongs to this page and port alone;
 * a cookie would also go to a dev server on another port.
 */
async function obtainToken(): Promise<string | null> {
  const code = location.hash.slice(1);
  if (code) {
    history.replaceState(null, "", `/${location.search}`);
    const response = await authorised("POST", code).catch(() => undefined);
    if (response?.ok) sessionStorage.setItem(TOKEN_STORAGE_KEY, await response.text());
  }
  return sessionStorage.getItem(TOKEN_STORAGE_KEY);
}

/** False also if the host cannot be reached. */
async function isRefused(token: string): Promise<boolean> {
  return (await authorised("GET", token).catch(() => undefined))?.status === 401;
}

const FIRST_RETRY_MS = 100;
const SLOWEST_RETRY_MS = 2000;
const OFFLINE = { ok: false, message: "The window has lost its connection to Tandem." } as const;

/** The page never asks for a whole transcript. */
type PageEvents = Omit<WindowEvents, "transcript">;

let current: { socket: WebSocket; host: BirpcReturn<HostCalls, PageEvents, false> } | undefined;

/** By view id. Terminal bytes go straight to their view, never through React. */
export const frameListeners = new Map<number, (frame: Frame) => void>();

const events: PageEvents = {
  state: (update) => useHost.setState(({ app }) => ({ link: "connected", app: applyStateUpdate(app, update) })),
  transcriptPage: receiveTranscriptPage,
  transcriptChanges: (conversationId, changes) => {
    for (const change of changes) receiveTranscriptChange(conversationId, change);
  },
  pathsChanged: (paths) =>
    useHost.setState(({ pathRevisions: old }) => ({
      pathRevisions: { ...old, ...Object.fromEntries(paths.map((path) => [path, (old[path] ?? 0) + 1])) },
    })),
  snapshot: (snapshot) => useHost.setState({ snapshot }),
  showConversation,
};

function socketQuery(): string {
  if (!isAppWindow()) return "";
  const [fetched] = performance.getEntriesByType("navigation") as PerformanceNavigationTiming[];
  const load = fetched?.serverTiming.find(({ name }) => name === LOAD_NUMBER);
  return `${APP_WINDOW_QUERY}&${LOAD_NUMBER}=${load?.description}`;
}

function open(token: string, retryMs: number): void {
  const socket = new WebSocket(`ws://${location.host}/${socketQuery()}`, [SOCKET_PROTOCOL, token]);
  socket.binaryType = "arraybuffer";
  const host = createBirpc<HostCalls, PageEvents, false>(events, {
    proxify: false,
    post: (message) => socket.send(JSON.stringify(message)),
    on: (receive) => {
      let count = 0;
      socket.onmessage = ({ data }: MessageEvent<string | ArrayBuffer>) => {
        if (typeof data === "string") {
          const message: { m?: string } = JSON.parse(data);
          backlog.add(() => receive(message));
          if (message.m !== "state" && message.m !== "transcriptChanges") backlog.workOff();
        } else {
          const frame = decodeFrame(new Uint8Array(data));
          if (frame) backlog.doInOrder(() => frameListeners.get(frame.viewId)?.(frame));
        }
        const number = ++count;
        if (number % PROGRESS_MESSAGES === 0) backlog.doInOrder(() => sendFrame(FRAME.progress, 0, String(number)));
      };
    },
  });
  socket.onopen = () => {
    current = { socket, host };
  };
  socket.onclose = async ({ code }) => {
    backlog.workOff();
    const nextRetryMs = current ? FIRST_RETRY_MS : Math.min(retryMs * 2, SLOWEST_RETRY_MS);
    current = undefined;
    host.$close();
    useHost.setState({ link: "reconnecting", snapshot: null });
    if (code === HOST_QUITS) window.close();
    if (await isRefused(token)) useHost.setState({ link: "refused", app: undefined });
    else setTimeout(() => open(token, nextRetryMs), nextRetryMs);
  };
}

export async function connect(): Promise<void> {
  // A new link pasted into this tab changes only the fragment, which loads nothing.
  window.addEventListener("hashchange", () => location.hash && location.reload());
  window.addEventListener("pagehide", () => current?.socket.close(PAGE_LEAVES));
  const token = await obtainToken();
  if (token) open(token, FIRST_RETRY_MS);
  else useHost.setState({ link: "refused" });
}

export async function call<Name extends CallName>(
  name: Name,
  input: CallInput<Name>,
): Promise<Reply<CallOutput<Name>>> {
  const reply = current?.host.$callRaw({ method: name, args: [input] }).catch(() => OFFLINE);
  return ((await reply) ?? OFFLINE) as Reply<CallOutput<Name>>;
}

/** A call whose failure is shown as a toast. */
export async function act<Name extends CallName>(
  name: Name,
  input: CallInput<Name>,
  opensSettings?: SettingsPage,
): Promise<Reply<CallOutput<Name>>> {
  const reply = await call(name, input);
  if (!reply.ok) tell(reply.message, opensSettings);
  return reply;
}

export function sendFrame(type: number, viewId: number, payload: Uint8Array | string): void {
  current?.socket.send(encodeFrame(type, viewId, payload));
}
