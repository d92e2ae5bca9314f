/** Reads and times what xterm's DOM renderer has drawn. It knows nothing of the product around the terminal. */
export interface Probe {
  rows(): string[];
  /** The terminal's size in pixels. */
  area(): { width: number; height: number };
  /** Starts to watch. `drawn` then gives the time from the last key press to the painted frame that matches. */
  watch(pattern: string, deadlineMs: number): void;
  drawn: Promise<number>;
  /** Presses Shift+PageUp, or with a positive count Shift+PageDown, and returns the rows then drawn. */
  turnPages(count: number): Promise<string[]>;
  /** Presses Shift+PageUp in every frame. Gives the time from the last key before that until the screen has moved. */
  timeFirstPageUp(deadlineMs: number): Promise<number>;
}

declare global {
  var probe: Probe;
}

/** Runs in the page, so it can use nothing else of this module. */
export function installProbe(): void {
  const grid = (): Element | undefined =>
    [...document.querySelectorAll(".xterm-rows")].find((element) => element.checkVisibility());
  const rows = (): string[] =>
    [...(grid()?.children ?? [])].map((row) => (row.textContent ?? "").replaceAll("\u00a0", " ").trimEnd());
  const nextFrame = (): Promise<number> => new Promise(requestAnimationFrame);
  let keyTime = 0;
  window.addEventListener("keydown", (event) => (keyTime = event.timeStamp), true);

  const awaitMatch = (pattern: RegExp, deadlineMs: number): Promise<number> =>
    new Promise((resolve, reject) => {
      const timer = setTimeout(() => {
        observer.disconnect();
        reject(new Error(`The screen never matched ${pattern}. It shows:\n${rows().join("\n")}`));
      }, deadlineMs);
      // xterm changes the rows in an animation frame. A task posted from there runs after that frame's paint.
      const { port1, port2 } = new MessageChannel();
      port1.onmessage = () => {
        // The clock is read first, so that the probe's own search of the page is not counted.
        const paintedAt = performance.now();
        if (!pattern.test(rows().join("\n").trimEnd())) return;
        observer.disconnect();
        port1.close();
        clearTimeout(timer);
        resolve(paintedAt - keyTime);
      };
      const look = (): void => port2.postMessage(null);
      const observer = new MutationObserver(look);
      observer.observe(document, { childList: true, characterData: true, subtree: true });
      look();
    });

  const pressPageKey = (isUp: boolean): void => {
    const [key, keyCode] = isUp ? ["PageUp", 33] : ["PageDown", 34];
    const press = { key, code: key, keyCode, shiftKey: true, bubbles: true, cancelable: true };
    document.activeElement?.dispatchEvent(new KeyboardEvent("keydown", press));
  };

  globalThis.probe = {
    rows,
    area: () => grid()?.closest(".xterm-screen")?.getBoundingClientRect().toJSON(),
    drawn: Promise.resolve(Number.NaN),
    watch(pattern, deadlineMs) {
      this.drawn = awaitMatch(new RegExp(pattern), deadlineMs);
    },
    async turnPages(count) {
      const before = rows().join();
      for (let page = 0; page < Math.abs(count); page++) pressPageKey(count < 0);
      // At either end of the scrollback nothing changes.
      for (let frame = 0; frame < 20 && rows().join() === before; frame++) await nextFrame();
      return rows();
    },
    async timeFirstPageUp(deadlineMs) {
      const [since, top, deadline] = [keyTime, rows()[0], performance.now() + deadlineMs];
      while (rows()[0] === top) {
        if (performance.now() > deadline) throw new Error("The screen never scrolled back.");
        pressPageKey(true);
        await nextFrame();
      }
      return performance.now() - since;
    },
  };
}
