import { once } from "node:events";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import type { Page } from "playwright-core";
import type { Item } from "../../src/protocol/conversations.ts";
import { ConversationStore } from "../../src/store/conversation-store.ts";
import { openDatabase, Statements } from "../../src/store/database.ts";
import { newPage } from "../browser.ts";
import { type Bench, medians, percentile, type Row, tandemRow } from "../measure.ts";
import { chunk, serveModel } from "../model-server.ts";
import { Scratch } from "../scratch.ts";
import { awaitWindow, startTandem } from "../subjects/tandem.ts";

const MESSAGES = 2000;
export const TITLE = "The long conversation";
const OUTPUT = "ok  src/server/routes.test.ts (12 tests) 48 ms\n".repeat(40);
const SECTION = `The **cause** is in \`total\`, which leaves out the count.\n\n- It reads the price.\n- It adds it once.\n\n\`\`\`ts\n${"const sum = items.reduce((all, item) => all + item.price, 0);\n".repeat(6)}\`\`\`\n\n`;
const LAST_WORDS = "That was the last of it.";
/** About 200 tokens a second. */
const PIECE_MS = 20;
const PIECE_CHARS = 16;

/** Half of the messages are the person's. Each reply follows a command with its output. */
function exchange(index: number): Item[] {
  const [id, step] = [`call-${index}`, `step-${index}`];
  const result = { status: "finished", exit_code: 0, output: OUTPUT, truncated: false, terminal: "", cwd: "" } as const;
  const call = { id, step, callId: id, name: "shell_execute", input: { command: "npm test" } };
  return [
    { kind: "user", id: `user-${index}`, text: "Why does the build fail on a clean checkout?" },
    { kind: "tool", ...call, outcome: { result, text: OUTPUT } },
    { kind: "assistant", id: `reply-${index}`, step: `reply-${index}`, text: `${SECTION}Answer ${index + 1}.` },
  ];
}

export function storeConversation(scratch: Scratch, items: Iterable<Item>): void {
  mkdirSync(join(scratch.home, "tandem"));
  const path = join(scratch.home, "tandem", "tandem.db");
  const database = openDatabase(path);
  const store = new ConversationStore(new Statements(database, path));
  store.save({ id: "long", title: TITLE, folder: scratch.project, updatedAt: 1 });
  for (const item of items) store.saveItem("long", item);
  database.close();
}

function serveReply(scratch: Scratch): Promise<void> {
  const reply = SECTION.repeat(10) + LAST_WORDS;
  return serveModel(scratch, async (request, response) => {
    await once(request.resume(), "end");
    for (let sent = 0; sent < reply.length; sent += PIECE_CHARS) {
      response.write(chunk({ delta: { content: reply.slice(sent, sent + PIECE_CHARS) } }));
      await delay(PIECE_MS);
    }
    response.end(chunk({ delta: {}, finish_reason: "stop" }));
  });
}

/** Clicks, and gives the time from each frame to the next until the transcript ends with `ending`. */
export function framesAfterClick(page: Page, selector: string, ending: string): Promise<number[]> {
  return page.locator(selector).evaluate(async (button: HTMLElement, text) => {
    const gaps: number[] = [];
    let last = performance.now();
    button.click();
    for (let done = false; !done; ) {
      done = document.querySelector("[role=log]")?.textContent?.endsWith(text) ?? false;
      await new Promise(requestAnimationFrame);
      const now = performance.now();
      gaps.push(now - last);
      last = now;
    }
    return gaps;
  }, ending);
}

export async function longConversation({ browser, runs }: Bench): Promise<Row[]> {
  const { opening, frame } = await medians(runs, () =>
    Scratch.use(async (scratch) => {
      storeConversation(scratch, Array.from({ length: MESSAGES / 2 }, (_, index) => exchange(index)).flat());
      await serveReply(scratch);
      const page = await newPage(browser, scratch);
      await page.goto((await startTandem(scratch)).link);
      await awaitWindow(page);
      const opened = await framesAfterClick(page, `nav button:has-text("${TITLE}")`, `Answer ${MESSAGES / 2}.`);
      await page.getByRole("textbox", { name: "Message" }).fill("Explain it again.");
      const streamed = await framesAfterClick(page, "button[aria-label=Send]", LAST_WORDS);
      return {
        opening: opened.reduce((sum, gap) => sum + gap),
        frame: percentile(streamed, 95),
      };
    }),
  );
  const size = `${MESSAGES.toLocaleString("en")} messages`;
  return [
    tandemRow(`${size}: click, until the last is drawn`, "ms", opening, 1000),
    tandemRow(`${size}: frame time while a reply streams, 95th percentile`, "ms", frame, 50),
  ];
}
