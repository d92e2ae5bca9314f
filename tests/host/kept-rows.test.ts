import { join } from "node:path";
import Database from "libsql";
import { expect, onTestFinished, test } from "vitest";
import { startApp } from "../support/app.ts";
import { drive, openPage, textOf } from "../support/browser.ts";
import { makeHome } from "../support/home.ts";
import { latch, run, say, startModelServer, use } from "../support/models/server.ts";
import { connectWindow } from "../support/window-client.ts";

async function open() {
  const model = await startModelServer();
  const home = makeHome({ env: model.env.openai, settings: { codeExecution: { approvalMode: "auto-all" } } });
  const app = await startApp(home);
  const database = new Database(join(home.data, "tandem.db"));
  onTestFinished(() => void database.close());
  const stored = () => JSON.stringify(database.prepare("SELECT body FROM items").all());
  return { ...(await connectWindow(app.link)), model, home, app, stored };
}

const TOKEN = `ghp_${"a1B2".repeat(9)}`;

test.each([
  ["a burst of reply text before a pause", say("one ", "two ", "three", latch().opened), "one two three"],
  ["the output of a running command", run("seq -s- 3; cat ../token; sleep 600"), "1-2-3"],
])("%s outlasts a SIGKILL", async (_name, reply, text) => {
  const { model, home, app, send, stored, transcript } = await open();
  home.write("token", TOKEN);
  model.play(reply);
  await send("go");
  await expect.poll(async () => JSON.stringify(await transcript())).toContain(text);
  // Nothing more comes, so only a timer can store it.
  await expect.poll(stored).toContain(text);
  await app.stop("SIGKILL");
  expect(stored()).not.toContain(TOKEN);
  const window = drive(await openPage((await startApp(home, ["--no-open"])).link));
  await textOf(window.transcript).toMatch(new RegExp(`${text}.*Tandem quit before`));
});

test.each([33, 1100])("arguments nested %i deep are refused, and everything is saved", async (depth) => {
  const { model, ask, state, stored } = await open();
  const extra = JSON.parse("[".repeat(depth) + "]".repeat(depth));
  model.play(use("shell_execute", { command: "true", extra }), say("After it."));
  await ask("go");
  expect(model.lastResult()).toMatch(/refused.*nested more than 32 deep/s);
  expect(state.storageProblem).toBeNull();
  expect(stored()).toMatch(/nested more than 32 deep.*After it\./);
});
