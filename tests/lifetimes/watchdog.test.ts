import { expect, onTestFinished, test, vi } from "vitest";
import { Watchdog } from "../../src/terminal/process/watchdog.ts";
import { openDock } from "../support/dock.ts";

test("the watchdog learns of a silent job that takes the foreground just after it has looked", async () => {
  const { terminal, free, type } = openDock("bash").personTab();
  await free();
  const watchdog = new Watchdog();
  onTestFinished(() => watchdog.close());
  vi.useFakeTimers({ toFake: ["setTimeout", "performance"] });
  onTestFinished(() => void vi.useRealTimers());
  watchdog.watch(terminal.pid, "person");
  vi.advanceTimersByTime(199);
  watchdog.refreshSoon(terminal.pid);
  vi.advanceTimersByTime(1);
  type("sleep 601\r");
  while (terminal.foreground.process?.name !== "sleep") await new Promise(setImmediate);
  vi.advanceTimersByTime(200);
  expect(JSON.parse(watchdog.reported)).toMatchObject([{ foreground: terminal.foreground.process.pid }]);
});
