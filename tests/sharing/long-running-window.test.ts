import { expect, test } from "vitest";
import { AUTO_APPROVE, openTandem, textOf } from "../support/browser.ts";
import { latch, run, say, use } from "../support/models/server.ts";
import { addressIn, pageAt, SERVER_FILES, START_SERVER } from "../support/servers.ts";
import { inTab, openSharedTab } from "../support/shared-tab.ts";

const START = use("shell_execute", { command: START_SERVER, background: true });
const inBackground = (name: string, input: object) => (results: string[]) =>
  use(name, { terminal: /terminal: (t-\w+)/.exec(results.join())?.[1], ...input });
const AWAIT_LISTENING = inBackground("terminal_wait", { until: "listening.*\\n" });
const NO_WAKING = { codeExecution: { ...AUTO_APPROVE.codeExecution, wakeAgent: false } };
const CANCEL = { keys: ["Ctrl+C"], wait_seconds: 30 };

test.each([false, true])("the agent starts a server, fetches a page and stops it (isolated: %s)", async (isolated) => {
  const settings = { codeExecution: { networkIsolation: isolated } };
  const { page, model, ask, transcript, tabs, agentTab, screen, button } = await openTandem({
    files: SERVER_FILES,
    settings,
  });
  model.play(START, AWAIT_LISTENING, (results) => run(`curl -s ${addressIn(results.join())}`), say("It serves."));
  await ask("start the server and try it");
  await textOf(transcript).toMatch(/It serves\.$/);
  expect(model.lastResult()).toMatch(/exit_code: 0[\s\S]*page one/);

  await button("Show in terminal").first().click();
  await expect.poll(screen).toContain("listening on");
  expect(await tabs.nth(1).getAttribute("aria-label")).toBe("node server.js, the agent's background tab");
  await textOf(agentTab).toContain(isolated ? "sandboxed · no network" : "sandboxed");
  await textOf(agentTab).toContain("idle");

  model.play(inBackground("terminal_send", CANCEL), say("Stopped."));
  await ask("stop it");
  await textOf(transcript).toMatch(/exit 130.*Stopped\.$/);
  expect(await transcript.locator(".pill", { hasText: "exit 130" }).getAttribute("data-tone")).toBe("plain");
  await textOf(tabs.nth(1)).toContain("exited 130");
  await button("New conversation").click();
  await expect.poll(() => tabs.count()).toBe(1);
  expect(await page.locator(".pane:visible").count()).toBe(0);
});

test("with waking off, a server's crash shows, and the model hears of it with the next message", async () => {
  const { page, model, ask, transcript, tabs } = await openTandem({ files: SERVER_FILES, settings: NO_WAKING });
  model.play(START, AWAIT_LISTENING, say("It is up."));
  await ask("start the server");
  await textOf(transcript).toMatch(/It is up\.$/);
  await pageAt(`${addressIn(model.lastResult())}/crash`);
  const shown = /It is up\. Background command ended node server\.js exit 7 fatal: out of widgets$/;
  await textOf(transcript).toMatch(shown);
  await page.reload();
  await textOf(transcript).toMatch(shown);
  expect(model.requests).toHaveLength(3);

  await transcript.getByRole("button", { name: "Show in terminal" }).last().click();
  await textOf(tabs.nth(1)).toContain("exited 7");
  model.play(say("It crashed."));
  await ask("is it still up?");
  await textOf(transcript).toMatch(/It crashed\.$/);
  expect(JSON.stringify(model.requests.at(-1)?.body)).toMatch(/ended with exit code 7.*out of widgets.*is it still up/);
});

test("the person is told of a background command's question, answers it in its tab and closes the tab", async () => {
  const { model, ask, transcript, tabs, button, screen, enter, focus } = await openTandem();
  const command = 'read -p "Which port? " port; echo "using $port"; sleep 100';
  model.play(use("shell_execute", { command, background: true }), say("Started."));
  await ask("start it");
  await textOf(transcript).toMatch(/Background command is waiting for input .* Which port\?$/);
  await button("Show in terminal").last().click();
  await expect.poll(focus).toBe("Terminal input");
  await enter("8123");
  await expect.poll(screen).toContain("using 8123");
  await button("Close terminal", tabs.nth(1)).click();
  await button("Close anyway").click();
  await expect.poll(() => tabs.count()).toBe(1);
  await textOf(transcript).toMatch(/Background command ended .* exit 129/);
});

async function servingInSharedTab() {
  const window = await openSharedTab({ files: SERVER_FILES });
  await window.enter(START_SERVER);
  await expect.poll(window.screen).toMatch(/listening on.*\d$/);
  return { ...window, address: addressIn(await window.screen()) };
}

test("the person's server is restarted with two cards, and a denial leaves it running", async () => {
  const { model, ask, transcript, card, button, screen, address, barredRows } = await servingInSharedTab();
  model.play(use("terminal_list"), inTab("terminal_send", CANCEL), say("Left alone."));
  await ask("restart the dev server in my terminal");
  await textOf(card).toMatch(/node — api · ~\/api To node server\.js Ctrl\+C Goes to your program/);
  await button("Deny").click();
  await textOf(transcript).toMatch(/denied.*Left alone\.$/);
  expect(await pageAt(address)).toBe("page one");

  const start = inTab("terminal_run", { command: START_SERVER, wait_seconds: 0 });
  model.play(inTab("terminal_send", CANCEL), start, say("It is back."));
  await ask("go ahead");
  await button("Approve").click();
  await textOf(card).toMatch(/Run this command\?.*node server\.js/);
  await expect(pageAt(address)).rejects.toThrow();
  await button("Approve").click();
  await textOf(transcript).toMatch(/exit 130.*It is back\.$/);
  await expect.poll(barredRows).toContainEqual(expect.stringMatching(/^listening on/));
  expect(await pageAt(addressIn(await screen()))).toBe("page one");
});

test("no key is sent if another program has the terminal by the time of Approve", async () => {
  const { page, model, ask, transcript, card, button, screen, pane, enter, atPrompt } = await servingInSharedTab();
  model.play(use("terminal_list"), inTab("terminal_send", CANCEL), say("Over."));
  await ask("stop it");
  await card.waitFor();
  await pane.click();
  await page.keyboard.press("Control+c");
  await atPrompt();
  await enter(`GREETING=two ${START_SERVER}`);
  await expect.poll(screen).toMatch(/GREETING.*\nlistening on.*\d$/);
  await button("Approve").click();
  await textOf(transcript).toMatch(/program changed.*Over\.$/);
  expect(await pageAt(addressIn(await screen()))).toBe("page two");
});

test("each send to a command that the agent started in the person's tab has its own card", async () => {
  const { model, ask, transcript, card, button, screen, home, tabs } = await openSharedTab({ settings: AUTO_APPROVE });
  const started = latch();
  const send = (input: object) => inTab("terminal_send", { wait_seconds: 0, ...input });
  model.play(
    use("terminal_list"),
    inTab("terminal_run", { command: "cat > got", wait_seconds: 0 }),
    (results) => ({ ...send({ text: "first", keys: ["Enter"] })(results), after: started.opened }),
    send({ text: "second\n" }),
    send({ keys: ["Ctrl+D"], wait_seconds: 30 }),
    say("Over."),
  );
  await ask("write it");
  await button("Approve").click();
  await textOf(tabs.last()).toContain("cat — api");
  started.open();
  for (const [shown, answer] of [
    ["first ?Enter", "Approve"],
    ["second⏎", "Deny"],
    ["Ctrl\\+D", "Approve"],
  ]) {
    await textOf(card).toMatch(new RegExp(`To cat > got ${shown}`));
    if (shown.startsWith("first")) await expect.poll(screen).toBe("$ cat > got");
    await button(answer).click();
  }
  await textOf(transcript).toMatch(/exit 0.*Over\.$/);
  expect(home.read("api/got")).toBe("first\n");
});

test("the agent drives Python and pdb, and the person can take over at any moment", async () => {
  const files = { "api/sums.py": "def total(items):\n    result = sum(items)\n    return result" };
  const { page, model, ask, transcript, screen, startShell, pane, enter } = await openTandem({ files });
  const line = (text: string) => use("terminal_send", { text, keys: ["Enter"], wait_seconds: 0 });
  const turn = async (name: string, ...replies: Parameters<typeof model.play>) => {
    model.play(...replies, say(`${name}.`));
    await ask(name);
    await textOf(transcript).toMatch(new RegExp(`${name}\\.$`));
    await pane.click();
  };
  await startShell();
  await turn("Open", run("python3 -q", 0));
  await expect.poll(screen).toMatch(/>>>$/);
  await turn("Compute", use("terminal_send", { text: "import pdb, sums; 6 * 7", keys: ["Enter"] }));
  expect(model.lastResult()).toMatch(/\n42\n>>>/);

  await page.keyboard.type("mine = 10");
  await turn("Interrupt", line("print('joined')"));
  expect(model.lastResult()).toMatch(/status: busy[\s\S]*typing/);
  await enter("0");
  await turn("Debug", line("pdb.runcall(sums.total, [mine, 1])"));
  await expect.poll(screen).toMatch(/\(Pdb\)$/);
  await turn("Step", line("next"), use("terminal_send", { text: "p result * 2\n" }));
  expect(model.lastResult()).toContain("202");

  await enter("!result = 5");
  await enter("continue");
  await expect.poll(screen).toMatch(/\n5\n>>>$/);
  await page.keyboard.press("Control+d");
  await textOf(transcript).toMatch(/Command ended python3 -q exit 0/);
  await turn("Late", line("print('late')"));
  expect(model.lastResult()).toContain("status: refused");
  expect(await screen()).not.toMatch(/joined|late/);
});
