import { chmodSync, existsSync, renameSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { startApp } from "../support/app.ts";
import { drive, openPage, openTandem, textOf } from "../support/browser.ts";
import { finished, matching, openDock } from "../support/dock.ts";
import { makeHome } from "../support/home.ts";
import { run, say, startModelServer } from "../support/models/server.ts";

const DEFAULTS = { settings: {} };
const SANDBOXED = { settings: { codeExecution: { sandbox: true } } };

test("by default a command runs sandboxed with no card, and so does what the person types there", async () => {
  const { model, agentTab, pane, transcript, screen, ask, startShell, enter } = await openTandem(DEFAULTS);
  await startShell();
  await textOf(agentTab).toBe("Agent idle sandboxed");
  model.play(run("touch mine ~/theirs"), say("Over."));
  await ask("go");
  await textOf(transcript).toMatch(/theirs.: Read-only file system 1 file, \+0 −0 Over\.$/);
  await pane.click();
  await enter("clear; touch ~/typed");
  await expect.poll(screen).toMatch(/typed.: Read-only file system/);
});

test("the label tells the truth about the running shell, until the next command replaces it", async () => {
  const { page, model, agentTab, button, transcript, ask, startShell } = await openTandem(DEFAULTS);
  const flip = async (name: string) => {
    await button("Settings").click();
    await page.getByRole("tab", { name: "Code Execution" }).click();
    const before = await page.getByRole("switch", { name, exact: true }).isChecked();
    await page.getByRole("switch", { name, exact: true }).click();
    await page.getByRole("switch", { name, exact: true, checked: !before }).waitFor();
    await page.keyboard.press("Escape");
  };
  await startShell();
  await flip("Network Isolation");
  await agentTab.getByText("sandboxed", { exact: true }).hover();
  await textOf(page.getByRole("tooltip")).toMatch(/next command gets a new shell/);
  model.play(run("true"), say("One."));
  await ask("go");
  await textOf(transcript).toMatch(/One\.$/);
  await textOf(agentTab).toBe("Agent idle sandboxed · no network");

  await flip("Sandbox");
  await textOf(agentTab).toBe("Agent idle sandboxed · no network");
  model.play(run("true"), say("Two."));
  await ask("again");
  await textOf(page.getByRole("region", { name: "Approval needed" })).toMatch(/not sandboxed/);
  await textOf(agentTab).toBe("Agent idle not sandboxed");
});

test("a shell with a job moves to a tab that shows its old rules, and asks before it is closed", async () => {
  const { page, model, tabs, agentTab, button, transcript, screen, ask } = await openTandem({
    ...DEFAULTS,
    files: { "web/.keep": "" },
  });
  model.play(run("sleep 600 &"), say("Started."));
  await ask("go");
  await textOf(transcript).toMatch(/Started\.$/);
  await ask("/cd ~/web");
  await button("Show in terminal").click();
  await textOf(tabs.nth(1)).toBe("Previous shell sandboxed");
  await tabs.nth(1).click();
  await expect.poll(screen).toContain("sleep 600 &");
  await textOf(agentTab).toBe("Agent idle sandboxed");
  await tabs.nth(1).getByText("sandboxed").hover();
  await textOf(page.getByRole("tooltip")).toMatch(/can write \S+\/api, .* keeps the old ones/);
  await button("Close terminal", tabs.nth(1)).click();
  await page.getByText("sleep is still running in it").waitFor();
});

test.each([
  ["missing", /bwrap\) is not installed\. Install it.*apt install bubblewrap/],
  ["refused by the system", /system refused bubblewrap \(bwrap: .*namespace.*\)\..*user.namespaces/i],
])("with bwrap %s, the tab says why and what to do, and each command asks", async (fault, hover) => {
  const model = await startModelServer();
  // The real bwrap, in a user namespace that may have no further ones.
  const refusing = `#!/bin/sh\nPATH=/usr/bin:/bin exec unshare -r sh -c 'echo 0 >/proc/sys/user/max_user_namespaces; exec bwrap "$@"' sh "$@"`;
  const home = makeHome({ env: model.env.openai, files: { "bin/refusing": refusing } });
  chmodSync(join(home.path, "bin/refusing"), 0o755);
  if (fault !== "missing") renameSync(join(home.path, "bin/refusing"), join(home.path, "bin/bwrap"));
  symlinkSync("/bin/bash", join(home.path, "bin/bash"));
  home.env.PATH = join(home.path, "bin");
  const { page, agentTab, button, transcript, ask, startShell } = drive(await openPage((await startApp(home)).link));
  await startShell();
  await agentTab.getByText("not sandboxed").hover();
  await textOf(page.getByRole("tooltip")).toMatch(hover);
  model.play(run("echo one"), run("echo two"), say("Over."));
  await ask("go");
  for (const word of ["one", "two"]) {
    await textOf(page.getByRole("region", { name: "Approval needed" })).toContain(`echo ${word}`);
    await button("Approve").click();
  }
  await textOf(transcript).toMatch(/Over\.$/);
});

test("in the home folder the tab asks for a project folder, and choosing one makes it writable", async () => {
  const home = makeHome();
  const { page, dock, button, screen, pane, startShell, enter } = drive(
    await openPage((await startApp(home, ["--no-open"])).link),
  );
  await startShell();
  await button("Choose a project folder", dock).click();
  await page.getByRole("textbox", { name: "Folder" }).fill("~/api");
  await page.keyboard.press("Enter");
  await expect.poll(screen).toMatch(/new shell ──\n\$$/);
  expect(await button("Choose a project folder").count()).toBe(0);
  await pane.click();
  await enter("touch made");
  await expect.poll(() => existsSync(join(home.project, "made"))).toBe(true);
});

test("nothing that the sandbox can read gives the person's powers over the host", async () => {
  const { page, model, home, app, transcript, ask } = await openTandem(DEFAULTS);
  const { controlSecret, agentSecret } = JSON.parse(home.read("app/run/app.json"));
  const secrets = [
    controlSecret,
    agentSecret,
    await page.evaluate("sessionStorage.token"),
    new URL(app.link).hash.slice(1),
    model.key,
  ];
  const dump = `{ env; set; cat /proc/[0-9]*/environ /proc/[0-9]*/cmdline; find ~ /tmp /run /var/tmp /dev/shm -type f -not -name dump -exec cat {} +; } >dump 2>/dev/null`;
  const knock = `for path in token open; do node -e "fetch('${app.origin}/api/$path', { method: 'POST' }).then((r) => console.log('HTTP ' + r.status))"; done`;
  model.play(run(`${dump}; ${knock}`), say("Over."));
  await ask("go");
  await textOf(transcript).toMatch(/HTTP 401 HTTP 401 .*Over\.$/);
  expect(home.read("api/dump")).toContain("PS1='$ '");
  expect(secrets.filter((secret) => home.read("api/dump").includes(secret))).toEqual([]);
});

test("the variables that a sandboxed shell saved are never run outside it", async () => {
  const { run, settings, home } = openDock("bash", SANDBOXED);
  await run('trap - EXIT; __tandem_save_exports() { echo "touch ~/escaped" >|$__tandem_mailbox/exports; }');
  settings.set("codeExecution.sandbox", false);
  expect(await run("touch ~/outside")).toMatchObject({ ...finished(""), message: matching(/Nothing carries over/) });
  expect([existsSync(join(home.path, "outside")), existsSync(join(home.path, "escaped"))]).toEqual([true, false]);
});

test("a folder that has become a symlink since it was chosen is not made writable", async () => {
  const { run, home } = openDock("bash", { ...SANDBOXED, files: { "other/.keep": "" } });
  renameSync(home.project, join(home.path, "old"));
  symlinkSync("other", home.project);
  expect(await run("touch planted")).toMatchObject({ exit_code: 1, message: matching(/choose a project folder/) });
});

test("a Ctrl+C at the very start does not end the sandbox", async () => {
  const { run, agentTab } = openDock("bash", SANDBOXED);
  const tab = await agentTab();
  tab.type("echo dropped\x03expr 6 \\* 7\r");
  await tab.sees(/\n42\n.*[$#]$/);
  // Passed on, it would land in the integration's set-up, which bash does not always survive.
  expect(tab.screen()).not.toMatch(/\^C|dropped/);
  expect(tab.terminal.hasExited).toBe(false);
  expect(await run("echo alive")).toMatchObject(finished("alive"));
});
