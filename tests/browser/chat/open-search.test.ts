import { expect, test } from "vitest";
import { openTandem, textOf } from "../../support/browser.ts";
import { latch, say } from "../../support/models/server.ts";

test("open search results follow new messages, a streaming reply, renames and deletions", async () => {
  const { page, model, ask, button, transcript } = await openTandem();
  const search = page.getByRole("searchbox", { name: "Search conversations" });
  const results = page.locator(".sidebar-list");
  const nothing = () => textOf(results).toContain("No title, message or command");
  const choose = async (action: string) => {
    await results.getByRole("listitem").hover();
    await button("Conversation actions").click();
    await page.getByRole("menuitem", { name: action }).click();
  };
  const rename = async (title: string) => {
    await choose("Rename");
    await page.getByRole("textbox", { name: "Title" }).fill(title);
    await page.keyboard.press("Enter");
  };
  const [middle, end] = [latch(), latch()];
  model.play(say("Hello."), say("Looking. ", middle.opened, "A zebra. ", end.opened, "And a yak."));
  await ask("Hi");
  await textOf(transcript).toContain("Hello.");

  await search.fill("walrus");
  await nothing();
  await ask("A walrus?");
  await textOf(results).toContain("A walrus?");
  await search.fill("zebra");
  await nothing();
  middle.open();
  await textOf(results).toContain("A zebra.");
  await search.fill("yak");
  await nothing();
  end.open();
  await textOf(results).toContain("a yak.");

  await rename("Otters");
  await search.fill("otter");
  await textOf(results).toBe("Otters api");
  await rename("Seals");
  await nothing();
  await search.fill("seal");
  await textOf(results).toBe("Seals api");
  await choose("Delete");
  await button("Delete").click();
  await nothing();
  expect(await search.inputValue()).toBe("seal");
});
