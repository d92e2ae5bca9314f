import { once } from "node:events";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import type { Page } from "playwright-core";
import type { Item } from "../../src/protocol/conversations.ts";
import { MAX_MESSAGE_CHARS } from "../../src/protocol/limits.ts";
import { ConversationStore } from "../../src/store/conversation-store.ts";
import { openDatabase, Statements } from "../../src/store/database.ts";
import { awaitElement, newPage } from "../browser.ts";
import { code, fenced, json, LAST_WORD, line, list, manual, nested, table } from "../heavy-texts.ts";
import { type Bench, type Row, tandemRow } from "../measure.ts";
import { chunk, serveModel } from "../model-server.ts";
import { costsOf, SCALE } from "../scaling.ts";
import { Scratch } from "../scratch.ts";
import { awaitWindow, startTandem } from "../subjects/tandem.ts";
import { formatFigure } from "../table.ts";

const TARGET_MS = 200;
const PIECES = 100;
const PIECE_MS = 15;
const SCROLL_STOPS = [0, 0.5, 1];
const SCROLL_REST_MS = 120;
const EMPTY_TITLE = "Nothing here";

interface Case {
  label: string;
  chars: number;
  make(chars: number): string;
  /** How the text reaches the page: from a model, as a stored row, or as a file of this name. */
  way: "streamed" | "assistant" | "user" | "reasoning" | "diff" | `file.${string}`;
  /** In the page once the text has been parsed. Without one, it stays plain. */
  drawn?: string;
}

const lineOfCode = (chars: number): string => fenced("js", line(chars));
const longCode = (chars: number): string => fenced("ts", code(chars));

const CASES: Case[] = [
  { label: "A 100 KB table, streamed", chars: 100_000, make: table, way: "streamed", drawn: "td" },
  { label: "A 100 KB table, from the store", chars: 100_000, make: table, way: "assistant", drawn: "td" },
  { label: "A 2 MB line, streamed", chars: 2_000_000, make: line, way: "streamed" },
  { label: "A 2 MB line, from the store", chars: 2_000_000, make: line, way: "assistant" },
  { label: "A 2 MB line in a code block", chars: 2_000_000, make: lineOfCode, way: "assistant", drawn: "pre" },
  { label: "A 2 MB line in the panel", chars: 2_000_000, make: line, way: "file.txt", drawn: "code" },
  { label: "280 KB of Markdown in the panel", chars: 280_000, make: manual, way: "file.md", drawn: "h2" },
  { label: "290 KB of one-line JSON in the panel", chars: 290_000, make: json, way: "file.json", drawn: ".hljs-attr" },
  { label: "A 200 KB code block", chars: 200_000, make: longCode, way: "assistant", drawn: ".hljs-keyword" },
  { label: "A 100 KB list", chars: 100_000, make: list, way: "assistant", drawn: "li" },
  { label: "Emphasis nested 4,000 deep", chars: 16_000, make: nested, way: "assistant" },
  { label: "A 100 KB diff", chars: 100_000, make: code, way: "diff", drawn: ".hljs-keyword" },
  { label: "A pasted message of 200 KB", chars: MAX_MESSAGE_CHARS - 100, make: line, way: "user" },
  { label: "2 MB of reasoning, unfolded", chars: 2_000_000, make: code, way: "reasoning" },
];

function rowOf(way: Case["way"], id: string, text: string): Item {
  if (way === "assistant" || way === "reasoning") return { kind: way, id, step: id, text };
  if (way !== "diff") return { kind: "user", id, text: way === "user" ? text : "Hello." };
  const lines = text.split("\n").map((one) => `+${one}`);
  const path = "/written.ts";
  const change = { path, created: true, added: lines.length, removed: 0, hunks: [{ oldStart: 0, newStart: 1, lines }] };
  const outcome = { result: { status: "ok", path, text: "", change }, text: "Written." } as const;
  return { kind: "tool", id, step: id, callId: id, name: "file_write", input: { path }, outcome };
}

/** A conversation for each case, and its file. Gives the texts. */
function prepare(scratch: Scratch, divisor: number): string[] {
  mkdirSync(join(scratch.home, "tandem"));
  const path = join(scratch.home, "tandem", "tandem.db");
  const database = openDatabase(path);
  const store = new ConversationStore(new Statements(database, path));
  const texts = CASES.map(({ label, chars, make, way }, index) => {
    const id = `case-${index}`;
    // No two replies are the same, or the page would draw the second from what it kept of the first.
    const text = (way === "assistant" ? `${label}\n\n` : "") + make(chars / divisor);
    store.save({ id, title: label, folder: scratch.project, updatedAt: index });
    store.saveItem(id, rowOf(way, id, text));
    if (way.startsWith("file.")) scratch.write(`project/${way}`, text);
    return text;
  });
  store.save({ id: "empty", title: EMPTY_TITLE, folder: scratch.project, updatedAt: CASES.length });
  database.close();
  return texts;
}

/** The longest time for which a timer in the page could not run during `work`, layout and painting included. */
async function longestFreeze(page: Page, work: () => Promise<void>): Promise<number> {
  const watch = await page.evaluateHandle(() => {
    const state = { last: performance.now(), longest: 0, timer: 0 };
    state.timer = window.setInterval(() => {
      state.longest = Math.max(state.longest, performance.now() - state.last);
      state.last = performance.now();
    }, 4);
    return state;
  });
  await work();
  return watch.evaluate(({ last, longest, timer }) => {
    clearInterval(timer);
    return Math.max(longest, performance.now() - last);
  });
}

/** In the page itself, since a locator's search of a large page would count as a freeze. */
async function click(page: Page, selector: string, text = ""): Promise<void> {
  await page.waitForFunction(
    ([all, wanted]) => {
      const found = [...document.querySelectorAll<HTMLElement>(all)].find((one) => one.textContent?.includes(wanted));
      found?.click();
      return found !== undefined;
    },
    [selector, text] as const,
  );
}

async function showAndLeave(page: Page, { label, way, drawn }: Case): Promise<void> {
  await click(page, "nav li button", label);
  if (way === "streamed") {
    await page.waitForFunction(() => document.querySelector("[role=log]")?.textContent?.includes("Hello."));
    await page.locator("textarea[aria-label=Message]").fill("Go on.");
    await click(page, "button[aria-label=Send]:enabled");
  }
  if (way === "reasoning") await click(page, ".reasoning summary");
  if (way === "diff") await click(page, "[role=log] button", "written.ts");
  if (way.startsWith("file.")) await click(page, "[role=treeitem]", way);
  const view = way === "diff" || way.startsWith("file.") ? ".artifact-body > :last-child" : ".transcript-scroll";
  const unparsed = drawn ? ".plain-text" : "[data-awaits-parser]";
  await page.waitForFunction(
    ([selector, word, pending]) => {
      const element = document.querySelector(selector);
      return element && !element.querySelector(pending) && element.textContent?.includes(word);
    },
    [view, LAST_WORD, unparsed] as const,
    { polling: 100 },
  );
  if (drawn) await awaitElement(page, `${view} ${drawn}`);
  for (const stop of SCROLL_STOPS) {
    await page.$eval(view, (element, share) => element.scrollTo(0, share * element.scrollHeight), stop);
    await delay(SCROLL_REST_MS);
  }
  await click(page, "nav li button", EMPTY_TITLE);
  await awaitElement(page, ".welcome");
}

export async function heavyText({ browser, runs }: Bench): Promise<Row[]> {
  const { small, large } = await costsOf(runs, { small: SCALE, large: 1 }, (divisor) =>
    Scratch.use(async (scratch) => {
      const texts = prepare(scratch, divisor);
      let reply = "";
      await serveModel(scratch, async (request, response) => {
        await once(request.resume(), "end");
        const size = Math.ceil(reply.length / PIECES);
        for (let sent = 0; sent < reply.length; sent += size) {
          response.write(chunk({ delta: { content: reply.slice(sent, sent + size) } }));
          await delay(PIECE_MS);
        }
        response.end(chunk({ delta: {}, finish_reason: "stop" }));
      });
      const page = await newPage(browser, scratch);
      await page.goto((await startTandem(scratch)).link);
      await awaitWindow(page);
      const freezes: Record<string, number> = {};
      for (const [index, one] of CASES.entries()) {
        reply = texts[index] ?? "";
        freezes[one.label] = await longestFreeze(page, () => showAndLeave(page, one));
      }
      return freezes;
    }),
  );
  return CASES.map(({ label }) => ({
    ...tandemRow(`${label}: longest freeze`, "ms", large[label] ?? Number.NaN, TARGET_MS),
    remarks: { Tandem: `${formatFigure(small[label] ?? Number.NaN, "ms")} at a tenth of the size` },
  }));
}
