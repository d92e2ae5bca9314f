import type { Bar, TerminalSize } from "./terminals.ts";

/** The socket's subprotocol. A window offers its token as a second one. */
export const SOCKET_PROTOCOL = "tandem";
/** The code with which the host closes a socket over a message that it does not accept. */
export const POLICY_VIOLATION = 1008;
/** The close code of a page that is being unloaded. The browser's own, 1001, also stands for a crash. */
export const PAGE_LEAVES = 4000;
/** The close code at which an app window closes itself. */
export const HOST_QUITS = 4001;
/** In the address of the app window's page, and of its socket. A browser's tab has neither. */
export const APP_WINDOW_QUERY = "?app";
/** Numbers each fetch of that page: in its Server-Timing header, which a page can read, and then in its socket's address. */
export const LOAD_NUMBER = "load";

/** A terminal's stream travels in binary frames: one byte of type, four of view id, then the payload. */
export const FRAME = {
  /** Host to window: bytes for the emulator. */
  output: 1,
  /** Host to window: a `ViewControl` as JSON, in order with the output. */
  control: 2,
  /** Window to host: the person's keys. */
  input: 3,
  /** Window to host: how many more output bytes it has drawn, in decimal. */
  acknowledge: 4,
  /** Window to host, for no view: how many of this socket's messages it has dealt with, in decimal. Optional. */
  progress: 5,
} as const;

/** A window reports its progress after every so many messages. */
export const PROGRESS_MESSAGES = 8;

export type ViewControl =
  /** Start afresh: the output that follows is a whole picture. */
  | { type: "reset"; size: TerminalSize }
  /** That picture is complete. */
  | { type: "drawn" }
  | { type: "resize"; size: TerminalSize }
  | { type: "bars"; bars: Bar[] };

export interface Frame {
  type: number;
  viewId: number;
  payload: Uint8Array;
}

const HEADER_BYTES = 5;
const encoder = new TextEncoder();

export function encodeFrame(type: number, viewId: number, payload: Uint8Array | string): Uint8Array<ArrayBuffer> {
  const bytes = typeof payload === "string" ? encoder.encode(payload) : payload;
  const frame = new Uint8Array(HEADER_BYTES + bytes.length);
  frame[0] = type;
  new DataView(frame.buffer).setUint32(1, viewId);
  frame.set(bytes, HEADER_BYTES);
  return frame;
}

export function decodeFrame(bytes: Uint8Array): Frame | undefined {
  if (bytes.length < HEADER_BYTES) return undefined;
  const header = new DataView(bytes.buffer, bytes.byteOffset, HEADER_BYTES);
  return { type: header.getUint8(0), viewId: header.getUint32(1), payload: bytes.subarray(HEADER_BYTES) };
}
