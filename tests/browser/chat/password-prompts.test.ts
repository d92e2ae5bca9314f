import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { openTandem, textOf } from "../../support/browser.ts";
import { connectMcp } from "../../support/mcp.ts";
import { run, say, use } from "../../support/models/server.ts";
import { seriousViolations } from "../../support/terminal-page.ts";

type Window = Awaited<ReturnType<typeof openTandem>>;

const SECRET = "zq7-vexing";
const ASK = `read -rsp 'Passphrase: ' word; echo "got \${#word}"`;
const ALWAYS_ASK = { settings: { codeExecution: { approvalMode: "ask" } } };

const warningOf = ({ page }: Window) => page.locator(".composer").getByRole("alert");

/** Where the secret has got to: the model, the host's files or the browser's storage. */
async function leaks({ page, model, home }: Window) {
  const stored = readdirSync(home.data, { withFileTypes: true }).filter((entry) => entry.isFile());
  const places = {
    model: JSON.stringify(model.requests),
    browser: await page.evaluate(() => JSON.stringify([sessionStorage, localStorage])),
    ...Object.fromEntries(stored.map(({ name }) => [name, readFileSync(join(home.data, name), "latin1")])),
  };
  return Object.entries(places).flatMap(([name, text]) => (text.includes(SECRET.slice(0, 5)) ? name : []));
}

async function shareNewTab({ newTab, button, tabs }: Window) {
  await newTab();
  await button("Share with agent").click();
  await button("Read + run").click();
  await button("Stop sharing").waitFor();
  return tabs.last().getAttribute("data-id");
}

/** Leaves the Agent tab at a password prompt, the turn over, and the keyboard in the message box. */
async function reachPrompt(window: Window) {
  window.model.play(run(ASK), say("It wants a passphrase."));
  await window.ask("unlock it");
  await textOf(window.transcript).toMatch(/It wants a passphrase\.$/);
  await window.button("Send").waitFor();
  await textOf(warningOf(window)).toMatch(/asks for a password/);
}

test("after Approve, gpg's passphrase goes to the shared tab and nowhere else", async () => {
  const window = await openTandem({ files: { "api/note": "the plain text" } });
  const { page, model, home, button, screen, focus, ask, enter } = window;
  const gpg = ["--pinentry-mode", "loopback", "--no-symkey-cache"];
  const options = { env: home.env, cwd: home.project, stdio: "ignore" } as const;
  try {
    execFileSync("gpg", [...gpg, "--batch", "--passphrase", SECRET, "-c", "note"], options);
    const terminal = await shareNewTab(window);
    await page.keyboard.press("Control+j");
    model.play(use("terminal_run", { terminal, command: `gpg ${gpg.join(" ")} -d note.gpg` }), say("Type it there."));
    await ask("decrypt the note");
    await button("Approve").dblclick({ delay: 60 });
    await expect.poll(screen).toMatch(/passphrase:$/i);
    expect(await focus()).toBe("Terminal input");
    await enter(SECRET);
    await expect.poll(screen).toContain("the plain text");
    expect(await leaks(window)).toEqual([]);
  } finally {
    execFileSync("gpgconf", ["--kill", "all"], options);
  }
});

test.each([
  ["the Agent tab", {}, /^Agent/],
  ["a background tab", { background: true }, /background tab$/],
])("after Approve the keyboard is in %s", async (_name, input, tabName) => {
  const { page, model, button, screen, focus, ask, enter } = await openTandem(ALWAYS_ASK);
  model.play(use("shell_execute", { command: `read -rp 'Name: ' name; echo "hello $name"`, ...input }), say("Done."));
  await ask("greet me");
  await button("Approve").click();
  await expect.poll(screen).toMatch(/\nName:$/);
  await page.getByRole("tab", { name: tabName, selected: true }).waitFor();
  await expect.poll(focus).toBe("Terminal input");
  await enter("Ada");
  await expect.poll(screen).toContain("hello Ada");
});

test("after Approve of an MCP client's command the keyboard is in its shell, and Deny leads to the message box", async () => {
  const { home, button, screen, focus, enter } = await openTandem(ALWAYS_ASK);
  const { call } = await connectMcp(home, []);
  const denied = call("shell_execute", { command: "true" });
  await button("Deny").click();
  await denied;
  await expect.poll(focus).toBe("Message");
  const result = call("shell_execute", { command: `read -rp 'Name: ' name; echo "hello $name"` });
  await button("Approve").click();
  await expect.poll(screen).toMatch(/\nName:$/);
  await enter("Ada");
  expect((await result).output).toContain("hello Ada");
});

test("at a prompt the dock opens, and the message box warns, saves nothing and holds the first Enter", async () => {
  const window = await openTandem();
  const { page, model, message, button, screen, focus, enter } = window;
  await reachPrompt(window);
  await expect.poll(screen).toMatch(/Passphrase:$/);
  expect(await focus()).toBe("Message");
  expect(await seriousViolations(page)).toEqual([]);

  await page.keyboard.type(SECRET);
  // The second and third are the repeats of a key that is held.
  for (let count = 0; count < 3; count++) await page.keyboard.down("Enter");
  await page.keyboard.up("Enter");
  await textOf(warningOf(window)).toMatch(/^Not sent\./);
  // Nothing seemed to happen, so the person types it again.
  await enter(SECRET);
  expect(await message.inputValue()).toBe(SECRET + SECRET);

  model.play(say("Unlocked."));
  await button("Go to the terminal").click();
  await enter(SECRET);
  await expect.poll(screen).toContain(`got ${SECRET.length}`);
  await textOf(window.transcript).toMatch(/woke the agent.*Unlocked\.$/);
  await textOf(warningOf(window)).not.toMatch(/asks for a password/);
  // It is no less a password now that the prompt has gone.
  await message.click();
  await page.keyboard.press("End");
  await page.keyboard.press("Backspace");
  await button("Send").dblclick({ delay: 60 });
  await textOf(warningOf(window)).toMatch(/^Not sent\./);
  expect(model.requests).toHaveLength(3);
  expect(await leaks(window)).toEqual([]);

  await message.fill("an ordinary draft");
  await warningOf(window).waitFor({ state: "hidden" });
  await page.reload();
  await expect.poll(() => message.inputValue()).toBe("an ordinary draft");
  expect(await leaks(window)).toEqual([]);
});

test("a second Enter sends what was meant as a message", async () => {
  const window = await openTandem();
  await reachPrompt(window);
  window.model.play(say("The one for your key."));
  await window.enter("which passphrase?");
  await textOf(warningOf(window)).toMatch(/^Not sent\./);
  await window.page.keyboard.press("Enter");
  await textOf(window.transcript).toMatch(/which passphrase\? The one for your key\.$/);
  expect(await window.message.inputValue()).toBe("");
});

test("a reload at the prompt brings back the earlier draft without the password, and the warning", async () => {
  const window = await openTandem();
  const { page, home, message, screen } = window;
  await message.fill("so far ");
  const terminal = await shareNewTab(window);
  const result = (await connectMcp(home, [])).call("terminal_run", { terminal, command: ASK });
  await window.button("Approve").click();
  expect((await result).status).toBe("hidden_input");
  await warningOf(window).waitFor();
  await page.keyboard.press("Control+j");
  await page.keyboard.press("End");
  await page.keyboard.type(SECRET);
  expect(await message.inputValue()).toBe(`so far ${SECRET}`);
  await page.reload();
  await warningOf(window).waitFor();
  await expect.poll(screen).toMatch(/Passphrase:$/);
  expect(await message.inputValue()).toBe("so far ");
  expect(await leaks(window)).toEqual([]);
});

test.each([
  ["Agent tab", {}],
  ["background tab", { background: true }],
])(
  "an MCP client's prompt in its %s is shown, and takes none of a line being typed in another tab",
  async (_, input) => {
    const window = await openTandem();
    const { page, home, tabs, screen, focus, newTab, enter } = window;
    await newTab();
    const { call } = await connectMcp(home, []);
    await call("shell_execute", { command: "true" });
    await page.keyboard.type("#");
    const result = call("shell_execute", { command: ASK, ...input });
    let typed = "#";
    for (; !(await warningOf(window).isVisible()); typed += "a") await page.keyboard.type("a");
    await page.keyboard.type("end");
    await result;
    await expect.poll(screen).toMatch(/Passphrase:$/);
    await expect.poll(focus).toBe("Terminal input");
    await enter(SECRET);
    await expect.poll(screen).toContain(`got ${SECRET.length}\n`);
    await tabs.last().getByText("bash").click();
    await expect.poll(async () => (await screen()).replaceAll("\n", "")).toBe(`$ ${typed}end`);
  },
);

test("the person's own password prompt keeps the keyboard until it is answered", async () => {
  const window = await openTandem();
  const { page, home, screen, tabs, newTab, enter } = window;
  await page.clock.install();
  await newTab();
  await enter("read -rsp 'Mine: ' mine");
  await tabs.last().getByRole("img", { name: "Hidden input" }).waitFor();
  expect(await warningOf(window).count()).toBe(0);
  await (await connectMcp(home, [])).call("shell_execute", { command: ASK });
  await warningOf(window).waitFor();
  await page.clock.runFor(5000);
  expect(await screen()).toMatch(/Mine:$/);
  await enter(SECRET);
  await expect.poll(screen).toMatch(/Passphrase:$/);
});
