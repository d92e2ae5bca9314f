import { expect, test } from "vitest";
import { startApp } from "../support/app.ts";
import { drive, openPage, openTandem, textOf } from "../support/browser.ts";
import { makeHome } from "../support/home.ts";
import { latch, run, say, use } from "../support/models/server.ts";
import { storeConversations } from "../support/stored.ts";
import { seriousViolations } from "../support/terminal-page.ts";

const FILES = {
  "api/package.json": JSON.stringify({ scripts: { test: "node --test" } }),
  "api/a.test.js": `const test = require("node:test");
    for (let n = 0; n < 20; n++) test("adds item " + n, () => {});
    test("rounds the total", () => require("node:assert").equal(0.1 + 0.2, 0.3));`,
  "api/rainbow": ["30", "37", "93", "2", "1;31", "7", "42", "38;5;226", "38;2;20;20;30"]
    .map((code) => `\x1b[${code}mink ${code}\x1b[0m`)
    .join("\n"),
};
const until = (file: string) => `until [ -e ../${file} ]; do sleep 0.05; done`;
const open = () =>
  openTandem({ folds: true, files: FILES, settings: { codeExecution: { sandbox: false, approvalMode: "auto-all" } } });

test("steps fold with their signs, a failure shows its first error, and all of it works by keyboard", async () => {
  const { page, model, transcript, button, ask, focus } = await open();
  model.play(run("cat rainbow"), use("file_read", { path: "package.json" }), run("npm test"), say("One **fails**."));
  await ask("Run the tests");
  await textOf(transcript).toMatch(
    /^Run the tests Ran 1 command, read 1 file cat rainbow 1 not sandboxed npm test .* exit 1 .*One fails\.$/,
  );
  const errorInBox = () =>
    transcript.locator(".first-error").evaluate((line) => {
      const [own, box] = [line, line.closest(".tool-output")].map((element) => element.getBoundingClientRect());
      return own.top >= box.top && own.bottom <= box.top + box.height / 2 && line.textContent;
    });
  await expect.poll(errorInBox).toMatch(/^✖ rounds the total/);

  await button("Edit and resend").focus();
  await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  await page.keyboard.press("Tab");
  expect(await focus()).toBe("cat rainbow");
  await page.keyboard.press("Space");
  const red = transcript.getByText("ink 1;31");
  for (const colorScheme of ["dark", "light"] as const) {
    await page.emulateMedia({ colorScheme });
    const wanted = { dark: "rgb(239, 122, 120) 700", light: "rgb(201, 48, 44) 700" }[colorScheme];
    const look = () => red.evaluate((span) => `${getComputedStyle(span).color} ${getComputedStyle(span).fontWeight}`);
    await expect.poll(look).toBe(wanted);
    expect(await seriousViolations(page)).toEqual([]);
  }
  expect(JSON.stringify(model.requests.at(-1).body)).not.toMatch(/\\u001b|colours/);

  await button("npm test").click();
  await page.reload();
  await textOf(transcript).toMatch(/ink 1;31.* exit 1 One fails\.$/);
  for (const [label, text] of [
    ["Copy reply", "One **fails**."],
    ["Copy message", "Run the tests"],
  ]) {
    await button(label).click();
    await expect.poll(() => page.evaluate(() => navigator.clipboard.readText())).toBe(text);
  }
  expect(await transcript.locator("time").count()).toBe(2);
});

test("nothing folds under the pointer, and what the person opened joins no group", async () => {
  const { page, model, home, transcript, button, ask } = await open();
  const [second, end] = [`printf '\\e[32m%s\\e[0m\\n' l{ive}; ${until("go")}`, latch()];
  model.play(run("expr 40 + 2"), run(second), run("true"), run("true 2"), say("Nearly", end.opened, " over."));
  await ask("Go");
  const live = transcript.getByText("l{ive}", { exact: true });
  await live.hover();
  expect(await live.getAttribute("style")).toContain("color");
  const place = await live.boundingBox();
  home.write("go", "");
  await textOf(transcript).toMatch(/exit 0 .*l\{ive\} Ran 2 commands .*Nearly$/);
  expect(await live.boundingBox()).toEqual(place);

  await button("expr 40 + 2").click();
  await page.mouse.move(0, 0);
  end.open();
  await textOf(transcript).toMatch(/^Go expr 40 \+ 2 .*exit 0 42 Ran 3 commands .*Nearly over\.$/);

  await page.keyboard.press("F1");
  await page.keyboard.type("unfold");
  await page.keyboard.press("Enter");
  await textOf(transcript).toMatch(/exit 0 42 .*exit 0 l\{ive\} true .*true 2 .*Nearly over\.$/);
  expect(JSON.parse(home.read("app/settings.json")).appearance.unfoldSteps).toBe(true);
});

test("a long run is not loaded unasked, a search hit opens its group, and old messages have no time", async () => {
  const step = (_: unknown, index: number) => ({
    ...{ kind: "tool", id: `t${index}`, step: `s${index}`, callId: `c${index}`, name: "shell_execute" },
    input: { command: `make part${index}x` },
    outcome: { result: { status: "finished", exit_code: 0, output: "" }, text: "" },
  });
  const home = makeHome();
  storeConversations(home, [{ title: "Long", items: ["Build it", ...Array.from({ length: 600 }, step)] }]);
  const { page, transcript, button } = drive(await openPage((await startApp(home, ["--no-open"])).link));
  await button("Show earlier steps").waitFor();
  await textOf(transcript).toMatch(/^Ran 200 commands/);
  await button("Show earlier steps").click();
  await textOf(transcript).toMatch(/^Build it Ran 600 commands/);
  expect(await transcript.locator("time").count()).toBe(0);

  await page.reload();
  await page.getByRole("searchbox", { name: "Search conversations" }).fill("part250x");
  await page.getByRole("navigation").getByText("make part250x").click();
  const isInView = (row: Element) => Math.abs(row.getBoundingClientRect().top - innerHeight / 2) < innerHeight / 3;
  await expect.poll(() => button("make part250x", transcript).evaluate(isInView)).toBe(true);
});

test("a group that is opened at the end of the transcript keeps its head under the pointer", async () => {
  const { page, model, transcript, button, ask } = await open();
  const reads = Array.from({ length: 12 }, () => use("file_read", { path: "package.json" }));
  model.play({ ...say("Line\n\n".repeat(40)), ...run("seq 50") }, ...reads, say("Over."));
  await ask("Go");
  await textOf(transcript).toMatch(/Over\.$/);
  await button("Send").waitFor();
  for (const head of [button(/^Ran 1 command/), button("seq 50")]) {
    await head.hover();
    const place = await head.boundingBox();
    await head.click();
    await button("Go to the end").waitFor();
    await page.evaluate(() => new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve))));
    expect(await head.boundingBox()).toEqual(place);
  }
});
