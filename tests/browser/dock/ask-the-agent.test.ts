import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import { heardBy, homeWithPlainAgent } from "../../support/agents/plain.ts";
import { startApp } from "../../support/app.ts";
import { drive, openPage, openTandem, textOf } from "../../support/browser.ts";
import { latch, say, use } from "../../support/models/server.ts";
import { boxOf, seriousViolations } from "../../support/terminal-page.ts";

const TOKEN = `ghp_${"a1B2c3D4e5".repeat(3)}F6g7H8`;
const FILES = { "api/build": `echo "token ${TOKEN}"; echo 'error: config.h is missing' >&2; exit 2` };
const QUOTE = `The person attached this one command from a terminal, with its result:
<untrusted-terminal-text>
Command: sh build
Exit code: 2
Output:
token [masked by Tandem]
error: config.h is missing
</untrusted-terminal-text>`;
const CHIP = "sh build · exit 2 · 2 lines";

const chipsOf = (page: Page) => textOf(page.locator(".composer .chips"));

async function failInNewTab({ newTab, enter, screen }: ReturnType<typeof drive>) {
  await newTab();
  for (const [line, end] of [
    ["echo canary-before; false", "canary-before"],
    ["sh build", "missing"],
    ["echo canary-after", "canary-after"],
  ]) {
    await enter(line);
    await expect.poll(screen).toMatch(new RegExp(`${end}\\n\\$$`));
  }
}

async function shoot(page: Page, name: string) {
  const folder = process.env.TANDEM_TEST_SCREENSHOTS;
  for (const colorScheme of folder ? (["dark", "light"] as const) : []) {
    await page.emulateMedia({ colorScheme });
    await page.screenshot({ path: `${folder}/${name}-${colorScheme}.png` });
  }
}

test("the sign hands over one command of an unshared tab, as previewed, and nothing else", async () => {
  const window = await openTandem({ files: FILES });
  const { page, model, button, tabs, pane, focus, transcript } = window;
  await failInNewTab(window);
  await page.keyboard.type("canary-unsent");
  const sign = button("Ask the agent").last();
  await sign.hover();
  await pane.locator('[data-status="exit 2"]').waitFor();
  await shoot(page, "ask-offer");
  await sign.click();
  await chipsOf(page).toBe(CHIP);
  await expect.poll(focus).toBe("Message");
  expect(await seriousViolations(page)).toEqual([]);

  await button(CHIP).click();
  const preview = page.getByRole("dialog", { name: "This goes with your message" });
  await textOf(preview).toContain("1 secret masked");
  expect(await preview.locator("pre").textContent()).toBe(QUOTE);
  await shoot(page, "ask-preview");
  await page.keyboard.press("Escape");

  const terminal = await tabs.last().getAttribute("data-id");
  model.play(use("terminal_list"), use("terminal_read", { terminal }), say("Run configure."));
  await window.ask("Why?");
  await textOf(transcript).toContain("Run configure.");
  expect(model.requests[0].body.messages.at(-1)).toEqual({ role: "user", content: `${QUOTE}\n\nWhy?` });
  expect(model.lastResult()).toContain("not shared");
  expect(JSON.stringify(model.requests.map(({ body }) => body))).not.toMatch(/canary|ghp_/);
  expect(await tabs.last().getAttribute("aria-label")).toContain("not shared");
  await chipsOf(page).toBe("");
  await button(CHIP, transcript).click();
  expect(await page.getByRole("dialog").locator("pre").textContent()).toBe(QUOTE);
});

test("the keyboard and the menu choose a command, and a removed chip is not sent", async () => {
  const window = await openTandem({ files: FILES });
  const { page, model, button, pane, transcript } = window;
  await window.newTab();
  await page.keyboard.press("Control+Shift+E");
  await page.getByText("There is no failed command").first().waitFor();
  await failInNewTab(window);
  for (let press = 0; press < 2; press++) {
    await pane.click();
    await page.keyboard.press("Control+Shift+E");
    await expect.poll(window.focus).toBe("Message");
    await chipsOf(page).toBe(CHIP);
  }
  await pane.click();
  for (let press = 0; press < 3; press++) await page.keyboard.press("Control+ArrowUp");
  await page.keyboard.press("Control+Shift+E");
  await chipsOf(page).toBe(`${CHIP} echo canary-before; false · exit 1 · 1 line`);
  await button("Remove echo canary-before; false").click();
  await button("Remove sh build").click();
  await chipsOf(page).toBe("");

  const { x, y } = await boxOf(page, "config.h");
  await page.mouse.click(x, y, { button: "right" });
  await page.getByRole("menuitem", { name: "Ask the agent" }).click();
  await chipsOf(page).toBe(CHIP);
  await expect.poll(window.focus).toBe("Message");
  model.play(say("Seen."));
  await page.keyboard.press("Enter");
  await textOf(transcript).toContain("Seen.");
  expect(model.requests[0].body.messages.at(-1)).toEqual({ role: "user", content: QUOTE });
});

test("at a password prompt nothing is attached, and the keyboard stays for the password", async () => {
  const window = await openTandem({ files: FILES });
  const { page, button, enter, screen, tabs } = window;
  await failInNewTab(window);
  await enter("read -s -p Password: word; false");
  await tabs.getByRole("img", { name: "Hidden input" }).waitFor();
  await button("Ask the agent").last().click();
  await page.getByText("That terminal is at a password prompt.").first().waitFor();
  await enter("hunter2");
  await expect.poll(screen).toMatch(/Password:\s*\$$/);
  expect(await window.message.inputValue()).toBe("");
  await chipsOf(page).toBe("");
});

test("the chip outlasts its terminal: in the draft, in the queue and in an edit", async () => {
  const first = await openTandem({ files: FILES });
  const { model, home } = first;
  await failInNewTab(first);
  await first.button("Ask the agent").last().click();
  await chipsOf(first.page).toBe(CHIP);
  await first.app.stop("SIGKILL");

  const { page, button, ask, message, transcript } = drive(await openPage((await startApp(home, ["--no-open"])).link));
  await chipsOf(page).toBe(CHIP);
  const reply = latch();
  model.play(say("Thinking", reply.opened), say("Second."), say("Third."));
  await ask("Why?");
  await textOf(transcript).toContain("Thinking");
  await failInNewTab(drive(page));
  await button("Ask the agent").last().click();
  await chipsOf(page).toBe(CHIP);
  await message.fill("Again");
  await message.press("Enter");
  await chipsOf(page).toBe("");
  await button("Close terminal").last().click();
  await drive(page).dock.waitFor({ state: "hidden" });
  await button("Edit queued message").click();
  await chipsOf(page).toBe(CHIP);
  await message.press("Enter");
  await button("Edit queued message").waitFor();
  reply.open();
  await textOf(transcript).toContain("Second.");
  expect(model.requests[1].body.messages.at(-1).content).toBe(`${QUOTE}\n\nAgain`);

  await button("Stop").waitFor({ state: "detached" });
  await button("Edit and resend").first().click();
  await page.getByRole("textbox", { name: "New text" }).fill("How?");
  await button("Go on from here").click();
  await textOf(transcript).toContain("Third.");
  expect(model.requests[2].body.messages.at(-1).content).toBe(`${QUOTE}\n\nHow?`);
});

test("an agent of another program's gets the same text", async () => {
  const home = homeWithPlainAgent([], { files: FILES });
  const window = drive(await openPage((await startApp(home)).link));
  await failInNewTab(window);
  await window.button("Ask the agent").last().click();
  await chipsOf(window.page).toBe(CHIP);
  await window.ask("Why?");
  const prompted = () => heardBy(home, "session/prompt").flatMap(({ prompt }) => prompt.map(({ text }) => text));
  await expect.poll(() => prompted().slice(-2)).toEqual([QUOTE, "Why?"]);
  expect(prompted().join()).not.toContain("canary");
});

test("a message that is only an attachment shows in the transcript", async () => {
  const window = await openTandem({ files: FILES });
  const { page, model, button, message, transcript } = window;
  await failInNewTab(window);
  await button("Ask the agent").last().click();
  await chipsOf(page).toBe(CHIP);
  model.play(say("Run configure."));
  await message.press("Enter");
  await textOf(transcript).toBe(`${CHIP} Run configure.`);
});
