import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import type { Page } from "playwright-core";
import { newPage } from "../browser.ts";
import { type Bench, median, medians, type Row, tandemRow } from "../measure.ts";
import { Scratch } from "../scratch.ts";
import { awaitWindow, startTandem } from "../subjects/tandem.ts";

const WORDS = ["user", "order", "session", "invoice", "search", "render", "config", "router", "stream", "editor"];
const ROLES = ["service", "model", "view", "store", "client", "schema", "parser", "cache", "test", "types"];
const PACKAGES = 100;
/** A name, a path, scattered letters, and letters that nearly every path has until the last. */
const QUERIES = ["invoiceparser", "package-42/src/order", "sesstor", "packagesrcz"];
const TYPING_PAUSE_MS = 80;
const TARGET_MS = 50;

function fill(project: string): number {
  mkdirSync(join(project, ".git"));
  const names = WORDS.flatMap((word) => ROLES.map((role) => `${word}-${role}.ts`));
  for (let index = 0; index < PACKAGES; index++)
    for (const word of WORDS) {
      const folder = join(project, "packages", `package-${index}`, "src", word);
      mkdirSync(folder, { recursive: true });
      for (const name of names) writeFileSync(join(folder, name), "");
    }
  return PACKAGES * WORDS.length * names.length;
}

/** From the key's press to the painted frame in which the list answers it. Typing and the list are drawn together. */
async function timeKey(page: Page, key: string): Promise<number> {
  await delay(TYPING_PAUSE_MS);
  const watch = await page.evaluateHandle(() => ({
    elapsed: new Promise<number>((resolve) => {
      const onKey = ({ timeStamp }: KeyboardEvent): void => {
        const look = (): void => {
          const text = document.querySelector(".completion")?.textContent;
          if (!text || text.startsWith("Listing")) return void requestAnimationFrame(look);
          // A task posted from an animation frame runs after that frame's paint.
          const { port1, port2 } = new MessageChannel();
          port1.onmessage = () => resolve(performance.now() - timeStamp);
          port2.postMessage(null);
        };
        window.addEventListener("input", () => requestAnimationFrame(look), { once: true });
      };
      window.addEventListener("keydown", onKey, { once: true, capture: true });
    }),
  }));
  await page.keyboard.press(key);
  return watch.evaluate(({ elapsed }) => elapsed);
}

export function picker({ browser, runs }: Bench): Promise<Row[]> {
  return Scratch.use(async (scratch) => {
    const count = fill(scratch.project);
    const { first, usual, slow } = await medians(runs, async () => {
      const tandem = await startTandem(scratch);
      const page = await newPage(browser, scratch);
      await page.goto(tandem.link);
      await awaitWindow(page);
      const box = page.getByRole("textbox", { name: "Message" });
      const times: number[] = [];
      for (const query of QUERIES) {
        await box.fill("");
        for (const key of `@${query}`) times.push(await timeKey(page, key));
        if (query === QUERIES[0]) await page.getByRole("option", { name: "invoice-parser.ts" }).first().waitFor();
      }
      await page.close();
      await tandem.stop();
      const [first = Number.NaN, ...rest] = times;
      return {
        first,
        usual: median(rest),
        slow: rest.sort((a, b) => a - b)[Math.floor(rest.length * 0.95)] ?? Number.NaN,
      };
    });
    const size = `${count.toLocaleString("en")} files`;
    return [
      tandemRow(`${size}: a key in the @ picker, median`, "ms", usual, TARGET_MS),
      tandemRow("The same, 95th percentile", "ms", slow, TARGET_MS),
      tandemRow("The first @, until the files are listed", "ms", first),
    ];
  });
}
