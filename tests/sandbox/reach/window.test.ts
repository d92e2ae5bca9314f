import { expect, test } from "vitest";
import { openTandem, textOf } from "../../support/browser.ts";
import { run, say, use } from "../../support/models/server.ts";
import { addressIn, pageAt, SERVER_FILES, START_SERVER } from "../../support/servers.ts";

test("a blocked write takes one card, keeps the shell and its server, and can be revoked", async () => {
  const { page, model, home, button, transcript, agentTab, screen, startShell, enter, ask } = await openTandem({
    files: { ...SERVER_FILES, "api/src/.keep": "", "lib/.keep": "" },
    settings: {},
  });
  const picture = async (name: string) =>
    process.env.TANDEM_TEST_SCREENSHOTS &&
    page.screenshot({ path: `${process.env.TANDEM_TEST_SCREENSHOTS}/${name}.png` });
  await startShell();
  await enter(`plain=one; export GREETING=two; ${START_SERVER} & cd src`);
  await expect.poll(screen).toMatch(/listening on .*\d/);
  const address = addressIn(await screen());
  await enter("touch ~/lib/mine");
  await textOf(page.getByRole("status")).toMatch(/sandbox may be the cause: it can write only/);
  await picture("blocked");

  const write = `echo $plain $GREETING \${PWD##*/} $(curl -s ${address}) >~/lib/out`;
  model.play(
    run(write),
    use("sandbox_request", { path: "~/lib", access: "write", reason: "The fix belongs in lib." }),
    run(write),
    say("Written."),
  );
  await ask("fix it");
  await textOf(page.getByRole("region", { name: "Approval needed" })).toMatch(
    /read and write this folder.*\/lib.*The fix belongs in lib/,
  );
  expect(model.lastResult()).toMatch(/Read-only file system/);
  await picture("card");
  await button("Allow for this conversation").click();
  await textOf(transcript).toMatch(/Written\.$/);
  expect(home.read("lib/out")).toBe("one two src page two\n");

  const list = page.getByRole("dialog", { name: "What this conversation can reach" });
  await button("sandboxed", agentTab).click();
  await textOf(list).toMatch(/~\/lib Read and write · this conversation.*~\/api Read and write/);
  await picture("list");
  await button("Revoke", list).click();
  await textOf(list).toMatch(/~\/lib Revoked, but this can still write it until stopped: node server\.js/);
  await page.keyboard.press("Escape");

  model.play(run("echo $GREETING ${PWD##*/}; touch ~/lib/later"), say("Blocked."));
  await ask("again");
  await textOf(transcript).toMatch(/Blocked\.$/);
  expect(model.lastResult()).toMatch(/two src\n.*Read-only file system/);
  expect(await pageAt(address)).toBe("page two");
  await agentTab.focus();
  await page.keyboard.press("Alt+s");
  await textOf(list).toMatch(/Revoked, but .* node server\.js/);
  await picture("revoked");
  process.kill(Number.parseInt(home.processes().find((line) => line.endsWith(` ${START_SERVER}`)) ?? "", 10));
  await textOf(list).not.toMatch(/server\.js/);
});
