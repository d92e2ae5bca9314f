import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createBirpc } from "birpc";
import { WebSocket } from "ws";
import type { HostCalls, Reply } from "../../../src/protocol/calls.ts";
import { SOCKET_PROTOCOL } from "../../../src/protocol/frames.ts";
import { newPage } from "../../browser.ts";
import { type Bench, type Row, repeat } from "../../measure.ts";
import { costsOf, SCALE, scalingRow } from "../../scaling.ts";
import { Scratch } from "../../scratch.ts";
import { awaitWindow, startTandem } from "../../subjects/tandem.ts";
import { settledMegabytes } from "../../usage.ts";

const CONVERSATIONS = 1000;
const MESSAGE = "Why does the build fail on a clean checkout? ".repeat(40);

function unwrap<T>(reply: Reply<T>): T {
  if (!reply.ok) throw new Error(reply.message);
  return reply.value;
}

/** Makes conversations with the calls that a window uses, each with one message. */
async function fill(link: string, count: number): Promise<void> {
  const { origin, host, hash } = new URL(link);
  const headers = { origin, authorization: `Bearer ${hash.slice(1)}` };
  const token = await (await fetch(`${origin}/api/token`, { method: "POST", headers })).text();
  const socket = new WebSocket(`ws://${host}/`, [SOCKET_PROTOCOL, token], { origin });
  const calls = createBirpc<HostCalls>(
    {},
    {
      post: (message) => socket.send(JSON.stringify(message)),
      on: (receive) => socket.on("message", (data) => receive(JSON.parse(String(data)))),
      // The host's events are for a window to draw.
      resolver: () => () => {},
    },
  );
  await once(socket, "open");
  await repeat(count, async (index) => {
    const conversationId = unwrap(await calls.createConversation({ likeConversationId: null }));
    unwrap(
      await calls.sendMessage({ conversationId, messageId: randomUUID(), text: `Topic ${index + 1}. ${MESSAGE}` }),
    );
  });
  socket.close();
}

function costOf({ browser }: Bench, count: number): Promise<{ making: number; start: number; memory: number }> {
  return Scratch.use(async (scratch) => {
    const first = await startTandem(scratch);
    const before = await settledMegabytes(first.pid);
    const began = performance.now();
    await fill(first.link, count);
    const making = performance.now() - began;
    const memory = (await settledMegabytes(first.pid)) - before;
    await first.stop();

    const page = await newPage(browser, scratch);
    const restarted = performance.now();
    await page.goto((await startTandem(scratch)).link);
    await page.waitForFunction((title) => document.body?.textContent.includes(title), `Topic ${count}.`);
    await awaitWindow(page);
    return { making, memory, start: performance.now() - restarted };
  });
}

export async function scaleConversations(bench: Bench): Promise<Row[]> {
  const sizes = { small: CONVERSATIONS / SCALE, large: CONVERSATIONS };
  const { small, large } = await costsOf(bench.runs, sizes, (count) => costOf(bench, count));
  const size = `${CONVERSATIONS.toLocaleString("en")} conversations`;
  return [
    scalingRow(`${size}: making each, with a message`, "ms", small.making, large.making),
    scalingRow(`${size}: host memory added`, "MB", small.memory, large.memory),
    scalingRow(`${size}: start, until the list is drawn`, "ms", small.start, large.start),
  ];
}
