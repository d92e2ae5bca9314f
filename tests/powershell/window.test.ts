import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { openTandem, textOf } from "../support/browser.ts";
import { say, use } from "../support/models/server.ts";
import { powerShellHome } from "../support/powershell.ts";
import { inTab, openSharedTab } from "../support/shared-tab.ts";

test("a failure in a PowerShell tab goes with the message, and the fix is typed there after Approve", async () => {
  const options = powerShellHome('function prompt { "PS $(Split-Path -Leaf $PWD) $ " }', {
    files: { "api/build.ps1": "if (Test-Path config.h) { 'built' } else { 'error: no config.h'; exit 2 }" },
  });
  const { page, model, tab, card, button, enter, ask, screen, transcript, barredRows, home } =
    await openSharedTab(options);
  await enter("./build.ps1");
  await expect.poll(screen).toMatch(/no config\.h\nPS api \$$/);
  await textOf(button(/^Terminal: /)).toBe("Terminal: pwsh — api · 1 line");

  const command = "$null = New-Item config.h; ./build.ps1";
  model.play(use("terminal_list"), inTab("terminal_run", { command }), say("It builds."));
  await ask("fix that");
  await textOf(card).toContain(`pwsh — api · ~/api ${command} Runs in your shell, not the sandbox.`);
  expect(JSON.stringify(model.requests[0])).toContain("Latest command: ./build.ps1\\nExit code: 2");
  expect(await screen()).not.toContain("New-Item");
  await button("Approve").click();
  await textOf(transcript).toMatch(/It builds\.$/);
  await expect.poll(barredRows).toEqual([`PS api $ ${command}`, "built"]);
  expect(model.lastResult()).toMatch(/^exit_code: 0$.*^built$/ms);
  expect(await tab.getAttribute("aria-label")).toBe("pwsh — api, shared: Read + run");

  // As a cleaner of temporary files would.
  const gate = readdirSync(home.data, { recursive: true, encoding: "utf8" }).find((path) => path.endsWith("/gate"));
  rmSync(join(home.data, gate as string));
  model.play(inTab("terminal_run", { command: "'again'" }), say("I cannot."));
  await ask("once more");
  await textOf(transcript).toMatch(/I cannot\.$/);
  await textOf(page.getByRole("alert")).toMatch(/^The agent can type nothing here/);
  expect(model.lastResult()).toContain("Nothing was typed");
  expect(await screen()).not.toContain("again");
});

test("where a password prompt can be missed, the question about sharing says so", async () => {
  const { page, button, newTab } = await openTandem();
  const question = page.getByRole("dialog", { name: "Share this terminal with the agent" });
  await newTab();
  await button("Share with agent").click();
  await textOf(question).toMatch(/approve\. Remember this/);
  // The built app takes the system as it is, so its word is changed on the way.
  await page.routeWebSocket(/./, (socket) =>
    socket.connectToServer().onMessage((message) => {
      const isText = typeof message === "string";
      socket.send(isText ? message.replaceAll('"mayMissHiddenInput":false', '"mayMissHiddenInput":true') : message);
    }),
  );
  await page.reload();
  await button("Share with agent").click();
  await textOf(question).toContain("can miss a password prompt");
});
