import type { WebSocketRoute } from "playwright-core";
import { expect, test } from "vitest";
import type { Item } from "../../../src/protocol/conversations.ts";
import { startApp } from "../../support/app.ts";
import { drive, openPage, textOf, unfolded } from "../../support/browser.ts";
import { type Home, makeHome } from "../../support/home.ts";
import { largeCall, largeCalls, outputOf, replies } from "../../support/long-transcript.ts";
import { latch, say, startModelServer } from "../../support/models/server.ts";
import { storeConversations } from "../../support/stored.ts";

/** The window on a stored conversation, with its socket in the test's hands. */
async function open(itemsIn: (home: Home) => (string | Item)[]) {
  const model = await startModelServer();
  const home = makeHome(unfolded({ env: model.env.openai }));
  storeConversations(home, [{ title: "Long", items: itemsIn(home) }]);
  const page = await openPage("about:blank");
  const [sockets, hosts]: WebSocketRoute[][] = [[], []];
  const wire = { received: [] as string[], asked: 0, held: Promise.resolve(), sockets, hosts };
  await page.routeWebSocket(/./, (socket) => {
    const host = socket.connectToServer();
    sockets.push(socket);
    hosts.push(host);
    socket.onMessage(async (message) => {
      if (message.includes("sendEarlierPage")) {
        wire.asked++;
        await wire.held;
      }
      host.send(message);
    });
    host.onMessage((message) => {
      wire.received.push(String(message));
      socket.send(message);
    });
  });
  await page.goto((await startApp(home, ["--no-open"])).link);
  const window = drive(page);
  const scroller = page.locator(".transcript-scroll");
  /** The text and the place of the last row that begins in view, once a few frames have left them the same. */
  const view = () =>
    scroller.evaluate(async (element) => {
      const seen: string[] = [];
      while (seen.length < 6 || new Set(seen.slice(-6)).size > 1) {
        await new Promise(requestAnimationFrame);
        const { bottom } = element.getBoundingClientRect();
        const row = [...element.querySelectorAll(".transcript-row")].findLast(
          (one) => one.getBoundingClientRect().top < bottom - 20,
        );
        seen.push(`${row?.textContent} at ${Math.round(row?.getBoundingClientRect().top ?? 0)}`);
      }
      return seen.at(-1);
    });
  const pages = () => wire.received.filter((text) => text.includes('"m":"transcriptPage"'));
  const scrollToTop = async () => {
    // In the margin, since an output scrolls by itself.
    await scroller.hover({ position: { x: 18, y: 100 } });
    await page.mouse.wheel(0, -1_000_000);
  };
  const loaded = () => pages().reduce((sum, text) => sum + JSON.parse(text).a[1].items.length, 0);
  return { ...window, model, wire, view, pages, loaded, scrollToTop };
}

test("1,200 large calls open with one page, and an output comes when its row is opened or copied", async () => {
  const { page, transcript, button, wire, loaded } = await open(() => ["build it", ...largeCalls(1200)]);
  const outputs = () => wire.received.filter((text) => text.includes("output of ")).length;
  const toggle = button(/make part1199/);
  if ((await toggle.getAttribute("aria-expanded")) === "false") await toggle.click();
  await textOf(transcript).toContain("output of 1199 a line");
  expect(loaded()).toBe(100);
  expect(outputs()).toBeLessThan(25);
  expect(wire.received.join("").length).toBeLessThan(60_000 + outputs() * 2.2 * outputOf(0).length);

  await button("Copy what the agent got").nth(-2).click();
  await expect.poll(() => page.evaluate(() => navigator.clipboard.readText())).toBe(largeCall(1198).outcome?.text);
});

test.each([
  ["replies", () => replies(350)],
  ["calls", () => largeCalls(350)],
])("earlier %s come as the person scrolls up, and neither they nor a reconnection move the view", async (_, rows) => {
  const { transcript, wire, view, pages, loaded, scrollToTop } = await open(() => ["the very first", ...rows()]);
  await textOf(transcript).toContain("349");
  const answer = latch();
  wire.held = answer.opened;
  await scrollToTop();
  await expect.poll(() => wire.asked).toBe(1);
  const before = await view();
  answer.open();
  await expect.poll(loaded).toBe(200);
  expect(await view()).toBe(before);

  await wire.sockets[0].close();
  await expect.poll(() => pages().length).toBe(3);
  expect(loaded()).toBe(400);
  expect(await view()).toBe(before);

  await expect.poll(() => scrollToTop().then(() => transcript.innerText())).toContain("the very first");
  expect(wire.asked).toBe(3);
});

test("a search hit loads back to its row, also one that an edit has replaced", async () => {
  const edit: Item = { kind: "user", id: "edit", text: "second try", replaces: "c0-1000" };
  const { page, transcript, loaded } = await open(() => [
    ...replies(1000, "old"),
    "first try",
    ...replies(300, "replaced").with(200, { kind: "assistant", id: "hit", step: "hit", text: "the flaky socket" }),
    edit,
    ...replies(700),
  ]);
  await textOf(transcript).toContain("reply 699");
  const search = page.getByRole("searchbox", { name: "Search conversations" });
  await search.fill("flaky");
  await page.getByRole("navigation").getByText("the flaky socket").click();
  const found = transcript.locator("[data-found=true][data-replaced=true]");
  await textOf(found).toBe("the flaky socket");
  await expect.poll(async () => (await found.boundingBox())?.y).toSatisfy((y: number) => y > 40 && y < 700);
  expect(loaded()).toBeLessThan(1000);
});

test("going to the start leaves folded what an edit of the first message has replaced", async () => {
  const edit: Item = { kind: "user", id: "edit", text: "second try", replaces: "c0-0" };
  const { page, transcript } = await open(() => ["first try", edit, ...replies(250)]);
  await textOf(transcript).toContain("reply 249");
  await page.keyboard.press("Control+Alt+Home");
  await textOf(transcript).toMatch(/^Edited · Show what it replaced second try/);
});

test("the folder of a link, the context meter and Review changes go by rows that are not loaded", async () => {
  const usage = { input: 1, output: 1, context: { used: 500, size: 1000 } };
  const { page, transcript, button, loaded } = await open((home) => {
    home.write("before/notes.txt", "from the earlier folder");
    return [
      { kind: "user", id: "m", text: "go", folder: `${home.path}/before` },
      { kind: "changes", id: "sum", text: "", changed: { files: 1, added: 1, removed: 0 } },
      { kind: "assistant", id: "a", step: "a", text: "Done.", usage },
      ...replies(150),
      { kind: "assistant", id: "z", step: "z", text: "See [the notes](notes.txt)." },
    ];
  });
  await page.getByRole("img", { name: /^Context 50% full/ }).waitFor();
  await button("Review changes").waitFor();
  await transcript.getByText("the notes").click();
  await page.getByText("from the earlier folder").waitFor();
  expect(loaded()).toBe(100);
});

test("a change to a row that is not loaded does not put that row at the end", async () => {
  const { model, page, transcript, button, wire } = await open(() => [
    "the old question",
    ...replies(150),
    { kind: "notice", id: "n", cause: "stopped", text: "Stopped." },
  ]);
  // This model keeps its first briefing, which is then stored with the old message.
  const connection = { provider: "anthropic", model: "claude-sonnet-5-5", url: model.url, key: model.key };
  await textOf(transcript).toContain("Stopped.");
  wire.hosts[0].send(JSON.stringify({ t: "q", m: "connectModel", a: [{ ...connection, conversationId: "c0" }] }));
  await page.getByText("claude-sonnet-5-5").waitFor();
  model.play(say("Going on."));
  await button("Continue").click();
  await textOf(transcript).toMatch(/Stopped\. Going on\./);
  expect(wire.received.join("")).toMatch(/the old question.*"isUpdate":true/);
});
