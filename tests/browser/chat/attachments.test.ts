import { rmSync } from "node:fs";
import { join } from "node:path";
import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import { startApp, tandem } from "../../support/app.ts";
import { drive, openPage, openTandem, textOf } from "../../support/browser.ts";
import { matching } from "../../support/dock.ts";
import { makeHome } from "../../support/home.ts";
import { everyProvider, SONNET, switchTo } from "../../support/models/app.ts";
import { IMAGE_PARTS, png, userParts } from "../../support/models/images.ts";
import { latch, say, startModelServer, use } from "../../support/models/server.ts";
import { connectWindow } from "../../support/window-client.ts";

const FILES = {
  "api/src/my total.js": "export const total = 41;",
  "api/src/routes/users.js": "users\n",
  "api/Makefile": "all:",
  "api/.gitignore": "dist\n",
  "api/dist/total.js": "built\n",
};
const APIS = [
  ["anthropic", SONNET],
  ["responses", "openai/scripted"],
  ["google", "google/scripted"],
  ["chat", "openrouter/scripted"],
  ["chat", "ollama/scripted"],
  ["chat", "compatible/scripted", "openai"],
] as const;

const chipsOf = (page: Page) => textOf(page.locator(".composer .chips"));
const pick = (page: Page, name: string, buffer: Buffer, mimeType = "image/png") =>
  page.locator(".composer input[type=file]").setInputFiles({ name, mimeType, buffer });
async function shoot(page: Page, name: string) {
  const folder = process.env.TANDEM_TEST_SCREENSHOTS;
  if (folder) await page.screenshot({ path: `${folder}/${name}.png` });
}

test("a pasted screenshot and an @ file reach each provider in its own format, also after a restart", async () => {
  const model = await startModelServer();
  const home = makeHome({ env: everyProvider(model), files: FILES });
  async function open(args?: string[]) {
    const app = await startApp(home, args);
    const window = drive(await openPage(app.link));
    return { ...window, app, host: await connectWindow((await tandem(home, "link")).stdout) };
  }
  async function askEach({ host, ask, transcript }, data: string, apis: readonly (typeof APIS)[number][]) {
    for (const [api, name, path] of apis) {
      await switchTo(host, model, name, path);
      const answer = `Answer ${model.requests.length}.`;
      model.play(say(answer));
      await ask("And you?");
      await textOf(transcript).toContain(answer);
      await host.idle();
      const parts = userParts(model.requests.at(-1).body);
      expect(parts, name).toContainEqual(expect.objectContaining(IMAGE_PARTS[api](data)));
      expect(parts, name).toContainEqual(expect.objectContaining({ text: matching(/1\texport const total = 41;/) }));
    }
  }

  const first = await open();
  const { page, message } = first;
  await switchTo(first.host, model, SONNET);
  await message.focus();
  await page.evaluate(
    (bytes) =>
      navigator.clipboard.write([
        new ClipboardItem({ "image/png": new Blob([new Uint8Array(bytes)], { type: "image/png" }) }),
      ]),
    [...png(640, 400)],
  );
  await page.keyboard.press("Control+v");
  await page.keyboard.type("Why is @totjs");
  await textOf(page.getByRole("option")).toBe("my total.js src Tab");
  await page.keyboard.press("Enter");
  await page.keyboard.type("wrong?");
  expect(await message.inputValue()).toBe('Why is @"src/my total.js" wrong?');
  await chipsOf(page).toBe("image.png · 640 × 400 src/my total.js · 1 line");
  await first.button(/my total\.js ·/).click();
  const shown = await page.getByRole("dialog").locator("pre").textContent();
  await shoot(page, "chip-open");
  await page.keyboard.press("Escape");
  model.play(say("It is off by one."));
  await message.press("Enter");
  await textOf(first.transcript).toContain("off by one");
  await chipsOf(page).toBe("");
  const [, { source }, file] = userParts(model.requests[0].body);
  expect(file.text).toBe(shown);
  await askEach(first, source.data, APIS.slice(1));

  await pick(page, "later.png", png(50, 50));
  await chipsOf(page).toContain("later.png");
  await first.app.stop("SIGKILL");
  home.write("api/src/my total.js", "changed since");
  const second = await open(["--no-open"]);
  await chipsOf(second.page).toBe("later.png · 50 × 50");
  await second.button("Remove later.png").click();
  await chipsOf(second.page).toBe("");
  await askEach(second, source.data, APIS);
});

test("what cannot be sent is named, and the draft stays", async () => {
  const { page, message, button, model, home, transcript } = await openTandem({ files: FILES });
  const toast = textOf(page.locator(".toast"));
  await message.fill("Ask @sam about @Makefile and @../.bashrc, please");
  await chipsOf(page).toMatch(/^Makefile · 1 line @\.\.\/\.bashrc is outside/);
  await pick(page, "fake.png", Buffer.from("<html>"));
  await toast.toContain("fake.png is not a PNG, JPEG, GIF or WebP image");
  home.write("huge.png", Buffer.alloc(21 * 2 ** 20));
  await page.locator(".composer input[type=file]").setInputFiles(join(home.path, "huge.png"));
  await toast.toContain("huge.png is 21 MB, and the limit for an image is 20 MB.");
  const dataTransfer = await page.evaluateHandle(
    (bytes) => {
      const dragged = new DataTransfer();
      dragged.items.add(new File([new Uint8Array(bytes)], "wide.png", { type: "image/png" }));
      return dragged;
    },
    [...png(4000, 1000)],
  );
  await transcript.or(page.locator("main")).first().dispatchEvent("drop", { dataTransfer });
  await chipsOf(page).toContain("wide.png · 2000 × 500");
  await shoot(page, "fault-chip");

  await message.press("Enter");
  await toast.toContain("@../.bashrc is outside");
  await button("Remove ../.bashrc").click();
  rmSync(join(home.project, "Makefile"));
  await message.press("Enter");
  await toast.toContain("@Makefile does not exist.");
  await button("Remove Makefile").click();
  expect(model.requests).toEqual([]);

  model.play({ fail: { status: 404, message: "No endpoints found that support image input" } });
  await message.press("Enter");
  await textOf(transcript).toContain("did not take an image for this model");
  await expect.poll(() => message.inputValue()).toBe("Ask @sam about @Makefile and @../.bashrc, please");
  await chipsOf(page).toContain("wide.png · 2000 × 500");
});

test("a queued image returns to the box on Stop, and reaches the model when it is sent again", async () => {
  const { page, message, button, model, ask, transcript } = await openTandem({ files: FILES });
  model.play(say("Working", latch().opened), say("Seen."));
  await ask("Start");
  await textOf(transcript).toContain("Working");
  await pick(page, "shot.png", png(50, 40));
  await message.fill("Like @Makefile here");
  const chips = "shot.png · 50 × 40 Makefile · 1 line";
  await chipsOf(page).toBe(chips);
  await message.press("Enter");
  await page.getByRole("region", { name: "Queued" }).waitFor();
  await chipsOf(page).toBe("");
  await button("Stop").click();
  await chipsOf(page).toBe(chips);
  expect([await message.inputValue(), model.requests.length]).toEqual(["Like @Makefile here", 1]);
  await message.press("Enter");
  await textOf(transcript).toContain("Seen.");
  expect(JSON.stringify(model.requests[1].body).match(/image\/png|1\\tall:/g)).toEqual(["image/png", "1\\tall:"]);
});

test("@ offers folders, and a terminal only while it is shared", async () => {
  const settings = { terminal: { attachContext: false, whenSharing: "read" } };
  const { page, message, button, model, home, transcript, newTab, enter, screen } = await openTandem({
    files: FILES,
    settings,
  });
  await newTab();
  await enter("echo listening on $((40 + 2))");
  await expect.poll(screen).toContain("listening on 42");
  await message.focus();
  await page.keyboard.type("@");
  const options = textOf(page.getByRole("option"));
  await options.toBe("src/ Tab .gitignore Makefile");
  await page.keyboard.press("Backspace");
  await button("Share with agent").click();
  await button("Stop sharing").waitFor();
  await message.focus();
  await page.keyboard.type("@");
  await options.toMatch(/bash.* terminal/);
  await shoot(page, "picker");
  await page.keyboard.type("bash");
  await page.keyboard.press("Tab");
  await page.keyboard.type("and @routes");
  await options.toMatch(/^routes\/ src/);
  await page.keyboard.press("Tab");
  await chipsOf(page).toMatch(/^bash.* lines src\/routes\/ · 1 file name$/);
  const draft = await message.inputValue();
  home.write("api/shot.png", png(300, 200));
  model.play(
    use("file_search", { pattern: "total", glob: "*.js" }),
    use("file_read", { path: "shot.png" }),
    say("Seen."),
  );
  await message.press("Enter");
  await textOf(transcript).toMatch(/Search · 1 line total in \*\.js.*Seen\./);
  await transcript.getByRole("img", { name: /shot\.png/ }).waitFor();
  expect(userParts(model.requests[0].body)[0].text).toMatch(/access "read".*listening on 42.*src\/routes\/users\.js/s);

  await button("Stop sharing").click();
  await message.fill(draft);
  await message.press("Enter");
  await textOf(page.locator(".toast")).toContain("is not shared with the agent");
  expect(model.requests).toHaveLength(3);
});
