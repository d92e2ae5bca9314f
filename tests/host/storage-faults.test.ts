import { spawn } from "node:child_process";
import { hash, randomUUID } from "node:crypto";
import { once } from "node:events";
import { copyFileSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import Database from "libsql";
import { expect, onTestFinished, test } from "vitest";
import { startApp, tandem } from "../support/app.ts";
import { drive, openPage, textOf } from "../support/browser.ts";
import { matching } from "../support/dock.ts";
import { CLI, type Home, makeHome } from "../support/home.ts";
import { latch, run, say, startModelServer, use } from "../support/models/server.ts";
import { storeConversations } from "../support/stored.ts";
import { connectWindow } from "../support/window-client.ts";

const SETTINGS = { codeExecution: { approvalMode: "auto-all", sandbox: false } };
const KILLS = 10;

function integrityOf(path: string) {
  const database = new Database(path);
  const verdicts = database.prepare("PRAGMA integrity_check").all();
  database.close();
  return verdicts;
}

test("SIGKILL at random points in a turn loses no sent message, and leaves every call with a result", {
  timeout: 240_000,
}, async () => {
  const model = await startModelServer();
  const home = makeHome({ env: model.env.openai, settings: SETTINGS });
  const sent: string[] = [];
  // Each point is a number of messages from the host.
  const points = Array.from({ length: KILLS }, (_, index) => 4 * index + Math.floor(Math.random() * 4));
  for (const point of [...points, undefined]) {
    const app = await startApp(home, sent.length === 0 ? undefined : ["--no-open"]);
    const { socket, texts, state, calls, conversationId, transcript, ask } = await connectWindow(app.link);
    const items = await transcript();
    const context = `killed at ${points}`;
    expect(
      items.flatMap((item) => (item.kind === "user" ? item.text : [])),
      context,
    ).toEqual(sent);
    expect(
      items.filter((item) => item.kind === "tool" && !item.outcome),
      context,
    ).toEqual([]);
    expect(state.conversations, context).toMatchObject([{ working: false }]);
    model.forgetScript();
    if (point === undefined) {
      model.play(say("Still here."));
      expect((await ask("last")).at(-1)).toMatchObject({ text: "Still here." });
      await app.stop("SIGKILL");
      break;
    }
    const text = `message ${point}`;
    const step = [
      { ...say("One, ", "two."), ...run("seq 2000") },
      use("file_write", { path: "out.txt", content: text }),
    ];
    model.play(...Array.from({ length: 20 }, () => step).flat());
    expect(await calls.sendMessage({ conversationId, messageId: randomUUID(), text })).toEqual({ ok: true });
    sent.push(text);
    const killAt = texts.length + point;
    while (texts.length < killAt) await once(socket, "message");
    await app.stop("SIGKILL");
  }
  expect(integrityOf(join(home.data, "tandem.db"))).toEqual([{ integrity_check: "ok" }]);
});

test("a long reply that a kill cuts short can be searched to its end", async () => {
  const model = await startModelServer();
  const home = makeHome({ env: model.env.openai });
  const app = await startApp(home);
  model.play(say("First, ", `${"word ".repeat(5000)}needle`, latch().opened));
  await (await connectWindow(app.link)).send("go");
  const database = new Database(join(home.data, "tandem.db"));
  await expect.poll(() => database.prepare("SELECT id FROM items WHERE instr(body, 'needle')").all()).toHaveLength(1);
  database.close();
  await app.stop("SIGKILL");
  const { calls } = await connectWindow((await startApp(home, ["--no-open"])).link);
  expect(await calls.searchConversations({ query: "needle" })).toMatchObject({
    value: [{ excerpt: matching(/needle$/) }],
  });
});

/** Gives the data folder a 2 MB disk, in a mount namespace that ends with the test. */
async function smallDisk(home: Home) {
  mkdirSync(home.data, { recursive: true });
  const script = 'mount -t tmpfs -o size=2m tmpfs "$TANDEM_HOME" && echo mounted && exec cat';
  const holder = spawn("unshare", ["--map-root-user", "--mount", "sh", "-c", script], { env: home.env });
  onTestFinished(() => void holder.kill());
  await once(holder.stdout, "data");
  const folder = `/proc/${holder.pid}/root${home.data}`;
  const filler = join(folder, "filler");
  return {
    folder,
    fill: () => expect(() => writeFileSync(filler, Buffer.alloc(3 << 20, 1))).toThrow(/ENOSPC/),
    free: () => rmSync(filler),
    start() {
      const enter = ["-t", `${holder.pid}`, "--user", "--mount", "--preserve-credentials"];
      const app = spawn("nsenter", [...enter, process.execPath, CLI, "--no-open"], { env: home.env });
      const exited = once(app, "exit");
      const stop = () => Promise.all([app.kill(), exited]);
      onTestFinished(async () => void (await stop()));
      const link = once(app.stdout, "data").then(([line]) => `${line}`.trim());
      return { link, stop, errors: app.stderr.toArray().then((chunks) => chunks.join("")) };
    },
  };
}

test("on a full disk a message is refused, the reply in progress waits in memory, and all is saved once there is room", async () => {
  const model = await startModelServer();
  const home = makeHome({ env: model.env.openai });
  const disk = await smallDisk(home);
  const app = disk.start();
  const { state, send, idle, transcript } = await connectWindow(await app.link);
  const rest = latch();
  model.play(say("Before, ", rest.opened, "after."));
  await send("first");
  await expect.poll(async () => (await transcript()).at(-1)).toMatchObject({ text: "Before, " });
  disk.fill();
  rest.open();
  await idle();
  const full = matching(/^The disk is full, so \S+tandem\.db cannot be written/);
  await expect.poll(() => state.storageProblem).toEqual(full);
  expect(await send("second")).toEqual({ ok: false, message: full });
  const whole = [{ text: "first" }, { text: "Before, after." }];
  expect(await transcript()).toMatchObject(whole);

  disk.free();
  await expect.poll(() => state.storageProblem).toBeNull();
  await app.stop();
  expect(await app.errors).toBe("");
  expect(await (await connectWindow(await disk.start().link)).transcript()).toMatchObject(whole);
});

test("a start on a full disk says so, and the conversations are there afterwards", async () => {
  const home = makeHome();
  const stored = storeConversations({ ...home, data: home.path }, [{ title: "Kept", items: ["hello"] }]);
  const disk = await smallDisk(home);
  copyFileSync(stored, join(disk.folder, "tandem.db"));
  disk.fill();
  expect(await disk.start().errors).toMatch(/^tandem: The disk is full.*Free some space\.\n$/);
  disk.free();
  expect(await (await connectWindow(await disk.start().link)).transcript()).toMatchObject([{ text: "hello" }]);
});

test("after a clean quit a copy of the database's own file holds the conversations", async () => {
  const [home, other] = [makeHome(), makeHome()];
  const app = await startApp(home);
  const { send, idle } = await connectWindow(app.link);
  await send("hello");
  await idle();
  expect(await app.stop()).toBe(0);
  mkdirSync(other.data);
  copyFileSync(join(home.data, "tandem.db"), join(other.data, "tandem.db"));
  const { transcript } = await connectWindow((await startApp(other, ["--no-open"])).link);
  expect((await transcript())[0]).toMatchObject({ text: "hello" });
});

const PAGE_BYTES = 4096;
const DAMAGED = /is damaged.*together with its -wal file/;
test.each([
  ["a damaged header", (bytes: Buffer) => bytes.fill(7, 0, 50), DAMAGED],
  ["a damaged page", (bytes: Buffer) => bytes.fill(7, 3 * PAGE_BYTES, 4 * PAGE_BYTES), DAMAGED],
  ["its end cut off", (bytes: Buffer) => bytes.subarray(0, bytes.length - 3 * PAGE_BYTES), DAMAGED],
  ["a newer schema", (bytes: Buffer) => bytes.fill(99, 63, 64), /newer Tandem \(schema 99.*Update Tandem/],
])("a database with %s is named, and left as it is", async (_name, alter, message) => {
  const home = makeHome();
  const path = storeConversations(home, [{ title: "Kept", items: Array(200).fill("a message ".repeat(20)) }]);
  const altered = alter(readFileSync(path));
  writeFileSync(path, altered);
  expect(await tandem(home, "--no-open")).toEqual({ code: 1, stdout: "", stderr: matching(message) });
  expect(readFileSync(path).equals(altered)).toBe(true);
});

test("a log whose database was moved away is named, and kept until the two are together again", async () => {
  const home = makeHome();
  const app = await startApp(home);
  await (await connectWindow(app.link)).ask("only in the log");
  await app.stop("SIGKILL");
  const [path, away] = [join(home.data, "tandem.db"), join(home.path, "away.db")];
  renameSync(path, away);
  const stray = /tandem\.db-wal holds the newest messages/;
  expect(await tandem(home, "--no-open")).toEqual({ code: 1, stdout: "", stderr: matching(stray) });
  expect(await tandem(home, "doctor")).toMatchObject({ code: 1, stdout: matching(stray) });
  renameSync(away, path);
  const { transcript } = await connectWindow((await startApp(home, ["--no-open"])).link);
  expect((await transcript())[0]).toMatchObject({ text: "only in the log" });
});

/** Where the item with this text begins, its page gets a header that SQLite cannot read. */
function wreckPage(bytes: Buffer, text: string) {
  const start = Math.floor(bytes.indexOf(text) / PAGE_BYTES) * PAGE_BYTES;
  bytes.fill(7, start, start + 16);
}

test.each([
  ["a row that is not JSON", 0, (bytes: Buffer) => bytes.write("#", bytes.indexOf('"marker"'))],
  ["a broken page in a file too large to check at the start", 200, (bytes: Buffer) => wreckPage(bytes, '"marker"')],
])("%s is named in the window when it is found, and nothing more is written", async (_name, longMessages, alter) => {
  const home = makeHome();
  const padding = Array(200).fill("a message ".repeat(20));
  const path = storeConversations(home, [
    // On the newest page, which is all that opening reads.
    { title: "Hit", items: [...padding, "marker", ...padding.slice(0, 80)] },
    { title: "Long", items: Array(longMessages).fill("x".repeat(180_000)) },
    { title: "Sound", items: ["fine"] },
  ]);
  const bytes = readFileSync(path);
  alter(bytes);
  writeFileSync(path, bytes);
  const app = await startApp(home, ["--no-open"]);
  const { page, transcript, message, ask } = drive(await openPage(app.link));
  await textOf(transcript).toBe("fine");
  await page.getByText("Hit", { exact: true }).click();
  await textOf(page.getByRole("alert")).toMatch(DAMAGED);

  const stored = () => [path, `${path}-wal`].map((file) => hash("sha256", readFileSync(file)));
  const before = stored();
  await page.getByText("Sound", { exact: true }).click();
  await textOf(transcript).toBe("fine");
  await textOf(page.getByRole("alert")).toMatch(DAMAGED);
  await ask("refused");
  await expect.poll(() => page.getByText(DAMAGED).count()).toBe(2);
  await expect.poll(() => message.inputValue()).toBe("refused");
  expect(await app.stop()).toBe(0);
  expect(stored()).toEqual(before);
});
