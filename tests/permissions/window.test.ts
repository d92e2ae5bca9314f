import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { openTandem, textOf } from "../support/browser.ts";
import { run, say, use } from "../support/models/server.ts";
import { seriousViolations } from "../support/terminal-page.ts";

async function photograph(page, name: string) {
  const folder = process.env.TANDEM_TEST_SCREENSHOTS;
  if (folder) await page.screenshot({ path: join(folder, `${name}.png`) });
}

test("from an unshared, busy tab, “fix it and push” takes one card to share and one to push", async () => {
  const files = { "api/app.txt": "prot", ".gitconfig": "[user]\nname = T\nemail = t@example.org" };
  const { page, model, home, button, tabs, screen, transcript, ask, enter, newTab, focus } = await openTandem({
    files,
    settings: {},
  });
  const git = (...args: string[]) => execFileSync("git", args, { cwd: home.project, env: home.env, encoding: "utf8" });
  const remote = join(home.path, "remote.git");
  git("init", "-q", "--bare", remote);
  git("init", "-q", "-b", "main");
  git("remote", "add", "origin", remote);
  await newTab();
  await enter("echo error: unknown word $(cat app.txt); sleep 600");
  await expect.poll(screen).toContain("unknown word prot");
  await textOf(tabs.last()).toContain("sleep — api");
  const terminal = await tabs.last().getAttribute("data-id");
  model.play(
    use("terminal_request", { terminal, access: "read", reason: "To see the error that your server printed." }),
    use("terminal_read", { terminal }),
    (results) =>
      run(`sed -i s/${/unknown word (\w+)/.exec(results.at(-1))?.[1]}/port/ app.txt; git add .; git commit -m Fix`),
    use("terminal_run", { terminal: "new", command: "git push origin main" }),
    say("Pushed."),
  );
  await ask("fix it and push");

  const card = page.getByRole("region", { name: "Approval needed" });
  await textOf(card).toMatch(/Share this tab with the agent\?.*sleep — api.*To see the error/);
  await photograph(page, "share-card");
  await button("Read only", card).click();
  await textOf(card).toMatch(/New tab · ~\/api git push origin main.*Runs in your shell, not the sandbox\./);
  await photograph(page, "new-tab-card");
  await button("Approve", card).click();
  await transcript.getByText("Pushed.").waitFor();
  expect(git("--git-dir", remote, "show", "main:app.txt")).toBe("port\n");
  expect(model.lastResult()).toMatch(/exit_code: 0[\s\S]*main -> main/);
  await expect.poll(screen).toMatch(/^\$ git push origin main\n/);
  expect(await focus()).toBe("Terminal input");
  expect(await button("Share with agent", tabs.last().locator("..")).count()).toBe(1);
  await photograph(page, "pushed");
});

test("a card can be edited, denied with a reason or allowed for good, and each row says why", async () => {
  const settings = { codeExecution: { approvalMode: "ask", rules: { deny: ["rm"] } } };
  const { page, model, button, transcript, ask, focus } = await openTandem({ settings });
  await page.setViewportSize({ width: 800, height: 900 });
  const card = page.getByRole("region", { name: "Approval needed" });
  model.play(run("echo asked"), run("npm install"), run("echo first && pwd"), run("echo second"), say("Done."));
  await ask("go");

  await textOf(card).toContain("Approval Mode is “Always ask”.");
  await button("Edit command").click();
  expect(await focus()).toBe("Command");
  const editor = page.getByRole("textbox", { name: "Command" });
  await editor.fill("rm x");
  await button("Approve").click();
  await textOf(card.getByRole("alert")).toBe("Your rule “rm” denies this command.");
  expect(await button("Always allow").count()).toBe(0);
  expect(await seriousViolations(page)).toEqual([]);
  await photograph(page, "edit-card");
  await editor.fill("echo 'as  edited'");
  await button("Approve").click();

  await textOf(card).toContain("npm install");
  expect(model.lastResult()).toMatch(/edited_command: echo 'as {2}edited'[\s\S]*\nas {2}edited\n/);
  await button("Say why not").click();
  await page.keyboard.type("We use pnpm.");
  await photograph(page, "reason-card");
  await page.keyboard.press("Enter");

  await textOf(card).toMatch(/begin with ?echo ?pwd/);
  expect(model.lastResult()).toContain("Their reason: We use pnpm.");
  await button("Always allow").click();
  await transcript.getByText("Done.").waitFor();
  await textOf(transcript).toMatch(/echo 'as edited'.*edited by you.*You said: We use pnpm\./);
  await transcript.getByRole("img", { name: "Not asked. Your rule allows “echo”." }).waitFor();
  expect(await transcript.getByRole("img", { name: "You approved this. Approval Mode is" }).count()).toBe(2);
  await photograph(page, "rows");
});
