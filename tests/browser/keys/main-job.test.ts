import { expect, test } from "vitest";
import { startApp } from "../../support/app.ts";
import { drive, openPage, textOf } from "../../support/browser.ts";
import { makeHome } from "../../support/home.ts";
import { run, say, startModelServer } from "../../support/models/server.ts";
import { lookAtCard, runAction } from "../../support/palette.ts";

const TEST_SCRIPT = `printf 'Reset the %s database? [y/N] ' "$STAGE"
read -r answer
echo "stage=$STAGE reset=$answer" | tee result.txt`;

test("a new user does the main job with no mouse", async () => {
  const model = await startModelServer();
  const home = makeHome({ files: { "api/test.sh": TEST_SCRIPT } });
  const app = await startApp(home, ["--no-open"]);
  const { page, button, transcript, screen, focus, enter, atPrompt } = drive(await openPage(app.link));
  const { keyboard } = page;
  const tabTo = async (control) => {
    await control.waitFor();
    for (let presses = 0; !(await control.evaluate((one) => one === document.activeElement)); presses++) {
      expect(presses).toBeLessThan(20);
      await keyboard.press("Tab");
    }
  };
  await expect.poll(focus).toBe("Message");
  await page.evaluate(() => addEventListener("pointerdown", () => reportError(new Error("A pointer was used.")), true));

  await page.getByLabel("Provider").waitFor();
  await keyboard.press("Shift+F6");
  await tabTo(page.getByLabel("Provider"));
  await keyboard.type("OpenAI-c");
  for (const [label, text] of [
    ["Server address", model.url],
    ["API key", model.key],
    ["Model", "scripted"],
  ]) {
    await tabTo(page.getByLabel(label, { exact: true }));
    await keyboard.type(text);
  }
  await keyboard.press("Enter");
  await button("Change model, now scripted").waitFor();

  await keyboard.press("Control+Shift+m");
  await expect.poll(focus).toBe("Message");
  await enter("/cd ~/api");
  await button("Working folder: ~/api").waitFor();

  await keyboard.press("Control+,");
  await tabTo(page.getByRole("tab", { name: "Terminal", exact: true }));
  await keyboard.press("ArrowDown");
  await tabTo(page.getByLabel("Approval Mode"));
  await keyboard.type("Always");
  await expect.poll(() => home.read("app/settings.json")).toContain('"ask"');
  await keyboard.press("Escape");
  await expect.poll(focus).toBe("Message");

  await keyboard.press("Control+j");
  await expect.poll(focus).toBe("Start shell");
  await keyboard.press("Enter");
  await atPrompt();
  await enter("export STAGE=dev");
  await expect.poll(screen).toBe("$ export STAGE=dev\n$");

  model.play(run("sh test.sh"), ([result]) => say(`It said ${/stage=.*/.exec(result)?.[0]}`));
  await keyboard.press("Control+Shift+m");
  await expect.poll(focus).toBe("Message");
  await enter("Run the tests");
  await textOf(page.getByRole("region", { name: "Approval needed" })).toContain("sh test.sh");
  await keyboard.press("Control+Shift+y");
  await expect.poll(focus).toBe("Approval needed");
  await lookAtCard(page);
  await keyboard.press("Control+Shift+Enter");
  await expect.poll(screen).toContain("Reset the dev database? [y/N]");
  await enter("y");
  await textOf(transcript).toContain("It said stage=dev reset=y");

  await runAction(page, "Open a file");
  await enter("result");
  await textOf(page.getByRole("region", { name: "Artifact panel" })).toContain("stage=dev reset=y");

  await button("Undo turn").waitFor();
  await runAction(page, "Undo the turn");
  await tabTo(button("Restore files").and(page.locator(":enabled")));
  await keyboard.press("Enter");
  await button("Take back").waitFor();
  expect(() => home.read("api/result.txt")).toThrow("ENOENT");
});
