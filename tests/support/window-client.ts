import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createBirpc } from "birpc";
import { expect, onTestFinished } from "vitest";
import { WebSocket } from "ws";
import type { AppState, HostCalls } from "../../src/protocol/calls.ts";
import type { Item, Snapshot } from "../../src/protocol/conversations.ts";
import { decodeFrame, encodeFrame, FRAME, type Frame } from "../../src/protocol/frames.ts";
import { applyStateUpdate } from "../../src/protocol/state-update.ts";

export async function tokenFor(link: string) {
  const { origin, hash } = new URL(link);
  const headers = { origin, authorization: `Bearer ${hash.slice(1)}` };
  return (await fetch(`${origin}/api/token`, { method: "POST", headers })).text();
}

/** Speaks the window's protocol without a browser. */
export async function connectWindow(link: string) {
  const { origin, host } = new URL(link);
  const socket = new WebSocket(`ws://${host}/`, ["tandem", await tokenFor(link)], { origin });
  onTestFinished(() => socket.terminate());
  const state = {} as AppState;
  const frames: Frame[] = [];
  const texts: string[] = [];
  const offers: (Snapshot | null)[] = [];
  let items: Item[] = [];
  const events = {
    state: (changed) => Object.assign(state, applyStateUpdate(state, changed)),
    transcript: (_id, all) => {
      items = all;
    },
    transcriptChanges: () => {},
    showConversation: () => {},
    snapshot: (offered) => offers.push(offered),
  };
  const calls = createBirpc<HostCalls>(events, {
    post: (message) => socket.send(JSON.stringify(message)),
    on: (receive) =>
      socket.on("message", (data: Buffer, isBinary) => {
        if (isBinary) return frames.push(decodeFrame(data) as Frame);
        texts.push(data.toString());
        receive(JSON.parse(data.toString()));
      }),
  });
  await once(socket, "message");
  await expect.poll(() => state.conversations).toBeDefined();
  const conversationId = state.conversations[0].id;
  const transcript = async (id = conversationId) => {
    await calls.watchTranscript({ conversationId: id });
    return items;
  };
  const idle = () => expect.poll(() => state.conversations.some(({ working }) => working)).toBe(false);
  const send = (text: string) => calls.sendMessage({ conversationId, messageId: randomUUID(), text });
  return {
    socket,
    calls,
    state,
    frames,
    offers,
    /** Every text message that the host has sent. */
    texts,
    conversationId,
    transcript,
    idle,
    send,
    /** Sends a message and returns the transcript once the turn is over. */
    async ask(text: string) {
      expect(await send(text)).toEqual({ ok: true });
      await idle();
      return transcript();
    },
    type: (viewId: number, keys: string) => socket.send(encodeFrame(FRAME.input, viewId, keys)),
  };
}
