import { expect, test } from "vitest";
import { startApp } from "../support/app.ts";
import { drive, openPage, openTandem, textOf } from "../support/browser.ts";
import { type ModelServer, run, say, use } from "../support/models/server.ts";
import { addressIn, pageAt, SERVER_FILES, START_SERVER } from "../support/servers.ts";
import { inTab, openSharedTab } from "../support/shared-tab.ts";

const lastSent = (model: ModelServer) =>
  (model.requests[model.requests.length - 1].body.messages as { content: string }[]).at(-1)?.content;
const shot = (page, name: string) =>
  process.env.TANDEM_TEST_SCREENSHOTS &&
  page.screenshot({ path: `${process.env.TANDEM_TEST_SCREENSHOTS}/${name}.png` });

test("the agent starts a slow build and ends its turn, and the build's failure wakes it", async () => {
  const files = {
    "api/build": "echo compiling; until [ -e go ]; do sleep 0.05; done; echo 'error TS2304: no Foo'; exit 2",
  };
  const { page, model, ask, transcript, home, button, agentTab } = await openTandem({ files, settings: {} });
  model.play(run("sh build"), say("I will tell you."), say("Foo is missing."));
  await ask("build it");
  await textOf(transcript).toContain("compiling");
  await page.keyboard.press("Control+j");
  await shot(page, "waiting");
  await button("Stop waiting").click();
  await textOf(transcript).toMatch(/left running.*I will tell you\.$/);
  expect(model.lastResult()).toMatch(/status: running[\s\S]*"Stop waiting"/);
  const watches = page.getByRole("list", { name: "Watches" });
  await textOf(watches).toBe("Wakes the agent when sh build ends");
  await button("Stop watching", agentTab).waitFor();
  await shot(page, "watching-build");

  home.write("api/go", "");
  await textOf(transcript).toMatch(/has ended.*Command ended sh build woke the agent exit 2 error TS2304.*missing\.$/);
  expect(lastSent(model)).toMatch(
    /^\[From Tandem, not the person\].*"sh build".*exit code 2.*\n<untrusted-terminal-text>\nerror TS2304: no Foo\n<\/untrusted/,
  );
  await expect.poll(() => watches.count()).toBe(0);
});

const DEV_SERVER = {
  "api/server.js": `Error.stackTraceLimit = 2;
const server = require("node:http").createServer((request, response) => {
  console.error(new TypeError("no route " + request.url));
  response.end();
});
server.listen(0, "127.0.0.1", () => console.log("listening on http://127.0.0.1:" + server.address().port));`,
};

test("a stack trace in the person's dev server wakes the agent, but not once the watch or the sharing has ended", async () => {
  const { page, model, ask, transcript, enter, screen, button, tab } = await openSharedTab({
    files: DEV_SERVER,
    settings: { terminal: { attachContext: false } },
  });
  await enter(START_SERVER);
  await expect.poll(screen).toMatch(/listening on.*\d$/);
  const address = addressIn(await screen());
  const watches = page.getByRole("list", { name: "Watches" });
  const watch = inTab("terminal_watch", { until: "\\w+Error" });
  model.play(use("terminal_list"), watch, say("Watching."), watch, say("A route is missing."));
  await ask("keep an eye on my server");
  await textOf(watches).toBe("Wakes the agent when node — api prints \\w+Error");
  await textOf(transcript).toMatch(/Watching\.$/);
  await pageAt(`${address}/first`);
  await textOf(transcript).toMatch(/node — api printed \\w\+Error woke the agent TypeError.*A route is missing\.$/);
  expect(JSON.stringify(model.requests[3].body)).toMatch(
    /not the person\] Your watch.*<untrusted-terminal-text>\\nTypeError: no route \/first\\n +at Server/,
  );
  await shot(page, "watching-server");

  for (const [path, end, told] of [
    ["/second", "Stop watching", "the person ended it"],
    ["/third", "Stop sharing", "you may no longer read"],
  ]) {
    await button(end, tab).click();
    await watches.waitFor({ state: "detached" });
    await pageAt(address + path);
    await expect.poll(screen).toContain(`no route ${path}`);
    model.play(watch, say(`Asked after ${path}.`));
    await ask("anything?");
    await textOf(transcript).toMatch(new RegExp(`anything\\?[^?]*Asked after ${path}\\.$`));
    expect(JSON.stringify(model.requests.at(-1)?.body)).toContain(told);
  }
  expect(model.requests).toHaveLength(9);
  expect(JSON.stringify(model.requests)).not.toMatch(/no route \/(second|third)/);
  expect(await transcript.getByText("woke the agent").count()).toBe(1);
});

test("nothing wakes the agent during a password prompt", async () => {
  const { page, model, ask, transcript, enter, screen, pane, tab } = await openSharedTab();
  model.play(use("terminal_list"), inTab("terminal_watch", { until: "Error" }), say("Watching."), say("Woken."));
  await ask("watch it");
  await textOf(transcript).toMatch(/Watching\.$/);
  await pane.click();
  await enter(`read -s -p $'Error: locked\\nPassword: '`);
  await expect.poll(screen).toMatch(/Password:$/);
  await tab.getByRole("img", { name: "Hidden input" }).waitFor();
  // Longer than a match can take to settle. There is no event for a wake that does not come.
  await page.waitForTimeout(2000);
  expect(model.requests).toHaveLength(3);
  await enter("hunter2");
  await textOf(transcript).toMatch(/Woken\.$/);
  expect(lastSent(model)).toContain("Error: locked");
  expect(JSON.stringify(model.requests)).not.toContain("hunter2");
});

test("the person's dev server is restarted, and the turn goes on at its listening line", async () => {
  const files = {
    "api/server.js": `${SERVER_FILES["api/server.js"]}\nserver.on("listening", () => require("fs").writeFileSync("up", String(Date.now())));`,
  };
  const { model, ask, transcript, enter, screen, button, card, home } = await openSharedTab({ files });
  await enter(START_SERVER);
  await expect.poll(screen).toMatch(/listening on.*\d$/);
  let askedAt = 0;
  model.play(
    use("terminal_list"),
    inTab("terminal_send", { keys: ["Ctrl+C"], wait_seconds: 30 }),
    inTab("terminal_run", { command: START_SERVER, until: "listening on.*\\n" }),
    () => {
      askedAt = Date.now();
      return say("It is back.");
    },
  );
  await ask("Restart my dev server");
  await button("Approve").click();
  await textOf(card).toMatch(/Run this command\?/);
  await button("Approve").click();
  await textOf(transcript).toMatch(/left running.*It is back\.$/);
  expect(model.requests[1].toolResults[0]).toContain('"running":"node server.js"');
  expect(await pageAt(addressIn(model.lastResult()))).toBe("page one");
  expect(askedAt - Number(home.read("api/up"))).toBeLessThan(2000);
});

test("after a restart a dead command's row says so, and the model is told once that its terminals are gone", async () => {
  const { model, ask, transcript, app, home } = await openTandem();
  model.play(run("sleep 600", 0), say("Started."), say("Gone."), say("Still gone."));
  await ask("start it");
  await textOf(transcript).toMatch(/left running Started\.$/);
  expect(JSON.stringify(model.requests)).not.toContain("restarted");
  await app.stop();

  const again = drive(await openPage((await startApp(home, ["--no-open"])).link));
  await textOf(again.transcript).toMatch(/sleep 600 .*has ended Started\.$/);
  await again.ask("is it up?");
  await textOf(again.transcript).toMatch(/Gone\.$/);
  expect(lastSent(model)).toMatch(/Tandem has been restarted\. Every terminal from before that is gone/);
  await again.ask("really?");
  await textOf(again.transcript).toMatch(/Still gone\.$/);
  expect(JSON.stringify(model.requests.at(-1)?.body).match(/has been restarted/g)).toHaveLength(1);
});
