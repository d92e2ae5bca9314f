// A turn of 30 steps, to look at after any change to the transcript: npm run screenshots -- tests/story.shots.ts
// The shell and its output are real; the model is scripted. With TANDEM_TEST_SCREENSHOTS=FOLDER, that gets every view.
import { test } from "vitest";
import { openTandem } from "./support/browser.ts";
import { latch, run, say, use } from "./support/models/server.ts";

const FILES = {
  ".bashrc": String.raw`PS1='\[\e[36m\]\W\[\e[0m\] $ '`,
  ".gitconfig": "[user]\nname = Ada\nemail = ada@example.test",
  "api/package.json": JSON.stringify({ name: "orders", version: "1.4.0", scripts: { test: "node --test" } }),
  "api/README.md": "# Orders\n\nTotals are exact.",
  "api/src/orders.mjs":
    "export function total(items) {\n  let sum = 0;\n  for (const { price } of items) sum += price;\n  return sum;\n}",
  "api/src/coupons.mjs": "export const discount = (total, percent) => total * percent;",
  "api/src/server.mjs":
    'import { total } from "./orders.mjs";\nexport const checkout = (basket) => ({ total: total(basket) });',
  "api/orders.test.mjs": `import assert from "node:assert";
import test from "node:test";
import { total } from "./src/orders.mjs";
for (const name of ["creates an order", "rejects an empty basket", "keeps the currency"]) test(name, () => {});
test("rounds the total to cents", () => assert.strictEqual(total([{ price: 0.1 }, { price: 0.2 }]), 0.3));`,
};

const read = (path: string) => use("file_read", { path });
const edit = (path: string, old_text: string, new_text: string) => use("file_edit", { path, old_text, new_text });
const search = (pattern: string) => use("file_search", { pattern });

const STEPS = [
  { ...say("I'll look at the project first."), ...run("git init -q && git add . && git commit -qm Start") },
  ...[run("git log --oneline"), run("ls --color src"), read("package.json"), read("src/orders.mjs")],
  ...[read("orders.test.mjs"), search("total"), run("node --version"), run("npm test")],
  { ...say("The total is summed in floating point. Let me see who else depends on it."), ...search("discount") },
  ...[read("src/coupons.mjs"), read("src/server.mjs"), run("grep -rn --color price src")],
  edit("src/orders.mjs", "return sum;", "return cents(sum);"),
  edit("src/orders.mjs", "export function", 'import { cents } from "./money.mjs";\n\nexport function'),
  use("file_write", { path: "src/money.mjs", content: "export const cents = (sum) => Math.round(sum * 100) / 100;\n" }),
  ...[run("node --check src/orders.mjs"), run("npm test"), read(".././.ssh/config")],
  { ...say("That passes. Coupons take a percentage, so I'll mend those too."), ...read("src/coupons.mjs") },
  ...[edit("src/coupons.mjs", "total * percent", "(total * percent) / 100"), read("README.md")],
  ...[run("sed -i 's/exact/rounded to cents/' README.md"), run("node --check src/coupons.mjs"), search("cents")],
  ...[run("npm test"), run("git status --short"), run("git --no-pager diff --stat"), run("wc -l src/*")],
  run("git --no-pager diff src/coupons.mjs"),
];

test("a turn of 30 steps", { timeout: 300_000 }, async () => {
  const settings = { terminal: { dockHeight: 200 } };
  const { page, model, transcript, button, ask, startShell } = await openTandem({
    folds: true,
    files: FILES,
    settings,
  });
  await page.setViewportSize({ width: 1280, height: 720 });
  await startShell();
  const end = latch();
  const summary =
    "All four tests pass. Totals are now rounded once, in `src/money.mjs`, and a coupon takes a percentage.";
  model.play(...STEPS, say(summary, end.opened));
  await ask("Can you find out why `npm test` fails on the **order totals**, and fix it? Check the coupons too.");
  await transcript.getByText("All four tests pass").waitFor({ timeout: 240_000 });
  end.open();
  await button("Undo turn").waitFor();

  const folder = process.env.TANDEM_TEST_SCREENSHOTS;
  const scrollTo = (top: number) =>
    page.locator(".transcript-scroll").evaluate((element, y) => element.scrollTo(0, y), top);
  const shoot = async (name: string) => {
    for (const colorScheme of ["dark", "light"] as const) {
      await page.emulateMedia({ colorScheme });
      await page.locator(`html[data-theme=${colorScheme}]`).waitFor();
      if (folder) await page.screenshot({ path: `${folder}/story-${name}-${colorScheme}.png`, animations: "disabled" });
    }
  };
  for (const width of [800, 1280]) {
    await page.setViewportSize({ width, height: 720 });
    await scrollTo(10_000);
    await shoot(`${width}-end`);
    await scrollTo(0);
    await shoot(`${width}-start`);
  }
  await page.keyboard.press("Control+j");
  await page.setViewportSize({ width: 1280, height: 1100 });
  await button(/^Ran \d+ commands/)
    .last()
    .click();
  await button("git --no-pager diff --stat").click();
  await page.mouse.move(0, 0);
  await scrollTo(0);
  await shoot("open");
  // As far as the failure: the stack below it names the temporary home.
  const { x, width } = await transcript.boundingBox();
  const { y } = await page.locator(".tool-output").first().boundingBox();
  const clip = { x, y: 44, width, height: y + 160 - 44 };
  await page.screenshot({ path: `${folder ?? "docs/images"}/steps.png`, clip });
});
