import { execSync } from "node:child_process";
import { expect, test } from "vitest";
import { openTandem, textOf } from "../support/browser.ts";
import { say } from "../support/models/server.ts";

test.each([
  ["deleted and made again at once", "rm -rf build; mkdir -p build/out"],
  ["moved aside and made again", "mv build ../old; mkdir -p build/out"],
  ["deleted with the whole project, and made again later", "rm -rf ../api"],
])("the explorer and an open file follow a folder that is %s", async (_name, command) => {
  const { page, home } = await openTandem({ files: { "api/build/out/a.txt": "first" } });
  const tree = page.getByRole("tree", { name: "Files" });
  const panel = page.getByRole("region", { name: "Artifact panel" });
  for (const name of ["build", "out", "a.txt"]) await tree.getByRole("treeitem", { name, exact: true }).click();
  await textOf(panel).toMatch(/1 first$/);
  execSync(command, { cwd: home.project });
  await textOf(panel).toContain("a.txt does not exist.");
  await textOf(tree).not.toContain("a.txt");
  for (const [text, listed] of [
    ["second", "a.txt second.txt"],
    ["third", "a.txt second.txt third.txt"],
  ]) {
    home.write("api/build/out/a.txt", text);
    home.write(`api/build/out/${text}.txt`, "");
    await textOf(panel).toMatch(new RegExp(`1 ${text}$`));
    await textOf(tree).toBe(`build out ${listed}`);
  }
});

test("a link in a reply keeps to the folder in which it was written", async () => {
  const { page, model, home, ask, transcript, button } = await openTandem({
    files: { "api/a.txt": "of api", "web/a.txt": "of web", "web/other.txt": "" },
  });
  model.play(say("See [old](a.txt)."), say("See [new](a.txt)."));
  await ask("go");
  await textOf(transcript).toMatch(/See old\s?\.$/);
  await ask("/cd ../web");
  await textOf(page.getByRole("tree", { name: "Files" })).toContain("other.txt");
  await ask("again");
  expect(await button("new").getAttribute("title")).toBe(`${home.path}/web/a.txt`);
  await button("old").click();
  await textOf(page.getByRole("region", { name: "Artifact panel" })).toMatch(/of api$/);
});
