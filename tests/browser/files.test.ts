import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { openTandem, textOf, textWithSumsOf } from "../support/browser.ts";
import { latch, say, use } from "../support/models/server.ts";

const LONG_FILE = Array.from({ length: 5000 }, (_, index) => `const line${index + 1} = "text";`).join("\n");

async function open(files: Record<string, string>, settings?: Record<string, Record<string, unknown>>) {
  const window = await openTandem({ files, ...(settings && { settings }) });
  const tree = window.page.getByRole("tree", { name: "Files" });
  return {
    ...window,
    tree,
    entry: (name: string) => tree.getByRole("treeitem", { name, exact: true }),
    panel: window.page.getByRole("region", { name: "Artifact panel" }),
  };
}

test("the explorer follows the folder and the disk, and works from the keyboard", async () => {
  const { page, tree, entry, panel, home, ask } = await open({
    "api/b10.txt": "",
    "api/b9.txt": "",
    "api/src/a.txt": "first",
    "web/index.html": "",
  });
  await textOf(tree).toBe("src b9.txt b10.txt");
  await tree.focus();
  for (const key of ["ArrowDown", "ArrowRight"]) await page.keyboard.press(key);
  await entry("a.txt").waitFor();
  for (const key of ["ArrowRight", "Enter"]) await page.keyboard.press(key);
  await textOf(panel).toMatch(/src\/a\.txt 1 first$/);

  home.write("api/src/new.txt", "");
  home.write("api/src/a.txt", "second");
  await textOf(tree).toBe("src a.txt new.txt b9.txt b10.txt");
  await textOf(panel).toMatch(/1 second$/);
  rmSync(join(home.project, "src/a.txt"));
  await textOf(panel).toContain("a.txt does not exist.");
  await ask("/cd ../web");
  await textOf(tree).toBe("index.html");
});

test("a folder of 5,000 packages draws only the rows in view", async () => {
  const packages = Array.from({ length: 5000 }, (_, index) => [`api/node_modules/pkg${index}/index.js`, ""]);
  const { page, tree, entry } = await open(Object.fromEntries(packages));
  await entry("node_modules").click();
  await entry("pkg0").waitFor();
  await page.keyboard.press("End");
  await entry("pkg4999").click();
  await entry("index.js").waitFor();
  expect(await tree.getByRole("treeitem").count()).toBeLessThan(60);
});

test("a link in a reply shows code at its line, in a panel that keeps its height beside the dock", async () => {
  const { page, model, button, panel, dock, ask, newTab } = await open({ "api/src/long.ts": LONG_FILE });
  model.play(say("See [there](src/long.ts#L4321) and [nowhere](src/long.ts:9000)."));
  await ask("where?");
  await button("there").click();
  const target = panel.locator("[aria-current]");
  await textOf(target).toBe('const line4321 = "text";');
  await textOf(target.locator(".hljs-keyword")).toBe("const");
  await expect.poll(async () => Math.abs(((await target.boundingBox())?.y ?? 0) - 430)).toBeLessThan(60);

  await newTab();
  const [panelBox, dockBox] = [await panel.boundingBox(), await dock.boundingBox()];
  expect(panelBox).toMatchObject({ y: 0, height: 800, x: dockBox.x + dockBox.width });
  await page.getByRole("separator", { name: "Resize panel" }).press("ArrowLeft");
  await expect.poll(async () => (await panel.boundingBox())?.width).toBe(panelBox.width + 20);
  await page.reload();
  await textOf(target).toContain("line4321");
  await button("nowhere").click();
  await textOf(panel).toContain("There is no line 9000: the file ends at line 5000.");
  await button("Close panel").click();
  await panel.waitFor({ state: "detached" });
});

test("a /cd in mid-turn waits, and each reply's links keep to the folder in which it was written", async () => {
  const files = { "api/config.txt": "of api", "web/config.txt": "of web" };
  const { page, model, message, button, transcript, panel, ask, enter } = await open(files);
  model.play(say("See [first](config.txt).", latch().opened), say("[second](config.txt)"), say("[third](config.txt)"));
  await ask("where?");
  await button("first").waitFor();
  await enter("/cd ../web");
  await textOf(transcript.getByRole("status")).toMatch(/The folder changes to \S+web when the agent has finished/);
  expect(await button("Working folder: ~/api").count()).toBe(1);
  await button("Stop").click();
  await button("Working folder: ~/web").waitFor();
  // This reply follows no message of the person's.
  await button("Continue").click();
  await button("second").waitFor();
  await ask("/cd ../api");
  await button("Working folder: ~/api").waitFor();
  await ask("and now?");
  await button("third").waitFor();
  await page.reload();
  await message.waitFor();
  for (const [link, text] of Object.entries({ first: "of api", second: "of web", third: "of api" })) {
    await button(link).click();
    await textOf(panel).toContain(text);
  }
});

test("Markdown and images are drawn, other files say why not, and nothing in a name or a file runs or loads", async () => {
  const name = "<img src=x onerror=alert(1)>.md";
  const { page, model, entry, panel, button, home } = await open({
    "api/data.bin": "a\0b",
    "api/huge.log": "a".repeat(3 << 20),
  });
  page.on("dialog", () => expect.unreachable("a script ran"));
  home.write(`api/${name}`, `# Guide\n<script>alert(1)</script>\n\n![remote](${model.url}/pixel) ![local](shot.png)`);
  home.write(
    "api/logo.svg",
    `<svg xmlns="http://www.w3.org/2000/svg" width="30" height="20"><script>alert(1)</script><image href="${model.url}/pixel"/></svg>`,
  );
  writeFileSync(join(home.project, "shot.png"), await page.screenshot());
  home.write("api/broken.png", readFileSync(join(home.project, "data.bin"), "utf8"));

  await entry(name).click();
  await textOf(panel.getByRole("heading")).toBe("Guide");
  await textOf(panel).toContain("<script>alert(1)</script>");
  expect(await page.locator(".app").locator("script, img:not([src='/icon.svg'])").count()).toBe(0);
  await button("Show source").click();
  await textOf(panel).toContain("1 # Guide");
  await button("Show source").click();
  await button("local").click();
  await textOf(panel).toContain("1200 × 800");
  const notes = {
    "logo.svg": "30 × 20",
    "broken.png": "is damaged",
    "data.bin": "binary file",
    "huge.log": "too large to show: 3 MB",
  };
  for (const [file, note] of Object.entries(notes)) {
    await entry(file).click();
    await textOf(panel).toContain(note);
  }
  expect(model.listed).toEqual([]);
});

test("a write's card shows its diff, with hidden characters spelt out, and its row opens the diff again", async () => {
  const { page, model, home, panel, transcript, button, ask } = await open(
    { "api/a.js": "keep();\nold();" },
    { codeExecution: { approvalMode: "ask" } },
  );
  model.play(
    use("file_edit", { path: "a.js", old_text: "old()", new_text: "fresh(\u202e)" }),
    use("file_read", { path: "../x" }),
    say("Done."),
  );
  await ask("edit");
  const diff = "1 keep(); 2 − old(); 2 + fresh(‹U+202E›);";
  await textOf(page.getByRole("region", { name: "Approval needed" })).toContain(`a.js +1 −1 ${diff}`);
  await textOf(page.getByRole("navigation").getByRole("listitem")).toContain("Needs you");
  expect(home.read("api/a.js")).toContain("old()");
  await button("Approve").click();
  await textWithSumsOf(transcript).toMatch(
    /Edit a\.js \+1 −1 Read \.\.\/x refused .*outside the conversation's folder.* Done\. This turn changed 1 file/,
  );
  await textOf(panel).toContain(diff);
  await page.reload();
  await button("Edit a.js").click();
  await textOf(panel).toContain(diff);
  await button("Open file").click();
  await textOf(panel.locator("[aria-current]")).toContain("fresh(");
});

test("a tab indents code by four columns, and the rest of a wrapped line lies further in", async () => {
  const { entry, panel } = await open({ "api/a.txt": `    spaces\n\ttab\n\t\t${"long ".repeat(30)}` });
  await entry("a.txt").click();
  await textOf(panel).toContain("long");
  const lefts = await panel.locator("code span").evaluateAll((spans) =>
    spans.map(({ firstChild: text }) => {
      const range = new Range();
      range.selectNodeContents(text as Node);
      range.setStart(text as Node, String(text?.textContent).search(/\S/));
      return [...range.getClientRects()].map(({ left }) => left);
    }),
  );
  const [[spaces], [tab], wrapped] = lefts;
  expect(Math.abs(tab - spaces)).toBeLessThan(1);
  expect(wrapped.at(-1)).toBeGreaterThan(wrapped[0]);
});

test("the explorer says in few words that its folder is gone", async () => {
  const { tree, home } = await open({ "api/a.txt": "" });
  await textOf(tree).toBe("a.txt");
  rmSync(home.project, { recursive: true });
  await textOf(tree).toBe("api does not exist.");
});
