import { expect, test } from "vitest";
import { startApp, tandem } from "../../support/app.ts";
import { drive, openPage, openTandem, textOf } from "../../support/browser.ts";
import { makeHome } from "../../support/home.ts";
import { latch, run, say } from "../../support/models/server.ts";

test("a used link and a bare address show nothing but how to get a new link", async () => {
  const { app, home } = await openTandem();
  for (const address of [app.link, app.origin]) {
    const page = await openPage(address);
    await textOf(page.locator("body")).toMatch(/^This link does not open Tandem .*tandem link/);
    await page.goto((await tandem(home, "link")).stdout);
    await drive(page).message.waitFor();
  }
});

test("with no model the dock works, and a message is kept and says how to connect one", async () => {
  const app = await startApp(makeHome());
  const { page, transcript, button, screen, ask, newTab, enter } = drive(await openPage(app.link));
  await page.getByRole("heading", { name: "Connect a model" }).waitFor();
  await newTab();
  await enter("echo $((6 * 7))");
  await expect.poll(screen).toContain("\n42\n");
  await ask("keep this");
  await textOf(transcript).toMatch(/^keep this No model is connected/);
  await button("Connect a model").click();
  await page.getByRole("dialog").getByLabel("API key").waitFor();
});

test("a cut reply names its cause, and Retry goes on", async () => {
  const { model, transcript, button, ask } = await openTandem({}, "anthropic");
  model.play({ ...say("The first half"), cut: "drop" }, say("and the rest."));
  await ask("tell me");
  await textOf(transcript).toMatch(/^tell me The first half The reply was cut off/);
  await button("Retry").click();
  await textOf(transcript).toMatch(/and the rest\.$/);
});

test("a reload in mid-reply loses neither the reply nor the draft", async () => {
  const { page, model, message, transcript, ask } = await openTandem();
  const rest = latch();
  model.play(say("Before, ", rest.opened, "after."));
  await ask("go");
  await textOf(transcript).toBe("go Before,");
  await message.fill("next question");
  await page.reload();
  await textOf(transcript).toBe("go Before,");
  rest.open();
  await textOf(transcript).toBe("go Before, after.");
  expect(await message.inputValue()).toBe("next question");
});

test("a dropped connection mends itself, with the terminal as it now is", async () => {
  const { page, screen, home, newTab, enter } = await openTandem();
  await page.addInitScript(() => {
    const send = WebSocket.prototype.send;
    WebSocket.prototype.send = function (data) {
      Object.assign(window, { socket: this });
      send.call(this, data);
    };
  });
  await page.reload();
  await newTab();
  await enter("clear; echo before; until [ -e go ]; do sleep 0.02; done; echo meanwhile");
  await expect.poll(screen).toBe("before");
  await page.evaluate("socket.close()");
  home.write("api/go", "");
  await expect.poll(screen).toBe("before\nmeanwhile\n$");
  await enter("echo after");
  await expect.poll(screen).toMatch(/\nafter\n\$$/);
});

test("/cd changes the folder; a wrong one is named and the text stays", async () => {
  const { page, model, message, button, transcript, home, ask } = await openTandem({ files: { "my web/.keep": "" } });
  await ask("/cd nowhere");
  await textOf(page.getByRole("alert")).toContain(`There is no folder ${home.project}/nowhere`);
  expect(await message.inputValue()).toBe("/cd nowhere");
  await ask("/cd '~/my web'");
  await button("Working folder: ~/my web").waitFor();
  model.play(run("pwd"), say("Over."));
  await ask("where?");
  await textOf(transcript).toContain(`${home.path}/my web Over.`);
});

test("Markdown is drawn; HTML, scripts and remote images stay text", async () => {
  const { model, transcript, ask } = await openTandem();
  const hostile = `<img src=x onerror="alert(1)"> ![pic](${model.url}/pixel) [link](javascript:alert(1))`;
  model.play(run("echo '<b>bold</b>'"), say(`${hostile}\n\n\`\`\`js\nconst n = 1;\n\`\`\``));
  await ask("<i>mine</i>");
  await textOf(transcript.locator(".hljs-keyword")).toBe("const");
  await textOf(transcript).toMatch(/<i>mine<\/i>.* <b>bold<\/b> <img src=x onerror="alert\(1\)"> pic link/);
  expect(await transcript.locator("img, b, i, script, a[href^=javascript]").count()).toBe(0);
});

test("a conversation can be renamed and deleted, which ends its shell", async () => {
  const { page, button, home, startShell } = await openTandem();
  const sidebar = page.getByRole("navigation").getByRole("listitem");
  const choose = async (action: string) => {
    await sidebar.hover();
    await button("Conversation actions").click();
    await page.getByRole("menuitem", { name: action }).click();
  };
  await startShell();
  await choose("Rename");
  await page.getByLabel("Title").fill("Release");
  await page.keyboard.press("Enter");
  await textOf(sidebar).toBe("Release api");
  await choose("Delete");
  await button("Delete").click();
  await textOf(sidebar).toBe("New conversation ~");
  await expect.poll(() => home.processes().join()).not.toContain("bash");
});

test("the theme follows the system until the setting says otherwise", async () => {
  const { page, button } = await openTandem();
  const background = () => expect.poll(() => page.evaluate(() => getComputedStyle(document.body).backgroundColor));
  await background().toBe("rgb(255, 255, 255)");
  await page.emulateMedia({ colorScheme: "dark" });
  await background().toBe("rgb(27, 29, 35)");
  await button("Settings").click();
  await page.getByRole("tab", { name: "Appearance" }).click();
  await page.getByLabel("Theme").selectOption("Light");
  await background().toBe("rgb(255, 255, 255)");
});

test.each([
  ["quotes", `${">".repeat(6000)} deep`],
  ["emphasis", `${"*".repeat(8000)}deep${"*".repeat(8000)}`],
])("a reply with %s nested too deep to lay out stays text, and the window goes on", async (_kind, text) => {
  const { model, transcript, ask } = await openTandem();
  model.play(say(text), say("**Fine.**"));
  await ask("go");
  await textOf(transcript).toBe(`go ${text}`);
  await ask("again");
  await textOf(transcript.locator("strong")).toBe("Fine.");
});

test("in a narrow window an error keeps its width, with its buttons below", async () => {
  const { page, model, button, ask } = await openTandem();
  await page.setViewportSize({ width: 520, height: 640 });
  model.play({ fail: { status: 401, message: "Incorrect API key provided" } });
  await ask("go");
  const retry = await button("Retry").boundingBox();
  const text = await page.getByText(/did not accept the API key/).boundingBox();
  expect(text.width).toBeGreaterThan(200);
  expect(retry.y).toBeGreaterThanOrEqual(text.y + text.height);
});
