import { expect, test } from "vitest";
import { startApp } from "../../support/app.ts";
import { drive, openPage, openTandem, textOf } from "../../support/browser.ts";
import { makeHome } from "../../support/home.ts";
import { latch, run, say, startModelServer } from "../../support/models/server.ts";
import { storeConversations } from "../../support/stored.ts";

async function openStored(conversations: Parameters<typeof storeConversations>[1]) {
  const model = await startModelServer();
  const home = makeHome({ env: model.env.openai });
  storeConversations(home, conversations);
  const window = drive(await openPage((await startApp(home, ["--no-open"])).link));
  const isInView = (text: string) =>
    expect.poll(async () => {
      const [row] = await window.transcript.getByText(text, { exact: true }).all();
      const box = await row?.boundingBox({ timeout: 1000 }).catch(() => null);
      return Boolean(box && box.y > 40 && box.y + box.height < ((await window.message.boundingBox())?.y ?? 0));
    });
  return { ...window, model, isInView, rows: window.page.getByRole("navigation").getByRole("listitem") };
}

const manyMessages = Array.from(
  { length: 2000 },
  (_, index) => `message ${index}${"\nmore".repeat(index % 100 === 99 ? 0 : index % 5)}`,
);

test("search among 1,000 conversations opens the message that matched", async () => {
  const others = Array.from({ length: 999 }, (_, index) => ({ title: `<b>Topic</b> ${index}`, items: ["hello"] }));
  const { page, rows, isInView } = await openStored([
    { title: "Long one", items: manyMessages.with(700, "the flaky socket") },
    ...others,
  ]);
  await textOf(rows.first()).toBe("<b>Topic</b> 998 api");
  expect(await rows.count()).toBeLessThan(40);
  const search = page.getByRole("searchbox", { name: "Search conversations" });
  await search.fill("absent");
  await textOf(page.getByRole("navigation").getByRole("status")).toMatch(/^No title, message or command/);
  await search.fill("SOCKET flak");
  await textOf(rows).toBe("Long one the flaky socket");
  await search.press("Enter");
  await isInView("the flaky socket").toBe(true);
  await search.fill("");
  await textOf(rows.first()).toContain("998");
});

test("a long transcript opens at its end, follows a reply, and stays put once the person scrolls up", async () => {
  const { page, model, transcript, button, isInView, ask } = await openStored([{ title: "Long", items: manyMessages }]);
  await isInView("message 1999").toBe(true);
  expect(await transcript.locator(".user-message").count()).toBeLessThan(40);
  const rest = latch();
  const paragraphs = Array(40).fill("A paragraph.\n\n");
  model.play(say(...paragraphs, "Halfway.", rest.opened, "\n\n", ...paragraphs, "The end."));
  await ask("go on");
  await isInView("Halfway.").toBe(true);
  await page.keyboard.press("Control+j");
  await isInView("Halfway.").toBe(true);

  await page.mouse.move(700, 200);
  await page.mouse.wheel(0, -1100);
  await isInView("go on").toBe(true);
  rest.open();
  await button("Send").waitFor();
  await isInView("go on").toBe(true);
  await button("Go to the end").click();
  await isInView("The end.").toBe(true);
});

test("each conversation has its own draft, of several lines, and Enter in an input method sends nothing", async () => {
  const { page, model, message, button, transcript } = await openTandem();
  await message.pressSequentially("one");
  await message.press("Shift+Enter");
  await button("New conversation").click();
  await expect.poll(() => message.inputValue()).toBe("");
  await message.fill("other");
  await page.getByRole("navigation").getByRole("listitem").last().click();
  await expect.poll(() => message.inputValue()).toBe("one\n");

  const input = await page.context().newCDPSession(page);
  await input.send("Input.imeSetComposition", { text: "にほん", selectionStart: 3, selectionEnd: 3 });
  await input.send("Input.dispatchKeyEvent", { type: "rawKeyDown", key: "Enter", windowsVirtualKeyCode: 229 });
  await input.send("Input.insertText", { text: "日本" });
  expect(await message.inputValue()).toBe("one\n日本");
  model.play(say("Sent."));
  await message.press("Enter");
  await textOf(transcript).toBe("one 日本 Sent.");
});

test("a draft outlasts a restart, and a sent message does not come back as one", async () => {
  const { model, home, app, message, button, transcript, ask } = await openTandem();
  await message.fill("half a\nthought");
  await button("New conversation").click();
  await expect.poll(() => message.inputValue()).toBe("");
  model.play(say("Hello."));
  await ask("sent");
  await textOf(transcript).toBe("sent Hello.");
  await app.stop();

  const again = drive(await openPage((await startApp(home, ["--no-open"])).link));
  await textOf(again.transcript).toBe("sent Hello.");
  expect(await again.message.inputValue()).toBe("");
  await again.page.getByRole("navigation").getByRole("listitem").last().click();
  await expect.poll(() => again.message.inputValue()).toBe("half a\nthought");
});

test("/cd completes folders with Tab and the arrow keys", async () => {
  const { page, message, button } = await openTandem({
    files: { "web app/src/.keep": "", "web app/static/.keep": "", "worker/.keep": "", "wrong.txt": "" },
  });
  const options = page.getByRole("listbox", { name: "Folders" });
  await message.fill("/cd ~/w");
  await textOf(options).toBe("web app Tab worker");
  await message.press("Tab");
  await textOf(options).toBe("src Tab static");
  for (const key of ["ArrowUp", "Enter"]) await message.press(key);
  expect(await message.inputValue()).toBe("/cd ~/web app/static/");
  await message.press("Enter");
  await button("Working folder: ~/web app/static").waitFor();
});

test("the model picker lists what the provider offers, and its choice holds for the next message", async () => {
  const { page, model, button, transcript, focus, ask } = await openTandem({ env: { TANDEM_MODEL: "" } }, "anthropic");
  await button(/^Change model/).click();
  await textOf(page.getByRole("listbox", { name: "Models" })).toMatch(
    /^claude\S+ Anthropic scripted Anthropic other Anthropic$/,
  );
  await page.keyboard.type("oth");
  await page.keyboard.press("Enter");
  await button("Change model, now other").waitFor();
  await expect.poll(focus).toBe("Message");
  model.play(say("Hello."));
  await ask("hi");
  await textOf(transcript).toBe("hi Hello.");
  expect(model.requests[0].body.model).toBe("other");
});

test("a conversation at a password prompt says so in the sidebar, also after its turn has ended", async () => {
  const { page, model, button, pane, transcript, ask, enter } = await openTandem();
  model.play(run("read -rsp 'Password: ' secret", 1), say("Please type it."));
  await ask("log in");
  await textOf(transcript).toContain("Please type it.");
  await button("New conversation").click();
  const waiting = page.getByRole("navigation").getByRole("listitem").filter({ hasText: "log in" });
  await textOf(waiting).toBe("log in Needs you · api");
  await waiting.click();
  await pane.click();
  await enter("hunter2");
  await textOf(waiting).toBe("log in api");
});

test("a new conversation ends the search, and a right click offers a row's actions", async () => {
  const { page, rows, button } = await openStored([
    { title: "Apples", items: ["one"] },
    { title: "Pears", items: ["two"] },
  ]);
  await page.getByRole("searchbox").fill("apples");
  await textOf(rows).toBe("Apples api");
  await button("New conversation").click();
  await textOf(rows).toBe("New conversation api Pears api Apples api");
  await rows.last().click({ button: "right" });
  await page.getByRole("menuitem", { name: "Rename" }).click();
  await page.getByRole("textbox", { name: "Title" }).fill("Plums");
  await page.keyboard.press("Enter");
  await textOf(rows).toContain("Plums");
});
