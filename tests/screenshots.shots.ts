// Retakes the pictures in docs/images: npm run screenshots. The shell and its output are real; the model is scripted.
import { expect, test } from "vitest";
import { walkThrough } from "./release/walkthrough.ts";
import { startApp } from "./support/app.ts";
import { drive, openPage, textOf } from "./support/browser.ts";
import { makeHome } from "./support/home.ts";
import { connectMcp } from "./support/mcp.ts";
import { run, say, startModelServer, use } from "./support/models/server.ts";
import { inTab } from "./support/shared-tab.ts";

const FILES = {
  ".bashrc": String.raw`PS1='\[\e[36m\]\W\[\e[0m\] $ '`,
  "api/package.json": JSON.stringify({ scripts: { test: "node --test --test-reporter=./report.mjs" } }),
  "api/report.mjs": String.raw`export default async function* (events) {
    for await (const { type, data } of events) {
      if (type === "test:pass") yield "\x1b[32m✓\x1b[0m " + data.name + "\n";
      if (type === "test:fail") yield "\x1b[31m✗\x1b[0m " + data.name + ": " + data.details.error.message + "\n";
    }
  }`,
  "api/README.md": "# Orders",
  "api/src/orders.mjs": [
    "export function total(items) {",
    "  let sum = 0;",
    "  for (const { price } of items) sum += price;",
    "  return sum;",
    "}",
  ].join("\n"),
  "api/orders.test.mjs": `import test from "node:test";
    import { total } from "./src/orders.mjs";
    test("creates an order on " + (process.env.STAGE ?? "localhost"), () => {});
    test("rejects an empty basket", () => {});
    test("rounds the total to cents", () => {
      const sum = total([{ price: 0.1 }, { price: 0.2 }]);
      if (sum !== 0.3) throw new Error("expected 0.3, got " + sum);
    });`,
};

async function open(colorScheme = "light") {
  const model = await startModelServer();
  const home = makeHome({ files: FILES, env: model.env.anthropic, settings: { terminal: { dockHeight: 220 } } });
  const options = { colorScheme, viewport: { width: 1180, height: 760 }, deviceScaleFactor: 1.5 };
  const window = drive(await openPage((await startApp(home)).link, options));
  const shoot = async (name: string, part = window.page.locator(".app")) => {
    await window.page.mouse.move(0, 0);
    await part.screenshot({ path: `docs/images/${name}.png`, animations: "disabled" });
  };
  return { ...window, home, model, shoot };
}

test.each(["light", "dark"])("the shared shell, %s", async (colorScheme) => {
  const { model, button, shoot, ...window } = await open(colorScheme);
  await window.newTab();
  await window.agentTab.click();
  await button("Start shell").click();
  await window.atPrompt();
  await window.enter("export STAGE=dev && ls");
  await expect.poll(window.screen).toMatch(/src\n.*\$$/);
  model.play(
    run("npm test --silent"),
    say(
      "One of three tests fails: **rounds the total to cents**. The total is summed in floating point, so round it once at the end:\n\n```js\nreturn Math.round(sum * 100) / 100;\n```",
    ),
  );
  await window.ask("Run the tests and tell me what is wrong");
  await textOf(window.transcript).toContain("Math.round");
  await expect.poll(window.screen).toMatch(/\$$/);
  await window.pane.click();
  await shoot(`main-${colorScheme}`);
});

test("the walkthrough", () =>
  walkThrough({}, { viewport: { width: 1180, height: 760 }, deviceScaleFactor: 1.5 }, async (name, page) => {
    await page.mouse.move(0, 0);
    await page.screenshot({ path: `docs/images/walkthrough-${name}.png`, animations: "disabled" });
  }));

test("an edit and its diff", async () => {
  const { page, model, button, transcript, ask, shoot } = await open();
  await page.getByRole("treeitem", { name: "src", exact: true }).click();
  const path = "src/orders.mjs";
  model.play(
    use("file_read", { path }),
    use("file_edit", { path, old_text: "return sum;", new_text: "return Math.round(sum * 100) / 100;" }),
    run("npm test --silent"),
    say("The total is now rounded to cents in [orders.mjs:4](src/orders.mjs#L4), and all three tests pass."),
  );
  await ask("Fix the rounding of the total");
  await textOf(transcript).toContain("tests pass");
  await button("Send").waitFor();
  await shoot("chat");
});

test("a card for a shared tab", async () => {
  const { model, button, screen, ask, newTab, enter, shoot } = await open();
  await newTab();
  await enter("npm test --silent");
  await expect.poll(screen).toMatch(/expected[\s\S]*\$$/);
  await button("Share with agent").click();
  await button("Read + run").click();
  await button(/^Terminal: /).waitFor();
  model.play(use("terminal_list"), inTab("terminal_run", { command: "STAGE=staging npm test --silent" }));
  await ask("Does this fail on staging too? Try it in my terminal");
  await button("Approve").waitFor();
  await shoot("sharing");
});

test("find, and a failed command", async () => {
  const { page, dock, screen, newTab, enter, atPrompt, shoot } = await open();
  await newTab();
  await newTab();
  await enter("grep -n total src/*");
  await expect.poll(screen).toMatch(/items[\s\S]*\$$/);
  await enter("npm test --silent");
  await expect.poll(screen).toContain("expected");
  await atPrompt();
  await page.keyboard.press("Control+f");
  await page.keyboard.type("total");
  await textOf(page.getByRole("search").getByRole("status")).toBe("3 of 3");
  await shoot("dock", dock);
});

test("a split", async () => {
  const { page, dock, button, newTab, enter, shoot } = await open();
  const panes = page.locator(".pane:visible");
  await newTab();
  await enter("npm test --silent");
  await textOf(panes).toMatch(/expected.*\$ ?$/);
  await button("Share with agent").click();
  await button("Read only").click();
  await button("Split right").click();
  await textOf(panes.nth(1)).toContain("api $");
  await enter("ls");
  await textOf(panes.nth(1)).toMatch(/src.*\$ ?$/);
  await shoot("split", dock);
});

test.each([
  ["settings", "Code Execution"],
  ["models", "Models"],
])("the %s page", async (name, title) => {
  const { page, button, shoot } = await open();
  await button("Settings").click();
  await page.getByRole("tab", { name: title }).click();
  await shoot(name, page.getByRole("dialog"));
});

test("the first screen", async () => {
  const home = makeHome({ programs: { "claude-agent-acp": "#!/bin/sh", "codex-acp": "#!/bin/sh" } });
  const options = { viewport: { width: 860, height: 800 }, deviceScaleFactor: 1.5 };
  const page = await openPage((await startApp(home)).link, options);
  await page.getByText("Install another").click();
  await page.mouse.move(0, 0);
  await page.locator(".welcome").screenshot({ path: "docs/images/agents.png" });
});

test("an MCP client's conversation", async () => {
  const { page, home, transcript, screen, message, shoot } = await open();
  await message.waitFor();
  const { call } = await connectMcp(home, []);
  await call("shell_execute", { command: "ls src" });
  await call("shell_execute", { command: "npm test --silent" });
  await page.getByText("test-client (MCP)").click();
  await textOf(transcript).toContain("npm test");
  await page.keyboard.press("Control+j");
  await expect.poll(screen).toContain("expected");
  await shoot("mcp");
});

test("the launchers' icon", async () => {
  const icon = new URL("../src/ui/public/icon.svg", import.meta.url);
  const page = await openPage(icon.href, { viewport: { width: 256, height: 256 } });
  await page.screenshot({ path: "src/ui/public/icon.png", omitBackground: true });
});
