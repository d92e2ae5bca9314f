import { expect, test } from "vitest";
import { openTandem, textOf } from "../support/browser.ts";
import { latch, run, say, use } from "../support/models/server.ts";
import { inTab, openSharedTab } from "../support/shared-tab.ts";

const inBackground = (command: string) => use("shell_execute", { command, background: true });

test("the list's row shows what the agent may do in each tab, in columns", async () => {
  const { model, home, ask, newTab, button, transcript } = await openSharedTab();
  await newTab();
  model.play(use("terminal_list"), say("Over."));
  await ask("go");
  await textOf(transcript).toMatch(/Over\.$/);
  await button("List terminals").click();
  expect((await transcript.locator("pre").textContent())?.split("\n")).toEqual([
    `Agent       the agent's own  ${home.project}`,
    `bash — api  Read + run       ${home.project}`,
    `bash — api  not shared       ${home.project}`,
  ]);
});

test("a refused call's row says whom the reason is for, and names unseen characters", async () => {
  const { model, ask, transcript } = await openSharedTab();
  const reversed = inTab("terminal_run", { command: "echo \u202eolleh" });
  model.play(use("terminal_list"), inTab("terminal_wait"), reversed, say("Over."));
  await ask("go");
  await textOf(transcript).toMatch(/Over\.$/);
  await textOf(transcript).toContain(
    "Wait for a command in bash — api refused The agent was told: You have not run a command",
  );
  await textOf(transcript).toContain("echo ‹U+202E›olleh refused");
});

test("a denied or refused row names its tab", async () => {
  const { model, ask, transcript, button, page, tab } = await openSharedTab();
  const afterUnsharing = latch();
  const touch = inTab("terminal_run", { command: "touch x" });
  const later = (results: string[]) => ({ ...inTab("terminal_read")(results), say: [afterUnsharing.opened] });
  model.play(use("terminal_list"), touch, inTab("terminal_send", { text: "q" }), later, touch, say("Over."));
  await ask("go");
  await button("Deny").click();
  await textOf(transcript).toMatch(/Run in bash — api touch x denied Send to bash — api q refused/);
  await button("Stop sharing", tab).click();
  await page.getByRole("button", { name: "Share with agent" }).waitFor();
  afterUnsharing.open();
  await textOf(transcript).toMatch(/Read terminal · bash — api refused .* Run in bash — api touch x refused/);
});

test("a send's row names its tab and tells keys from text", async () => {
  const { model, ask, enter, tab, button, transcript } = await openSharedTab();
  await enter("cat");
  await textOf(tab).toContain("cat — api");
  const send = inTab("terminal_send", { text: "Enter\n", keys: ["Enter", "Ctrl+D"], wait_seconds: 30 });
  model.play(use("terminal_list"), send, say("Over."));
  await ask("go");
  await button("Approve").click();
  await textOf(transcript).toMatch(/Send to cat — api Enter⏎ \[Enter\] \[Ctrl\+D\] .*exit 0/);
});

test("the row of a send at a password prompt says that nothing was sent", async () => {
  const { model, ask, transcript } = await openTandem();
  model.play(run("read -s"), use("terminal_send", { text: "guess" }), say("Over."));
  await ask("go");
  await textOf(transcript).toMatch(/at a password prompt Send guess at a password prompt .*Nothing was sent\. Over\.$/);
});

test("once a question is answered, no row says that it still waits", async () => {
  const { model, ask, transcript, button, enter, focus } = await openTandem();
  const news = transcript.getByRole("status");
  model.play(inBackground("read -p 'User? '; read -s; read -p 'Sure? '"), say("Started."));
  await ask("go");
  await textOf(news).toMatch(/is waiting for input .* needs an answer User\?$/);
  await button("Show in terminal").last().click();
  await expect.poll(focus).toBe("Terminal input");
  for (const [row, next, past] of [
    [0, /is at a password prompt .* needs an answer$/, "asked for input"],
    [1, /is waiting for input .* needs an answer .*Sure\?$/, "asked for a password"],
    [2, /ended .* exit 0/, "asked for input"],
  ] as const) {
    await enter("x");
    await textOf(news.nth(row + 1)).toMatch(next);
    await textOf(news.nth(row)).toContain(past);
    await textOf(news.nth(row)).not.toContain("needs an answer");
  }
  await textOf(transcript).not.toContain("still running");
});

test("a question stays open while its answer is typed, and is over once the command works on", async () => {
  const { page, model, ask, transcript, button, screen, focus } = await openTandem();
  const news = transcript.getByRole("status");
  model.play(inBackground("read -p 'Port? '; sleep 600"), say("Started."));
  await ask("go");
  await textOf(news).toContain("needs an answer");
  await button("Show in terminal").last().click();
  await expect.poll(focus).toBe("Terminal input");
  // Slowly, so that the host looks several times meanwhile.
  for (const digit of "8080") {
    await page.keyboard.press(digit, { delay: 400 });
    expect(await news.innerText()).toContain("needs an answer");
  }
  await expect.poll(screen).toMatch(/Port\? 8080$/);
  await page.keyboard.press("Enter");
  await textOf(news).toContain("asked for input");
});

test("a card whose start has scrolled away says so beside Approve", async () => {
  const { page, model, ask, button } = await openTandem({ settings: { codeExecution: { approvalMode: "ask" } } });
  const card = page.getByRole("region", { name: "Approval needed" });
  const pointer = button("Starts further up");
  model.play(run(`echo first${"\n".repeat(80)}echo last`), run("echo short"), say("Over."));
  await ask("go");
  await pointer.click();
  await pointer.waitFor({ state: "detached" });
  expect((await card.boundingBox())?.y).toBeGreaterThan(0);
  await button("Deny").click();
  await textOf(card).toContain("echo short");
  await button("Approve").hover();
  expect(await pointer.count()).toBe(0);
});

test("in a narrow window a row's words and command stay clear of its status", async () => {
  const { page, model, ask, transcript } = await openTandem();
  await page.setViewportSize({ width: 600, height: 700 });
  model.play(inBackground("read -p 'Which port? '"), say("Started."));
  await ask("go");
  const status = transcript.getByText("needs an answer");
  await status.waitFor();
  const [command, pill] = await Promise.all([transcript.locator(".news code").boundingBox(), status.boundingBox()]);
  expect(command?.width).toBeGreaterThan(0);
  expect((command?.x ?? 0) + (command?.width ?? 0)).toBeLessThanOrEqual(pill?.x ?? 0);
});

test("a row repeats its command only when its head cannot show all of it", async () => {
  const { page, model, ask, transcript } = await openTandem();
  const command = ": a command of some fifty characters, give or take";
  model.play(run(command), say("Over."));
  await ask("go");
  await textOf(transcript).toMatch(/Over\.$/);
  expect(await transcript.getByText(command).count()).toBe(1);
  await page.setViewportSize({ width: 600, height: 700 });
  await expect.poll(() => transcript.getByText(command).count()).toBe(2);
});

test("“Show in terminal” on a refused command brings up the tab that was meant", async () => {
  const { model, ask, agentTab, tab, button, transcript } = await openSharedTab();
  await agentTab.click();
  model.play(use("terminal_list"), inTab("terminal_run", { command: "a\nb" }), say("Over."));
  await ask("go");
  await textOf(transcript).toMatch(/refused.*Over\.$/);
  await button("Show in terminal").click();
  await expect.poll(() => tab.getAttribute("aria-selected")).toBe("true");
});
