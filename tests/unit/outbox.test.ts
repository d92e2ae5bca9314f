import { expect, onTestFinished, test, vi } from "vitest";
import { Outbox } from "../../src/server/outbox.ts";

const FRAME_MS = 16;

function openOutbox() {
  vi.useFakeTimers({ toFake: ["setTimeout", "performance"] });
  onTestFinished(() => void vi.useRealTimers());
  const sent: string[] = [];
  const outbox = new Outbox({ bufferedAmount: 0, readyState: 1, OPEN: 1, send: (text: string) => sent.push(text) });
  return { outbox, sent, print: (text: string) => outbox.collectOutput(() => outbox.send(text)) };
}

test("however long messages keep coming, each is gathered and goes in order within a frame", () => {
  const { outbox, sent } = openOutbox();
  for (let ms = 0; ms < 600; ms++) {
    outbox.send(String(ms));
    expect(sent.length).toBeLessThanOrEqual(ms);
    expect(sent.length).toBeGreaterThan(ms - FRAME_MS);
    vi.advanceTimersByTime(1);
  }
  expect(sent).toEqual(sent.map((_, index) => String(index)));
});

test("a key's echo goes at once, behind what was waiting, and the output after it is gathered", () => {
  const { outbox, sent, print } = openOutbox();
  outbox.send("earlier");
  outbox.hurry();
  print("echo");
  print("more");
  expect(sent).toEqual(["earlier", "echo"]);
  vi.advanceTimersByTime(FRAME_MS);
  expect(sent).toEqual(["earlier", "echo", "more"]);
});

/** The window has reported once, and has then been sent far more than it has dealt with. */
function openOutboxOfBusyWindow() {
  const opened = openOutbox();
  opened.outbox.noteProgress(0);
  for (let count = 0; count < 100; count++) opened.outbox.send("earlier");
  vi.advanceTimersByTime(FRAME_MS);
  expect(opened.sent.splice(0)).toHaveLength(100);
  return opened;
}

test("what comes for a window that is behind waits, and goes as soon as it has caught up", () => {
  const { outbox, sent, print } = openOutboxOfBusyWindow();
  outbox.send("state");
  print("output");
  outbox.flushIfKeepingUp();
  vi.advanceTimersByTime(1000);
  outbox.noteProgress(48);
  expect(sent).toEqual([]);
  // Its last report: the four messages after it do not make another.
  outbox.noteProgress(96);
  expect(sent).toEqual(["state", "output"]);
  print("more");
  vi.advanceTimersByTime(FRAME_MS);
  expect(sent).toEqual(["state", "output", "more"]);
});

test("a key's echo does not wait for a window that is behind, and nothing waits for ever", () => {
  const { outbox, sent, print } = openOutboxOfBusyWindow();
  outbox.hurry();
  print("echo");
  print("more");
  expect(sent).toEqual(["echo"]);
  vi.advanceTimersByTime(5000);
  expect(sent).toEqual(["echo", "more"]);
});
