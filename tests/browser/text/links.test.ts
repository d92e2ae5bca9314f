import type { Locator } from "playwright-core";
import { expect, test } from "vitest";
import { manual } from "../../../bench/heavy-texts.ts";
import { openTandem, textOf } from "../../support/browser.ts";
import { say } from "../../support/models/server.ts";
import { clipboardOf, seriousViolations } from "../../support/terminal-page.ts";

const SOURCE = Array.from({ length: 400 }, (_, index) => `const line${index + 1} = 1;`).join("\n");
const FILLER = "Some words.\n\n".repeat(40);

async function open(files: Record<string, string> = {}) {
  const window = await openTandem({ files });
  const panel = window.page.getByRole("region", { name: "Artifact panel" });
  const expectAtTop = (heading: Locator) =>
    expect
      .poll(async () => {
        const [box, view] = [await heading.boundingBox(), await panel.getByRole("article").boundingBox()];
        return Math.abs((box?.y ?? 0) - (view?.y ?? 0));
      })
      .toBeLessThan(20);
  return { ...window, panel, expectAtTop, toast: window.page.locator(".toast") };
}

test("front matter is drawn as data, and a link to a section goes there, in this file or another", async () => {
  const guide = `\uFEFF---\ntitle: Guide\ntags: [a, b]\n---\n# Root\n\n[second](#set-up-1) [far](big.md#step-300) [gone](#gone) Note[^1]\n\n${FILLER}## Set up\n\n${FILLER}## Set up\n\n[top](#)\n\n${FILLER}[^1]: The note.\n`;
  const files = { "api/guide.md": guide.replaceAll("\n", "\r\n"), "api/big.md": manual(100_000) };
  const { page, panel, button, toast, focus, expectAtTop } = await open(files);
  await page.getByRole("treeitem", { name: "guide.md" }).click();
  await textOf(panel.locator(".code-block")).toBe("Front matter title: Guide tags: [a, b] ");
  await textOf(panel.getByRole("heading").first()).toBe("Root");
  expect(await panel.locator(".markdown [id]").count()).toBe(0);
  expect(await seriousViolations(page)).toEqual([]);

  await button("second").click();
  await expectAtTop(panel.getByRole("heading", { name: "Set up" }).last());
  await page.keyboard.press("Tab");
  expect(await focus()).toBe("top");
  await page.keyboard.press("Enter");
  await expectAtTop(panel.locator(".code-block"));
  await button("1", panel).click();
  await expect.poll(focus).toContain("The note.");
  await button("gone").click();
  await textOf(toast).toContain("There is no section “gone” in this file.");
  await button("Dismiss").click();
  await button("far").click();
  const far = panel.getByRole("heading", { name: "Step 300", exact: true });
  await expectAtTop(far);
  await panel.getByRole("heading", { name: "Step 296", exact: true }).waitFor();
  await expectAtTop(far);
});

test("a file:line in a reply opens there, and nothing else that reads like one is a link", async () => {
  const files = { "api/src/a.ts": SOURCE, "api/app/[id]/my page.ts": SOURCE, "web/src/a.ts": "other" };
  const { page, model, panel, transcript, button, ask } = await open(files);
  const others = "12:30, localhost:3000, db.internal:5432, `example.com:443`, gone.ts:3 or `http://x.test/src/a.ts:1`";
  model.play(say(`Not ${others}. See src/a.ts:212, (\`src/a.ts:30:5\`), src/a.ts:7-9 and \`app/[id]/my page.ts:3\`.`));
  await ask("where?");
  const links = ["src/a.ts:212", "src/a.ts:30:5", "src/a.ts:7-9", "app/[id]/my page.ts:3"];
  await expect.poll(() => transcript.locator(".file-link").allTextContents()).toEqual(links);
  await ask("/cd ../web");
  await button("Working folder: ~/web").waitFor();
  await page.reload();
  for (const [index, line] of [212, 30, 3].entries()) {
    await button(links[index === 2 ? 3 : index]).click();
    await textOf(panel.locator("[aria-current]")).toBe(`const line${line} = 1;`);
  }
  await button("src/a.ts:7-9").click();
  await textOf(panel.locator("[data-mark=target] .line-number")).toBe("7 8 9");
});

test("a shell block goes to the empty prompt unrun, or else is copied with the reason", async () => {
  const { page, model, button, toast, screen, focus, ask, newTab, atPrompt } = await open();
  const blocks = ["console\n$ echo $((6 * 7))\n42", "sh\ncd src\nls", "js\nrun();"];
  model.play(say(blocks.map((block) => `\`\`\`${block}\n\`\`\``).join("\n\n")));
  await ask("how?");
  const put = button("Put at the prompt");
  await expect.poll(() => put.count()).toBe(2);
  await put.first().click();
  await textOf(toast).toContain("Copied instead. No terminal is open.");
  await clipboardOf(page).toBe("echo $((6 * 7))");

  await newTab();
  await put.last().click();
  await textOf(toast).toContain("Copied instead. The command has more than one line.");
  await clipboardOf(page).toBe("cd src\nls");
  await put.first().press("Enter");
  await textOf(toast).toContain("The command is at the prompt.");
  await expect.poll(screen).toBe("$ echo $((6 * 7))");
  await expect.poll(focus).toBe("Terminal input");
  await clipboardOf(page).toBe("cd src\nls");
  await put.first().click();
  await textOf(toast).toContain("Copied instead. There is already text at the prompt.");
  await page.keyboard.press("Enter");
  await atPrompt();
  await put.first().dblclick();
  await expect.poll(screen).toBe("$ echo $((6 * 7))\n42\n$ echo $((6 * 7))");
  await textOf(toast).toContain("The command is at the prompt.");
  expect(await focus()).toBe("Terminal input");
});
