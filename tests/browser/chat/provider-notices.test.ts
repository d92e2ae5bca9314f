import { expect, test } from "vitest";
import { startApp } from "../../support/app.ts";
import { drive, openPage, openTandem, textOf } from "../../support/browser.ts";
import { makeHome } from "../../support/home.ts";
import { SONNET } from "../../support/models/app.ts";
import { serve } from "../../support/models/proxy.ts";
import { latch, run, say, startModelServer } from "../../support/models/server.ts";

test("Claude's notes between calls are in plain view, and a silence is told of until it ends", async () => {
  const { model, transcript, ask } = await openTandem({ env: { TANDEM_MODEL: SONNET } }, "anthropic");
  const rest = latch();
  const call = { ...run("echo hello").calls[0], note: "The build is fine, so I will try the `echo` next." };
  model.play({ thinks: true, calls: [call] }, say("It printed ", rest.opened, "hello."));
  await ask("go");
  await textOf(transcript).toMatch(/^go The build is fine, so I will try the echo next\. .*echo hello.* It printed$/);
  await textOf(transcript.getByRole("status")).toMatch(/^Nothing more has come from the server/);
  rest.open();
  await textOf(transcript).toMatch(/It printed hello\.$/);
});

test("Ollama's small context is warned of in the chat, with nothing to retry", async () => {
  const model = await startModelServer(null);
  const { page, transcript, button, ask } = drive(
    await openPage((await startApp(makeHome({ env: model.env.ollama }))).link),
  );
  model.loaded.push({ name: "scripted", context_length: 4096 });
  model.play(say("Hello."));
  await ask("go");
  await textOf(transcript).toMatch(/^go Ollama runs scripted with a context of only 4,096 tokens.* Hello\.$/);
  await page.reload();
  await textOf(transcript.getByRole("status")).toMatch(/OLLAMA_CONTEXT_LENGTH/);
  expect(await button("Retry").count()).toBe(0);
});

test("the form says what an address answered, and lets it be used anyway", async () => {
  const url = await serve((_request, response) => response.writeHead(404).end("404 page not found"));
  const { page, button } = drive(await openPage((await startApp(makeHome())).link));
  await page.getByLabel("Provider").selectOption("ollama");
  await textOf(page.locator("form.model-form")).toMatch(/as small as 4,096 tokens/);
  await page.getByLabel("Server address").fill(url);
  await page.getByPlaceholder("The model's name").fill("local");
  expect(await button("Use anyway").count()).toBe(0);
  await button("Connect").click();
  await textOf(page.locator("form.model-form").getByRole("alert")).toMatch(/answered HTTP 404 \(404 page not found\)/);
  await button("Use anyway").click();
  await button("Change model, now local").click();
  await textOf(page.getByRole("dialog", { name: "Choose a model" })).toMatch(/HTTP 404/);
});
