import { statSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { startApp } from "../../support/app.ts";
import { drive, openPage, textOf } from "../../support/browser.ts";
import { makeHome } from "../../support/home.ts";
import { latch, run, say, startModelServer } from "../../support/models/server.ts";

const TEST_SCRIPT = `printf 'Reset the %s database? [y/N] ' "$STAGE"
read -r answer
echo "stage=$STAGE reset=$answer: 11 passed, 1 failed"
exit 3`;

/** From the first screen to a shared command. `installed` names another `tandem` than the checkout's. */
export async function doMainJob(provider: string, installed: { command?: string[] } = {}) {
  const model = await startModelServer();
  const home = makeHome({ files: { "api/test.sh": TEST_SCRIPT } });
  const app = await startApp({ ...home, ...installed }, ["--no-open"]);
  const { page, button, agentTab, transcript, screen, ...window } = drive(await openPage(app.link));

  await page.getByLabel("Provider").selectOption({ label: provider });
  await page.getByLabel("Server address").fill(model.url);
  await page.getByLabel("API key").fill("wrong");
  await page.getByLabel("Model", { exact: true }).fill("scripted");
  await button("Connect").click();
  await textOf(page.getByRole("alert")).toMatch(/did not accept the API key/);
  await page.getByLabel("API key").fill(model.key);
  await button("Connect").click();

  await button("Choose a project folder").click();
  await button("api").click();
  await button("Use this folder").click();
  await button("Working folder: ~/api").waitFor();

  await button("Settings").click();
  await page.getByRole("tab", { name: "Code Execution" }).click();
  await page.getByLabel("Approval Mode").selectOption("Always ask");
  await page.keyboard.press("Escape");

  await window.startShell();
  await textOf(agentTab).toBe("Agent idle sandboxed");
  await window.enter("export STAGE=dev");

  const secondHalf = latch();
  model.play({ ...say("I'll run the tests."), ...run("sh test.sh") }, ([result]) => {
    const summary = /stage=.*/.exec(result)?.[0];
    return say(
      `The run said **${summary}**`,
      secondHalf.opened,
      ` and exited with ${/exit_code: (\d+)/.exec(result)?.[1]}.`,
    );
  });
  await window.ask("Run the tests");

  await textOf(page.getByRole("region", { name: "Approval needed" })).toMatch(/Agent · ~\/api sh test\.sh/);
  expect(await screen()).not.toContain("test.sh");
  await button("Approve").click();

  await expect.poll(screen).toContain("Reset the dev database? [y/N]");
  await textOf(agentTab).toMatch(/agent running sh test\.sh/);
  await textOf(transcript).toContain("Reset the dev database?");
  await window.pane.click();
  await window.enter("y");

  await textOf(transcript.locator("strong")).toBe("stage=dev reset=y: 11 passed, 1 failed");
  expect(await transcript.innerText()).not.toContain("exited with");
  secondHalf.open();
  await textOf(transcript).toMatch(/exit 3.*and exited with 3\.$/);
  await expect
    .poll(window.barredRows)
    .toEqual(["$ sh test.sh", "Reset the dev database? [y/N] y", "stage=dev reset=y: 11 passed, 1 failed"]);
  expect(await screen()).toMatch(/^\$ export STAGE=dev\n/);

  expect(home.read("app/settings.json")).not.toContain(model.key);
  expect(statSync(join(home.data, "keys.json")).mode & 0o777).toBe(0o600);
}
