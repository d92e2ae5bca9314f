import { expect, test } from "vitest";
import { startApp } from "../../support/app.ts";
import { drive, openPage, openTandem, textOf } from "../../support/browser.ts";
import { matching } from "../../support/dock.ts";
import { latch, run, say } from "../../support/models/server.ts";

const saidTo = (model) =>
  model.requests.at(-1).body.messages.flatMap(({ role, content }) => (role === "user" ? content.split("\n\n") : []));
const queueOf = (page) => page.getByRole("region", { name: "Queued" });

test("a message typed during a 60-second command reaches the model within a second, and the command goes on", async () => {
  const { model, home, ask, message, transcript } = await openTandem();
  let heardAt = 0;
  model.play({ calls: [...run("echo installing; sleep 60").calls, ...run("touch too-soon").calls] }, () => {
    heardAt = Date.now();
    return say("Switching.");
  });
  await ask("Install with npm");
  await expect.poll(() => home.processes().join()).toContain("sleep 60");
  await message.fill("Use pnpm instead");
  await message.evaluate((box) => box.addEventListener("keydown", () => box.setAttribute("data-at", `${Date.now()}`)));
  await message.press("Enter");
  await textOf(transcript).toMatch(/Use pnpm instead Switching\.$/);
  expect(heardAt - Number(await message.getAttribute("data-at"))).toBeLessThan(1000);
  expect(model.requests[1].toolResults).toEqual([matching(/^status: running[\s\S]*installing/)]);
  expect(model.requests[1].body.messages.at(-1)).toEqual({ role: "user", content: "Use pnpm instead" });
  expect(home.processes().join()).toContain("sleep 60");
});

test("queued messages can be edited and removed, Stop puts them back, and a SIGKILL loses none and repeats none", async () => {
  const { page, model, home, app, ask, button, message, transcript } = await openTandem();
  const never = latch().opened;
  const queue = async (...texts: string[]) => {
    for (const text of texts) {
      await message.fill(text);
      await message.press("Enter");
      await queueOf(page).getByText(text).waitFor();
    }
  };
  model.play(say("Working", never), say("Busy", never));
  await ask("Start");
  await textOf(transcript).toContain("Working");
  await queue("one", "two", "three", "four");
  await button("Remove queued message").first().click();
  await textOf(queueOf(page)).toMatch(/step two three four$/);
  await button("Edit queued message").last().click();
  await expect.poll(() => message.inputValue()).toBe("four");
  await button("Stop").click();
  await expect.poll(() => message.inputValue()).toBe("two\n\nthree\n\nfour");
  expect([await queueOf(page).count(), model.requests.length]).toEqual([0, 1]);

  await ask("Again");
  await textOf(transcript).toContain("Busy");
  await queue("alpha", "beta", "gamma");
  await app.stop("SIGKILL");
  // The second kill comes when the model has them, and has not answered.
  model.play(say(never), say("Done."));
  const second = await startApp(home, ["--no-open"]);
  await expect.poll(() => model.requests).toHaveLength(3);
  expect(saidTo(model)).toEqual(["Start", "Again", "alpha", "beta", "gamma"]);
  await second.stop("SIGKILL");
  const third = drive(await openPage((await startApp(home, ["--no-open"])).link));
  await third.button("Continue").click();
  await textOf(third.transcript).toMatch(/Again .*finished\. alpha beta gamma Tandem quit [^.]*\. Done\.$/);
  expect(saidTo(model)).toEqual(["Start", "Again", "alpha", "beta", "gamma"]);
  expect(model.requests).toHaveLength(4);
});

test("a conversation five times the context carries its first instruction, by way of the summary request", async () => {
  const CONTEXT = 16_000;
  const { page, model, ask, transcript, button } = await openTandem({
    settings: { models: { contextTokens: CONTEXT } },
  });
  // The model can know the rule only from the request.
  model.summaries.answer = (request) => say(`The person said: **${/Always [\w -]+/.exec(request)?.[0]}**.`);
  const turns = 10;
  for (let turn = 0; turn < turns; turn++) {
    model.play(say(`${"word ".repeat((CONTEXT * 5 * 4) / 5 / turns)}End ${turn}.`));
    await ask(turn === 0 ? "Always indent with 3 tabs. Begin." : `Part ${turn}`);
    await transcript.getByText(`End ${turn}.`).waitFor();
    await button("Stop").waitFor({ state: "detached" });
  }
  const last = JSON.stringify(model.requests.at(-1).body);
  expect([last, model.summaries.requests[0]]).toEqual([
    matching(/Always indent with 3 tabs/),
    matching(/tabs\. Begin/),
  ]);
  expect(last).not.toContain("Begin.");
  const sizes = [...model.summaries.requests, ...model.requests.map(({ body }) => JSON.stringify(body))];
  expect(Math.max(...sizes.map(({ length }) => length)) / 3).toBeLessThan(CONTEXT);
  // A long reply that is far from the view is in the page, but is not laid out.
  const firstRows = transcript.locator(".transcript-row");
  await textOf(firstRows.first()).toBe("Always indent with 3 tabs. Begin.");
  expect(await firstRows.nth(1).textContent()).toMatch(/^(word\s+){6400}End 0\./);

  const asked = model.requests.length;
  model.play({ ...say("Counted."), tokens: [4000, 25] });
  await ask("/compact the tabs");
  await textOf(transcript).toMatch(/compact the tabs Earlier messages were summarised for the model$/);
  expect([model.requests.length, model.summaries.requests.at(-1)]).toEqual([asked, matching(/summary: the tabs/)]);
  await transcript.getByText("Earlier messages were summarised").last().click();
  await ask("And now?");
  await textOf(transcript).toMatch(/said: Always indent with 3 tabs\. And now\? Counted\.$/);
  await transcript.getByText("4,000 tokens in · 25 out").waitFor();
  expect(saidTo(model).join()).not.toMatch(/word|compact/);
  await page.getByRole("img", { name: "Context 26% full: 4,025 of 16,000 tokens" }).waitFor();
});

test("an earlier message can be edited, and what it replaced stays to be read", async () => {
  const { page, model, ask, button, transcript } = await openTandem();
  model.play(say("One."), run("echo made"), say("Two."), say("Other."));
  await ask("First");
  await textOf(transcript).toContain("One.");
  await ask("Wrong");
  await textOf(transcript).toContain("Two.");
  await button("Edit and resend").last().click();
  await page.getByRole("textbox", { name: "New text" }).fill("Right");
  await button("Go on from here").click();
  await textOf(transcript).toBe("First One. Edited · Show what it replaced Right Other.");
  expect([saidTo(model), model.requests[3].toolResults]).toEqual([["First", "Right", matching(/has edited/)], []]);
  await page.reload();
  await button("Edited · Show what it replaced").click();
  await textOf(transcript).toMatch(
    /^First One\. Wrong echo made .* Two\. Edited · Hide what it replaced Right Other\.$/,
  );
});

test("a window that is not in front says in its title and a notification that the agent needs the person or has finished", async () => {
  const { page, model, ask, button, transcript } = await openTandem({
    settings: { codeExecution: { approvalMode: "ask" } },
  });
  // A headless page always has the focus, and has no desktop to show a notification on.
  await page.evaluate(`
    window.shown = [];
    window.Notification = class {
      static permission = "granted";
      constructor(title, { body }) { shown.push(title + ": " + body); }
      close() {}
    };
    window.setFront = (is) => { document.hasFocus = () => is; dispatchEvent(new Event(is ? "focus" : "blur")); };
  `);
  model.play(say("Seen."), run("true"), say("Done."));
  await ask("Tidy up");
  await textOf(transcript).toContain("Seen.");
  await button("Stop").waitFor({ state: "detached" });
  await page.evaluate("setFront(false)");
  expect(await page.title()).toBe("Tandem");
  await ask("More");
  await expect.poll(() => page.title()).toBe("The agent needs you · Tandem");
  await button("Approve").click();
  await expect.poll(() => page.title()).toBe("The agent has finished · Tandem");
  await page.evaluate("setFront(true)");
  expect([await page.title(), await page.evaluate("shown")]).toEqual([
    "Tandem",
    ["The agent needs you: Tidy up\nA card waits for your answer.", "The agent has finished: Tidy up"],
  ]);
});
