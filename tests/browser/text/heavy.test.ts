import type { Locator } from "playwright-core";
import { expect, test } from "vitest";
import { code, fenced, json, LAST_WORD, line, list, table } from "../../../bench/heavy-texts.ts";
import { startApp } from "../../support/app.ts";
import { drive, openPage, openTandem, textOf } from "../../support/browser.ts";
import { makeHome } from "../../support/home.ts";
import { latch, say } from "../../support/models/server.ts";
import { storeConversations } from "../../support/stored.ts";

const elementsIn = (locator: Locator) => locator.evaluate((element) => element.querySelectorAll("*").length);

/** A failure shows only where the texts part. */
function isSame(read: () => Promise<string | null>, text: string) {
  const difference = async () => {
    const found = (await read()) ?? "";
    let at = 0;
    while (at < text.length && found[at] === text[at]) at++;
    return found === text ? undefined : [found, text].map((one) => one.slice(Math.max(0, at - 30), at + 30));
  };
  return expect.poll(difference).toBeUndefined();
}

function selectionOf(locator: Locator) {
  return locator.evaluate((element) => {
    getSelection()?.selectAllChildren(element);
    return String(getSelection());
  });
}

/** A transcript that is still growing goes back to its end after a scroll that no person made. */
async function scrollUntilDrawn(slice: Locator, drawn: Locator) {
  const scroll = () => slice.evaluateAll(([first]) => first?.scrollIntoView());
  await expect.poll(() => scroll().then(() => drawn.count())).toBe(1);
}

test("a huge table is drawn near the view, in the same columns, and every row can be reached", async () => {
  const { page, model, transcript, ask } = await openTandem();
  const text = table(100_000);
  model.play(say(text));
  await ask("list them");
  await transcript.locator("td", { hasText: LAST_WORD }).waitFor();
  const secondColumn = async (row: Locator) => (await row.locator("> *").nth(1).boundingBox())?.x;
  const atEnd = await secondColumn(transcript.locator("tr").last());
  expect(await elementsIn(transcript)).toBeLessThan(4000);
  const namesIn = (all: string) => String(all.match(/pkg-\d+/g));
  await isSame(async () => namesIn(await selectionOf(transcript)), namesIn(text));
  await page.evaluate(() => getSelection()?.empty());

  const row = transcript.locator("tr", { has: page.getByText("pkg-1000", { exact: true }) });
  await scrollUntilDrawn(transcript.getByText(/pkg-1000\s/), row);
  await textOf(row).toBe("1000 pkg-1000 1.10.0 ok MIT");
  expect(await secondColumn(row)).toBe(atEnd);
  await transcript.locator("td", { hasText: LAST_WORD }).waitFor({ state: "detached" });
});

test("scrolling up through a huge list moves it only as far as the wheel, and its numbers go on", async () => {
  const { page, model, transcript, ask } = await openTandem();
  const text = list(60_000);
  model.play(say(text));
  await ask("list them");
  const last = transcript.locator("li", { hasText: LAST_WORD });
  expect(await last.getAttribute("value")).toBe(String(text.match(/^1\./gm)?.length));
  await page.mouse.move(700, 300);
  const itemAt = (y: number) =>
    page.evaluate((at) => document.elementFromPoint(700, at)?.closest("ol > li")?.getAttribute("value"), y);
  for (let step = 0; step < 12; step++) {
    await expect.poll(() => itemAt(100)).toBeTruthy();
    const item = transcript.locator(`li[value="${await itemAt(100)}"]`);
    const before = (await item.boundingBox())?.y ?? 0;
    await page.mouse.wheel(0, -500);
    await expect.poll(async () => Math.round(((await item.boundingBox())?.y ?? 0) - before)).toBe(500);
  }
});

test("a 2 MB line is all there, in a reply and in a code block, and copies as it was", async () => {
  const text = `${"a".repeat(2_000_000)} ${LAST_WORD}`;
  const home = makeHome();
  const items = [text, `**Here:**\n\n${fenced("js", text)}`].map(
    (reply, index) => ({ kind: "assistant", id: `r${index}`, step: `r${index}`, text: reply }) as const,
  );
  storeConversations(
    home,
    items.map((item) => ({ title: `Reply ${item.id}`, items: [item] })),
  );
  const { page, transcript, button } = drive(await openPage((await startApp(home)).link));
  const clipboard = () => page.evaluate(() => navigator.clipboard.readText());
  await page.getByRole("navigation").getByText("Reply r0").click();
  await isSame(() => transcript.locator(".markdown").textContent(), text);
  await page.getByRole("navigation").getByText("Reply r1").click();
  await transcript.locator("pre", { hasText: LAST_WORD }).hover();
  await button("Copy code").last().click();
  await isSame(clipboard, `${text}\n`);
  // The reply opens at its end, and its start is drawn only near the view.
  await scrollUntilDrawn(transcript.getByText("Here:"), transcript.locator("strong"));
});

test("a long pasted message is selected as it was typed", async () => {
  const { model, transcript, ask } = await openTandem();
  const text = `${code(40_000)}\n${line(40_000)}`;
  model.play(say("Seen."));
  await ask(text);
  await transcript.getByText("Seen.").waitFor();
  expect(await transcript.locator(".user-message [data-undrawn]").count()).toBeGreaterThan(5);
  await isSame(() => selectionOf(transcript.locator(".user-message")), text);
});

test("one-line JSON in the panel is coloured to its end, and a long file can be selected whole", async () => {
  const files = { "api/data.json": json(290_000), "api/long.ts": code(100_000) };
  const { page, button, home } = await openTandem({ files });
  const view = page.getByRole("figure", { name: "Code" });
  await page.getByRole("treeitem", { name: "data.json" }).click();
  await textOf(view.locator(".hljs-attr").first()).toBe('"id"');
  await view.evaluate((element) => element.scrollTo(0, element.scrollHeight));
  await textOf(view.locator(".hljs-string").last()).toBe(`"${LAST_WORD}"`);
  // The line's number is there only while its start is drawn.
  await isSame(async () => String(await view.textContent()).replace(/^1/, ""), files["api/data.json"]);
  await button("Copy the file's text").click();
  await isSame(() => page.evaluate(() => navigator.clipboard.readText()), home.read("api/data.json"));

  await page.getByRole("treeitem", { name: "long.ts" }).click();
  await view.locator(".hljs-keyword").first().waitFor();
  expect(await elementsIn(view)).toBeLessThan(4000);
  await isSame(async () => (await selectionOf(view)).trim(), files["api/long.ts"]);
});

test("a reply never shows its marks as it streams and grows long, and what is drawn stays in place", async () => {
  const { page, model, transcript, ask } = await openTandem();
  const paragraph = (index: number) => `Part **${index}** ${"of a long answer, ".repeat(50)}\n\n`;
  const latches = Array.from({ length: 16 }, latch);
  model.play(say(...latches.flatMap(({ opened }, index) => [paragraph(index), opened])));
  const seen = await page.evaluateHandle(() => {
    const faults = new Set<string>();
    new MutationObserver(() => {
      if (document.querySelector(".plain-text, [data-undrawn]")) faults.add("plain text");
    }).observe(document.body, { childList: true, subtree: true });
    return faults;
  });
  await ask("explain");
  const first = await transcript.locator("strong").elementHandle();
  for (const [index, { open }] of latches.entries()) {
    await textOf(transcript.locator("strong").last()).toBe(String(index));
    open();
  }
  expect(await transcript.locator(".slice").count()).toBeGreaterThan(1);
  expect(await first?.evaluate((element) => element.isConnected)).toBe(true);
  expect(await seen.evaluate((faults) => [...faults])).toEqual([]);
});
