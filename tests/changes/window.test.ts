import { expect, test } from "vitest";
import { startApp } from "../support/app.ts";
import { drive, openPage, openTandem, textOf, textWithSumsOf } from "../support/browser.ts";
import { run, say, use } from "../support/models/server.ts";
import { pictureOf, shellIn } from "./project.ts";

const shot = (page, name: string) =>
  process.env.TANDEM_TEST_SCREENSHOTS &&
  page.screenshot({ path: `${process.env.TANDEM_TEST_SCREENSHOTS}/${name}.png` });

test("each row shows its own changes, and Undo turn keeps the person's and can be taken back after a restart", async () => {
  const { page, button, transcript, model, home, app, ask } = await openTandem({ settings: {} });
  const sh = shellIn(home);
  sh(String.raw`git init -q; mkdir src work; for i in {10..29}; do printf "old $i\r\nsame\r\n" > src/$i.ts; done
    echo committed > work/a; echo title > README.md; echo notes > notes.txt; git add .; git commit -qm first
    echo uncommitted >> work/a; echo untracked > work/b; chmod 755 work/b`);
  // That file is a guard of the sandbox's.
  const picture = () => pictureOf(home.project, /^\.git\/commondir$/);
  const first = picture();
  model.play(
    run("sed -i s/old/new/ src/*.ts"),
    () => {
      sh("echo mine >> notes.txt");
      return run("rm -rf work");
    },
    use("file_edit", { path: "README.md", old_text: "title", new_text: "A title" }),
    say("Done."),
  );
  await ask("Tidy up");
  await button("Undo turn").waitFor();
  const rows = transcript.locator(".tool");
  await textOf(rows.nth(0)).toContain("20 files, +20 −20");
  await textOf(rows.nth(1)).toContain("2 files, +0 −3");
  await textOf(rows.nth(2)).toContain("README.md +1 −1");
  await textWithSumsOf(rows.nth(3)).toContain("This turn changed 23 files, +21 −24");
  expect(model.requests[2].toolResults[1]).toContain('changed: 2 files, +0 -3: "work/a" (deleted), "work/b" (deleted)');
  const changed = picture();

  const panel = page.getByRole("region", { name: "Artifact panel" });
  await button(/^2 files/).click();
  await textOf(panel).toMatch(/work\/a deleted.*work\/b deleted.*uncommitted/);
  await button(/^This turn changed/).click();
  await button(/^README.md/, panel.getByRole("list")).press("ArrowDown");
  await textOf(panel.locator(".artifact-body")).toMatch(/old 10.*new 10/);
  await shot(page, "review");
  await button("Revert file").click();
  await button("Restore files").click();
  await textOf(transcript).toContain("Reverted src/10.ts");
  expect(picture()).toEqual({ ...changed, "src/10.ts": first["src/10.ts"] });
  await button("Whole conversation").click();
  await expect.poll(() => panel.getByRole("listitem").count()).toBe(22);
  await button("Take back").click();
  await button("Restore files").click();
  await textOf(transcript).toContain("Took back an undo");

  await button("Undo turn").click();
  await expect.poll(() => page.getByRole("dialog").getByRole("checkbox", { checked: true }).count()).toBe(23);
  expect(picture()).toEqual(changed);
  await shot(page, "preview");
  await button("Restore files").click();
  await textOf(transcript).toContain("Undid a turn 23 files");
  expect(picture()).toEqual({ ...first, "notes.txt": `${first["notes.txt"]}mine\n` });
  model.play(say("I see."));
  await ask("And now?");
  await textOf(transcript).toContain("I see.");
  expect(JSON.stringify(model.requests.at(-1)?.body)).toMatch(/The person used Undo[^\]]*work\/a/);

  await app.stop();
  const again = drive(await openPage((await startApp(home, ["--no-open"])).link));
  await again.button("Take back").last().click();
  await again.button("Restore files").click();
  await expect.poll(() => again.transcript.getByText("Took back an undo").count()).toBe(2);
  expect(picture()).toEqual(changed);
});

test("the preview asks about a clash and about what a server did later, and a file can be left out", async () => {
  const { page, button, transcript, model, home, ask } = await openTandem();
  const sh = shellIn(home);
  sh("echo 1 | tee both spared plain .env > /dev/null; echo .env > .gitignore");
  const server = "until [ -e go ]; do sleep 0.05; done; echo up > server.pid; sleep 600";
  model.play(
    run("echo 2 | tee both spared plain .env"),
    use("shell_execute", { command: server, background: true, wait_seconds: 0 }),
    say("Done."),
  );
  await ask("Go");
  await button("Undo turn").waitFor();
  await textOf(transcript).toContain("Left out of the checkpoints, so not undone: .env (ignored).");
  await button("Review changes").waitFor();
  sh("touch go; until [ -s server.pid ]; do sleep 0.05; done");
  await button("Undo turn").click();
  const box = (name: RegExp) => page.getByRole("checkbox", { name });
  expect(await box(/^server.pid/).isChecked()).toBe(false);
  sh("echo 3 > both");
  await box(/^spared/).uncheck();
  await button("Restore files").click();
  await textOf(page.getByRole("dialog")).toMatch(/Changed again since.*a file has changed since the preview/);
  await box(/^server.pid/).check();
  await shot(page, "asking");
  await button("Restore files").click();
  await textOf(transcript).toContain("Undid a turn 2 files");
  expect(sh("ls; cat both spared plain .env")).toBe("both\ngo\nplain\nspared\n3\n2\n1\n2\n");
});

test("editing an earlier message offers to undo what came after it", async () => {
  const { page, button, transcript, model, home, ask } = await openTandem();
  const sh = shellIn(home);
  for (const name of ["first", "second"]) {
    model.play(run(`touch ${name}`), say(`Made ${name}.`));
    await ask(name);
    await textWithSumsOf(transcript).toMatch(new RegExp(`Made ${name}.*This turn changed`));
  }
  const edit = async (name: string, answer: string) => {
    model.play(run(`touch ${name}`), say(`Made ${name}.`));
    await button("Edit and resend").last().click();
    await page.getByRole("textbox", { name: "New text" }).fill(name);
    await button("Go on from here").click();
    await page.getByRole("dialog").getByRole("checkbox").waitFor();
    await shot(page, "editing");
    await button(answer).click();
    await textWithSumsOf(transcript).toMatch(new RegExp(`Made ${name}.*This turn changed`));
  };
  await edit("third", "Restore files");
  expect(sh("ls")).toBe("first\nthird\n");
  await edit("fourth", "Keep files");
  expect(sh("ls")).toBe("first\nfourth\nthird\n");
});
