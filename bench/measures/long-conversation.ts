import { once } from "node:events";
import { mkdirSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import type { Page } from "playwright-core";
import type { Item } from "../../src/protocol/conversations.ts";
import { ConversationStore } from "../../src/store/conversation-store.ts";
import { openDatabase, Statements } from "../../src/store/database.ts";
import { newPage } from "../browser.ts";
import { type Bench, medians, type Row, tandemRow } from "../measure.ts";
import { Scratch } from "../scratch.ts";
import { awaitWindow, startTandem } from "../subjects/tandem.ts";

const MESSAGES = 2000;
const TITLE = "The long conversation";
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

function storeConversation(scratch: Scratch): void {
  mkdirSync(join(scratch.home, "tandem"));
  const path = join(scratch.home, "tandem", "tandem.db");
  const database = openDatabase(path);
  const store = new ConversationStore(new Statements(database, path));
  store.save({ id: "long", title: TITLE, folder: scratch.project, updatedAt: 1 });
  for (let index = 0; index < MESSAGES / 2; index++) for (const item of exchange(index)) store.saveItem("long", item);
  database.close();
}

async function serveReply(scratch: Scratch): Promise<void> {
  const reply = SECTION.repeat(10) + LAST_WORDS;
  const chunk = (choice: object): string => `data: ${JSON.stringify({ choices: [choice] })}\n\n`;
  const server = createServer(async (request, response) => {
    await once(request.resume(), "end");
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (let sent = 0; sent < reply.length; sent += PIECE_CHARS) {
      response.write(chunk({ delta: { content: reply.slice(sent, sent + PIECE_CHARS) } }));
      await delay(PIECE_MS);
    }
    response.end(chunk({ delta: {}, finish_reason: "stop" }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  scratch.defer(() => server.close().closeAllConnections());
  scratch.env.OPENAI_BASE_URL = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`;
  scratch.env.TANDEM_MODEL = "openai/scripted";
}

/** Clicks, and gives the time from each frame to the next until the transcript ends with `ending`. */
function framesAfterClick(page: Page, selector: string, ending: string): Promise<number[]> {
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
      storeConversation(scratch);
      await serveReply(scratch);
      const page = await newPage(browser, scratch);
      await page.goto((await startTandem(scratch)).link);
      await awaitWindow(page);
      const opened = await framesAfterClick(page, `nav button:has-text("${TITLE}")`, `Answer ${MESSAGES / 2}.`);
      await page.getByRole("textbox", { name: "Message" }).fill("Explain it again.");
      const streamed = (await framesAfterClick(page, "button[aria-label=Send]", LAST_WORDS)).sort((a, b) => a - b);
      return {
        opening: opened.reduce((sum, gap) => sum + gap),
        frame: streamed[Math.floor(streamed.length * 0.95)] ?? Number.NaN,
      };
    }),
  );
  const size = `${MESSAGES.toLocaleString("en")} messages`;
  return [
    tandemRow(`${size}: click, until the last is drawn`, "ms", opening, 1000),
    tandemRow(`${size}: frame time while a reply streams, 95th percentile`, "ms", frame, 50),
  ];
}
