import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { openTandem, textOf, textWithSumsOf } from "../../support/browser.ts";
import { latch, run, say, use } from "../../support/models/server.ts";

const FILES = {
  "api/AGENTS.md": "Run the tests with `node test/total.js`.",
  "api/src/total.js": `// The price of a basket, in cents.
exports.total = (items) => {
  let sum = 0;
  for (const item of items) {
    sum += item.price;
  }
  return sum;
};`,
  "api/test/total.js": `const { total } = require("../src/total.js");

const found = total([{ price: 250, count: 2 }]);
if (found !== 500) {
  console.log("test/total.js:4 expected 500, got", found);
  process.exit(1);
}
console.log("1 passed");`,
  "web/index.html": "<h1>Shop</h1>",
};

test("the agent mends a failing test in a real repository, while a second conversation works in another folder", async () => {
  const { page, model, home, button, transcript, screen, pane, agentTab, ask, startShell } = await openTandem({
    files: FILES,
    settings: {},
    folds: true,
  });
  const git = (script: string) =>
    execFileSync("sh", ["-c", script], { cwd: home.project, env: home.env, encoding: "utf8" });
  git("git init -q && git add . && git -c user.name=A -c user.email=a@example.test commit -qm start");
  const panel = page.getByRole("region", { name: "Artifact panel" });
  const row = (title: string) => page.getByRole("navigation").getByRole("listitem").filter({ hasText: title });

  await button("New conversation").click();
  await expect.poll(() => row("New conversation").count()).toBe(2);
  await ask("/cd ../web");
  await button("Working folder: ~/web").waitFor();
  model.play(run("until [ -e go ]; do sleep 0.05; done; ls"));
  await ask("Build the site");
  await textOf(transcript).toContain("until [ -e go ]");

  await row("New conversation").click();
  await startShell();
  await textOf(agentTab).toBe("Agent idle sandboxed");
  const reading = latch();
  model.play(
    run("node test/total.js"),
    { ...say("The total ignores the count.", reading.opened), ...use("file_read", { path: "src/total.js" }) },
    (results) => {
      const [line] = /sum \+= .*(?=;)/.exec(results.at(-1)) ?? [];
      return use("file_edit", { path: "src/total.js", old_text: line, new_text: `${line} * item.count` });
    },
    run("node test/total.js"),
    (results) => say(`Fixed: **${/\d+ passed/.exec(results.at(-1))}**.`),
  );
  await ask("Fix the failing test");
  await expect.poll(screen).toContain("test/total.js:4 expected 500, got 250");
  await textOf(transcript).toMatch(/exit 1.*The total ignores the count\./);
  expect(model.requests[1].body.messages[0].content).toContain("Run the tests with");
  expect(await page.getByRole("navigation").getByLabel("Working").count()).toBe(2);

  const failure = await pane.locator(".xterm-rows > div", { hasText: "expected 500" }).boundingBox();
  await page.mouse.move(failure.x + 40, failure.y + failure.height / 2);
  await pane.getByTitle(`Ctrl+click to open ${home.project}/test/total.js:4`).waitFor();
  await page.keyboard.down("Control");
  await page.mouse.down();
  await page.mouse.up();
  await page.keyboard.up("Control");
  await textOf(panel.locator("[aria-current]")).toBe("if (found !== 500) {");
  reading.open();

  await textWithSumsOf(transcript).toMatch(
    /count\. Ran 1 command, read 1 file, edited 1 node test\/total\.js \+1 −1 Fixed: 1 passed\. This turn changed 1 file, \+1 −1 Undo turn$/,
  );
  await button(/^Ran 1 command/).click();
  await button("node test/total.js").last().click();
  await textOf(transcript).toMatch(/Read src\/total\.js 8 lines Edit src\/total\.js \+1 −1 .*exit 0 1 passed Fixed/);
  await textOf(panel).toContain("5 − sum += item.price; 5 + sum += item.price * item.count;");
  await expect.poll(screen).toMatch(/\$ node test\/total\.js\n1 passed\n\$$/);
  expect(git("git status --short")).toBe(" M src/total.js\n");

  model.play((results) => say(`The folder has ${/index\.html/.exec(results.at(-1))}.`));
  home.write("web/go", "");
  await row("Build the site").click();
  await textWithSumsOf(transcript).toMatch(/The folder has index\.html\. This turn changed/);
  expect(await panel.count()).toBe(0);
  await row("Fix the failing test").click();
  await textOf(panel).toContain("item.count");
  await button("total.js", panel).click();
  await textOf(panel.locator("[aria-current]")).toBe("if (found !== 500) {");
});
