import { expect, test } from "vitest";
import { encodeFrame, FRAME } from "../../src/protocol/frames.ts";
import { MAX_UNACKNOWLEDGED_BYTES, MAX_UNACKNOWLEDGED_LINES } from "../../src/server/flow-control.ts";
import { Screen } from "../../src/terminal/screen/screen.ts";
import { startApp, tandem } from "../support/app.ts";
import { makeHome } from "../support/home.ts";
import { run, say, startModelServer } from "../support/models/server.ts";
import { connectWindow } from "../support/window-client.ts";

const size = { cols: 80, rows: 24 };

/** The agent runs the command while a view, which acknowledges nothing, shows its shell. */
async function runUnread(command: string) {
  const model = await startModelServer();
  const home = makeHome({ env: model.env.openai, settings: { codeExecution: { approvalMode: "auto-all" } } });
  const window = await connectWindow((await startApp(home)).link);
  const { calls, state, frames, conversationId } = window;
  await calls.startAgentShell({ conversationId });
  await calls.attachView({ viewId: 1, terminalId: state.dock.agentShells[0].id, size });
  model.play(run(command), say("Done."));
  await window.ask("go");
  const received = () => frames.map(({ payload }) => Buffer.from(payload).toString()).join("");
  return { ...window, model, home, received };
}

test("a view that has stopped reading never holds up the agent, and is right once it reads again", async () => {
  const { model, frames, socket } = await runUnread("seq 500000");
  expect(model.lastResult()).toMatch(/exit_code: 0[\s\S]*\n500000\n/);
  expect(frames.reduce((sum, { payload }) => sum + payload.length, 0)).toBeLessThan(2 * MAX_UNACKNOWLEDGED_BYTES);

  const mirror = new Screen({ ...size, scrollback: 10_000, colours: () => ({ foreground: "", background: "" }) });
  const readOn = () => {
    for (const { type, payload } of frames.splice(0)) {
      const text = Buffer.from(payload).toString();
      if (type === FRAME.output) {
        mirror.write(text);
        socket.send(encodeFrame(FRAME.acknowledge, 1, String(payload.length)));
      } else if (JSON.parse(text).type === "reset") mirror.write("\x1bc");
    }
    return mirror.lines();
  };
  await expect.poll(readOn).toEqual([...Array.from({ length: 10_023 }, (_, index) => String(489_978 + index)), "$"]);
});

test("a view falls behind by lines when they are short, and by bytes when they are long", async () => {
  const short = await runUnread("yes | head -n 200000");
  const lines = () => short.received().split("y\r\n").length;
  await expect.poll(lines).toBeGreaterThan(0.9 * MAX_UNACKNOWLEDGED_LINES);
  // One read from the pty can bring 64 KB.
  expect(lines()).toBeLessThan(MAX_UNACKNOWLEDGED_LINES + 22_000);

  const long = await runUnread("seq -f %0200g 9000");
  await expect.poll(() => long.received().length).toBeGreaterThan(MAX_UNACKNOWLEDGED_BYTES);
  expect(long.received().length).toBeLessThan(2 * MAX_UNACKNOWLEDGED_BYTES);
});

test("a view that is behind gets a key's answer out of turn, but two at most until it has drawn them", async () => {
  const { home, calls, conversationId, frames, received, socket, type } = await runUnread("seq 500000");
  /** The answer to a call comes after every frame that was sent before it. */
  const pictures = async () => {
    await calls.watchTranscript({ conversationId });
    return received().match(/"reset"/g)?.length ?? 0;
  };
  const before = await pictures();
  type(1, "Q");
  await expect.poll(received).toMatch(/500000[\s\S]*Q/);
  for (let line = 1; line <= 10; line++) {
    type(1, `\x15sleep 0.02; echo ${line} >ticks\r`);
    await expect.poll(() => home.read("api/ticks")).toBe(`${line}\n`);
  }
  // It prints nothing more until the next key.
  const tick = "echo tick; sleep 0.02";
  const ticking = `until [ -e go ]; do ${tick}; done; for n in $(seq 20); do ${tick}; done`;
  type(1, `echo held >ticks; read -s; ${ticking}; echo over >ticks\r`);
  await expect.poll(() => home.read("api/ticks")).toBe("held\n");
  expect(await pictures()).toBe(before + 2);

  const output = frames.splice(0).filter((frame) => frame.type === FRAME.output);
  const bytes = output.reduce((sum, { payload }) => sum + payload.length, 0);
  socket.send(encodeFrame(FRAME.acknowledge, 1, String(bytes)));
  await expect.poll(pictures).toBeGreaterThan(0);
  type(1, "\r");
  // One in its turn, and two answers.
  await expect.poll(pictures).toBeGreaterThanOrEqual(3);
  home.write("api/go", "");
  await expect.poll(() => home.read("api/ticks")).toBe("over\n");
  expect(await pictures()).toBe(3);
});

test("a window that leaves too much unread is dropped, and the next is served", async () => {
  const home = makeHome();
  const { socket, conversationId, ask } = await connectWindow((await startApp(home)).link);
  const text = "word ".repeat(19_000);
  for (let count = 0; count < 20; count++) await ask(text);
  socket.pause();
  socket.on("error", () => {});
  const askForMore = () => {
    socket.send(JSON.stringify({ t: "q", m: "watchTranscript", a: [{ conversationId }] }));
    return socket.readyState;
  };
  await expect.poll(askForMore).not.toBe(socket.OPEN);
  const next = await connectWindow((await tandem(home, "--no-open")).stdout);
  const items = await next.transcript();
  expect(items.filter(({ kind }) => kind === "user")).toHaveLength(20);
});

test("a window that applies the joined changes has the stored transcript by the time the turn is over", async () => {
  const model = await startModelServer();
  const home = makeHome({ env: model.env.openai, settings: { codeExecution: { approvalMode: "auto-all" } } });
  const { ask, texts, transcript } = await connectWindow((await startApp(home)).link);
  await transcript();
  model.play(run("echo one"), run("echo two"), say("Both have run, and this reply comes in pieces."));
  const stored = await ask("go");

  const messages = texts.map((text) => JSON.parse(text));
  const end = messages.findLastIndex(({ m, a }) => m === "state" && a[0].conversationChanges);
  const applied = new Map();
  for (const change of messages.slice(0, end).flatMap(({ m, a }) => (m === "transcriptChanges" ? a[1] : []))) {
    if (change.type === "put") applied.set(change.item.id, change.item);
    else applied.get(change.itemId).text += change.text;
  }
  expect(stored.map(({ kind }) => kind)).toEqual(["user", "tool", "tool", "assistant"]);
  expect([...applied.values()]).toEqual(stored);
});
