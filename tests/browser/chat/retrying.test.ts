import { expect, test } from "vitest";
import { openTandem, textOf } from "../../support/browser.ts";
import { say } from "../../support/models/server.ts";

test("a wait to try the provider again says why, also after a reload, and leaves no trace", async () => {
  const { page, model, transcript, button, ask } = await openTandem();
  const overloaded = (seconds: string) => ({
    fail: { status: 503, message: "Busy", headers: { "retry-after": seconds } },
  });
  const waiting = transcript.getByRole("status");
  model.play(overloaded("0.001"), overloaded("60"), overloaded("0.001"), say("Hello."));
  await ask("go");
  await textOf(waiting).toMatch(/HTTP 503\)\. Waiting 60 s before try 3 of 3\.$/);
  await page.reload();
  await textOf(waiting).toMatch(/Waiting 60 s/);
  await textOf(transcript).not.toContain("Thinking");
  expect(await button("Retry").count()).toBe(0);
  await button("Stop").click();
  await button("Continue").click();
  await textOf(transcript).toBe("go Stopped. Hello.");
});
